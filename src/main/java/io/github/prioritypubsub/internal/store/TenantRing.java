package io.github.prioritypubsub.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Whose turn it is within one priority of one queue.
 *
 * <p>A tenant's number is a point on a ring, and it has a turn whenever the cursor passes that point. So any number of
 * tenants need no state but the cursor. A tenant with a weight of its own has a turn every {@code 1 / weight} laps.
 */
final class TenantRing {
    /** Leaves room in a long for a batch of turns at the smallest weight. */
    private static final int BITS = 42;

    static final long LAP = 1L << BITS;

    /** In a tie the tenant without a weight goes first, since once the cursor has passed it, it must wait a lap. */
    private static final Comparator<Turn> IN_ORDER = Comparator.comparingLong(Turn::distance)
            .thenComparing(Turn::weighted)
            .thenComparingLong(Turn::tenant);

    /** How far each weighted tenant's next turn is. One that is not here is next. */
    private final Map<Long, Long> waits = new HashMap<>();

    /** Starts anywhere, so that replicas and restarts favour no tenant. */
    private long cursor = ThreadLocalRandom.current().nextLong(LAP);

    /**
     * A tenant's turn for one message.
     *
     * @param distance how far ahead of the cursor it is
     * @param interval how far the tenant's next is from this one
     * @param nth how many of the tenant's turns come before it
     */
    record Turn(long tenant, long distance, long interval, boolean weighted, int nth) {
        Turn following() {
            return new Turn(tenant, distance + interval, interval, weighted, nth + 1);
        }
    }

    /** The tenant's number, which is never 0. It is stored with its messages, and so must never change. */
    static long number(String name) {
        return Math.max(
                1, UUID.nameUUIDFromBytes(name.getBytes(UTF_8)).getMostSignificantBits() >>> (Long.SIZE - BITS));
    }

    long cursor() {
        return cursor;
    }

    /**
     * The next turns of these tenants, up to {@code most}.
     *
     * @param supply how many messages a tenant has, where that is known
     */
    List<Turn> next(Collection<Long> tenants, Map<Long, Double> weights, Map<Long, Integer> supply, int most) {
        PriorityQueue<Turn> coming = new PriorityQueue<>(IN_ORDER);
        tenants.forEach(tenant -> coming.add(first(tenant, weights)));
        List<Turn> turns = new ArrayList<>();
        while (turns.size() < most && !coming.isEmpty()) {
            Turn turn = coming.remove();
            if (turn.nth() < supply.getOrDefault(turn.tenant(), Integer.MAX_VALUE)) {
                turns.add(turn);
                coming.add(turn.following());
            }
        }
        return turns;
    }

    /** Moves the cursor past the first turns that {@link #next} gave. A tenant that missed one saves up nothing. */
    void pass(List<Turn> turns) {
        if (turns.isEmpty()) {
            return;
        }
        turns.stream()
                .filter(Turn::weighted)
                .forEach(turn -> waits.put(turn.tenant(), turn.following().distance()));
        long moved = turns.get(turns.size() - 1).distance();
        waits.replaceAll((tenant, wait) -> wait - moved);
        waits.values().removeIf(wait -> wait <= 0);
        cursor = (cursor + moved) % LAP;
    }

    private Turn first(long tenant, Map<Long, Double> weights) {
        Double weight = weights.get(tenant);
        if (weight == null) {
            return new Turn(tenant, Math.floorMod(tenant - cursor - 1, LAP) + 1, LAP, false, 0);
        }
        long interval = Math.round(LAP / weight);
        // A reload may have raised its weight.
        return new Turn(tenant, Math.min(interval, waits.getOrDefault(tenant, 0L)), interval, true, 0);
    }
}
