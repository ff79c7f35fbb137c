package io.github.prioritypubsub.internal.store;

import io.github.prioritypubsub.internal.queue.BrokerException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongPredicate;

/** The receives that found their queue empty, longest waiting first. Each is a callback, and holds no thread. */
final class Waiters {
    private static final int MAX_WAITERS = 50_000;

    private final Map<Long, Set<Waiter>> byQueue = new HashMap<>();
    private int count;
    private boolean closed;

    interface Waiter {
        /** By {@link System#nanoTime()}. */
        long deadline();

        /** Whether it may leave a ready message where it is. */
        boolean passesOver();

        /** Tries to claim again. */
        void wake();

        /** Answers that nothing came. */
        void giveUp();
    }

    void park(long queueId, Waiter waiter) {
        synchronized (this) {
            if (count >= MAX_WAITERS) {
                throw new BrokerException(
                        BrokerException.Kind.UNAVAILABLE, "the store has too many receives waiting; try again shortly");
            }
            if (!closed) {
                byQueue.computeIfAbsent(queueId, id -> new LinkedHashSet<>()).add(waiter);
                count++;
                return;
            }
        }
        waiter.giveUp();
    }

    synchronized void remove(long queueId, Waiter waiter) {
        Set<Waiter> waiters = byQueue.get(queueId);
        if (waiters != null && waiters.remove(waiter)) {
            count--;
            if (waiters.isEmpty()) {
                byQueue.remove(queueId);
            }
        }
    }

    /**
     * Wakes one that takes any message, and those ahead of it that may not. One that finds something wakes others, so a
     * single message does not stir them all.
     */
    void wakeOne(long queueId) {
        List<Waiter> woken = new ArrayList<>();
        synchronized (this) {
            for (Waiter waiter : byQueue.getOrDefault(queueId, Set.of())) {
                woken.add(waiter);
                if (!waiter.passesOver()) {
                    break;
                }
            }
            woken.forEach(waiter -> remove(queueId, waiter));
        }
        woken.forEach(Waiter::wake);
    }

    synchronized List<Long> queueIds() {
        return List.copyOf(byQueue.keySet());
    }

    void endOverdue() {
        long now = System.nanoTime();
        removeAll(deadline -> deadline - now <= 0).forEach(Waiter::giveUp);
    }

    void close() {
        synchronized (this) {
            closed = true;
        }
        removeAll(deadline -> true).forEach(Waiter::giveUp);
    }

    private synchronized List<Waiter> removeAll(LongPredicate byDeadline) {
        List<Waiter> removed = new ArrayList<>();
        for (Set<Waiter> waiters : byQueue.values()) {
            waiters.removeIf(waiter -> byDeadline.test(waiter.deadline()) && removed.add(waiter));
        }
        byQueue.values().removeIf(Set::isEmpty);
        count -= removed.size();
        return removed;
    }
}
