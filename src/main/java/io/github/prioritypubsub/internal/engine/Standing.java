package io.github.prioritypubsub.internal.engine;

import io.github.prioritypubsub.internal.engine.admission.Slots;
import io.github.prioritypubsub.internal.engine.step.Cause;
import io.github.prioritypubsub.internal.engine.step.QueueState;
import io.github.prioritypubsub.internal.engine.step.Reason;

/** Why a lane was last passed over. {@link Dispatch} records it, and status only reads it. */
final class Standing {
    static final Reason STARTING =
            Reason.of(Cause.STARTING, () -> "waiting for the first answers from brokers and subscribers");
    static final Reason STOPPING = Reason.of(Cause.STOPPING, () -> "shutting down");
    private static final Reason WAITING = Reason.of(Cause.NONE, () -> "waiting for messages");
    private static final Reason IN_BACKOFF = Reason.of(Cause.NONE, () -> "failed messages wait for their retries");
    private static final Reason RECEIVING = Reason.of(Cause.NONE, () -> "receiving");
    private static final Reason MESSAGES_WAIT = Reason.of(
            Cause.MESSAGES_WAIT,
            () -> "its messages wait for their group, their tenant's limits, their batch or a turn to be sent");
    static final Reason UNRANKED = Reason.of(Cause.UNRANKED, () -> "the poller leaves it out");

    private final Lane lane;
    private final Reason brokerError;
    private final Reason hasWork;
    private final Reason unreadable;
    private Reason reason = STARTING;

    Standing(Lane lane) {
        this.lane = lane;
        brokerError = Reason.of(Cause.BROKER_ERROR, () -> lane.tally().lastErrorText());
        hasWork = Reason.of(Cause.HIGHER_HAS_WORK, () -> "held behind " + lane.name() + ", which has work");
        unreadable = Reason.of(Cause.HIGHER_UNREADABLE, () -> "held behind " + lane.name() + ", which cannot be read");
    }

    /** A lane can have several reasons at once. This keeps the one that a person would mend first. */
    void record(Reason found) {
        Cause cause = found.cause();
        if (cause == Cause.STOPPING || cause.state() == QueueState.PAUSED) {
            reason = found;
        } else if (lane.reachability().failing() || lane.ledger().failing()) {
            reason = brokerError;
        } else if (cause == Cause.SUBSCRIBER_DOWN) {
            reason = found;
        } else if (!lane.reachability().opened()) {
            reason = STARTING;
        } else {
            reason = lane.limits().openBreaker().orElse(found);
        }
    }

    /** Records why a lane that no limit refuses, and no other lane holds up, starts nothing. */
    void recordOwn(Slots slots, long now) {
        if (slots.free() == 0) {
            record(slots);
        } else if (lane.buffered() > 0) {
            record(MESSAGES_WAIT);
        } else if (!lane.intake().quiet()) {
            record(RECEIVING);
        } else {
            record(lane.ledger().waits().inBackoff(now) > 0 ? IN_BACKOFF : WAITING);
        }
    }

    /** A lane {@code ahead} that only needs a look to show that it is empty is not given as the reason. */
    void recordBehind(Lane ahead, Slots slots, long now) {
        if (ahead.reachability().failing()) {
            record(ahead.standing().unreadable);
        } else if (ahead.buffered() > 0 || !ahead.intake().lastSeenEmpty()) {
            record(ahead.standing().hasWork);
        } else {
            recordOwn(slots, now);
        }
    }

    Reason reason() {
        return reason;
    }
}
