package io.github.prioritypubsub.internal.broker.rabbitmq;

import io.github.prioritypubsub.internal.broker.selfhosted.SelfHostedSettings;
import java.time.Duration;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * The queues in which messages wait out a delay, until they expire into their own queue. RabbitMQ expires only the
 * first message of a queue, so each holds delays of about one length: a message may wait behind one that is up to a
 * quarter longer, and never comes early.
 */
final class DelayQueues {
    private static final int SIGNIFICANT_BITS = 3;
    private static final Pattern NAME = Pattern.compile(".*\\.delay\\.\\d+s", Pattern.DOTALL);

    private DelayQueues() {}

    static String name(String queue, Duration delay) {
        return queue + ".delay." + ceiling(delay) + "s";
    }

    static boolean isDelayQueue(String name) {
        return NAME.matcher(name).matches();
    }

    /** Every name that the queue's delay queues can have. */
    static Stream<String> names(String queue) {
        return LongStream.iterate(
                        1,
                        seconds -> seconds <= ceiling(SelfHostedSettings.LONGEST_DELAY),
                        seconds -> ceiling(Duration.ofSeconds(seconds + 1)))
                .mapToObj(seconds -> name(queue, Duration.ofSeconds(seconds)));
    }

    /** Only a quorum queue keeps an expired message until its target confirms it, through a crash or a full queue. */
    static Map<String, Object> arguments(String queue) {
        return Map.of(
                QueueProfile.TYPE,
                "quorum",
                QueueProfile.DEAD_LETTER_EXCHANGE,
                "",
                "x-dead-letter-routing-key",
                queue,
                "x-dead-letter-strategy",
                "at-least-once",
                "x-overflow",
                "reject-publish");
    }

    /** The delay in seconds, rounded up to 1, 2 … 8, 10, 12, 14, 16, 20, 24 and so on. */
    static long ceiling(Duration delay) {
        long seconds = Math.max(1, delay.plusNanos(999_999_999).toSeconds());
        long step = Math.max(1, Long.highestOneBit(seconds) >> (SIGNIFICANT_BITS - 1));
        return (seconds + step - 1) / step * step;
    }
}
