package io.github.prioritypubsub.internal.engine;

import io.github.prioritypubsub.internal.engine.ledger.HeldMessage;
import io.github.prioritypubsub.internal.engine.ledger.HeldMessage.Stage;
import io.github.prioritypubsub.internal.engine.ledger.Ledger;
import io.github.prioritypubsub.internal.engine.step.Nanos;
import io.github.prioritypubsub.internal.engine.step.Step;

/** Counts a lane's ready messages as jobs, which for batches means waiting until one is full or due. */
final class ReadyWork {
    /** How long before its fill time ends a batch asks for shared permits, so as to have them by then. */
    private static final long BID_AHEAD = Nanos.millis(500);

    private final Lane lane;
    private final HeldMemory memory;
    private long slotFreeSince = Nanos.NEVER;

    /** Whether the shared limits were not told of the messages in hand, which therefore must not start. */
    private boolean fillsWithoutPermits;

    ReadyWork(Lane lane, HeldMemory memory) {
        this.lane = lane;
        this.memory = memory;
    }

    /** How many jobs could start. A batch that is not full waits for its fill time, unless {@code noneFits}. */
    int jobs(boolean hasSlot, boolean noneFits, Step step) {
        Ledger ledger = lane.ledger();
        if (ledger.ready() == 0 || batchSize() == 1) {
            return ledger.ready();
        }
        if (fillsWithoutPermits) {
            return 0;
        }
        slotFreeSince = hasSlot ? Math.min(slotFreeSince, step.now()) : Nanos.NEVER;
        HeldMessage next = ledger.next().orElseThrow();
        int full = fullBatches(next);
        if (full > 0 || noneFits) {
            return Math.max(1, full);
        }
        // The rest of a batch is received only for a free slot, so under a backlog the fill time counts from then.
        boolean restIsComing = hasSlot && lane.intake().backlogSeen();
        long fillingSince = restIsComing ? Math.max(next.readyAt(), slotFreeSince) : next.readyAt();
        return step.dueOrWakeAt(fillingSince + fillTime()) ? 1 : 0;
    }

    void started() {
        slotFreeSince = Nanos.NEVER;
    }

    /** Tells the shared limits what could start. A backlog counts as the jobs that are running or have just ended. */
    void showToSharedLimits(Step step) {
        fillsWithoutPermits = false;
        if (lane.pipeline().policy().caps().shared().isEmpty()) {
            return;
        }
        Ledger ledger = lane.ledger();
        boolean backlog = lane.moreAtBroker()
                && !lane.reachability().failing()
                && ledger.heldBack() == 0
                && !Backpressure.stuck(lane, memory);
        int expected = backlog
                ? Math.max(1, ledger.count(Stage.RUNNING) + lane.intake().recentTurnover(step.now()))
                : 0;
        // Permits that a batch holds while it fills are lost to every other queue and replica.
        fillsWithoutPermits = !backlog && fillsForLong(step);
        lane.limits().hasWork(fillsWithoutPermits ? 0 : ledger.ready(), expected, batchSize());
    }

    /** The messages in a full job. It is no more than a shared rate lets start together, as the rest would only wait. */
    int batchSize() {
        return Math.min(
                lane.pipeline().subscriber().shape().maxMessages(),
                lane.limits().largestBatch());
    }

    long fillTime() {
        return lane.pipeline().subscriber().shape().fillTime().toNanos();
    }

    private int fullBatches(HeldMessage next) {
        return lane.ledger().ready() / Math.min(batchSize(), lane.ledger().largestBatch(next));
    }

    /** Whether all that could start is a batch that is neither full nor nearly due. */
    private boolean fillsForLong(Step step) {
        HeldMessage next = lane.ledger().next().orElse(null);
        return next != null
                && fullBatches(next) == 0
                && memory.fitting(lane) > 0
                && !step.dueOrWakeAt(Math.min(next.readyAt() + fillTime(), lane.dueAt()) - BID_AHEAD);
    }
}
