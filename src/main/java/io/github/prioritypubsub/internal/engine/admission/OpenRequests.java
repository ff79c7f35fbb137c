package io.github.prioritypubsub.internal.engine.admission;

import io.github.prioritypubsub.internal.engine.step.Cause;
import io.github.prioritypubsub.internal.engine.step.Nanos;
import io.github.prioritypubsub.internal.engine.step.Step;
import io.github.prioritypubsub.internal.job.JobResult;
import io.github.prioritypubsub.internal.job.JobShape;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * Bounds the threads and connections of a queue whose jobs need one only until the subscriber has accepted them. It may
 * have thousands of slots, and they must not all send at once.
 */
final class OpenRequests implements StartLimit {
    /** A subscriber that takes longer to accept a job no longer makes lower queues wait. */
    private static final long PROMPT = Nanos.millis(1000);

    /** Oldest first. */
    private final Set<Permit> open = new LinkedHashSet<>();

    private boolean enabled;

    void enable(boolean on) {
        enabled = on;
    }

    @Override
    public int room(Step step) {
        return enabled ? JobShape.MOST_OPEN_REQUESTS - open.size() : UNLIMITED;
    }

    @Override
    public boolean easesSoon(Step step) {
        return !step.dueOrWakeAt(open.iterator().next().startedAt + PROMPT);
    }

    @Override
    public void started(Permit permit) {
        if (enabled) {
            open.add(permit);
        }
    }

    @Override
    public void accepted(Permit permit, Step step) {
        open.remove(permit);
    }

    @Override
    public void ended(Permit permit, JobResult result, Step step) {
        if (!open.isEmpty()) {
            open.remove(permit);
        }
    }

    @Override
    public Cause cause() {
        return Cause.SUBSCRIBER_BUSY;
    }

    @Override
    public String words() {
        return JobShape.MOST_OPEN_REQUESTS
                + " requests wait for their 202; the subscriber should answer first, and work afterwards";
    }
}
