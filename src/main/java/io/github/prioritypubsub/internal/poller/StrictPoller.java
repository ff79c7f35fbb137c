package io.github.prioritypubsub.internal.poller;

import java.util.List;

/** {@code simple}: a queue is served only when all above it have nothing to start. */
public final class StrictPoller implements SparsePoller {
    @Override
    public List<Queue> rank(List<Queue> queues) {
        return queues;
    }

    @Override
    public boolean keepsBehindHigher(TimedQueue queue) {
        return true;
    }
}
