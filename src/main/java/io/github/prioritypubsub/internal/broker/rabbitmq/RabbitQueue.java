package io.github.prioritypubsub.internal.broker.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.prioritypubsub.internal.broker.selfhosted.BrokerServer;
import io.github.prioritypubsub.internal.broker.selfhosted.EncodingPublisher;
import io.github.prioritypubsub.internal.broker.selfhosted.SelfHostedSettings;
import io.github.prioritypubsub.internal.config.ConfigException;
import io.github.prioritypubsub.internal.queue.Clients;
import io.github.prioritypubsub.internal.queue.MessageFormat;
import io.github.prioritypubsub.internal.queue.Publisher;
import io.github.prioritypubsub.internal.queue.QueueAddress;
import io.github.prioritypubsub.internal.queue.Source;

/**
 * One queue.
 *
 * @param maxPriority its {@code x-max-priority}, or 0
 */
record RabbitQueue(SelfHostedSettings settings, int maxPriority) implements QueueAddress {
    /** AMQP's 255, less room for the suffix of a delay queue. */
    private static final int LONGEST_NAME = 230;

    RabbitQueue {
        if (settings.name().getBytes(UTF_8).length > LONGEST_NAME) {
            throw new ConfigException("the name of a rabbitmq queue may have at most " + LONGEST_NAME + " bytes");
        }
    }

    static String virtualHost(BrokerServer server) {
        return server.path().isEmpty() ? "/" : server.path();
    }

    @Override
    public String type() {
        return RabbitBroker.TYPE;
    }

    @Override
    public String name() {
        return settings.name();
    }

    @Override
    public String location() {
        return settings.server() + "/" + virtualHost(settings.server()).replace("/", "%2F") + "/" + name();
    }

    @Override
    public String server() {
        return settings.server().toString();
    }

    @Override
    public QueueAddress sibling(String name) {
        return new RabbitQueue(settings.sibling(name), 0);
    }

    @Override
    public MessageFormat format() {
        return settings.format(type());
    }

    @Override
    public Source source(Clients clients) {
        return source(clients, RabbitSource.Purpose.DELIVERING);
    }

    @Override
    public Source scanSource(Clients clients) {
        return source(clients, RabbitSource.Purpose.SCANNING);
    }

    @Override
    public Publisher publisher(Clients clients) {
        return new EncodingPublisher(settings, new RabbitWriter(this, confirming(clients), admin(clients)));
    }

    @Override
    public RabbitAdmin admin(Clients clients) {
        return new RabbitAdmin(this, shared(clients), confirming(clients));
    }

    private Source source(Clients clients, RabbitSource.Purpose purpose) {
        ConfirmingPublisher publisher = confirming(clients);
        ReceivingConnections.ServerAndLease target =
                new ReceivingConnections.ServerAndLease(settings.server(), settings.lease());
        ReceivingConnections connections =
                clients.shared(ReceivingConnections.class, target, () -> new ReceivingConnections(target));
        return new RabbitSource(settings, connections.open(), publisher, purpose);
    }

    private ConfirmingPublisher confirming(Clients clients) {
        return new ConfirmingPublisher(settings, shared(clients));
    }

    private Channels shared(Clients clients) {
        BrokerServer server = settings.server();
        return clients.shared(Channels.class, server, () -> new Channels(server, BrokerServer.CALL_TIMEOUT));
    }
}
