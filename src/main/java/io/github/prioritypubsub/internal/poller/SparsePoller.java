package io.github.prioritypubsub.internal.poller;

import io.github.prioritypubsub.api.Poller;

/** A poller that leaves no queue out, and need not be shown the idle ones. Any other poller is shown them all. */
public interface SparsePoller extends Poller {
    /** Whether its ranking is always the config's order. Then it need not be shown those that wait behind a backlog. */
    default boolean keepsConfigOrder() {
        return false;
    }
}
