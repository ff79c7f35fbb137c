package io.github.prioritypubsub.internal.queue;

import java.util.List;

/**
 * Chooses how many messages to ask of a broker that takes no byte limit, from the sizes of recent ones. A reply that
 * does not fit in memory would have to wait while its leases run.
 */
public final class RecentSizes {
    /** A reply up to this size needs no room. It is no larger than the buffers of its connection. */
    public static final int SMALL_REPLY = 16 << 10;

    private volatile long expected = 1;

    /** How many messages to ask for: at least one. */
    public int countFor(ReceiveRequest request) {
        long fitting = Math.max(request.room().free(), SMALL_REPLY) / expected;
        return (int) Math.max(1, Math.min(request.max(), fitting));
    }

    /** The estimate rises at once and falls by halves, since large and small messages may alternate. */
    public void note(List<Delivery> received) {
        if (!received.isEmpty()) {
            long bytes = received.stream()
                    .mapToLong(delivery -> Footprint.of(delivery.message()))
                    .sum();
            expected = Math.max(1 + bytes / received.size(), expected / 2);
        }
    }
}
