package io.github.prioritypubsub.internal.poller;

import io.github.prioritypubsub.api.Poller;

/** A poller that leaves no queue out, and need not be shown the idle ones. Any other poller is shown them all. */
public interface SparsePoller extends Poller {
    /** Whether it always ranks this queue behind all those above it in the config. */
    boolean keepsBehindHigher(TimedQueue queue);
}
