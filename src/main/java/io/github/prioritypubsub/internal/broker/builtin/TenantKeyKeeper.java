package io.github.prioritypubsub.internal.broker.builtin;

import io.github.prioritypubsub.internal.queue.ReceiveRequest;
import io.github.prioritypubsub.internal.store.Store;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Has the store sort a queue by the {@code tenants.key} that its receives ask for. */
final class TenantKeyKeeper {
    /** How long receives wait for a backlog to be sorted. After that they take it in plain order meanwhile. */
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    /** Another replica's config may have stored another key, or a failure may have ended the sorting. */
    private static final Duration RECHECK = Duration.ofMinutes(1);

    /** Well within the grace period, after which the engine would take the queue to be empty. */
    private static final Duration SIGN_OF_LIFE = Duration.ofMillis(25);

    private final BuiltinQueue queue;
    private @Nullable Declared declared;

    private record Declared(@Nullable String key, int generation, long at, CompletableFuture<Void> sorted) {
        boolean olderThan(Duration age) {
            return System.nanoTime() - at > age.toNanos();
        }
    }

    TenantKeyKeeper(BuiltinQueue queue) {
        this.queue = queue;
    }

    /** Blocks until the queue is sorted, or has taken too long over it. */
    void prepare(ReceiveRequest asked) {
        Declared current = declare(asked.tenants().key());
        while (!current.sorted().isDone()
                && !current.olderThan(PATIENCE)
                && !asked.unwanted().cancelled()) {
            asked.passingOver().run();
            Store.await(
                    current.sorted().copy().completeOnTimeout(null, SIGN_OF_LIFE.toMillis(), TimeUnit.MILLISECONDS));
        }
    }

    /** A replica without {@code tenants} clears the key only once, so that it does not keep undoing another's. */
    private synchronized Declared declare(@Nullable String key) {
        if (declared == null
                || !Objects.equals(declared.key(), key)
                || declared.generation() != queue.generation()
                || declared.sorted().isCompletedExceptionally()
                || (key != null && declared.sorted().isDone() && declared.olderThan(RECHECK))) {
            CompletableFuture<Void> sorted = queue.store.tenantSorting().sortBy(queue.name, key);
            declared = new Declared(key, queue.generation(), System.nanoTime(), sorted);
        }
        return declared;
    }
}
