package io.github.prioritypubsub.internal.engine.admission;

import io.github.prioritypubsub.internal.engine.step.Cause;
import io.github.prioritypubsub.internal.engine.step.Nanos;
import io.github.prioritypubsub.internal.engine.step.Notice;
import io.github.prioritypubsub.internal.engine.step.Reason;
import io.github.prioritypubsub.internal.engine.step.Step;

/** {@code concurrency}, lowered to what the host's descriptors and threads can carry. */
public final class Slots implements Reason {
    /** After this long without running out, a limit that was found by running out is raised by a quarter. */
    private static final long CALM = Nanos.millis(60_000);

    private int concurrency = 1;
    private int running;
    private int hostLimit = Integer.MAX_VALUE;
    private String hostAdvice = "";
    private long raiseAt = Nanos.NEVER;
    private long cutAt;

    void set(int concurrency) {
        this.concurrency = concurrency;
    }

    /** Keeps to a limit that the host is known to have. {@code advice} names it, and how to raise it. */
    public void limitTo(int slots, String advice, Step step) {
        hostLimit = slots;
        hostAdvice = advice;
        step.notice(Notice.Event.HOST_LIMIT, "", "Running at most " + slots + " jobs at once: " + advice);
    }

    /** Something that began at {@code startedAt} found the host exhausted. Those that began together count once. */
    public void exhausted(long startedAt, String advice, Step step) {
        if (startedAt >= cutAt) {
            cutAt = step.now();
            raiseAt = step.now() + CALM;
            limitTo(Math.max(1, Math.min(running, usable()) * 3 / 4), advice, step);
        }
    }

    void advance(Step step) {
        if (hostLimited() && step.dueOrWakeAt(raiseAt)) {
            hostLimit += 1 + hostLimit / 4;
            raiseAt = step.now() + CALM;
        }
    }

    void take() {
        running++;
    }

    void vacate() {
        running--;
    }

    /** How many jobs may run at once. */
    public int usable() {
        return Math.min(concurrency, hostLimit);
    }

    public int running() {
        return running;
    }

    public int free() {
        return Math.max(0, usable() - running);
    }

    public boolean hostLimited() {
        return hostLimit < concurrency;
    }

    @Override
    public Cause cause() {
        return hostLimited() ? Cause.HOST_LIMIT : Cause.SLOTS_BUSY;
    }

    @Override
    public String words() {
        return hostLimited() ? "all " + hostLimit + " slots that fit are busy: " + hostAdvice : "every slot is busy";
    }
}
