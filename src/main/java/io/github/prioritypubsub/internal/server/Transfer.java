package io.github.prioritypubsub.internal.server;

import io.javalin.http.Context;
import java.time.Duration;
import org.eclipse.jetty.io.Connection;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.util.thread.Scheduler;
import org.jspecify.annotations.Nullable;

/** A read or write that goes at its client's pace. A client that keeps others from memory for long is cut off. */
final class Transfer implements AutoCloseable {
    private static final Duration LOOK = Duration.ofSeconds(5);

    /** A client that moves less between two looks is slow. */
    private static final long SLOW = 2 << 20;

    private final ServerMemory server;
    private final Scheduler scheduler;
    private final EndPoint endPoint;

    // Guarded by this.
    private Scheduler.@Nullable Task nextLook;
    private boolean ended;

    private Transfer(Context context) {
        Request request = Replies.request(context);
        server = context.appData(ServerMemory.KEY);
        scheduler = request.getComponents().getScheduler();
        endPoint = Replies.endPoint(request);
    }

    static Transfer begin(Context context) {
        Transfer transfer = new Transfer(context);
        if (!transfer.server.threads.tryAcquire()) {
            throw ApiException.unavailable("too many bodies are still arriving or leaving; try again shortly");
        }
        transfer.lookLater();
        return transfer;
    }

    private synchronized void lookLater() {
        long before = moved();
        nextLook = scheduler.schedule(() -> look(before), LOOK);
    }

    private synchronized void look(long movedBefore) {
        if (ended) {
            return;
        }
        // The engine may start no receive with less than half free, so contended() alone would miss that it is held up.
        boolean scarce = server.budget.free() < server.budget.capacity() / 2;
        if (server.budget.contended() || (scarce && moved() - movedBefore < SLOW)) {
            endPoint.close();
        } else {
            lookLater();
        }
    }

    private long moved() {
        Connection connection = endPoint.getConnection();
        return connection.getBytesIn() + connection.getBytesOut();
    }

    @Override
    public synchronized void close() {
        ended = true;
        if (nextLook != null) {
            nextLook.cancel();
        }
        server.threads.release();
    }
}
