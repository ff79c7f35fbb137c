package io.github.prioritypubsub.internal.deadletter;

import io.github.prioritypubsub.api.Message;
import io.github.prioritypubsub.internal.queue.BrokerException;
import io.github.prioritypubsub.internal.queue.DeadLetter;
import io.github.prioritypubsub.internal.queue.QueueAdmin;
import io.github.prioritypubsub.internal.queue.QueueStats;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Compares what a scan has seen with the broker's own count, which also covers the messages that it does not hand out. */
final class Census {
    /** A timestamp further in the future than this is a producer's mistake rather than clock skew, and is ignored. */
    private static final Duration CLOCK_SLACK = Duration.ofMinutes(1);

    private final QueueAdmin admin;
    private final Optional<QueueStats> atStart;
    private final Instant began;
    private long earlier;
    private long later;
    private long removed;

    Census(QueueAdmin admin) {
        this.admin = admin;
        atStart = stats();
        began = Instant.now();
    }

    /** False on Pub/Sub, and without the right to ask. */
    boolean hasCount() {
        return atStart.isPresent();
    }

    /** Whether as many messages were seen as there were at the start. */
    boolean isComplete() {
        return atStart.filter(stats -> earlier >= total(stats)).isPresent();
    }

    /** Whether a message was there at the start. A redriven one that fails again must not keep a scan going for ever. */
    boolean predatesScan(Message stored) {
        Instant plausible = Instant.now().plus(CLOCK_SLACK);
        boolean timedLater = Stream.concat(
                        stored.publishedAt().stream(),
                        Stream.ofNullable(DeadLetter.fromNotes(stored).at()))
                .anyMatch(time -> time.isAfter(began) && time.isBefore(plausible));
        // RabbitMQ has no arrival time, but delivers in order: once the first count is reached, the rest are new.
        return !timedLater && !(removed > 0 && isComplete() && !countsLeased());
    }

    void saw(boolean predatesScan) {
        if (predatesScan) {
            earlier++;
        } else {
            later++;
        }
    }

    void removed() {
        removed++;
    }

    /**
     * How many of the messages that were there at the start are still there and were not shown. Asks the broker again.
     *
     * @param laterShown whether the messages that do not predate the scan were shown too
     */
    long unseen(boolean laterShown) {
        if (atStart.isEmpty() || isComplete()) {
            return 0;
        }
        long shown = earlier + (laterShown ? later : 0);
        long total = total(atStart.get());
        return Math.max(
                0,
                stats().filter(now -> countsLeased())
                        .map(now -> Math.min(total - earlier, total(now) + removed - shown))
                        .orElse(total - shown));
    }

    private boolean countsLeased() {
        return atStart.map(QueueStats::leased).isPresent();
    }

    private Optional<QueueStats> stats() {
        try {
            return Optional.of(admin.stats()).filter(stats -> stats.ready() != null);
        } catch (BrokerException e) {
            if (e.kind() == BrokerException.Kind.REFUSED || e.kind() == BrokerException.Kind.DENIED) {
                return Optional.empty();
            }
            throw e;
        }
    }

    private static long total(QueueStats stats) {
        return Stream.of(stats.ready(), stats.leased(), stats.delayed())
                .filter(Objects::nonNull)
                .mapToLong(Long::longValue)
                .sum();
    }
}
