package io.github.prioritypubsub.internal.store;

import io.github.prioritypubsub.internal.queue.TenantRound;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Collectors;

/** Lowest priority number first, and within each priority the tenants in turn. */
final class TenantOrder implements ClaimOrder {
    /** Each priority costs a few queries, so one claim looks into no more than this many. */
    private static final int MOST_PRIORITIES = 100;

    private static final String NEXT_PRIORITY = "SELECT priority, tenant IS NULL FROM pp_messages WHERE "
            + Contents.inState(MessageState.READY) + " AND priority > ? ORDER BY priority, place, row_key LIMIT 1";

    private final TenantRound round;
    private final IntFunction<TenantRing> ringOfPriority;
    private final Map<Long, Double> weights = new HashMap<>();
    private final Set<Long> passedOver;

    private record FirstOfPriority(int priority, boolean unsorted) {}

    TenantOrder(TenantRound round, IntFunction<TenantRing> ringOfPriority) {
        this.round = round;
        this.ringOfPriority = ringOfPriority;
        round.weights().forEach((name, weight) -> weights.put(TenantRing.number(name), weight));
        passedOver = round.passedOver().stream().map(TenantRing::number).collect(Collectors.toSet());
    }

    @Override
    public Candidates first(Transaction tx, StoredQueue queue, int max) throws SQLException {
        if (queue.tenants().sortedBy(round.key())) {
            return inTurn(tx, queue, max);
        }
        // The messages have no tenants yet, so a receive that passes over some tenants must take nothing.
        return passesOver() ? Candidates.NONE : PLAIN.first(tx, queue, max);
    }

    @Override
    public boolean passesOver() {
        return !passedOver.isEmpty();
    }

    private Candidates inTurn(Transaction tx, StoredQueue queue, int max) throws SQLException {
        List<RoundOfPriority> rounds = new ArrayList<>();
        List<Contents.Entry> entries = new ArrayList<>();
        long priority = Long.MIN_VALUE;
        while (entries.size() < max && rounds.size() < (round.scout() ? 1 : MOST_PRIORITIES)) {
            List<FirstOfPriority> next = tx.sql.list(
                    NEXT_PRIORITY, row -> new FirstOfPriority(row.getInt(1), row.getBoolean(2)), queue.id(), priority);
            if (next.isEmpty()) {
                break;
            }
            if (next.get(0).unsorted() && entries.isEmpty() && !passesOver()) {
                // A replica on format 1 may finish one write after it was shut out. No round would reach its messages.
                return PLAIN.first(tx, queue, max);
            }
            int found = next.get(0).priority();
            priority = found;
            RoundOfPriority within = new RoundOfPriority(
                    new TenantIndex(tx, queue.id(), found), ringOfPriority.apply(found), weights, passedOver);
            rounds.add(within);
            entries.addAll(within.find(max - entries.size()));
        }
        return new Candidates(Contents.fitting(entries, tx.largestWrite()), count -> {
            int left = count;
            for (RoundOfPriority within : rounds) {
                left -= within.spend(left);
            }
        });
    }
}
