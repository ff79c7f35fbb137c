package io.github.prioritypubsub.internal.broker.pubsub;

import io.github.prioritypubsub.internal.config.Section;
import io.github.prioritypubsub.internal.config.Value;
import io.github.prioritypubsub.internal.queue.Broker;
import io.github.prioritypubsub.internal.queue.QueueAddress;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The queue type {@code gcp_pubsub}. */
public final class PubSubBroker implements Broker {
    static final String TYPE = "gcp_pubsub";

    /** The most that Pub/Sub hides a message for at a time. */
    static final Duration LONGEST_DEADLINE = Duration.ofMinutes(10);

    private static final Duration SECOND = Duration.ofSeconds(1);
    private static final String EMULATOR_HOST = "PUBSUB_EMULATOR_HOST";

    @Override
    public List<String> types() {
        return List.of(TYPE, "gcppubsub");
    }

    @Override
    public QueueAddress read(Section entry) {
        String project = entry.environment("GOOGLE_CLOUD_PROJECT").orElse(null);
        ResourceName subscription = resource(entry.required("subscription_id"), ResourceName.SUBSCRIPTIONS, project);
        ResourceName topic = entry.optional("topic_id")
                .map(value -> resource(value, ResourceName.TOPICS, subscription.project()))
                .orElse(null);
        String name = entry.or("name", subscription.id()).name();
        Endpoint endpoint = endpoint(entry);
        Duration lease = entry.durationOrDefault(
                "ack_deadline", Duration.ofSeconds(60), SECOND, LONGEST_DEADLINE, "ack_deadline_seconds");
        // Accepted for the configs that set it. Pub/Sub itself decides how long a pull waits.
        entry.durationOrDefault("wait_time", Duration.ofSeconds(5), SECOND, Duration.ofSeconds(20));
        return new PubSubAddress(name, new PubSubAddress.NamedResource(subscription, topic, false), endpoint, lease);
    }

    private static ResourceName resource(Value value, String collection, @Nullable String project) {
        return ResourceName.parse(value.name(), collection, project)
                .filter(name -> name.collection().equals(collection))
                .orElseThrow(() -> value.error("expected projects/PROJECT/" + collection + "/NAME"
                        + (project == null ? ", or NAME alone with GOOGLE_CLOUD_PROJECT set" : ", or NAME alone")));
    }

    /** The emulator's variable overrides a real endpoint in the file, so that a local run never drains production. */
    private static Endpoint endpoint(Section entry) {
        Optional<Endpoint> configured = entry.optional("endpoint")
                .filter(value -> !value.url().isEmpty())
                .map(value ->
                        Endpoint.parse(value.url()).orElseThrow(() -> value.error("expected " + Endpoint.EXPECTED)));
        return configured
                .filter(Endpoint::emulator)
                .or(() -> entry.environment(EMULATOR_HOST)
                        .map(host -> Endpoint.parse(host.strip())
                                .orElseThrow(() -> entry.error(EMULATOR_HOST + " must be " + Endpoint.EXPECTED))
                                .asEmulator()))
                .or(() -> configured)
                .orElse(Endpoint.GOOGLE);
    }
}
