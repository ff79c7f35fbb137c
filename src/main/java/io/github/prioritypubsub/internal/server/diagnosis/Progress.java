package io.github.prioritypubsub.internal.server.diagnosis;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How a queue's jobs have gone recently. A time since something is null if it has never happened.
 *
 * @param done successes in the last few seconds
 * @param failed failed attempts in the same seconds
 * @param usualJob about the longest that its recent successes took
 */
public record Progress(
        long done,
        long failed,
        @Nullable Duration sinceStart,
        @Nullable Duration sinceDone,
        @Nullable Duration sinceFailure,
        Duration usualJob) {}
