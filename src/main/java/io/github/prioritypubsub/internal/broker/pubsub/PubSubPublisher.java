package io.github.prioritypubsub.internal.broker.pubsub;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.iam.v1.TestIamPermissionsRequest;
import com.google.protobuf.UnsafeByteOperations;
import com.google.pubsub.v1.PublishRequest;
import com.google.pubsub.v1.PubsubMessage;
import io.github.prioritypubsub.api.Message;
import io.github.prioritypubsub.internal.broker.pubsub.PubSubQueue.Destination;
import io.github.prioritypubsub.internal.queue.BrokerException;
import io.github.prioritypubsub.internal.queue.IdempotencyKeys;
import io.github.prioritypubsub.internal.queue.Outgoing;
import io.github.prioritypubsub.internal.queue.Publisher;
import io.github.prioritypubsub.internal.queue.QueueAddress;
import io.grpc.Status;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Publishes to a queue's topic, and so to every subscription of that topic. */
final class PubSubPublisher implements Publisher {
    /** The note that every dead letter has, and no redriven message. */
    static final String DEAD_LETTER_MARK = "dead_letter_queue";

    private static final String OVERFLOW_CURE = "give the overflow queue a topic of its own";

    private static final int MAX_BYTES = 10_000_000;
    private static final int MAX_BATCH = 1000;

    /** Leaves room for each message's framing and the topic's name. */
    private static final int MAX_BATCH_BYTES = MAX_BYTES - 10_000;

    private static final int MAX_ATTRIBUTES = 100;
    private static final int MAX_KEY_BYTES = 256;
    private static final int MAX_VALUE_BYTES = 1024;
    private static final Duration UPLOAD = Duration.ofSeconds(30);

    /** How long a look-up is trusted. A subscription may be deleted or moved while the daemon runs. */
    private static final Duration FRESH = Duration.ofMinutes(1);

    private final PubSubQueue queue;
    private @Nullable Destination destination;
    private long lookedUpNanos;

    PubSubPublisher(PubSubQueue queue) {
        this.queue = queue;
    }

    @Override
    public List<String> publish(List<Outgoing> messages) {
        return sendAll(messages.stream().map(this::checked).toList());
    }

    @Override
    public void copy(List<Message> messages) {
        Destination to = destination();
        List<PubsubMessage> copies = new ArrayList<>();
        for (Message message : messages) {
            refuseCircle(to, origin(message), OVERFLOW_CURE);
            refuseFiltered(to, message.attributes());
            copies.add(carriable(message(message.body(), message.attributes(), "")));
        }
        sendAll(copies);
    }

    @Override
    public void checkWritable(QueueAddress origin) {
        Destination to = destination();
        if (origin instanceof PubSubAddress from
                && from.endpoint().equals(queue.address().endpoint())) {
            refuseCircle(to, from.target().resource().toString(), OVERFLOW_CURE);
        }
        if (!mayPublish(to.topic())) {
            throw new BrokerException(
                    BrokerException.Kind.DENIED,
                    "publishing to " + to.topic() + " is denied; grant " + Rpc.PUBLISH.right());
        }
    }

    private boolean mayPublish(String topic) {
        TestIamPermissionsRequest request = TestIamPermissionsRequest.newBuilder()
                .setResource(topic)
                .addPermissions("pubsub." + Rpc.PUBLISH.right().permission())
                .build();
        try {
            return queue.connection().call(Rpc.TEST_PERMISSIONS, topic, request).getPermissionsCount() > 0;
        } catch (BrokerException e) {
            // An emulator has no permissions.
            if (PubSubErrors.is(Status.Code.UNIMPLEMENTED, e)) {
                return true;
            }
            throw e;
        }
    }

    private static String origin(Message message) {
        return message.metadata().getOrDefault(PubSubSource.SUBSCRIPTION, "");
    }

    private static void refuseCircle(Destination to, String origin, String cure) {
        refuseIf(
                to.subscriptions().contains(origin),
                "publishing to " + to.topic() + " would hand the message back to " + origin + " for ever; " + cure);
    }

    private void refuseFiltered(Destination to, Map<String, String> attributes) {
        refuseIf(
                SubscriptionFilter.drops(to.filter(), attributes),
                "the filter of " + queue.address().location()
                        + " would drop the message; use a subscription without it");
    }

    private List<String> sendAll(List<PubsubMessage> all) {
        List<String> ids = new ArrayList<>();
        for (int sent = 0; sent < all.size(); ) {
            List<PubsubMessage> batch = firstBatch(all.subList(sent, all.size()));
            ids.addAll(send(batch));
            sent += batch.size();
        }
        return ids;
    }

