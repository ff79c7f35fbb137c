package io.github.prioritypubsub.internal.broker.rabbitmq;

import io.github.prioritypubsub.internal.broker.selfhosted.Decoder;
import io.github.prioritypubsub.internal.broker.selfhosted.SelfHostedSettings;
import io.github.prioritypubsub.internal.queue.BrokerException;
import io.github.prioritypubsub.internal.queue.BrokerException.Kind;
import io.github.prioritypubsub.internal.queue.Delivery;
import io.github.prioritypubsub.internal.queue.Limits;
import io.github.prioritypubsub.internal.queue.ReceiveRequest;
import io.github.prioritypubsub.internal.queue.Release;
import io.github.prioritypubsub.internal.queue.Result;
import io.github.prioritypubsub.internal.queue.Source;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** Leases messages by leaving them unacknowledged. A retry publishes a copy, since a requeue cannot wait or count. */
final class RabbitSource implements Source {
    private static final Duration WHILE_FULL = Duration.ofSeconds(1);

    /** Ending a wait on a quorum queue writes to disk, and costs a message that is just on its way one delivery. */
    private static final Duration QUORUM_LONG_POLL = Duration.ofSeconds(20);

    private final SelfHostedSettings settings;
    private final ConfirmingPublisher publisher;
    private final Purpose purpose;
    private final Channels channels;
    private final KnownQueue queue;
    private final RabbitReceiver receiver;
    private final Decoder decoder;
    private final Lapses lapses;

    enum Purpose {
        DELIVERING,
        /** Reading dead letters, most of which are released again. */
        SCANNING
    }

    /** {@code channels} are not on the publisher's connection, which RabbitMQ stops reading when it is short of room. */
    RabbitSource(SelfHostedSettings settings, Channels channels, ConfirmingPublisher publisher, Purpose purpose) {
        this.settings = settings;
        this.publisher = publisher;
        this.purpose = purpose;
        this.channels = channels;
        this.queue = new KnownQueue(settings, channels);
        this.receiver = new RabbitReceiver(settings, channels, queue, purpose);
        this.decoder = new Decoder(settings);
        this.lapses = new Lapses(settings.lease());
    }

    @Override
    public Limits open() {
        Limits usual = settings.limits(new Limits.Receives(Limits.Receives.UNKNOWN, true));
        if (!queue.current().mayLimitDeliveries()) {
            return usual;
        }
        Limits.Polling polling =
                new Limits.Polling(QUORUM_LONG_POLL, usual.polling().grace());
        return new Limits(polling, usual.batching(), usual.leasing(), usual.receives());
    }

    @Override
    public List<Delivery> receive(ReceiveRequest request) {
        lapses.releaseOverdue(this::releaseOverdue);
        long deadline = System.nanoTime() + request.longPoll().toNanos();
        List<Delivery> deliveries = new ArrayList<>();
        List<UnackedDelivery> taken;
        do {
            taken = receiver.receive(request, deadline);
            taken.forEach(unacked -> decode(unacked).ifPresentOrElse(deliveries::add, unacked::reject));
            if (deliveries.isEmpty() && !taken.isEmpty()) {
                request.passingOver().run();
            }
        } while (deliveries.isEmpty() && !taken.isEmpty() && deadline - System.nanoTime() > 0);
        deliveries.forEach(delivery -> lapses.restart(unacked(delivery)));
        return deliveries;
    }

    @Override
    public List<Result> ack(List<Delivery> deliveries) {
        return settle(deliveries, () -> each(deliveries, UnackedDelivery::ack));
    }

    @Override
    public List<Result> discard(List<Delivery> deliveries) {
        return settle(deliveries, () -> each(deliveries, this::discard));
    }

    @Override
    public List<Result> renew(List<Delivery> deliveries) {
        deliveries.forEach(delivery -> lapses.restart(unacked(delivery)));
        return each(deliveries, unacked -> unacked.isLeased() ? Result.OK : Result.LOST);
    }

    @Override
    public List<Result> release(List<Release> releases) {
        return settle(releases.stream().map(Release::delivery).toList(), () -> releaseAll(releases));
    }

    @Override
    public void close() {
        queue.close();
        receiver.close();
        channels.close();
    }

