package io.github.prioritypubsub.internal.engine.admission;

import io.github.prioritypubsub.internal.engine.step.Cause;
import io.github.prioritypubsub.internal.engine.step.FadingCount;
import io.github.prioritypubsub.internal.engine.step.Nanos;
import io.github.prioritypubsub.internal.engine.step.Step;
import io.github.prioritypubsub.internal.job.JobResult;
import java.util.Optional;

/** A shared {@code rate_limit}, as one queue meets it. It counts messages, so it can cut a batch short. */
final class SharedRate extends SharedLimit {
    /** About how far back the queue's pace is measured. */
    private static final long PACE_WINDOW = Nanos.millis(500);

    /** A pace below this many messages in that time is no reason to ask for spare permits. */
    private static final double LIVELY = 0.1;

    private static final String TOO_SLOW =
            "the store takes over 200 ms to answer, which is too slow to share a rate; move it closer, or lighten its load";

    private final StartPermits permits;
    private final FadingCount starts = new FadingCount();
    private int batch = 1;
    private int running;

    SharedRate(StartPermits permits, StoreContact contact) {
        super(contact, Cause.SHARED_RATE);
        this.permits = permits;
    }

    @Override
    StartPermits permits() {
        return permits;
    }

    /** How many messages the queue could put in its next job. */
    void fills(int messages) {
        batch = messages;
    }

    @Override
    public int room(Step step) {
        int due = permits.due(step.now());
        if (due == 0) {
            step.wakeAt(permits.firstAt());
            return 0;
        }
        boolean gathered = due >= Math.min(batch, permits.inHand()) || step.dueOrWakeAt(permits.gatherUntil());
        return gathered ? Math.max(1, due / batch) : 0;
    }

    @Override
    public void started(Permit permit) {
        running++;
        starts.add(permit.messages, permit.startedAt, PACE_WINDOW);
        permits.take(permit.messages, permit.startedAt);
    }

    @Override
    public void ended(Permit permit, JobResult result, Step step) {
        running--;
    }

    @Override
    Optional<String> problem() {
        return super.problem().or(() -> permits.storeTooSlow() ? Optional.of(TOO_SLOW) : Optional.empty());
    }

    @Override
    int mostMessages(long now) {
        return permits.due(now);
    }

    @Override
    int mostJobsSoon() {
        return 1 + permits.inHand();
    }

    /**
     * Asks for enough to last until the permits of the next bid begin. An unused permit is lost to everyone, so at its
     * own rank the queue asks only for what it is nearly sure to use, and for the rest as spare.
     */
    @Override
    Appetite bid(Appetite appetite, Wants wants, long period, long now) {
        double recent = starts.at(now, PACE_WINDOW);
        double idleShare = appetite.idleSlots() / Math.max(1.0, appetite.idleSlots() + running);
        double likely = recent / (double) PACE_WINDOW * (permits.lead() + period) * (1 + idleShare);
        int sure = appetite.messages() + (int) Math.max(0, likely - (1 - idleShare) * Math.sqrt(likely));
        int inHand = wants.countOn(permits.inHand(), sure);
        // Until the clocks are in step, a slow answer would lose its places, and at a low rate the next is far off.
        wants.add(rank, 0, permits.inStep(now) ? sure - inHand : 0, recent > LIVELY || sure > 0 ? 1 + (int) likely : 0);
        return appetite.atMostMessages(inHand);
    }
}
