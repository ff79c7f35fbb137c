package io.github.prioritypubsub.internal.broker.rabbitmq;

import com.rabbitmq.client.AMQP;
import io.github.prioritypubsub.internal.broker.selfhosted.Encoded;
import io.github.prioritypubsub.internal.broker.selfhosted.EncodingPublisher;
import io.github.prioritypubsub.internal.broker.selfhosted.QueueWriter;
import io.github.prioritypubsub.internal.queue.BrokerException;
import io.github.prioritypubsub.internal.queue.Outgoing;
import java.time.Instant;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Publishes persistent messages through the default exchange. */
final class RabbitWriter implements QueueWriter {
    private static final int PERSISTENT = 2;

    private final RabbitQueue queue;
    private final ConfirmingPublisher publisher;
    private final RabbitAdmin admin;

    RabbitWriter(RabbitQueue queue, ConfirmingPublisher publisher, RabbitAdmin admin) {
        this.queue = queue;
        this.publisher = publisher;
        this.admin = admin;
    }

    @Override
    public int priorityLevels() {
        return queue.maxPriority();
    }

    @Override
    public boolean reserves(String header) {
        return AmqpHeaders.reserved(header);
    }

    @Override
    public void checkWritable() {
        publisher.checkCanPublish();
    }

    @Override
    public List<String> write(List<Encoded> messages) {
        Integer maxLength = queue.settings().maxLength();
        // A queue made elsewhere may have no limit or drop its oldest, and a delay queue hides that it is missing.
        if (maxLength != null || messages.stream().anyMatch(Encoded::delayed)) {
            long ready = admin.ready();
            if (maxLength != null && ready + messages.size() > maxLength) {
                throw queue.settings().full(maxLength);
            }
        }
        int rejected = publisher
                .send(messages.stream().map(this::amqpMessage).toList())
                .size();
        if (rejected > 0) {
            throw new BrokerException(
                    BrokerException.Kind.FULL,
                    "queue " + queue.name() + " rejected " + rejected + " of " + messages.size()
                            + " messages, as it does when full; drain it, or raise its x-max-length");
        }
        return messages.stream().map(Encoded::id).toList();
    }

    private ConfirmingPublisher.AmqpMessage amqpMessage(Encoded message) {
        Outgoing options = message.options();
        Map<String, Object> headers = new HashMap<>(message.headers());
        // Forge too repeats its envelope's headers here.
        headers.putAll(AmqpHeaders.write(options, message.metadata()));
        AMQP.BasicProperties.Builder properties = new AMQP.BasicProperties.Builder()
                .deliveryMode(PERSISTENT)
                .messageId(message.id())
                .timestamp(Date.from(Instant.now()))
                .priority(options.priority() == null ? null : EncodingPublisher.priorityLevel(options));
        AmqpMetadata.restore(message.metadata(), properties, headers);
        if (queue.settings().forge()) {
            properties.contentType("application/json").contentEncoding(null);
        }
        return new ConfirmingPublisher.AmqpMessage(
                properties.headers(headers).build(), message.bytes(), options.delay());
    }
}
