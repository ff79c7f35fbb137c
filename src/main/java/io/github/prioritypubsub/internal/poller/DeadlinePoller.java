package io.github.prioritypubsub.internal.poller;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * {@code deadline}: serves the queue whose next message is due first. Queues without {@code start_within} come last.
 *
 * <p>Under overload, serving the latest work first would make every queue late. So a queue that is already late goes
 * ahead of all that are below it in the config, but of those above it only while they have half of their time left.
 */
public final class DeadlinePoller implements SparsePoller {
    private static final long NEVER = Long.MAX_VALUE;

    private record Due(Queue queue, long inNanos) {}

    @Override
    public List<Queue> rank(List<Queue> queues) {
        List<Due> dues = new ArrayList<>(queues.size());
        long halfTimeAbove = NEVER;
        long lateAbove = 0;
        for (Queue queue : queues) {
            long dueIn = NEVER;
            if (queue instanceof TimedQueue timed && timed.startWithin().isPresent()) {
                long allowed = timed.startWithin().get().toNanos();
                long left = allowed - timed.nextHasWaited().toNanos();
                if (left < 0 && halfTimeAbove != NEVER) {
                    lateAbove = Math.max(lateAbove, halfTimeAbove);
                }
                dueIn = Math.max(left, lateAbove);
                halfTimeAbove = Math.min(halfTimeAbove, allowed / 2);
            }
            dues.add(new Due(queue, dueIn));
        }
        // The sort is stable, so ties go to the higher queue.
        dues.sort(Comparator.comparingLong(Due::inNanos));
        return dues.stream().map(Due::queue).toList();
    }

    @Override
    public boolean keepsBehindHigher(TimedQueue queue) {
        return queue.startWithin().isEmpty();
    }
}
