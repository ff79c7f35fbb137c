package io.github.prioritypubsub.internal.server.queues;

import io.github.prioritypubsub.internal.broker.builtin.BuiltinBroker;
import io.github.prioritypubsub.internal.broker.builtin.BuiltinQueue;
import io.github.prioritypubsub.internal.config.Value;
import io.github.prioritypubsub.internal.queue.DeadLetters;
import io.github.prioritypubsub.internal.queue.Outgoing;
import io.github.prioritypubsub.internal.queue.QueueStats;
import io.github.prioritypubsub.internal.server.ApiException;
import io.github.prioritypubsub.internal.server.Failures;
import io.github.prioritypubsub.internal.store.Messages;
import io.github.prioritypubsub.internal.store.QueueSettings;
import io.github.prioritypubsub.internal.store.Store;
import io.github.prioritypubsub.internal.store.StoredQueue;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A queue of the store, which may not exist yet. */
final class ServedStoreQueue implements ServedQueue {
    private final QueueDirectory directory;
    private final String name;
    private final @Nullable Runnable create;
    private final boolean configured;
    private volatile boolean settingsStored;

    private ServedStoreQueue(QueueDirectory directory, String name, @Nullable Runnable create, boolean configured) {
        this.directory = directory;
        this.name = name;
        this.create = create;
        this.configured = configured;
        settingsStored = !configured;
    }

    static ServedStoreQueue configured(QueueDirectory directory, String name, Runnable declare) {
        return new ServedStoreQueue(directory, name, declare, true);
    }

    static ServedStoreQueue madeOnUse(QueueDirectory directory, String name) {
        return new ServedStoreQueue(
                directory, name, () -> directory.store().queues().create(name, QueueSettings.NONE), false);
    }

    static ServedStoreQueue existing(QueueDirectory directory, String name) {
        return new ServedStoreQueue(directory, name, null, false);
    }

    /** Its name in the store, which a label may hide. */
    String name() {
        return name;
    }

    @Override
    public String type() {
        return BuiltinBroker.TYPE;
    }

    @Override
    public CompletableFuture<List<?>> publish(List<Outgoing> messages) {
        return insert(messages).thenApply(ids -> ids);
    }

    private CompletableFuture<List<Long>> insert(List<Outgoing> messages) {
        if (!settingsStored) {
            return openAndPublish(messages);
        }
        return directory
                .existingStore()
                .map(store -> store.publishing()
                        .toExistingQueue(name, messages)
                        .exceptionallyCompose(failure -> Failures.isMissing(failure)
                                ? openAndPublish(messages)
                                : CompletableFuture.failedFuture(failure)))
                .orElseGet(() -> openAndPublish(messages));
    }

    @Override
    public CompletableFuture<QueueStats> stats() {
        return directory.workers().call(() -> messages().stats(name));
    }

    /** Finds it for a publish or a receive, and creates it if that is allowed. Blocks. */
    StoredQueue open() {
        Optional<StoredQueue> found = settingsStored ? find() : Optional.empty();
        if (found.isEmpty() && create != null) {
            create.run();
            settingsStored = true;
            found = find();
        }
        return found.orElseThrow(this::missing);
    }

    /** The store, for a read of this queue. It creates the queue only if the config names it. Blocks. */
    private Store look() {
        if (configured) {
            open();
        } else if (find().isEmpty()) {
            throw missing();
        }
        return store();
    }

    /** Blocks. */
    Messages messages() {
        return look().messages();
    }

    /** Blocks. */
    DeadLetters deadLetters() {
        return BuiltinQueue.deadLetters(look(), name);
    }

    /** Returns false if it does not exist. Blocks. */
    boolean delete() {
        boolean deleted = store().queues().delete(name);
        // Whatever creates it next may know nothing of the config's settings.
        settingsStored = !configured;
        return deleted;
    }

    Store store() {
        return directory.existingStore().orElseThrow(this::missing);
    }

    ApiException missing() {
        return ApiException.notFound("there is no queue " + Value.quoted(name)
                + "; GET /v1/queues lists them, and PUT /v1/queues/{name} creates one");
    }

    private Optional<StoredQueue> find() {
        return directory.existingStore().flatMap(store -> store.queues().find(name));
    }

    private CompletableFuture<List<Long>> openAndPublish(List<Outgoing> messages) {
        return directory
                .workers()
                .call(this::open)
                .thenCompose(queue -> store().publishing().toExistingQueue(name, messages));
    }
}
