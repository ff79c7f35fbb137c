package io.github.prioritypubsub.internal.broker.pubsub;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;

/**
 * Lets only a few large replies be read at a time, in order of arrival. gRPC buffers a whole reply, up to 10 MB outside
 * the heap, before it tells the size. The memory budget cannot count a reply until then, so the turns bound that memory.
 */
final class ReplyTurns implements AutoCloseable {
    private static final long HEAP_FOR_ANOTHER_TURN = 256L << 20;

    private final Deque<CompletableFuture<Void>> waiting = new ArrayDeque<>();
    private long free;

    ReplyTurns(long heap) {
        free = 1 + heap / HEAP_FOR_ANOTHER_TURN;
    }

    /** The result completes when the turn comes. Pass it to {@link #leave} exactly once, complete or not. */
    synchronized CompletableFuture<Void> join() {
        CompletableFuture<Void> turn = new CompletableFuture<>();
        waiting.add(turn);
        advance();
        return turn;
    }

    synchronized void leave(CompletableFuture<Void> turn) {
        if (!waiting.removeIf(turn::equals)) {
            free++;
            advance();
        }
    }

    @Override
    public void close() {
        // Each pull leaves its turn as it ends.
    }

    private void advance() {
        if (free > 0 && !waiting.isEmpty()) {
            free--;
            waiting.remove().complete(null);
        }
    }
}
