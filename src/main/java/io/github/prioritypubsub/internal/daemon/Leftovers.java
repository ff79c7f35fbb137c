package io.github.prioritypubsub.internal.daemon;

import io.github.prioritypubsub.internal.queue.BackgroundThreads;
import io.github.prioritypubsub.internal.queue.Clients;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/**
 * Closes the clients that reloads have replaced. A plug-in's close may block, so this is done on a separate thread,
 * which starts at the first reload.
 */
final class Leftovers implements AutoCloseable {
    /** How long a request may go on with a broker that the config no longer names. */
    private static final Duration REQUEST_GRACE = Duration.ofSeconds(30);

    private static final Duration SWEEP_EVERY = Duration.ofMillis(500);
    private static final Duration LONGEST_FINISH = Duration.ofSeconds(2);

    private final Supplier<List<Clients>> finished;
    private final AtomicBoolean sweeping = new AtomicBoolean();
    private final ScheduledThreadPoolExecutor closer = new ScheduledThreadPoolExecutor(
            1, BackgroundThreads.named("config-leftovers"), new ThreadPoolExecutor.DiscardPolicy());

    /** {@code finished} hands over the scopes whose last job has ended since it was last asked. */
    Leftovers(Supplier<List<Clients>> finished) {
        this.finished = finished;
        closer.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
    }

    /** Called after each reload, with the scope that the {@link DaemonPart}s used until then. */
    void replaced(Clients partsScope) {
        var unused = closer.schedule(partsScope::close, REQUEST_GRACE.toMillis(), TimeUnit.MILLISECONDS);
        if (!sweeping.getAndSet(true)) {
            long every = SWEEP_EVERY.toMillis();
            var unusedToo = closer.scheduleWithFixedDelay(
                    () -> finished.get().forEach(Clients::close), every, every, TimeUnit.MILLISECONDS);
        }
    }

    /** Whatever is still open is closed with the outermost {@link Clients}. */
    @Override
    public void close() {
        closer.shutdown();
        try {
            var unused = closer.awaitTermination(LONGEST_FINISH.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
