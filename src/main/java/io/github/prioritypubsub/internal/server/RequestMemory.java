package io.github.prioritypubsub.internal.server;

import io.github.prioritypubsub.internal.memory.MemoryBudget;
import io.github.prioritypubsub.internal.queue.BrokerException;
import io.github.prioritypubsub.internal.queue.ReceiveRoom;
import io.github.prioritypubsub.internal.store.ClaimRoom;
import io.javalin.http.Context;
import java.time.Duration;
import org.eclipse.jetty.server.Request;

/**
 * One request's part of the memory budget, which it holds until it has been answered. A request never stands in line
 * for memory, since that would hold up the engine's receives. It gets 503 if there is none, and 413 if there never
 * will be.
 */
public final class RequestMemory implements ReceiveRoom, ClaimRoom {
    /** A body, and the two copies that a database's or a broker's client makes of it. */
    static final int COPIES = 3;

    private static final String ATTRIBUTE = "request-memory";
    private static final String NO_ROOM = "too many large requests or messages are in flight; try again shortly";
    private static final Duration PATIENCE = Duration.ofSeconds(1);

    private final ServerMemory server;
    private final MemoryBudget.Charge small;
    private final MemoryBudget.Charge large;
    private volatile long held;
    private volatile boolean ended;

    private RequestMemory(ServerMemory server) {
        this.server = server;
        small = server.forSmall.open();
        large = server.budget.open();
    }

    public static RequestMemory of(Context context) {
        RequestMemory known = context.attribute(ATTRIBUTE);
        if (known != null) {
            return known;
        }
        RequestMemory memory = new RequestMemory(context.appData(ServerMemory.KEY));
        context.attribute(ATTRIBUTE, memory);
        Request.addCompletionListener(Replies.request(context), failure -> memory.end());
        return memory;
    }

    /** Takes {@code bytes} of heap, waiting a moment for them if need be. */
    public void take(long bytes) {
        if (held + bytes > server.budget.capacity()) {
            throw ApiException.tooLarge("this request needs a heap of " + heapFor(held + bytes)
                    + " MiB; send or ask for less at a time, or give the server more memory");
        }
        if (!tryTake(bytes) && !takeWhenFree(bytes)) {
            throw ApiException.unavailable(NO_ROOM);
        }
    }

    /** The heap, in MiB, whose budget holds {@code bytes}. */
    static long heapFor(long bytes) {
        return (MemoryBudget.heapFor(bytes) >> 20) + 1;
    }

    @Override
    public long free() {
        return server.budget.free() / COPIES;
    }

    @Override
    public long largest() {
        return server.budget.capacity() / COPIES;
    }

    /** Takes room for messages of this size, with their copies. */
    @Override
    public void reserve(long bytes) {
        take(COPIES * bytes);
    }

    @Override
    public long grant(long first, long all) {
        for (long bytes : new long[] {all, Math.max(first, Math.min(all, free())), first}) {
            if (tryTake(COPIES * bytes)) {
                return bytes;
            }
        }
        // An empty answer would pass for an empty queue.
        throw new BrokerException(BrokerException.Kind.UNAVAILABLE, NO_ROOM);
    }

    boolean isSmall() {
        return held <= ServerMemory.SMALL;
    }

    private boolean tryTake(long bytes) {
        return taken(bytes, (held + bytes <= ServerMemory.SMALL && small.tryAdd(bytes)) || large.tryAdd(bytes));
    }

    private boolean takeWhenFree(long bytes) {
        if (!server.threads.tryAcquire()) {
            return false;
        }
        try {
            return taken(bytes, large.addWhenFree(bytes, PATIENCE));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        } finally {
            server.threads.release();
        }
    }

    /** Frees the memory again if the request has ended, since the store may still ask for room after a cancel. */
    private synchronized boolean taken(long bytes, boolean granted) {
        if (ended) {
            end();
            return false;
        }
        held += granted ? bytes : 0;
        return granted;
    }

    private synchronized void end() {
        ended = true;
        small.close();
        large.close();
    }
}
