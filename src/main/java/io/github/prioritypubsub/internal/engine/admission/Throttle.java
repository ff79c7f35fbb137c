package io.github.prioritypubsub.internal.engine.admission;

import io.github.prioritypubsub.api.Outcome;
import io.github.prioritypubsub.internal.engine.step.Cause;
import io.github.prioritypubsub.internal.engine.step.Nanos;
import io.github.prioritypubsub.internal.engine.step.Notice;
import io.github.prioritypubsub.internal.engine.step.Step;
import io.github.prioritypubsub.internal.job.JobResult;
import org.jspecify.annotations.Nullable;

/**
 * Gives a queue fewer slots after its subscriber has said that it is busy: half as many for each round of jobs that is
 * refused, then one at a time with pauses. Lower queues of the same subscriber slow down with it; higher ones do not.
 */
final class Throttle implements StartLimit {
    private static final long FIRST_PAUSE = Nanos.millis(100);
    private static final long MAX_PAUSE = Nanos.millis(2000);

    /** Without a busy answer for this long the limit doubles, since long jobs would take hours to earn it back. */
    private static final long CALM = Nanos.millis(5000);

    private String subscriber = "";
    private @Nullable Throttle below;
    private int concurrency;
    private int running;
    private double limit;
    private long cutAt;
    private long calmSince;
    private long pausedUntil;
    private int pauses;
    private String lastBusyId = "";

    /** {@code below} is that of the next lower queue whose subscriber is busy together with this one. */
    void set(String subscriber, int concurrency, @Nullable Throttle below) {
        limit = slowed() ? Math.min(limit, concurrency) : concurrency;
        this.subscriber = subscriber;
        this.concurrency = concurrency;
        this.below = below;
    }

    @Override
    public int room(Step step) {
        if (slowed()) {
            recover(step.now());
            step.wakeAt(calmSince + CALM);
        }
        if (!step.dueOrWakeAt(pausedUntil)) {
            return 0;
        }
        return slowed() ? (int) limit - running : UNLIMITED;
    }

    @Override
    public void started(Permit permit) {
        running++;
    }

    @Override
    public void ended(Permit permit, JobResult result, Step step) {
        running--;
        if (result.outcome() instanceof Outcome.Done) {
            limit = Math.min(concurrency, limit + 1 / limit);
            pauses = 0;
        } else if (result.outcome() instanceof Outcome.Busy busy) {
            // One message that is refused over and over counts once.
            boolean repeat = permit.message.id().equals(lastBusyId);
            lastBusyId = permit.message.id();
            if (!repeat && permit.startedAt >= cutAt) {
                cutWithThoseBelow(step.now());
                step.notice(
                        Notice.Event.SUBSCRIBER_BUSY,
                        subscriber,
                        "is busy, so intake of " + permit.message.queue() + " slows: " + busy.reason());
            }
        }
    }

    @Override
    public Cause cause() {
        return Cause.SUBSCRIBER_BUSY;
    }

    @Override
    public String words() {
        return subscriber + " is busy, and gets " + (int) limit + " at a time";
    }

    private void cutWithThoseBelow(long now) {
        if (limit < 2) {
            pausedUntil = now + Nanos.backoff(FIRST_PAUSE, pauses++, MAX_PAUSE);
        }
        for (Throttle each = this; each != null; each = each.below) {
            each.recover(now);
            each.limit = Math.max(1, each.limit / 2);
            each.pausedUntil = Math.max(each.pausedUntil, pausedUntil);
            each.cutAt = now;
            each.calmSince = Math.max(now, each.pausedUntil);
        }
    }

    /** A queue that sleeps is not asked for its room, so several calm spells may have passed. */
    private void recover(long now) {
        for (; slowed() && now >= calmSince + CALM; calmSince += CALM) {
            limit = Math.min(concurrency, limit * 2);
        }
    }

    private boolean slowed() {
        return limit < concurrency;
    }
}
