package io.github.prioritypubsub.internal.broker.selfhosted;

import io.github.prioritypubsub.internal.queue.ReceiveRequest;
import java.time.Duration;
import java.util.Collections;
import java.util.List;

/** Says how long a receive that has found nothing goes on. */
public final class ReceiveClock {
    private final ReceiveRequest request;
    private final long start = System.nanoTime();

    /** The engine counts a lease from the start of its receive. A lease taken after this would seem nearly over. */
    private final Duration longest;

    public ReceiveClock(ReceiveRequest request, Duration lease) {
        this.request = request;
        this.longest = Collections.max(List.of(request.longPoll(), lease.dividedBy(2)));
    }

    /** What remains of the long poll; negative once it is over. */
    public Duration left() {
        return request.longPoll().minusNanos(System.nanoTime() - start);
    }

    /** The engine takes an empty answer for an empty queue, so a receive goes on longer while the broker has more. */
    public boolean over(boolean brokerHasMore) {
        Duration left = brokerHasMore ? longest.minusNanos(System.nanoTime() - start) : left();
        return request.unwanted().cancelled() || left.toMillis() <= 0;
    }

    /** The same, but a receive that holds memory does not wait on an empty queue. The next one does, holding none. */
    public boolean over(boolean brokerHasMore, Reservation memory) {
        return over(brokerHasMore) || (!brokerHasMore && memory.held() > 0);
    }
}
