package io.github.prioritypubsub.internal.server;

import io.github.prioritypubsub.internal.queue.BackgroundThreads;
import io.javalin.http.Context;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Runs calls that block, so that a broker that hangs cannot take the threads that answer health checks. */
public final class Workers {
    private final ThreadPoolExecutor pool;

    /** A call that finds {@code backlog} others waiting is answered with 503. The threads end when idle. */
    public Workers(String name, int threads, int backlog) {
        pool = new ThreadPoolExecutor(
                threads,
                threads,
                30,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(backlog),
                BackgroundThreads.named(name));
        pool.allowCoreThreadTimeOut(true);
    }

    public <T> CompletableFuture<T> call(Supplier<T> call) {
        return CompletableFuture.supplyAsync(call, pool);
    }

    /** Ends a request with {@code reply}, which sets the status and the body, or throws. */
    public void answer(Context context, Runnable reply) {
        context.future(() -> CompletableFuture.runAsync(reply, pool));
    }
}
