package io.github.prioritypubsub.internal.broker.rabbitmq;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.DefaultConsumer;
import com.rabbitmq.client.Envelope;
import com.rabbitmq.client.GetResponse;
import io.github.prioritypubsub.internal.broker.selfhosted.SelfHostedSettings;
import io.github.prioritypubsub.internal.queue.BrokerException;
import io.github.prioritypubsub.internal.queue.BrokerException.Kind;
import io.github.prioritypubsub.internal.queue.Cancellation;
import io.github.prioritypubsub.internal.queue.ReceiveRequest;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Takes deliveries from one queue, in the way that its declaration allows, and no more than there is room for. */
final class RabbitReceiver implements AutoCloseable {
    /** A backlog's first message follows the answer to the consume, and must have time to arrive. */
    private static final Duration SHORTEST_WAIT = Duration.ofMillis(100);

    /** How often a queue is asked for its length while no consumer can wait on it. */
    private static final Duration ASKING_INTERVAL = Duration.ofMillis(100);

    /** The size to be ready for until a body has come: RabbitMQ 4's default limit. */
    private static final long FIRST_GUESS = 16 << 20;

    /** Under this delivery limit, a message cannot afford to be passed over, or to cross a cancel. */
    private static final long TIGHT_DELIVERY_LIMIT = 5;

    private final SelfHostedSettings settings;
    private final Channels usualChannels;

    /** Under a tight limit the reading thread waits for room, which must hold up no other queue. Connects on first use. */
    private final Channels unsharedChannels;

    private final KnownQueue queue;
    private final RabbitSource.Purpose purpose;
    private final LargestRecentBody recentBodies = new LargestRecentBody();
    private final PassedOver passedOver = new PassedOver();

    RabbitReceiver(SelfHostedSettings settings, Channels channels, KnownQueue queue, RabbitSource.Purpose purpose) {
        this.settings = settings;
        this.usualChannels = channels;
        this.unsharedChannels = new Channels(settings.server(), settings.lease());
        this.queue = queue;
        this.purpose = purpose;
    }

    /** Returns nothing only once the deadline has passed, or the receive is no longer wanted. */
    List<UnackedDelivery> receive(ReceiveRequest request, long deadlineNanos) {
        boolean tight = isTight(queue.current());
        try (BodyAllowance allowance = new BodyAllowance(request.room(), recentBodies, tight)) {
            ReceiveRounds receive = new ReceiveRounds(
                    tight ? unsharedChannels : usualChannels, request.unwanted(), deadlineNanos, allowance);
            List<UnackedDelivery> taken;
            do {
                taken = receive.take(tight ? 1 : request.max());
            } while (taken.isEmpty() && receive.goesOn());
            return taken;
        }
    }

    @Override
    public void close() {
        unsharedChannels.close();
    }

    /** One receive, which may have to ask several times. */
    private final class ReceiveRounds {
        private final Channels channels;
        private final Cancellation unwanted;
        private final BodyAllowance allowance;
        private long deadlineNanos;
        private boolean passedOverAny;

        ReceiveRounds(Channels channels, Cancellation unwanted, long deadlineNanos, BodyAllowance allowance) {
            this.channels = channels;
            this.unwanted = unwanted;
            this.deadlineNanos = deadlineNanos;
            this.allowance = allowance;
        }

        /** A queue whose messages were passed over must not look empty. */
        boolean goesOn() {
            return !unwanted.cancelled() && (passedOverAny || deadlineNanos - System.nanoTime() > 0);
        }

        List<UnackedDelivery> take(int max) {
            passedOverAny = false;
            QueueProfile profile = queue.current();
            boolean inTurns = profile.singleActiveConsumer() && purpose == RabbitSource.Purpose.DELIVERING;
            OptionalLong recent = recentBodies.size();
            boolean large = recent.orElse(0) > BodyAllowance.SMALL;
            long expected = recent.orElse(FIRST_GUESS);
            int count = inTurns ? 1 : max;
            if (expected > BodyAllowance.SMALL) {
                count = (int) Math.max(1, Math.min(count, allowance.free() / expected));
            }
            if (!large && !profile.mayAutoDelete() && !profile.mayLimitDeliveries()) {
                return inTurns ? consumeInTurn() : consume(count, 1);
            }
            AMQP.Queue.DeclareOk state = call(channel -> channel.queueDeclarePassive(settings.name()));
            int ready = state.getMessageCount();
            // RabbitMQ deletes an auto-delete queue when its only consumer leaves.
            boolean mustGet = profile.mayAutoDelete() && state.getConsumerCount() == 0;
            if (ready == 0 && (mustGet || isTight(profile) || (large && allowance.free() < expected))) {
                return pause();
            }
            // A quorum queue counts a delivery that a cancel overtakes. So its consumer asks only for what is sure to
            // come, even beside a rival, and has had all of it before it is cancelled.
            boolean exact = profile.mayLimitDeliveries() && !mustGet;
            count = Math.max(1, Math.min(count, exact ? ready / 2 : ready));
            if (large && ready > 0) {
                allowance.prepay(count * expected);
                // The room is held until the receive ends, also if a rival takes the messages.
                deadlineNanos = System.nanoTime() + SHORTEST_WAIT.toNanos();
            }
            if (mustGet) {
                return get(count);
            }
            return inTurns ? consumeInTurn() : consume(count, exact ? count : 1);
        }

