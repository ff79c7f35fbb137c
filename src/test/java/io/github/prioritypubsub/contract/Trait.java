package io.github.prioritypubsub.contract;

/** What most brokers do and some cannot. The contract checks a weaker promise for a broker that lacks one. */
public enum Trait {
    /** An unrenewed lease runs out. Without it, messages return when their source closes. */
    EXPIRING_LEASES,
    /** A receipt is {@code LOST}, and changes nothing, once the message was received again. */
    FENCED_RECEIPTS,
    /** Deliveries carry a receive count. Without it the count may be 0. */
    RECEIVE_COUNTS,
    /** Bodies may be any bytes, or none. Without it they are refused. */
    BINARY_BODIES,
    /** Stats tell how many messages are ready. Without it they are refused, or the count is null. */
    STATS,
    /** A queue that was never created is {@code MISSING}. Without it, it is created on first use. */
    EXPLICIT_CREATION,
    /** An idempotency key is remembered after its message was acknowledged. */
    LASTING_KEYS,
    /** Receives at the same moment never get the same message. Without it they are made one after another. */
    ATOMIC_RECEIVES
}
