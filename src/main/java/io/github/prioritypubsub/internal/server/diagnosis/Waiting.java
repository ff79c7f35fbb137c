package io.github.prioritypubsub.internal.server.diagnosis;

import io.github.prioritypubsub.internal.engine.EngineStatus.LaneStatus;
import io.github.prioritypubsub.internal.engine.EngineStatus.WaitingWork;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A queue's messages that have not started, from what the broker and the engine know together.
 *
 * @param backlog those ready at the broker; null if it does not tell
 * @param total the backlog, and those that this replica has buffered or put in backoff
 * @param moreAtBroker whether the broker is thought to have any ready
 * @param oldest the longest wait of one that could start, so not of one in backoff; null without one
 * @param estimated whether {@code oldest} is only the longest that the broker's next message can have waited
 */
public record Waiting(
        @Nullable Long backlog,
        long total,
        boolean moreAtBroker,
        @Nullable Duration oldest,
        boolean estimated) {
    /** A count stays current for this long. After that, other replicas may have taken what it saw. */
    private static final Duration CURRENT = Duration.ofSeconds(3);

    public static Waiting of(LaneStatus lane, @Nullable BrokerCount count) {
        WaitingWork work = lane.waiting();
        long total = heldHere(lane);
        boolean more = work.moreAtBroker();
        Duration atBroker = work.nextAtBroker();
        boolean told = false;
        if (count != null) {
            // Uses what was held at the time of the count, so that a message prefetched or released since counts once.
            total = Math.max(total, count.ready() + heldHere(count.lane()));
            if (count.sinceEmpty() != null) {
                atBroker = shorter(atBroker, count.sinceEmpty());
            }
            if (!count.overtakenBy(lane) || (count.ready() > 0 && count.age().compareTo(CURRENT) < 0)) {
                more = count.ready() > 0;
                if (count.oldest() != null) {
                    told = true;
                    atBroker = count.oldest().plus(shorter(count.age(), CURRENT));
                }
            }
        }
        Long backlog = count == null ? null : count.ready();
        Duration buffered = work.oldestBuffered();
        // Buffered messages came from the head of the queue, so only an age that the broker reported can exceed theirs.
        return more && (buffered == null || (told && atBroker.compareTo(buffered) > 0))
                ? new Waiting(backlog, total, true, atBroker, !told)
                : new Waiting(backlog, total, more, buffered, false);
    }

    private static long heldHere(LaneStatus lane) {
        return (long) lane.waiting().buffered() + lane.waiting().inBackoff();
    }

    private static Duration shorter(Duration a, Duration b) {
        return a.compareTo(b) < 0 ? a : b;
    }
}
