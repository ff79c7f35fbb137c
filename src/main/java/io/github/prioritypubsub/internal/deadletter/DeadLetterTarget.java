package io.github.prioritypubsub.internal.deadletter;

import io.github.prioritypubsub.internal.queue.QueueAddress;

/** The queue that holds a queue's dead letters, and what else it holds. */
public record DeadLetterTarget(String label, QueueAddress address, SharedWith sharedWith) {
    /** What else the target holds. This decides who owns a message that names no source queue. */
    public enum SharedWith {
        NONE,
        /** Other queues' dead letters go there too. */
        OTHER_LETTERS,
        /** The config drains it, so it has work of its own. */
        OWN_WORK
    }
}
