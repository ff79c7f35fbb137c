package io.github.prioritypubsub.internal.broker.selfhosted;

import io.github.prioritypubsub.internal.config.Durations;
import io.github.prioritypubsub.internal.config.Section;
import io.github.prioritypubsub.internal.queue.BrokerException;
import io.github.prioritypubsub.internal.queue.Limits;
import io.github.prioritypubsub.internal.queue.MessageFormat;
import io.github.prioritypubsub.internal.queue.NoRoomException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The keys that every Redis, RabbitMQ and NATS queue has. */
public record SelfHostedSettings(
        String name,
        BrokerServer server,
        Duration lease,
        @Nullable Duration ttl,
        @Nullable Integer maxLength,
        boolean forge) {
    public static final Duration LONGEST_DELAY = Duration.ofDays(365);

    private static final Duration GRACE = Duration.ofMillis(250);
    private static final Limits.Batching BATCHING = new Limits.Batching(32, 100, false);

    public static SelfHostedSettings read(Section entry, Schemes schemes) {
        return new SelfHostedSettings(
                entry.required("name").name(),
                BrokerServer.read(entry, schemes),
                entry.durationOrDefault(
                        "visibility_timeout", Duration.ofSeconds(30), Duration.ofSeconds(1), Duration.ofHours(12)),
                entry.optional("ttl")
                        .map(value -> value.duration(Duration.ofMillis(100), Durations.LONGEST))
                        .orElse(null),
                entry.optional("max_length")
                        .map(value -> value.integer(1, Integer.MAX_VALUE))
                        .orElse(null),
                entry.or("format", "plain").oneOf(List.of("plain", "forge")).equals("forge"));
    }

    /** Has no {@code ttl} or {@code max_length}, which would drop or turn away dead letters. */
    public SelfHostedSettings sibling(String sibling) {
        return new SelfHostedSettings(sibling, server, lease, null, null, forge);
    }

    public Limits limits(Limits.Receives receives) {
        return new Limits(
                Limits.Polling.within(lease, GRACE),
                BATCHING,
                new Limits.Leasing(lease, lease, LONGEST_DELAY),
                receives);
    }

    public MessageFormat format(String brokerType) {
        return forge ? MessageFormat.of(brokerType).with("format", "forge") : MessageFormat.of(brokerType);
    }

    public BrokerException full(long limit) {
        return new NoRoomException("queue " + name + " has no room: it holds at most " + limit
                + " messages; drain it, or raise max_length");
    }

    public BrokerException missing() {
        return new BrokerException(
                BrokerException.Kind.MISSING,
                "queue " + name + " does not exist on " + server
                        + "; check its name, or run: priority-pubsub queue create " + name);
    }

    public BrokerException refused(String why) {
        return new BrokerException(BrokerException.Kind.REFUSED, "queue " + name + ": " + why);
    }
}
