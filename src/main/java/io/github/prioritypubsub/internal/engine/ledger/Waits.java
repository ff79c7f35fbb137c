package io.github.prioritypubsub.internal.engine.ledger;

import io.github.prioritypubsub.api.Message;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.PriorityQueue;

/** What a replica knows of the messages that wait at the broker, from those that it has received and released. */
public final class Waits {
    private static final int MOST_BACKOFFS = 100_000;

    private final PriorityQueue<Long> backoffEnds = new PriorityQueue<>();
    private long lastBackoffEnd;

    /** Nothing at the broker was ready before this. */
    private long emptyAt = Long.MIN_VALUE;

    private long headSince;
    private boolean releasedUntried;

    Waits(long now) {
        headSince = now;
    }

    /** The queue is taken to have been empty at {@code time}. */
    public void emptyAt(long time) {
        emptyAt = time;
        headSince = time;
        releasedUntried = false;
    }

    /**
     * Since when a message has been waiting to start. Its timestamp overstates that if it was delayed or the clocks
     * differ, so the answer is never earlier than when the queue was last empty.
     */
    long received(Message message, int attempt, Instant wallClock, long now) {
        Instant published = message.publishedAt().orElse(wallClock);
        boolean believable = attempt == 1 && published.isBefore(wallClock) && published.isAfter(Instant.EPOCH);
        headSince = Math.max(emptyAt, believable ? now - published.until(wallClock, ChronoUnit.NANOS) : now);
        releasedUntried = false;
        return headSince;
    }

    void releasedUntried(long waitingSince) {
        emptyAt = Math.min(emptyAt, waitingSince);
        headSince = Math.min(headSince, waitingSince);
        releasedUntried = true;
    }

    void backoff(long end, long now) {
        lastBackoffEnd = Math.max(lastBackoffEnd, end);
        if (inBackoff(now) < MOST_BACKOFFS) {
            backoffEnds.add(end);
        }
    }

    /** How many messages this replica released for a retry that is still to come. */
    public int inBackoff(long now) {
        while (!backoffEnds.isEmpty() && backoffEnds.element() <= now) {
            backoffEnds.remove();
        }
        return backoffEnds.size();
    }

    public long lastBackoffEnd() {
        return lastBackoffEnd;
    }

    /** Since when the broker's next message, if it has one, can have been waiting. */
    public long headSince() {
        return headSince;
    }

    /** Whether this replica has released a message untried since it last received. */
    public boolean anyReleasedUntried() {
        return releasedUntried;
    }
}
