package io.github.prioritypubsub.internal.broker.builtin;

import io.github.prioritypubsub.internal.config.Durations;
import io.github.prioritypubsub.internal.queue.BrokerException;
import io.github.prioritypubsub.internal.queue.Cancellation;
import io.github.prioritypubsub.internal.queue.Delivery;
import io.github.prioritypubsub.internal.queue.Limits;
import io.github.prioritypubsub.internal.queue.ReceiveRequest;
import io.github.prioritypubsub.internal.queue.Release;
import io.github.prioritypubsub.internal.queue.Result;
import io.github.prioritypubsub.internal.queue.Source;
import io.github.prioritypubsub.internal.store.ClaimRoom;
import io.github.prioritypubsub.internal.store.LeasedMessage;
import io.github.prioritypubsub.internal.store.Settlement;
import io.github.prioritypubsub.internal.store.Store;
import io.github.prioritypubsub.internal.store.StoreLimits;
import io.github.prioritypubsub.internal.store.StoredMessage;
import io.github.prioritypubsub.internal.store.TenantCursors;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Leases for the engine. A delivery's receipt is its lease token. */
final class BuiltinSource implements Source {
    /** A scout passes over the tenants that were in hand when it began, and that list soon goes stale. */
    private static final Duration LONGEST_SCOUTING = Duration.ofSeconds(1);

    private static final Duration GRACE = Duration.ofMillis(100);
    private static final int RECEIVE_BATCH = 100;

    private final BuiltinQueue queue;

    private final Consumer<ReceiveRequest> prepare;
    private final TenantCursors cursors = new TenantCursors();

    /** {@code prepare} runs before each claim, and may need the queue to exist. */
    BuiltinSource(BuiltinQueue queue, Consumer<ReceiveRequest> prepare) {
        this.prepare = prepare;
        this.queue = queue;
    }

    @Override
    public Limits open() {
        queue.store.verify();
        queue.declare();
        return new Limits(
                Limits.Polling.within(queue.lease(), GRACE),
                new Limits.Batching(RECEIVE_BATCH, StoreLimits.MAX_BATCH, false),
                new Limits.Leasing(queue.lease(), queue.lease(), Durations.LONGEST),
                new Limits.Receives(Limits.Receives.UNLIMITED, false),
                true);
    }

    @Override
    public List<Delivery> receive(ReceiveRequest asked) {
        ReservingRoom room = new ReservingRoom(asked.room());
        Duration wait = asked.tenants().scout()
                ? Collections.min(List.of(asked.longPoll(), LONGEST_SCOUTING))
                : asked.longPoll();
        List<LeasedMessage> leases = claim(asked, wait, room);
        while (leases.isEmpty() && !asked.unwanted().cancelled() && room.reserveNeeded()) {
            leases = claim(asked, Duration.ZERO, room);
        }
        List<Delivery> deliveries = leases.stream().map(this::delivery).toList();
        try {
            if (!deliveries.isEmpty()) {
                room.reserveNeeded();
            }
        } catch (BrokerException noRoom) {
            settle(deliveries.stream().map(delivery -> Settlement.release(token(delivery), Duration.ZERO)));
            throw noRoom;
        }
        return deliveries;
    }

    private List<LeasedMessage> claim(ReceiveRequest asked, Duration wait, ClaimRoom room) {
        return queue.using(() -> {
            prepare.accept(asked);
            CompletableFuture<List<LeasedMessage>> receive = queue.store
                    .receiving()
                    .receive(queue.name, asked.max(), wait, queue.lease(), room, asked.tenants(), cursors);
            Cancellation.Registration registration = asked.unwanted().onCancel(() -> receive.complete(List.of()));
            try (registration) {
                return Store.await(receive);
            }
        });
    }

    private Delivery delivery(LeasedMessage lease) {
        StoredMessage message = lease.message();
        return lease.oversize() > 0
                ? Delivery.oversized(Long.toString(message.id()), lease.token(), message.attempts(), lease.oversize())
                : new Delivery(message.toMessage(queue.name), lease.token(), message.attempts());
    }

    @Override
    public List<Result> ack(List<Delivery> deliveries) {
        return settle(deliveries.stream().map(delivery -> Settlement.ack(token(delivery))));
    }

    @Override
    public List<Result> renew(List<Delivery> deliveries) {
        return settle(deliveries.stream().map(delivery -> Settlement.extend(token(delivery), queue.lease())));
    }

    @Override
    public List<Result> release(List<Release> releases) {
        return settle(releases.stream().map(BuiltinSource::settlement));
    }

    private static Settlement settlement(Release release) {
        String failure = release.failure();
        return failure == null
                ? Settlement.release(token(release.delivery()), release.delay())
                : Settlement.fail(token(release.delivery()), release.delay(), failure);
    }

    private List<Result> settle(Stream<Settlement> entries) {
        List<Settlement> settlements = entries.toList();
        List<Boolean> held = queue.orIfMissing(
                () -> Store.await(queue.store.settling().settle(queue.name, settlements)),
                () -> Collections.nCopies(settlements.size(), false));
        return held.stream().map(ok -> ok ? Result.OK : Result.LOST).toList();
    }

    static String token(Delivery delivery) {
        return delivery.receipt(String.class);
    }

    /** The store is shared, and closes with the clients. */
    @Override
    public void close() {}
}
