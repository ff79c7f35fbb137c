package io.github.prioritypubsub.internal.engine.runtime;

import io.github.prioritypubsub.internal.memory.VirtualThreads;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Threads for blocking work, made on demand, and virtual beyond {@link VirtualThreads#AFTER} where the JVM has those. Work
 * for which the host allows no thread waits for one to come free.
 */
final class WorkerThreads {
    private final @Nullable ExecutorService virtual = VirtualThreads.AVAILABLE ? VirtualThreads.newExecutor() : null;
    private final ThreadPoolExecutor pool;
    private final Deque<Runnable> waiting = new ConcurrentLinkedDeque<>();

    WorkerThreads(ThreadFactory factory) {
        pool = new ThreadPoolExecutor(0, Integer.MAX_VALUE, 1, TimeUnit.MINUTES, new SynchronousQueue<>(), factory);
        if (virtual != null) {
            pool.setMaximumPoolSize(VirtualThreads.AFTER);
            pool.setRejectedExecutionHandler((work, full) -> virtual.execute(work));
        }
    }

    /** Returns false if no thread could be made, and the work waits. */
    boolean run(Runnable work) {
        waiting.add(work);
        return wakeOne();
    }

    /** Tries again to find a thread for work that waits. */
    void retry() {
        if (!waiting.isEmpty()) {
            wakeOne();
        }
    }

    boolean anyWaiting() {
        return !waiting.isEmpty();
    }

    void close() {
        waiting.clear();
        pool.shutdownNow();
        if (virtual != null) {
            virtual.shutdownNow();
        }
    }

    private boolean wakeOne() {
        try {
            pool.execute(() -> {
                for (Runnable work = waiting.poll(); work != null; work = waiting.poll()) {
                    work.run();
                }
            });
            return true;
        } catch (RejectedExecutionException closed) {
            // Only after the end, when leases are left to run out.
            return true;
        } catch (OutOfMemoryError noThread) {
            return false;
        }
    }
}
