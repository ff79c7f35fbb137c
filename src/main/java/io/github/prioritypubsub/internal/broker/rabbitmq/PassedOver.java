package io.github.prioritypubsub.internal.broker.rabbitmq;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Remembers the deliveries that were requeued unread, so that their return is not taken for an attempt.
 * A message without an id may be taken for another of its size. At worst one attempt then goes uncounted.
 */
final class PassedOver {
    private static final int MOST_REMEMBERED = 1000;

    private final Map<Likeness, Long> requeues = new LinkedHashMap<>();

    private record Likeness(@Nullable String id, long bytes) {
        Likeness(AmqpDelivery arrival) {
            this(arrival.properties().getMessageId(), arrival.size());
        }
    }

    /** Call it before the delivery is requeued. */
    synchronized void add(AmqpDelivery arrival) {
        long earlier = claim(arrival);
        requeues.merge(new Likeness(arrival), arrival.countsRedeliveries() ? earlier + 1 : 1, Long::sum);
        if (requeues.size() > MOST_REMEMBERED) {
            requeues.remove(requeues.keySet().iterator().next());
        }
    }

    /** How many of its redeliveries came from being passed over. They are then forgotten. */
    synchronized long claim(AmqpDelivery arrival) {
        Likeness likeness = new Likeness(arrival);
        long claimed = Math.min(requeues.getOrDefault(likeness, 0L), arrival.redeliveries());
        requeues.computeIfPresent(likeness, (same, count) -> count == claimed ? null : count - claimed);
        return claimed;
    }
}
