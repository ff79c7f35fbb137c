package io.github.prioritypubsub.internal.processor.transport;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.ProtocolException;
import java.time.Duration;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.HttpStatus;
import org.apache.hc.core5.http.impl.DefaultConnectionReuseStrategy;
import org.jspecify.annotations.Nullable;

/** One request on one connection, and how far it got. Only {@link #cancel} may be called from another thread. */
final class Exchange implements AutoCloseable {
    private static final Duration SKIP_WAIT = Duration.ofMillis(100);

    private final HttpConnections pool;
    private final HttpConnection connection;
    private final boolean reused;
    private boolean sent;
    private long sentAt;
    private boolean sentWhole;
    private @Nullable ClassicHttpResponse response;
    private boolean cancelled;
    private boolean closed;

    /** {@code connection} was taken from {@code pool}, which gets it back. */
    Exchange(HttpConnections pool, HttpConnection connection) {
        this.pool = pool;
        this.connection = connection;
        reused = connection.isOpen();
    }

    /**
     * Sends the request, and waits for the status and headers.
     *
     * @throws ProtocolException if the reply is not HTTP
     */
    Reply send(OutgoingRequest outgoing) throws IOException {
        ClassicHttpRequest request = HttpMessages.request(outgoing);
        if (!reused) {
            connection.connect(outgoing.url());
        }
        sent = true;
        sentAt = System.nanoTime();
        try {
            connection.write(request);
            sentWhole = true;
        } catch (IOException cutShort) {
            // A server may answer before it has read the body, as with 413, and then close. If not, the read fails too.
        }
        response = connection.read();
        return HttpMessages.head(response);
    }

    /** The reply's body. It needs no closing. */
    InputStream body() throws IOException {
        return requireNonNull(response).getEntity().getContent();
    }

    boolean reused() {
        return reused;
    }

    /** Whether any byte of the request may have been written. */
    boolean sent() {
        return sent;
    }

    Duration sinceSent() {
        return sent ? Duration.ofNanos(System.nanoTime() - sentAt) : Duration.ZERO;
    }

    boolean replyBegan() {
        return sent && connection.replyBegan();
    }

    /** Closes the connection without blocking, unless it has gone back to the pool. */
    synchronized void cancel() {
        if (!closed) {
            cancelled = true;
            connection.abort();
        }
    }

    /** Skips an unread body for 100 ms at most, and then gives up the connection instead. */
    @Override
    public void close() {
        boolean reusable = sentWhole
                && response != null
                && keepsAlive(response)
                && skipToEnd(response.getEntity())
                && !connection.hasUnreadBytes();
        synchronized (this) {
            closed = true;
            reusable &= !cancelled;
        }
        if (reusable) {
            pool.giveBack(connection);
        } else {
            pool.discard(connection);
        }
    }

    private static boolean keepsAlive(ClassicHttpResponse response) {
        HttpEntity body = response.getEntity();
        return response.getCode() >= HttpStatus.SC_OK
                && (body.getContentLength() >= 0 || body.isChunked())
                && DefaultConnectionReuseStrategy.INSTANCE.keepAlive(null, response, null);
    }

    /** Returns whether the end was reached. */
    private boolean skipToEnd(HttpEntity body) {
        try {
            InputStream rest = body.getContent();
            // Most replies come whole, and an alarm would wake a thread for each.
            if (!body.isChunked() && rest.available() == body.getContentLength()) {
                rest.readNBytes(rest.available());
                return true;
            }
            Alarm patience = Alarm.after(SKIP_WAIT, this::cancel);
            try (patience) {
                rest.transferTo(OutputStream.nullOutputStream());
                return true;
            }
        } catch (IOException unfinished) {
            return false;
        }
    }
}
