package io.github.prioritypubsub.api;

import static java.util.Objects.requireNonNull;

import io.github.prioritypubsub.internal.queue.BrokerException;
import io.github.prioritypubsub.internal.queue.QueueStats;
import io.github.prioritypubsub.internal.store.QueueSettings;
import io.github.prioritypubsub.internal.store.Settlement;
import io.github.prioritypubsub.internal.store.Store;
import io.github.prioritypubsub.internal.store.StoredQueue;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * One queue of a {@link QueueStore}. Messages leave it by lowest priority number, and then in the order they became
 * due. A method with a {@code wait} returns as soon as there is a message; {@link Duration#ZERO} does not wait.
 */
public final class StoreQueue {
    private final QueueStore owner;
    private final String name;

    /** The work of {@link #takeWith}, which may throw an {@code E}. */
    @FunctionalInterface
    public interface Handler<E extends Exception> {
        /** Returning acknowledges the message, and throwing releases it. */
        void handle(Message message) throws E;
    }

    StoreQueue(QueueStore owner, String name) {
        this.owner = owner;
        this.name = name;
    }

    /** Its name in a config, in commands and over HTTP. */
    public String name() {
        return name;
    }

    /** Adds a message, and returns its id. */
    public String publish(NewMessage message) {
        return publishBatch(List.of(message)).get(0);
    }

    /** Adds up to 1,000 messages, all or none, and returns their ids in order. */
    public List<String> publishBatch(List<NewMessage> messages) {
        return NewMessage.publish(
                messages, batch -> owner.connected().publishing().toQueue(name, batch));
    }

    /** Removes the next message and returns it. At most once: a crash after this call loses the message. */
    public Optional<Message> take(Duration wait) throws InterruptedException {
        return takeBatch(1, wait).stream().findFirst();
    }

    /** Like {@link #take}, for up to {@code max} messages. That is at most 1,000, and a batch ends early at 16 MiB. */
    public List<Message> takeBatch(int max, Duration wait) throws InterruptedException {
        Store store = owner.connected();
        var leases = owner.await(store.receiving().receive(name, max, wait, leaseLength(store)));
        if (leases.isEmpty()) {
            return List.of();
        }
        List<Boolean> acked = Commits.await(store.settling()
                .settle(
                        name,
                        leases.stream()
                                .map(lease -> Settlement.ack(lease.token()))
                                .toList()));
        // Leave out any message whose lease ran out before the ack, since it is still in the queue.
        return IntStream.range(0, leases.size())
                .filter(acked::get)
                .mapToObj(i -> leases.get(i).message().toMessage(name))
                .toList();
    }

    /**
     * Runs {@code handler} on the next message in this thread, under a {@link Lease}. At least once: the message is
     * acknowledged if the handler returns, and released if it throws. A released message keeps its place, so it is the
     * next one again.
     *
     * @return false if there was no message
     * @throws E what the handler threw
     */
    public <E extends Exception> boolean takeWith(Duration wait, Handler<E> handler) throws E, InterruptedException {
        requireNonNull(handler);
        Optional<Lease> next = lease(wait);
        if (next.isEmpty()) {
            return false;
        }
        try (Lease lease = next.get()) {
            handler.handle(lease.message());
            lease.ack();
        }
        return true;
    }

    /** Leases the next message. The caller must acknowledge, release or close the lease. */
    public Optional<Lease> lease(Duration wait) throws InterruptedException {
        Store store = owner.connected();
        Duration length = leaseLength(store);
        for (var held : owner.await(store.receiving().receive(name, 1, wait, length))) {
            Lease lease = new Lease(
                    store.settling(),
                    owner.leases(),
                    held.token(),
                    held.message().toMessage(name),
                    length);
            if (owner.leases().keep(lease, length)) {
                return Optional.of(lease);
            }
            lease.abandon();
        }
        return Optional.empty();
    }

    /** How many messages are unfinished: ready, delayed or leased, by any process. Dead letters do not count. */
    public long count() {
        Store store = owner.connected();
        return PriorityPubSubException.translating(() -> {
            if (store.queues().find(name).isEmpty()) {
                return 0L;
            }
            QueueStats stats = store.messages().stats(name);
            return requireNonNull(stats.ready()) + requireNonNull(stats.delayed()) + requireNonNull(stats.leased());
        });
    }

    /** Read for each receive, since another process may change it. Creates the queue if need be. */
    private Duration leaseLength(Store store) throws InterruptedException {
        try {
            Optional<StoredQueue> queue = store.queues().find(name);
            if (queue.isPresent()) {
                return queue.get().settings().leaseOrDefault();
            }
            store.queues().create(name, QueueSettings.NONE);
            return QueueSettings.DEFAULT_LEASE;
        } catch (BrokerException e) {
            throw PriorityPubSubException.unlessInterrupted(e);
        }
    }
}
