package io.github.prioritypubsub.internal.job;

import java.time.Duration;

/**
 * How a subscriber takes its jobs: singly or in batches, and blocking or by callback.
 *
 * @param maxMessages the most messages in one job
 * @param fillTime how long a message waits for others to fill its job
 * @param holdsThread whether a job takes a thread and a connection to its end, and not only until it is accepted
 */
public record JobShape(int maxMessages, Duration fillTime, boolean holdsThread) {
    /** The most requests that one queue may have open at once, if its jobs do not hold their threads. */
    public static final int MOST_OPEN_REQUESTS = 64;

    /** One message in one blocking request. */
    public static final JobShape SINGLE = new JobShape(1, Duration.ZERO, true);

    /** One message, which the subscriber accepts and later reports on. */
    public static final JobShape ASYNC = new JobShape(1, Duration.ZERO, false);
}
