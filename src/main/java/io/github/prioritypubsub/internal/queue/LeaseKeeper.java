package io.github.prioritypubsub.internal.queue;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Renews leases in the background until they end. Its threads start with the first leases. */
public final class LeaseKeeper<T> {
    private final Consumer<T> renew;
    private final Map<T, Future<?>> renewals = new LinkedHashMap<>();
    private final ScheduledThreadPoolExecutor timer;

    /** {@code renew} must not throw, and may still be called once just after its lease has ended. */
    public LeaseKeeper(String threadName, int threads, Consumer<T> renew) {
        this.renew = renew;
        timer = new ScheduledThreadPoolExecutor(threads, BackgroundThreads.named(threadName));
        timer.setRemoveOnCancelPolicy(true);
    }

    /** Returns false if it has stopped. Renewing at each third of the length lets one renewal fail. */
    public synchronized boolean keep(T lease, Duration length) {
        if (timer.isShutdown()) {
            return false;
        }
        long period = length.toNanos() / 3;
        renewals.put(
                lease, timer.scheduleWithFixedDelay(() -> renew.accept(lease), period, period, TimeUnit.NANOSECONDS));
        return true;
    }

    /** Stops renewing one. Returns whether it was kept. */
    public synchronized boolean end(T lease) {
        Future<?> renewal = renewals.remove(lease);
        if (renewal != null) {
            renewal.cancel(false);
        }
        return renewal != null;
    }

    /** Hands each lease that is still kept to {@code release}, oldest first, and keeps no more. */
    public synchronized void stop(Consumer<T> release) {
        try {
            // One at a time, so that the rest are still renewed while a release blocks.
            for (T lease : List.copyOf(renewals.keySet())) {
                end(lease);
                release.accept(lease);
            }
        } finally {
            timer.shutdown();
        }
    }
}
