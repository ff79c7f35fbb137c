package io.github.prioritypubsub.internal.broker.pubsub;

import com.google.pubsub.v1.Subscription;
import io.github.prioritypubsub.internal.queue.Limits;
import io.github.prioritypubsub.internal.queue.QueueAdmin.Inspection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** What a subscription's settings mean for the daemon. */
final class SubscriptionSettings {
    static final Duration LONGEST_RETENTION = Duration.ofDays(31);

    private static final int DEFAULT_MAX_DELIVERY_ATTEMPTS = 5;

    private SubscriptionSettings() {}

    static int receiveLimit(Subscription settings) {
        if (!settings.hasDeadLetterPolicy()) {
            return Limits.Receives.UNLIMITED;
        }
        int attempts = settings.getDeadLetterPolicy().getMaxDeliveryAttempts();
        return attempts == 0 ? DEFAULT_MAX_DELIVERY_ATTEMPTS : attempts;
    }

    /** Why Pub/Sub would refuse every pull, and what to do. */
    static Optional<String> notPullable(Subscription settings) {
        if (settings.getDetached()) {
            return Optional.of("is detached from its topic, and holds and gets no messages; create it again");
        }
        boolean sends = !settings.getPushConfig().getPushEndpoint().isEmpty()
                || !settings.getBigqueryConfig().getTable().isEmpty()
                || !settings.getBigtableConfig().getTable().isEmpty()
                || !settings.getCloudStorageConfig().getBucket().isEmpty();
        return sends
                ? Optional.of("pushes or exports its messages, so none can be pulled; set its delivery type to pull")
                : Optional.empty();
    }

    static List<String> facts(Subscription settings, String identity) {
        List<String> facts = new ArrayList<>(List.of(identity));
        facts.add("topic " + settings.getTopic()
                + (settings.getEnableMessageOrdering() ? ", ordered by key" : "")
                + (settings.getEnableExactlyOnceDelivery() ? ", exactly-once" : ""));
        retention(settings).ifPresent(kept -> facts.add("retention " + Inspection.spelled(kept)));
        if (settings.hasDeadLetterPolicy()) {
            facts.add("Pub/Sub moves a message to "
                    + settings.getDeadLetterPolicy().getDeadLetterTopic() + " after " + receiveLimit(settings)
                    + " receives");
        }
        return facts;
    }

    static List<String> warnings(Subscription settings) {
        List<String> warnings = new ArrayList<>();
        notPullable(settings).ifPresent(why -> warnings.add("the subscription " + why));
        if (!settings.getDetached() && settings.getTopic().equals(PubSubQueue.DELETED_TOPIC)) {
            warnings.add("the subscription has lost its topic and gets no new messages; create it again");
        }
        if (settings.getState() == Subscription.State.RESOURCE_ERROR) {
            warnings.add("the subscription gets no messages while a resource that it needs is in error; see its state"
                    + " with: gcloud pubsub subscriptions describe " + settings.getName());
        }
        if (settings.hasRetryPolicy()) {
            warnings.add(
                    "the subscription's retry policy adds its own backoff to every retry and release; remove it to let"
                            + " \"retry\" alone set the delays");
        }
        if (settings.getEnableMessageOrdering() && settings.hasDeadLetterPolicy()) {
            warnings.add(Inspection.ORDER_UNDER_REDRIVE);
        }
        if (!settings.getFilter().isEmpty()) {
            warnings.add(
                    "the subscription has a filter; published messages that do not match it never arrive, and such dead letters are refused");
        }
        if (settings.getMessageTransformsList().stream().anyMatch(transform -> !transform.getDisabled())) {
            warnings.add("the subscription has a message transform, which can change or drop messages and dead letters;"
                    + " a redriven message passes through it again");
        }
        return warnings;
    }

    static List<String> lossesIfUnread(Subscription settings) {
        List<String> losses = new ArrayList<>();
        String update = "gcloud pubsub subscriptions update " + settings.getName();
        if (settings.getExpirationPolicy().hasTtl()) {
            Duration ttl =
                    Duration.ofSeconds(settings.getExpirationPolicy().getTtl().getSeconds());
            losses.add("Pub/Sub deletes the subscription and its messages after " + Inspection.spelled(ttl)
                    + " without a pull; run: " + update + " --expiration-period=never");
        }
        retention(settings)
                .filter(kept -> kept.compareTo(LONGEST_RETENTION) < 0)
                .ifPresent(kept -> losses.add("Pub/Sub deletes a message after " + Inspection.spelled(kept)
                        + "; raise the retention with: " + update + " --message-retention-duration="
                        + LONGEST_RETENTION.toDays() + "d"));
        return losses;
    }

    /** The longer of the subscription's retention and its topic's. An emulator may tell neither. */
    private static Optional<Duration> retention(Subscription settings) {
        long seconds = Math.max(
                settings.getMessageRetentionDuration().getSeconds(),
                settings.getTopicMessageRetentionDuration().getSeconds());
        return Optional.of(Duration.ofSeconds(seconds)).filter(kept -> !kept.isZero());
    }
}
