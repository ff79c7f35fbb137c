package io.github.prioritypubsub.internal.broker.rabbitmq;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import io.github.prioritypubsub.internal.broker.selfhosted.BrokerServer;
import io.github.prioritypubsub.internal.broker.selfhosted.OwnHeaders;
import io.github.prioritypubsub.internal.broker.selfhosted.SelfHostedSettings;
import io.github.prioritypubsub.internal.config.Durations;
import io.github.prioritypubsub.internal.queue.BrokerException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;

/** Publishes to one queue and its delay queues, and waits for the broker's confirmations. */
final class ConfirmingPublisher {
    private static final int MOST_UNCONFIRMED = 500;

    /** RabbitMQ records a new quorum queue half a second late, and a crash before that loses what it had confirmed. */
    private static final Duration NEW_QUEUE_AT_RISK = Duration.ofSeconds(1);

    private final SelfHostedSettings queue;
    private final Channels channels;
    private final Set<String> declared = ConcurrentHashMap.newKeySet();

    @SuppressWarnings("ArrayRecordComponent") // Bodies are large, and are never compared.
    record AmqpMessage(AMQP.BasicProperties properties, byte[] body, Duration delay) {
        /** Without the history, in which RabbitMQ could see a cycle when the delay queue passes it on. */
        AmqpMessage after(Duration delay) {
            return new AmqpMessage(
                    properties
                            .builder()
                            .headers(AmqpHeaders.forCopy(properties.getHeaders()))
                            .build(),
                    body,
                    delay);
        }
    }

    ConfirmingPublisher(SelfHostedSettings queue, Channels channels) {
        this.queue = queue;
        this.channels = channels;
    }

    /** Returns the messages that the broker rejected, as it does when a queue is full. */
    List<AmqpMessage> send(List<AmqpMessage> messages) {
        long start = System.nanoTime();
        Set<String> delayQueues = messages.stream()
                .filter(message -> !message.delay().isZero())
                .map(this::target)
                .collect(Collectors.toSet());
        if (!declared.containsAll(delayQueues)) {
            declare(delayQueues);
        }
        List<AmqpMessage> rejected = new ArrayList<>();
        for (int from = 0; from < messages.size(); from += MOST_UNCONFIRMED) {
            List<AmqpMessage> part = messages.subList(from, Math.min(messages.size(), from + MOST_UNCONFIRMED));
            rejected.addAll(channels.call(queue, channel -> send(channel, part, start)));
        }
        return rejected;
    }

    /** Publishes one message to any exchange, and returns whether a queue took it. */
    boolean route(String exchange, String routingKey, AMQP.BasicProperties properties, byte[] body) {
        return channels.call(queue, channel -> {
            prepare(channel);
            AtomicBoolean returned = new AtomicBoolean();
            channel.addReturnListener(unrouted -> returned.set(true));
            channel.basicPublish(exchange, routingKey, true, properties, body);
            return awaitConfirms(channel) && !returned.get();
        });
    }

    /** Fails as a publish would for want of a right or during an alarm. What it sends reaches no queue. */
    void checkCanPublish() {
        route("", OwnHeaders.PREFIX + UUID.randomUUID(), new AMQP.BasicProperties(), new byte[0]);
    }

    private List<AmqpMessage> send(Channel channel, List<AmqpMessage> messages, long startNanos)
            throws IOException, InterruptedException, TimeoutException {
        prepare(channel);
        long first = channel.getNextPublishSeqNo();
        NavigableSet<Long> unconfirmed = new ConcurrentSkipListSet<>();
        Set<Long> rejected = new ConcurrentSkipListSet<>();
        Set<String> unrouted = ConcurrentHashMap.newKeySet();
        channel.addConfirmListener(
                (number, andEarlier) -> take(unconfirmed, number, andEarlier),
                (number, andEarlier) -> rejected.addAll(take(unconfirmed, number, andEarlier)));
        // A message that reaches no queue is confirmed all the same, just after it is returned.
        channel.addReturnListener(returned -> unrouted.add(returned.getRoutingKey()));
        for (AmqpMessage message : messages) {
            unconfirmed.add(channel.getNextPublishSeqNo());
            publish(channel, message, startNanos);
        }
        awaitConfirms(channel);
        declared.removeAll(unrouted);
        if (unrouted.contains(queue.name())) {
            throw queue.missing();
        }
        if (!unrouted.isEmpty()) {
            throw new BrokerException(
                    BrokerException.Kind.UNAVAILABLE, "the delay queues " + unrouted + " were deleted; try again");
        }
        return rejected.stream()
                .map(number -> messages.get((int) (number - first)))
                .toList();
    }

    private static void prepare(Channel channel) throws IOException {
        if (channel.getNextPublishSeqNo() == 0) {
            channel.confirmSelect();
        }
        channel.clearConfirmListeners();
        channel.clearReturnListeners();
    }

    /** Returns false if the broker rejected any. */
    private boolean awaitConfirms(Channel channel) throws InterruptedException, TimeoutException {
        try {
            return channel.waitForConfirms(BrokerServer.CALL_TIMEOUT.toMillis());
        } catch (TimeoutException e) {
            channels.checkNotBlocked();
            throw e;
        }
    }

    private static List<Long> take(NavigableSet<Long> unconfirmed, long number, boolean andEarlier) {
        Set<Long> answered = unconfirmed.subSet(andEarlier ? 0 : number, true, number, true);
        List<Long> numbers = List.copyOf(answered);
        answered.clear();
        return numbers;
    }

    private String target(AmqpMessage message) {
        return message.delay().isZero() ? queue.name() : DelayQueues.name(queue.name(), message.delay());
    }

    /** One caller at a time, so that none publishes to a delay queue that another has only just created. */
    private synchronized void declare(Set<String> names) {
        List<String> absent = names.stream()
                .filter(name -> !declared.contains(name))
                .filter(name -> channels.ifPresent(queue, channel -> channel.queueDeclarePassive(name))
                        .isEmpty())
                .toList();
        if (!absent.isEmpty()) {
            channels.call(queue, channel -> {
                for (String name : absent) {
                    channel.queueDeclare(name, true, false, false, DelayQueues.arguments(queue.name()));
                }
                Thread.sleep(NEW_QUEUE_AT_RISK.toMillis());
                return absent;
            });
        }
        declared.addAll(names);
    }

    private void publish(Channel channel, AmqpMessage message, long startNanos) throws IOException {
        channels.checkNotBlocked();
        AMQP.BasicProperties properties = message.properties();
        // A delay uses up the expiration property, which leaves the header for the receiver to check.
        Optional<Long> expiration = message.delay().isZero()
                ? OwnHeaders.number(properties.getHeaders(), OwnHeaders.EXPIRES)
                        .map(expires -> Math.max(0, expires - System.currentTimeMillis()))
                : Optional.of(Math.max(
                        0,
                        message.delay()
                                .minusNanos(System.nanoTime() - startNanos)
                                .toMillis()));
        try {
            channel.basicPublish(
                    "",
                    target(message),
                    true,
                    properties
                            .builder()
                            .expiration(expiration
                                    .map(millis -> Long.toString(Math.min(millis, Durations.LONGEST.toMillis())))
                                    .orElse(null))
                            .build(),
                    message.body());
        } catch (IllegalArgumentException e) {
            throw queue.refused("the headers are over the server's frame_max of "
                    + channel.getConnection().getFrameMax() + " bytes");
        }
    }
}
