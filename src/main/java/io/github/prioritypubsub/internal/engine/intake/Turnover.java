package io.github.prioritypubsub.internal.engine.intake;

import io.github.prioritypubsub.internal.engine.step.FadingCount;
import io.github.prioritypubsub.internal.engine.step.Nanos;

/**
 * How many jobs ended lately, which is how many messages are worth receiving ahead. It follows weights
 * and rate limits, and falls to zero when jobs hang.
 */
public final class Turnover {
    /** Longer jobs count for less, or a wave of them ending together would look like a fast stream. */
    private static final long SHORT_JOB = Nanos.millis(1000);

    private final FadingCount ended = new FadingCount();

    public void jobEnded(long took, long now, long window) {
        ended.add(Math.min(1, (double) SHORT_JOB / (double) Math.max(1, took)), now, window);
    }

    /** Leaves out one job, since a single ending says nothing about the next. */
    public int recent(long now, long window) {
        return (int) Math.max(0, ended.at(now, window) - 1);
    }
}
