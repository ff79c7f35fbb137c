package io.github.prioritypubsub.internal.broker.redis;

import io.github.prioritypubsub.internal.queue.BackgroundThreads;
import io.github.prioritypubsub.internal.queue.Cancellation;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import redis.clients.jedis.Protocol;

/**
 * Watches the idle streams of one database from one thread, so that they need no connection and no command each. One
 * XREAD waits for a new entry in any of them, and one EXISTS in each round looks for new delayed messages.
 *
 * <p>It waits outside the consumer group, so a connection that is lost meanwhile has taken nothing.
 */
final class StreamWatch {
    private static final long SHORTEST_ROUND_MILLIS = 200;
    private static final long LONGEST_ROUND_MILLIS = 2000;

    /** A round sends the name of every stream, so many streams make it longer. */
    private static final long ROUND_MILLIS_PER_STREAM = 1;

    /** Only a receive finds a lapsed lease or another's retry. Streams that may have one take turns at this pace. */
    private static final long TURN_MILLIS = 10;

    /** Bare streams take turns too, to find what was changed by hand, such as the position of the group. */
    private static final long BARE_TURN_MILLIS = 200;

    private final RedisPool redis;

    // Guarded by this. The stream that has been idle for longest comes first.
    private final Map<String, IdleStream> watched = new LinkedHashMap<>();
    private boolean running;

    /** The id after which the open XREAD waits, by stream. */
    private volatile Map<String, String> sharedCall = Map.of();

    StreamWatch(RedisPool redis) {
        this.redis = redis;
    }

    /** Waits on a connection of its own, and returns whether an entry came. May return early. */
    boolean awaitAlone(IdleStream idle, long millis) {
        Map<String, String> afterId = Map.of(idle.layout().stream(), idle.afterId());
        return !redis.awaitEntries(afterId, Math.min(millis, SHORTEST_ROUND_MILLIS))
                .isEmpty();
    }

    /** Waits for a stream that was handed over. May return early. */
    void await(IdleStream idle, long millis, Cancellation unwanted) throws InterruptedException {
        String stream = idle.layout().stream();
        if (idle.afterId().equals(sharedCall.get(stream))) {
            Cancellation.Registration registration = unwanted.onCancel(() -> wake(stream));
            try (registration) {
                idle.awaitEnd(millis);
            }
        } else if (awaitAlone(idle, millis)) {
            wake(stream);
        }
    }

    /** Returns what to wait on. The stream joins the next XREAD. */
    synchronized IdleStream handOver(IdleStream found) {
        String stream = found.layout().stream();
        IdleStream known = watched.get(stream);
        if (known != null && known.absorb(found)) {
            return known;
        }
        if (!running) {
            BackgroundThreads.start("redis-watch", this::run);
            running = true;
        }
        wake(stream);
        watched.put(stream, found);
        return found;
    }

    /** Has the stream's receives look at it again. */
    synchronized void wake(String stream) {
        IdleStream idle = watched.remove(stream);
        if (idle != null) {
            idle.end();
        }
    }

    private void run() {
        long roundEnd = System.nanoTime();
        for (List<IdleStream> streams = nextCall(); !streams.isEmpty(); streams = nextCall()) {
            try {
                if (System.nanoTime() - roundEnd >= 0) {
                    roundEnd = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(startRound(streams));
                }
                long millis = TimeUnit.NANOSECONDS.toMillis(Math.max(0, roundEnd - System.nanoTime())) + 1;
                redis.awaitEntries(sharedCall, millis).forEach(this::wake);
            } catch (RuntimeException | OutOfMemoryError e) {
                // Each receive finds out whether the failure is its own. A closed pool ends the loop this way.
                sharedCall = Map.of();
                streams.forEach(this::wake);
            }
        }
    }

    private synchronized List<IdleStream> nextCall() {
        Map<String, String> afterIds = new HashMap<>();
        watched.forEach((stream, idle) -> afterIds.put(stream, idle.afterId()));
        sharedCall = afterIds;
        running = !watched.isEmpty();
        return List.copyOf(watched.values());
    }

    /** Wakes the streams that have a new delayed message or whose turn it is, and returns the round's length. */
    private long startRound(List<IdleStream> streams) {
        long millis = Math.max(
                SHORTEST_ROUND_MILLIS, Math.min(LONGEST_ROUND_MILLIS, streams.size() * ROUND_MILLIS_PER_STREAM));
        List<IdleStream> bare = streams.stream().filter(IdleStream::bare).toList();
        streams.stream()
                .filter(idle -> !idle.bare())
                .limit(millis / TURN_MILLIS)
                .forEach(this::wake);
        bare.stream().limit(millis / BARE_TURN_MILLIS).forEach(this::wake);
        wakeIfDelayed(bare);
        return millis;
    }

    /** EXISTS tells only how many of its keys exist, so they are found by halving. */
    private void wakeIfDelayed(List<IdleStream> bare) {
        Object[] keys = bare.stream().map(idle -> idle.layout().delayed()).toArray();
        long existing =
                keys.length == 0 ? 0 : redis.call(Protocol.Command.EXISTS, keys).number();
        if (existing == keys.length) {
            bare.forEach(this::wake);
        } else if (existing > 0) {
            wakeIfDelayed(bare.subList(0, keys.length / 2));
            wakeIfDelayed(bare.subList(keys.length / 2, keys.length));
        }
    }

    private void wake(IdleStream idle) {
        wake(idle.layout().stream());
    }
}
