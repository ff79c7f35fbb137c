package io.github.prioritypubsub.internal.engine.admission;

import io.github.prioritypubsub.internal.engine.step.Step;
import java.util.List;
import java.util.function.Function;

/** The shared limits of one queue, and the work that it has for them. */
final class LaneShares {
    private List<SharedLimit> limits = List.of();
    private int messages;
    private boolean backlog;
    private int batch = 1;
    private Appetite appetite = Appetite.NONE;

    /** In {@link SharedCap#IN_ORDER}. */
    List<SharedLimit> limits() {
        return limits;
    }

    void set(List<SharedLimit> changed) {
        limits = List.copyOf(changed);
    }

    void hasWork(int ready, int expected, int batchSize) {
        messages = ready + expected;
        backlog = expected > 0;
        batch = batchSize;
        appetite = Appetite.NONE;
    }

    /**
     * Narrows what the queue's own limits allow. Without work in sight it is not refused, since it must receive to find
     * some. Higher queues must be asked first.
     *
     * @param couldStart how many jobs it could start soon, if it had the permits
     */
    Allowance narrow(Allowance own, int couldStart, Step step) {
        int jobs = Math.min(couldStart, (messages + batch - 1) / batch);
        appetite = new Appetite(jobs, (int) Math.min(messages, (long) jobs * batch), backlog ? couldStart : jobs);
        if (own.refusal() != null) {
            return own;
        }
        int most = StartLimit.UNLIMITED;
        for (int i = 0; i < limits.size(); i++) {
            SharedLimit limit = limits.get(i);
            if (limit instanceof SharedRate rate) {
                rate.fills(Math.max(1, Math.min(batch, messages)));
            }
            int room = limit.room(step);
            if (room <= 0 && messages > 0) {
                keepJobPermits(limits.subList(0, i));
                return new Allowance(0, 0, limit);
            }
            most = Math.min(most, Math.max(1, room));
        }
        return new Allowance(Math.min(own.starts(), most), Math.min(own.reach(), most), null);
    }

    int largestBatch() {
        int largest = StartLimit.UNLIMITED;
        for (SharedLimit limit : limits) {
            if (limit instanceof SharedRate rate) {
                largest = Math.min(largest, rate.permits().mostDue());
            }
        }
        return largest;
    }

    int mostMessages(long now) {
        int most = StartLimit.UNLIMITED;
        for (SharedLimit limit : limits) {
            most = Math.min(most, limit.mostMessages(now));
        }
        return most;
    }

    boolean hasWork() {
        return messages > 0 && !limits.isEmpty();
    }

    boolean hungry() {
        return appetite.jobs() > 0;
    }

    /** It asks each limit only for what the earlier ones let through, so that a scarce one does not waste the others. */
    void bid(Function<HeldPermits, Wants> bids, long period, long now) {
        Appetite left = appetite;
        for (SharedLimit limit : limits) {
            if (limit instanceof SharedConcurrency) {
                for (SharedLimit other : limits) {
                    left = left.atMostJobs(other.mostJobsSoon());
                }
            }
            left = limit.bid(left, bids.apply(limit.permits()), period, now);
        }
    }

    /** If lower queues took them meanwhile, this one might never have the permits of all its limits at once. */
    private static void keepJobPermits(List<SharedLimit> passed) {
        for (SharedLimit limit : passed) {
            if (limit.permits() instanceof JobPermits permits) {
                permits.keepOne();
            }
        }
    }
}
