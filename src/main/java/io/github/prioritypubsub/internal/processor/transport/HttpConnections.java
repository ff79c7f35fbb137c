package io.github.prioritypubsub.internal.processor.transport;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The connections to one origin. There are never more than there were requests at once. */
final class HttpConnections implements AutoCloseable {
    /** After this long without a reply the server may have gone, so the connection is checked before its next use. */
    private static final Duration TRUSTED_IDLE = Duration.ofMillis(20);

    private static final Duration CHECK = Duration.ofMillis(1);

    private final Duration longestIdle;
    private final Set<HttpConnection> busy = new HashSet<>();

    /** The most recently used comes first, so that the surplus of a burst grows old and is closed. */
    private final Deque<IdleConnection> idle = new ArrayDeque<>();

    private @Nullable Alarm sweep;
    private boolean closed;

    private record IdleConnection(HttpConnection connection, long since) {
        boolean olderThan(Duration age) {
            return System.nanoTime() - since >= age.toNanos();
        }
    }

    HttpConnections(Duration longestIdle) {
        this.longestIdle = longestIdle;
    }

    /** An idle connection that was made with {@code tls}, or else a new one. */
    HttpConnection take(@Nullable ClientTls tls) {
        for (IdleConnection latest = takeIdle(); latest != null; latest = takeIdle()) {
            HttpConnection connection = latest.connection();
            if (connection.tls() == tls && (!latest.olderThan(TRUSTED_IDLE) || connection.staysOpen(CHECK))) {
                return connection;
            }
            discard(connection);
        }
        return takeNew(tls);
    }

    /** One that has yet to connect. */
    synchronized HttpConnection takeNew(@Nullable ClientTls tls) {
        HttpConnection connection = new HttpConnection(tls);
        busy.add(connection);
        if (closed) {
            connection.abort();
        }
        return connection;
    }

    /** Keeps a connection whose reply was read to its end. */
    synchronized void giveBack(HttpConnection connection) {
        busy.remove(connection);
        if (!closed) {
            idle.addFirst(new IdleConnection(connection, System.nanoTime()));
            scheduleSweep();
        }
    }

    synchronized void discard(HttpConnection connection) {
        busy.remove(connection);
        connection.abort();
    }

    void closeIdle() {
        removeIdle(Duration.ZERO).forEach(HttpConnection::retire);
    }

    /** Also ends the exchanges in progress, which an interrupt does only on a virtual thread. */
    @Override
    public void close() {
        synchronized (this) {
            closed = true;
            busy.forEach(HttpConnection::abort);
            if (sweep != null) {
                sweep.close();
            }
        }
        closeIdle();
    }

    private synchronized @Nullable IdleConnection takeIdle() {
        IdleConnection latest = idle.pollFirst();
        if (latest != null) {
            busy.add(latest.connection());
        }
        return latest;
    }

    private synchronized List<HttpConnection> removeIdle(Duration age) {
        List<HttpConnection> removed = new ArrayList<>();
        while (!idle.isEmpty() && idle.getLast().olderThan(age)) {
            removed.add(idle.removeLast().connection());
        }
        return removed;
    }

    private synchronized void scheduleSweep() {
        if (sweep == null && !idle.isEmpty()) {
            sweep = Alarm.after(
                    longestIdle.minusNanos(System.nanoTime() - idle.getLast().since()), this::sweep);
        }
    }

    /** An alarm must not block, so these connections end without TLS's notice. */
    private synchronized void sweep() {
        sweep = null;
        removeIdle(longestIdle).forEach(HttpConnection::abort);
        scheduleSweep();
    }
}
