package io.github.prioritypubsub.internal.broker.redis;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** The knowledge that a stream has nothing to receive. It holds until a message is due or the stream may have changed. */
final class IdleStream {
    private final Layout layout;
    private final String afterId;
    private final boolean bare;
    private final CountDownLatch changed = new CountDownLatch(1);
    private volatile long dueAt;

    /**
     * @param afterId a new entry would come after this
     * @param bare whether the queue has no leased, released or delayed message either
     */
    IdleStream(Layout layout, String afterId, boolean bare, long millisUntilDue) {
        this.layout = layout;
        this.afterId = afterId;
        this.bare = bare;
        dueAt = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millisUntilDue);
    }

    Layout layout() {
        return layout;
    }

    String afterId() {
        return afterId;
    }

    boolean bare() {
        return bare;
    }

    boolean holds() {
        return changed.getCount() > 0 && millisUntilDue() > 0;
    }

    /** Rounded up, since a look just before that time would find nothing. */
    long millisUntilDue() {
        return TimeUnit.NANOSECONDS.toMillis(dueAt - System.nanoTime() + 999_999);
    }

    /** Takes in what another receive found, if that is the same, so that the two do not keep waking each other. */
    boolean absorb(IdleStream other) {
        boolean same = holds() && afterId.equals(other.afterId) && bare == other.bare;
        if (same && other.dueAt - dueAt < 0) {
            dueAt = other.dueAt;
        }
        return same;
    }

    void end() {
        changed.countDown();
    }

    void awaitEnd(long millis) throws InterruptedException {
        var unused = changed.await(millis, TimeUnit.MILLISECONDS);
    }
}
