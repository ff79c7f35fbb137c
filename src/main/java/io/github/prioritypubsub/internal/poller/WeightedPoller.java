package io.github.prioritypubsub.internal.poller;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;

/**
 * {@code weighted}: queues with work get starts in proportion to their weights.
 *
 * <p>This is start-time fair queuing. Each start moves a queue's turn on by {@code 1 / weight}, and the earliest turn
 * goes first. No turn is earlier than the one last served, so an empty queue saves up no credit.
 */
public final class WeightedPoller implements SparsePoller {
    /** Weak, since nothing tells a poller that a reload has removed a queue. */
    private final Map<Queue, Account> accounts = new WeakHashMap<>();

    private final Comparator<Queue> byTurn = Comparator.comparingDouble(queue -> account(queue).turn);
    private List<Queue> lastRanked = List.of();
    private double servedTurn;

    private static final class Account {
        long charged;
        double weight;
        double turn;

        /** A poller that takes over at a reload must not charge for the starts before it. */
        Account(Queue queue) {
            charged = queue.started();
            weight = queue.weight();
        }
    }

    @Override
    public List<Queue> rank(List<Queue> queues) {
        for (Queue queue : lastRanked) {
            charge(queue);
        }
        for (Queue queue : queues) {
            catchUp(queue);
        }
        lastRanked = new ArrayList<>(queues);
        // The sort is stable, so ties go to the higher queue.
        lastRanked.sort(byTurn);
        return lastRanked;
    }

    @Override
    public boolean keepsBehindHigher(TimedQueue queue) {
        return false;
    }

    private void charge(Queue queue) {
        Account account = account(queue);
        long starts = queue.started() - account.charged;
        if (starts > 0) {
            servedTurn = Math.max(servedTurn, account.turn);
            account.turn += (double) starts / account.weight;
            account.charged += starts;
        }
    }

    private void catchUp(Queue queue) {
        Account account = account(queue);
        account.turn = Math.max(account.turn, servedTurn);
        if (account.weight != queue.weight()) {
            // Or a queue whose weight was raised would first wait out the turn that its old weight gave it.
            account.turn = servedTurn + (account.turn - servedTurn) * account.weight / queue.weight();
            account.weight = queue.weight();
        }
    }

    private Account account(Queue queue) {
        return accounts.computeIfAbsent(queue, Account::new);
    }
}
