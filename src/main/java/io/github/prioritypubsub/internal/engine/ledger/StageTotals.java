package io.github.prioritypubsub.internal.engine.ledger;

import io.github.prioritypubsub.internal.engine.ledger.HeldMessage.Stage;

/** How many messages are at each stage, and the memory that they are charged. */
@SuppressWarnings("EnumOrdinal") // The order does not matter, and an EnumMap is slow under the quick compiler.
final class StageTotals {
    private final int[] counts = new int[Stage.values().length];
    private final long[] costs = new long[counts.length];
    private long cost;

    void add(HeldMessage held) {
        change(held.stage, 1, held.cost());
    }

    /** Call it before the message's stage or fate changes. */
    void remove(HeldMessage held) {
        change(held.stage, -1, -held.cost());
    }

    int count(Stage stage) {
        return counts[stage.ordinal()];
    }

    long cost(Stage stage) {
        return costs[stage.ordinal()];
    }

    long cost() {
        return cost;
    }

    private void change(Stage stage, int messages, long bytes) {
        counts[stage.ordinal()] += messages;
        costs[stage.ordinal()] += bytes;
        cost += bytes;
    }
}