    @Override
    public void forward(Message message, Map<String, String> notes) {
        Destination to = destination();
        // A redrive, unlike a dead letter, is meant to go back to its origin.
        if (notes.containsKey(DEAD_LETTER_MARK)) {
            refuseCircle(to, origin(message), "give dead letters a topic of their own");
        }
        String key = message.group()
                .or(() -> Optional.ofNullable(message.metadata().get(PubSubSource.ORDERING_KEY)))
                .filter(group -> bytes(group) <= MAX_VALUE_BYTES)
                .orElse("");
        PubsubMessage copy = message(message.body(), message.attributes(), key);
        for (Map.Entry<String, String> note : notes.entrySet()) {
            PubsubMessage noted = copy.toBuilder()
                    .putAttributes(note.getKey(), note.getValue())
                    .build();
            if (fault(noted).isEmpty()) {
                copy = noted;
            }
        }
        refuseFiltered(to, copy.getAttributesMap());
        send(List.of(carriable(copy)));
    }

    private PubsubMessage checked(Outgoing message) {
        refuseIf(message.idempotencyKey() != null, IdempotencyKeys.unsupported("Pub/Sub"));
        refuseIf(message.priority() != null, "Pub/Sub has no message priority; publish to a higher queue instead");
        refuseIf(!message.delay().isZero(), "Pub/Sub cannot delay a message");
        refuseIf(
                message.ttl() != null,
                "Pub/Sub has no ttl for one message; set the subscription's message retention instead");
        String group = Objects.requireNonNullElse(message.group(), "");
        refuseIf(
                !group.isEmpty() && destination().unordered(),
                "the subscription keeps no group in order; use one that was created with message ordering");
        return carriable(message(message.body(), message.attributes(), group));
    }

    private static PubsubMessage message(byte[] body, Map<String, String> attributes, String orderingKey) {
        return PubsubMessage.newBuilder()
                .setData(UnsafeByteOperations.unsafeWrap(body))
                .putAllAttributes(attributes)
                .setOrderingKey(orderingKey)
                .build();
    }

    private static PubsubMessage carriable(PubsubMessage message) {
        fault(message).ifPresent(why -> {
            throw new BrokerException(BrokerException.Kind.REFUSED, "Pub/Sub cannot carry the message: " + why);
        });
        return message;
    }

    private static Optional<String> fault(PubsubMessage message) {
        if (message.getData().isEmpty() && message.getAttributesCount() == 0) {
            return Optional.of("it has neither a body nor an attribute");
        }
        if (message.getSerializedSize() > MAX_BYTES) {
            return Optional.of("it has " + message.getSerializedSize() + " bytes, and the limit is 10 MB");
        }
        if (message.getAttributesCount() > MAX_ATTRIBUTES) {
            return Optional.of(
                    "it has " + message.getAttributesCount() + " attributes, and the limit is " + MAX_ATTRIBUTES);
        }
        if (bytes(message.getOrderingKey()) > MAX_VALUE_BYTES) {
            return Optional.of("its group is longer than " + MAX_VALUE_BYTES + " bytes");
        }
        return message.getAttributesMap().entrySet().stream()
                .filter(attribute -> attribute.getKey().isEmpty()
                        || bytes(attribute.getKey()) > MAX_KEY_BYTES
                        || bytes(attribute.getValue()) > MAX_VALUE_BYTES)
                .findFirst()
                .map(attribute -> "an attribute's name must have 1 to " + MAX_KEY_BYTES
                        + " bytes, and its value at most " + MAX_VALUE_BYTES);
    }

    /** The messages of one request must share their ordering key. */
    private static List<PubsubMessage> firstBatch(List<PubsubMessage> messages) {
        PubsubMessage first = messages.get(0);
        int count = 1;
        for (int size = first.getSerializedSize(); count < Math.min(messages.size(), MAX_BATCH); count++) {
            PubsubMessage next = messages.get(count);
            size += next.getSerializedSize();
            if (size > MAX_BATCH_BYTES || !next.getOrderingKey().equals(first.getOrderingKey())) {
                break;
            }
        }
        return messages.subList(0, count);
    }

    private List<String> send(List<PubsubMessage> batch) {
        String topic = destination().topic();
        PublishRequest request = PublishRequest.newBuilder()
                .setTopic(topic)
                .addAllMessages(batch)
                .build();
        return queue.connection().call(Rpc.PUBLISH, topic, request, UPLOAD).getMessageIdsList();
    }

    private Destination destination() {
        synchronized (this) {
            if (destination != null && System.nanoTime() - lookedUpNanos < FRESH.toNanos()) {
                return destination;
            }
        }
        // Outside the lock, so that in an outage callers do not wait out each other's deadlines.
        Destination found = queue.destination();
        synchronized (this) {
            destination = found;
            lookedUpNanos = System.nanoTime();
        }
        return found;
    }

    private static int bytes(String text) {
        return text.getBytes(UTF_8).length;
    }

    private static void refuseIf(boolean refused, String why) {
        if (refused) {
            throw new BrokerException(BrokerException.Kind.REFUSED, why);
        }
    }
}
