package io.github.prioritypubsub.internal.server;

import io.javalin.http.Context;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.handler.GracefulHandler;
import org.eclipse.jetty.util.BufferUtil;
import org.eclipse.jetty.util.thread.Scheduler;

/**
 * The client of a request that waits. Jetty does not read a connection while its request is open, so it would learn
 * that the client has gone only after writing messages to it, and each would cost an attempt and a lease's wait.
 * Neither Jetty nor the servlet API has an event for it, and writing blanks to find out would fix the status at 200.
 * So this reads from the connection's {@link EndPoint}, at times when Jetty does not.
 */
final class Caller {
    private static final Duration LOOK = Duration.ofMillis(500);

    private final EndPoint endPoint;
    private final GracefulHandler requests;
    private final Scheduler scheduler;

    // Guarded by this.
    private boolean answered;
    private boolean gone;
    private boolean pipelined;

    /** The request's body must have been read. */
    Caller(Context context) {
        Request request = Replies.request(context);
        endPoint = Replies.endPoint(request);
        requests = request.getConnectionMetaData().getConnector().getServer().getDescendant(GracefulHandler.class);
        scheduler = request.getComponents().getScheduler();
    }

    /** Cancels {@code wait} when the client goes, the server stops, or {@code inTheWay} says so. */
    void watch(CompletableFuture<?> wait, BooleanSupplier inTheWay) {
        scheduler.schedule(
                () -> {
                    if (hasGone() || requests.isShutdown() || inTheWay.getAsBoolean()) {
                        wait.cancel(false);
                    } else if (!wait.isDone()) {
                        watch(wait, inTheWay);
                    }
                },
                LOOK);
    }

    /** Hands the connection back to Jetty for the reply. Returns false if nobody is there to read it. */
    synchronized boolean beginAnswer(Context context) {
        boolean present = !hasGone();
        answered = true;
        if (pipelined) {
            // The check consumed the start of the client's next request. Closing makes the client send that again.
            context.header("Connection", "close");
        }
        return present;
    }

    private synchronized boolean hasGone() {
        if (!answered && !gone) {
            try {
                int read = endPoint.fill(BufferUtil.allocate(256));
                gone = read < 0;
                pipelined |= read > 0;
            } catch (IOException reset) {
                gone = true;
            }
        }
        return gone;
    }
}