        private List<UnackedDelivery> consume(int count, int awaited) {
            return call(channels.admitting(allowance::admit, channel -> {
                if (channel.getDefaultConsumer() == null) {
                    channel.setDefaultConsumer(new Stragglers(channel));
                }
                ReceiveConsumer consumer = subscribe(channel, count);
                consumer.awaitMore(awaited - 1, SHORTEST_WAIT);
                consumer.cancel();
                return keep(channel, consumer.takeArrivals());
            }));
        }

        /**
         * Stays the single active consumer until its one message is settled. Without one it leaves by closing the
         * channel, which puts back a message that is just on its way before the next consumer gets a later one.
         */
        private List<UnackedDelivery> consumeInTurn() {
            return doubting(() -> channels.callAlone(settings, channels.admitting(allowance::admit, channel -> {
                ReceiveConsumer consumer = subscribe(channel, 1);
                consumer.checkOpen();
                for (AmqpDelivery arrival : consumer.takeArrivals()) {
                    if (isKept(arrival)) {
                        if (!arrival.wasRead()) {
                            consumer.cancel();
                        }
                        return List.of(new UnackedDelivery(channel, arrival, passedOver.claim(arrival), consumer));
                    }
                }
                Channels.abort(channel);
                return List.of();
            })));
        }

        private List<UnackedDelivery> get(int count) {
            return call(channels.admitting(allowance::admit, channel -> {
                List<AmqpDelivery> arrivals = new ArrayList<>();
                for (boolean more = true; more && arrivals.size() < count; ) {
                    GetResponse got = channel.basicGet(settings.name(), false);
                    more = got != null && AmqpBodyGate.leftOut(got.getBody()) == 0;
                    if (got != null) {
                        arrivals.add(new AmqpDelivery(got.getEnvelope(), got.getProps(), got.getBody()));
                    }
                }
                return keep(channel, arrivals);
            }));
        }

        private ReceiveConsumer subscribe(Channel channel, int count) throws IOException, InterruptedException {
            ReceiveConsumer consumer = new ReceiveConsumer(channel);
            Duration wait = Duration.ofNanos(Math.max(SHORTEST_WAIT.toNanos(), deadlineNanos - System.nanoTime()));
            consumer.await(settings.name(), count, wait, unwanted);
            if (consumer.cancelledByServer()) {
                queue.doubt();
            }
            return consumer;
        }

        private List<UnackedDelivery> keep(Channel channel, List<AmqpDelivery> arrivals) throws IOException {
            List<UnackedDelivery> kept = new ArrayList<>();
            for (AmqpDelivery arrival : arrivals) {
                if (!isKept(arrival)) {
                    channel.basicNack(arrival.envelope().getDeliveryTag(), false, true);
                    continue;
                }
                kept.add(new UnackedDelivery(channel, arrival, passedOver.claim(arrival), null));
                if (!arrival.wasRead()) {
                    // It is held until the consumer_timeout closes its channel.
                    channels.setAside(channel);
                }
            }
            return kept;
        }

        /** The caller must requeue a delivery that is not kept. */
        private boolean isKept(AmqpDelivery arrival) {
            if (arrival.wasRead() || allowance.neverFits(arrival.size())) {
                return true;
            }
            passedOver.add(arrival);
            passedOverAny = true;
            return false;
        }

        private <R> R call(Channels.ChannelCall<R> call) {
            return doubting(() -> channels.call(settings, call));
        }

        private List<UnackedDelivery> pause() {
            try {
                TimeUnit.NANOSECONDS.sleep(Math.min(ASKING_INTERVAL.toNanos(), deadlineNanos - System.nanoTime()));
                return List.of();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw settings.server().unreachable(e);
            }
        }
    }

    private static boolean isTight(QueueProfile profile) {
        return profile.deliveryLimit() < TIGHT_DELIVERY_LIMIT;
    }

    private <R> R doubting(Supplier<R> call) {
        try {
            return call.get();
        } catch (BrokerException e) {
            if (e.kind() != Kind.DENIED) {
                queue.doubt();
            }
            throw e;
        }
    }

    /** Requeues what a quorum queue still sends after a cancel. */
    private final class Stragglers extends DefaultConsumer {
        Stragglers(Channel channel) {
            super(channel);
        }

        @Override
        public void handleDelivery(String tag, Envelope envelope, AMQP.BasicProperties properties, byte[] body)
                throws IOException {
            passedOver.add(new AmqpDelivery(envelope, properties, body));
            getChannel().basicNack(envelope.getDeliveryTag(), false, true);
        }
    }
}
