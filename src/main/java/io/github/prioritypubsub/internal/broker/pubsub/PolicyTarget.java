package io.github.prioritypubsub.internal.broker.pubsub;

import com.google.pubsub.v1.Subscription;
import io.github.prioritypubsub.api.Message;
import io.github.prioritypubsub.internal.queue.BrokerException;
import io.github.prioritypubsub.internal.queue.BrokerException.Kind;
import io.github.prioritypubsub.internal.queue.MovesDeadLetters.OwnTarget;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Where a subscription's own dead-letter policy puts messages. */
final class PolicyTarget {
    private static final String MOVED_FROM = "CloudPubSubDeadLetterSourceSubscription";
    private static final String MOVED_FROM_PROJECT = MOVED_FROM + "Project";

    private PolicyTarget() {}

    /** The policy names a topic. If that has several subscriptions, a guess could take another reader's messages. */
    static Optional<OwnTarget> of(PubSubQueue source) {
        Subscription settings = source.settings(source.connection());
        if (!settings.hasDeadLetterPolicy()) {
            return Optional.empty();
        }
        String topic = settings.getDeadLetterPolicy().getDeadLetterTopic();
        List<String> subscriptions = source.subscriptionsOf(topic);
        if (subscriptions.isEmpty()) {
            throw new BrokerException(Kind.MISSING, dropsLetters(topic));
        }
        if (subscriptions.size() > 1) {
            throw new BrokerException(
                    Kind.REFUSED,
                    "the dead-letter topic " + topic + " has " + subscriptions.size()
                            + " subscriptions; name the one to read as the queue's \"dead_letter\"");
        }
        // Anything may publish to a topic, and Pub/Sub marks what it moves itself.
        return Optional.of(new OwnTarget(source.address().sibling(subscriptions.get(0)), true));
    }

    static Optional<Boolean> movedFrom(ResourceName subscription, Message stored) {
        Map<String, String> attributes = stored.attributes();
        // Pub/Sub's marks stay on a message. On a dead letter that the daemon wrote, they are from an earlier move.
        if (!attributes.containsKey(MOVED_FROM) || attributes.containsKey(PubSubPublisher.DEAD_LETTER_MARK)) {
            return Optional.empty();
        }
        String project = attributes.getOrDefault(MOVED_FROM_PROJECT, subscription.project());
        // A project has both a name and a number, and nothing here tells which go together.
        boolean comparable = isNumber(project) == isNumber(subscription.project());
        return Optional.of(subscription.id().equals(attributes.get(MOVED_FROM))
                && (!comparable || project.equals(subscription.project())));
    }

    /** The warning for {@code check}. It is empty if all is well, or if the topic may not be read. */
    static Optional<String> warning(PubSubQueue source, Subscription settings) {
        if (!settings.hasDeadLetterPolicy()) {
            return Optional.empty();
        }
        String topic = settings.getDeadLetterPolicy().getDeadLetterTopic();
        try {
            return PubSubQueue.ifAllowed(() -> source.subscriptionsOf(topic))
                    .filter(List::isEmpty)
                    .map(none -> dropsLetters(topic));
        } catch (BrokerException e) {
            if (e.kind() != Kind.MISSING) {
                throw e;
            }
            return Optional.of("the dead-letter topic " + topic + " does not exist; create it, with a subscription");
        }
    }

    private static String dropsLetters(String topic) {
        return "the dead-letter topic " + topic
                + " has no subscription, so what Pub/Sub moves there is lost; create one";
    }

    private static boolean isNumber(String project) {
        return project.chars().allMatch(Character::isDigit);
    }
}
