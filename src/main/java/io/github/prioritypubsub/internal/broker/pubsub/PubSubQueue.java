package io.github.prioritypubsub.internal.broker.pubsub;

import com.google.pubsub.v1.GetSubscriptionRequest;
import com.google.pubsub.v1.ListTopicSubscriptionsRequest;
import com.google.pubsub.v1.Subscription;
import io.github.prioritypubsub.internal.queue.BrokerException;
import io.github.prioritypubsub.internal.queue.BrokerException.Kind;
import io.github.prioritypubsub.internal.queue.Clients;
import io.grpc.Status;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Looks up an address's subscription and topic. The subscriber and publisher roles allow none of these look-ups. */
final class PubSubQueue {
    /** What a subscription names as its topic after the topic was deleted. */
    static final String DELETED_TOPIC = "_deleted-topic_";

    private final PubSubAddress address;
    private final Clients clients;

    /**
     * Where publishing goes.
     *
     * @param subscriptions of that topic; empty if they may not be listed
     * @param unordered whether the queue's subscription is known to ignore ordering keys
     * @param filter the filter of the queue's subscription; empty if it has none, or may not be read
     */
    record Destination(String topic, List<String> subscriptions, boolean unordered, String filter) {}

    PubSubQueue(PubSubAddress address, Clients clients) {
        this.address = address;
        this.clients = clients;
    }

    PubSubAddress address() {
        return address;
    }

    PubSubConnection connection() {
        return clients.shared(
                PubSubConnection.class, address.endpoint(), () -> new PubSubConnection(address.endpoint()));
    }

    ReplyTurns replyTurns() {
        return clients.shared(
                ReplyTurns.class,
                PubSubBroker.TYPE,
                () -> new ReplyTurns(Runtime.getRuntime().maxMemory()));
    }

    String subscription() {
        ResourceName resource = address.target().resource();
        if (resource.isTopic()) {
            throw new BrokerException(
                    Kind.REFUSED,
                    resource + " is a topic, which can only be published to; name one of its subscriptions");
        }
        return resource.toString();
    }

    Subscription settings(PubSubConnection connection) {
        return connection.call(
                Rpc.GET_SUBSCRIPTION,
                subscription(),
                GetSubscriptionRequest.newBuilder()
                        .setSubscription(subscription())
                        .build());
    }

    /** The subscription's settings; empty where they may not be read, or where the name may be a topic's. */
    Optional<Subscription> settingsIfAny() {
        if (address.target().resource().isTopic()) {
            return Optional.empty();
        }
        try {
            return ifAllowed(() -> settings(connection()));
        } catch (BrokerException e) {
            if (e.kind() == Kind.MISSING && address.target().orTopic()) {
                return Optional.empty();
            }
            throw e;
        }
    }

    /** Refuses a topic that is known to have no subscription, since Pub/Sub would accept messages and drop them. */
    Destination destination() {
        Optional<Subscription> settings = settingsIfAny();
        String topic = topic(settings.orElse(null));
        Optional<List<String>> subscriptions = ifAllowed(() -> subscriptionsOf(topic));
        if (settings.isEmpty() && subscriptions.filter(List::isEmpty).isPresent()) {
            throw new BrokerException(
                    Kind.MISSING,
                    topic + " has no subscription, so Pub/Sub would drop what is published to it; create one");
        }
        return new Destination(
                topic,
                subscriptions.orElse(List.of()),
                settings.filter(known -> !known.getEnableMessageOrdering()).isPresent(),
                settings.map(Subscription::getFilter).orElse(""));
    }

    List<String> subscriptionsOf(String topic) {
        ListTopicSubscriptionsRequest request = ListTopicSubscriptionsRequest.newBuilder()
                .setTopic(topic)
                .setPageSize(1000)
                .build();
        return connection().call(Rpc.LIST_TOPIC_SUBSCRIPTIONS, topic, request).getSubscriptionsList();
    }

    static <T> Optional<T> ifAllowed(Supplier<T> call) {
        try {
            return Optional.of(call.get());
        } catch (BrokerException e) {
            if (PubSubErrors.is(Status.Code.PERMISSION_DENIED, e)) {
                return Optional.empty();
            }
            throw e;
        }
    }

    /** Pub/Sub counts in whole seconds. Rounds up, so that nothing comes back early. */
    static int seconds(Duration duration) {
        return (int) Math.min(
                PubSubBroker.LONGEST_DEADLINE.toSeconds(),
                duration.plusNanos(999_999_999).toSeconds());
    }

    private String topic(@Nullable Subscription settings) {
        PubSubAddress.NamedResource target = address.target();
        if (settings != null && settings.getDetached()) {
            throw new BrokerException(
                    Kind.MISSING,
                    target.resource() + " is detached, so it would never get what is published; create it again");
        }
        if (settings != null && settings.getTopic().equals(DELETED_TOPIC)) {
            throw new BrokerException(
                    Kind.MISSING,
                    "the topic of " + target.resource() + " was deleted; create the topic and the subscription again");
        }
        if (settings != null) {
            return settings.getTopic();
        }
        if (target.topic() != null) {
            return target.topic().toString();
        }
        if (target.orTopic()) {
            return target.resource().asTopic().toString();
        }
        throw new BrokerException(
                Kind.DENIED,
                "cannot find the topic of " + target.resource() + " to publish to; grant "
                        + Rpc.GET_SUBSCRIPTION.right() + ", or set \"topic_id\"");
    }
}
