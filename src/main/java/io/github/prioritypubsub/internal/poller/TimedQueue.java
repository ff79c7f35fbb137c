package io.github.prioritypubsub.internal.poller;

import io.github.prioritypubsub.api.Poller;
import java.time.Duration;
import java.util.Optional;

/** What the scheduler tells a {@link SparsePoller} beside what it tells any poller. */
public interface TimedQueue extends Poller.Queue {
    /** Its {@code start_within}. */
    Optional<Duration> startWithin();

    /** How long its next message has waited: known if that is buffered, and otherwise the most that it can be. */
    Duration nextHasWaited();
}
