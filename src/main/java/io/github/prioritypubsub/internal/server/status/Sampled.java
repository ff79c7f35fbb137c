package io.github.prioritypubsub.internal.server.status;

import io.github.prioritypubsub.internal.queue.BackgroundThreads;
import io.github.prioritypubsub.internal.queue.BrokerException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An answer from a broker, which may bill for it, be slow or hang. It is asked for only when wanted, by one call at a
 * time, and nobody waits for it long.
 */
final class Sampled<T> {
    private static final Logger LOG = LoggerFactory.getLogger(Sampled.class);
    private static final Duration PATIENCE = Duration.ofMillis(750);
    /** Counting a long queue is work for the broker, so a slow call is repeated less often. */
    private static final int REST_PER_WORK = 10;

    private static final Duration LONGEST_REST = Duration.ofSeconds(30);
    private static final int THREADS = 8;

    private final Executor calls;
    private final LongSupplier clock;

    private CompletableFuture<Void> call = CompletableFuture.completedFuture(null);
    private Optional<T> answer = Optional.empty();
    private boolean asked;
    private long askedAt;
    private long answeredAt;
    private long restForWork;

    /**
     * @param rest the least time between calls
     * @param grace how long an answer that is due for renewal still stands in for the next
     */
    record Cadence(Duration rest, Duration grace) {}

    Sampled(Executor calls, LongSupplier clock) {
        this.calls = calls;
        this.clock = clock;
    }

    /** A few threads for the calls, which end when they are idle and so need no closing. */
    static Executor threads() {
        ThreadPoolExecutor threads = new ThreadPoolExecutor(
                THREADS, THREADS, 1, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), BackgroundThreads.named("status"));
        threads.allowCoreThreadTimeOut(true);
        return threads;
    }

    /** Starts a call if one is due, and returns. */
    synchronized void refresh(Cadence cadence, Supplier<Optional<T>> ask) {
        if (call.isDone() && (!asked || overdue(cadence) >= 0)) {
            asked = true;
            askedAt = clock.getAsLong();
            call = CompletableFuture.runAsync(() -> fetch(ask), calls);
        }
    }

    /** Waits briefly for a call that has just begun. */
    void await() {
        CompletableFuture<Void> pending;
        long patience;
        synchronized (this) {
            pending = call;
            patience = askedAt + PATIENCE.toNanos() - clock.getAsLong();
        }
        try {
            pending.get(patience, TimeUnit.NANOSECONDS);
        } catch (TimeoutException | ExecutionException e) {
            LOG.debug("A broker has not answered a call for status");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Empty if the last call failed, or its answer is old. */
    synchronized Optional<T> get(Cadence cadence) {
        return overdue(cadence) < cadence.grace().toNanos() ? answer : Optional.empty();
    }

    /** The last answer, however old. */
    synchronized Optional<T> last() {
        return answer;
    }

    private long overdue(Cadence cadence) {
        return clock.getAsLong() - answeredAt - Math.max(cadence.rest().toNanos(), restForWork);
    }

    private void fetch(Supplier<Optional<T>> ask) {
        Optional<T> fetched = Optional.empty();
        try {
            fetched = ask.get();
        } catch (BrokerException e) {
            LOG.debug("A call for status failed: {}", e.getMessage());
        } finally {
            keep(fetched);
        }
    }

    private synchronized void keep(Optional<T> fetched) {
        answer = fetched;
        answeredAt = clock.getAsLong();
        restForWork = Math.min((answeredAt - askedAt) * REST_PER_WORK, LONGEST_REST.toNanos());
    }
}
