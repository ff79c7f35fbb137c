package io.github.prioritypubsub.internal.queue;

/** The memory of one scan of dead letters: a batch at a time, and what is kept of the earlier ones. */
public interface ScanRoom extends ReceiveRoom {
    /** Records the size of the batch in hand, in place of the last batch and of what was reserved since. */
    void holdBatch(long bytes);

    /** Frees the room of the last batch, and returns this. */
    default ScanRoom emptied() {
        holdBatch(0);
        return this;
    }

    /** Holds {@code bytes} more, or fewer if negative, until the scan ends. Returns false if they do not fit. */
    boolean keep(long bytes);
}
