package io.github.prioritypubsub.internal.queue;

import java.time.Duration;

/**
 * What the scheduler must know about one queue's broker.
 *
 * @param goesRoundTenants whether receives can follow a {@link TenantRound}
 */
public record Limits(Polling polling, Batching batching, Leasing leasing, Receives receives, boolean goesRoundTenants) {
    public Limits(Polling polling, Batching batching, Leasing leasing, Receives receives) {
        this(polling, batching, leasing, receives, false);
    }

    /**
     * How receives behave.
     *
     * @param longPoll the length of a receive on an empty queue; shutdown waits this long for it to end
     * @param grace how long a receive must stay unanswered before the queue is taken to be empty
     */
    public record Polling(Duration longPoll, Duration grace) {
        private static final int LONGEST_POLL_SECONDS = 10;

        /**
         * For a source that ends an unwanted receive early. Long receives make an empty queue cheap, but the engine counts
         * a lease from the start of its receive, so most of the lease must be left at the end of one.
         */
        public static Polling within(Duration lease, Duration grace) {
            return new Polling(
                    Duration.ofSeconds(Math.max(1, Math.min(LONGEST_POLL_SECONDS, lease.toSeconds() / 3))), grace);
        }
    }

    /**
     * The most entries in one call.
     *
     * @param billed whether calls cost enough that acknowledgements should wait briefly for a full batch
     */
    public record Batching(int receive, int settle, boolean billed) {}

    /**
     * How long messages stay hidden.
     *
     * @param first the lease that a receive is sure to grant
     * @param length the lease that a renewal grants
     * @param maxDelay the longest delay of a {@link Release}
     */
    public record Leasing(Duration first, Duration length, Duration maxDelay) {}

    /**
     * The broker's own limit on receives of one message, past which it dead-letters or drops it.
     *
     * @param limit a count, {@link #UNLIMITED} or {@link #UNKNOWN}
     * @param spentByRelease whether an untried release raises the next {@link Delivery#receiveCount()}
     */
    public record Receives(int limit, boolean spentByRelease) {
        public static final int UNLIMITED = Integer.MAX_VALUE;
        public static final int UNKNOWN = 0;
    }
}
