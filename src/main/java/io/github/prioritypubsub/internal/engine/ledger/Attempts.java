package io.github.prioritypubsub.internal.engine.ledger;

import io.github.prioritypubsub.internal.engine.step.RecentMap;
import io.github.prioritypubsub.internal.queue.Delivery;

/** Numbers the attempts of recent messages, where the broker's count of receives is missing or too high. */
final class Attempts {
    private static final int REMEMBERED = 50_000;
    private static final History NONE = new History();

    private final RecentMap<String, History> histories = new RecentMap<>(REMEMBERED);

    private static final class History {
        int failures;
        int untriedReceives;
    }

    /** The number of the attempt that this delivery is. */
    int of(Delivery delivery) {
        History history = histories.getOrDefault(delivery.message().id(), NONE);
        return delivery.receiveCount() == 0
                ? history.failures + 1
                : Math.max(1, delivery.receiveCount() - history.untriedReceives);
    }

    void failed(Delivery delivery) {
        if (delivery.receiveCount() == 0) {
            history(delivery).failures++;
        }
    }

    /** Notes a receive that raised the broker's count although nothing was tried. */
    void refund(Delivery delivery) {
        history(delivery).untriedReceives++;
    }

    void forget(Delivery delivery) {
        histories.remove(delivery.message().id());
    }

    private History history(Delivery delivery) {
        return histories.refresh(delivery.message().id(), History::new);
    }
}
