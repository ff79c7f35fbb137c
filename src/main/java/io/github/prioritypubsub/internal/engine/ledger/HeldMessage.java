package io.github.prioritypubsub.internal.engine.ledger;

import io.github.prioritypubsub.api.Message;
import io.github.prioritypubsub.internal.queue.Delivery;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** One leased message, from its receive until its end. Only the {@link Ledger} and its parts change it. */
public final class HeldMessage {
    /** The stages of a message, in the order in which it passes through them. */
    public enum Stage {
        /** Too large for this process. Its lease is renewed until the lane stops. */
        OVERSIZED,
        BUFFERED,
        RUNNING,
        /** It is being written to its dead-letter target or its overflow queue. */
        COPYING,
        /** The broker is yet to confirm its ack or release. */
        SETTLING,
        ENDED
    }

    final Delivery delivery;
    final @Nullable String group;
    private final long number;
    private final long footprint;
    private final Message message;
    private final Tenant tenant;
    private final long waitingSince;

    Stage stage;
    Fate fate = Fate.UNTRIED;
    Duration delay = Duration.ZERO;

    @Nullable
    String failure;

    /** Its order among the ready messages. Negative until it is ready. */
    long place = -1;

    long readyAt;
    long renewAt;
    long leaseEnd;
    boolean leaseLost;
    boolean inCall;
    boolean refusedByOverflow;

    HeldMessage(long number, Delivery delivery, Message message, long footprint, Tenant tenant, long waitingSince) {
        this.number = number;
        this.footprint = footprint;
        this.delivery = delivery;
        this.message = message;
        this.tenant = tenant;
        this.waitingSince = waitingSince;
        stage = delivery.oversize() > 0 ? Stage.OVERSIZED : Stage.BUFFERED;
        group = stage == Stage.OVERSIZED ? null : message.group().orElse(null);
    }

    public Delivery delivery() {
        return delivery;
    }

    /** With its queue and attempt filled in. */
    public Message message() {
        return message;
    }

    public Tenant tenant() {
        return tenant;
    }

    /** When it became ready at its broker, as far as is known. */
    public long waitingSince() {
        return waitingSince;
    }

    /** When it was ready here. */
    public long readyAt() {
        return readyAt;
    }

    public Stage stage() {
        return stage;
    }

    public boolean leaseLost() {
        return leaseLost;
    }

    /** It is equal only to itself. The JVM's own hash would cost a native call for each message. */
    @Override
    public int hashCode() {
        return Long.hashCode(number);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return this == other;
    }

    boolean movable() {
        return group == null && delivery.defect() == null && !refusedByOverflow;
    }

    boolean unstarted() {
        return stage == Stage.BUFFERED || stage == Stage.OVERSIZED;
    }

    /** The memory that it is charged. Once only an ack is left, no more copies of it will be made. */
    long cost() {
        boolean onlyAckLeft = stage == Stage.SETTLING && fate.verb() != SettleCall.Verb.RELEASE;
        return stage == Stage.ENDED ? 0 : footprint * (onlyAckLeft ? 1 : Ledger.COPIES);
    }
}