    private Optional<Delivery> decode(UnackedDelivery unacked) {
        return unacked.arrival().wasRead()
                ? decoder.decode(unacked.stored(), null, unacked, unacked.receiveCount())
                : Optional.of(unacked.oversized());
    }

    private List<Result> settle(List<Delivery> deliveries, Supplier<List<Result>> call) {
        deliveries.forEach(delivery -> lapses.stop(unacked(delivery)));
        try {
            return call.get();
        } finally {
            deliveries.forEach(delivery -> lapses.restart(unacked(delivery)));
        }
    }

    private Result discard(UnackedDelivery unacked) {
        return unacked.isLeased() && deadLetterByFirstKey(unacked) ? unacked.ack() : unacked.reject();
    }

    /** A retry comes back under the queue's name, by which the dead-letter exchange might route it nowhere. */
    private boolean deadLetterByFirstKey(UnackedDelivery unacked) {
        Optional<String> exchange = queue.last().exchangeRoutingByOwnKey();
        Optional<String> key = unacked.replacedRoutingKey();
        try {
            return exchange.isPresent()
                    && key.isPresent()
                    && publisher.route(
                            exchange.get(),
                            key.get(),
                            unacked.asRejectedBy(settings.name(), key.get()),
                            unacked.arrival().body());
        } catch (BrokerException e) {
            if (e.kind() == Kind.DENIED || e.kind() == Kind.REFUSED) {
                return false;
            }
            throw e;
        }
    }

    private List<Result> releaseAll(List<Release> releases) {
        List<Optional<ConfirmingPublisher.AmqpMessage>> copies = releases.stream()
                .map(release -> copyFor(unacked(release.delivery()), release.failure() != null, release.delay()))
                .toList();
        List<ConfirmingPublisher.AmqpMessage> rejected =
                publisher.send(copies.stream().flatMap(Optional::stream).toList());
        List<Result> results = new ArrayList<>();
        for (int i = 0; i < releases.size(); i++) {
            results.add(finishRelease(unacked(releases.get(i).delivery()), copies.get(i), rejected));
        }
        return results;
    }

    private void releaseOverdue(UnackedDelivery unacked) {
        Optional<ConfirmingPublisher.AmqpMessage> copy = copyFor(unacked, false, Duration.ZERO);
        finishRelease(unacked, copy, publisher.send(copy.stream().toList()));
    }

    /** Empty if a requeue will do, or is all that can be done. */
    private Optional<ConfirmingPublisher.AmqpMessage> copyFor(UnackedDelivery unacked, boolean tried, Duration delay) {
        boolean needed = tried || !delay.isZero() || requeueIsRisky(unacked);
        return needed && unacked.isLeased() && unacked.arrival().wasRead()
                ? Optional.of(unacked.copy(tried, delay))
                : Optional.empty();
    }

    /**
     * A requeue counts towards a quorum queue's delivery limit, and a copy starts afresh but goes to the back. A scan
     * takes no chance with a policy's limit, which cannot be seen; otherwise half of the limit may be used up.
     */
    private boolean requeueIsRisky(UnackedDelivery unacked) {
        QueueProfile profile = queue.last();
        return profile.mayLimitDeliveries()
                && (purpose == Purpose.SCANNING || unacked.arrival().redeliveries() >= profile.deliveryLimit() / 2);
    }

    private Result finishRelease(
            UnackedDelivery unacked,
            Optional<ConfirmingPublisher.AmqpMessage> copy,
            List<ConfirmingPublisher.AmqpMessage> rejected) {
        if (copy.isEmpty()) {
            return unacked.requeue();
        }
        return !rejected.contains(copy.get()) || park(copy.get()) ? unacked.ack() : Result.RETRYABLE;
    }

    /** A full queue turns away an immediate copy, which then waits in a delay queue. */
    private boolean park(ConfirmingPublisher.AmqpMessage copy) {
        return copy.delay().isZero()
                && publisher.send(List.of(copy.after(WHILE_FULL))).isEmpty();
    }

    private static List<Result> each(List<Delivery> deliveries, Function<UnackedDelivery, Result> call) {
        return deliveries.stream().map(RabbitSource::unacked).map(call).toList();
    }

    private static UnackedDelivery unacked(Delivery delivery) {
        return delivery.receipt(UnackedDelivery.class);
    }
}
