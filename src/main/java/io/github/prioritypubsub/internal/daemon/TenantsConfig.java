package io.github.prioritypubsub.internal.daemon;

import io.github.prioritypubsub.internal.broker.builtin.BuiltinBroker;
import io.github.prioritypubsub.internal.config.ConfigException;
import io.github.prioritypubsub.internal.config.Section;
import io.github.prioritypubsub.internal.config.Value;
import io.github.prioritypubsub.internal.engine.TenantPolicy;
import io.github.prioritypubsub.internal.engine.admission.Caps;
import io.github.prioritypubsub.internal.queue.MessageFormat;
import io.github.prioritypubsub.internal.queue.QueueAddress;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Reads a queue's {@code tenants} section, and finds the queue that its {@code overflow} names. */
final class TenantsConfig {
    private static final int LONGEST_KEY = 256;

    private TenantsConfig() {}

    static TenantPolicy read(Section section, QueueAddress address) {
        TenantPolicy policy = new TenantPolicy(
                section.optional("key").map(value -> value.name(LONGEST_KEY)).orElse(null),
                section.optional("max_concurrency")
                        .map(value -> value.integer(1, PollerConfig.MAX_CONCURRENCY))
                        .orElse(Caps.NONE.maxConcurrency()),
                section.optional("rate_limit").map(PolicyReader::amount).orElse(Caps.NONE.rateLimit()),
                section.optional("weights")
                        .map(weights -> Map.copyOf(weights.map(PolicyReader::amount)))
                        .orElse(Map.of()),
                section.optional("overflow")
                        .map(value -> overflowLabel(value, address))
                        .orElse(null));
        section.refuseUnknownKeys();
        if (policy.key() == null && !address.format().equals(MessageFormat.SQS_STANDARD)) {
            throw section.error("the key \"key\" is missing; name the attribute that holds the tenant. Only a standard"
                    + " SQS queue can do without, by its fair-queue groups");
        }
        return policy;
    }

    /** Empty if the entry has no {@code overflow}. */
    static Optional<QueueAddress> overflow(
            QueueEntry origin, List<QueueEntry> entries, Function<QueueAddress, String> labels) {
        return Optional.ofNullable(origin.policy().tenants())
                .map(TenantPolicy::overflow)
                .map(label -> {
                    List<QueueEntry> lower = entries.subList(entries.indexOf(origin) + 1, entries.size());
                    QueueAddress target = lower.stream()
                            .map(QueueEntry::address)
                            .filter(address -> labels.apply(address).equals(label))
                            .findFirst()
                            .orElseThrow(() -> fault(
                                    origin,
                                    "no queue below this one has the label " + Value.quoted(label)
                                            + "; add that queue to queues.config, after this one"));
                    refuseUnfit(origin, target, entries);
                    return target;
                });
    }

    private static String overflowLabel(Value value, QueueAddress address) {
        if (address.type().equals(BuiltinBroker.TYPE)) {
            throw value.error(
                    "a builtin queue reaches every tenant at any backlog, and moves nothing; remove this key");
        }
        if (address.format().equals(MessageFormat.SQS_FIFO)) {
            throw value.error("every message of a FIFO queue is in an ordered group, and those are never moved;"
                    + " remove this key");
        }
        return value.name();
    }

    private static void refuseUnfit(QueueEntry origin, QueueAddress target, List<QueueEntry> entries) {
        if (entries.stream()
                .flatMap(entry -> entry.deadLetterLocation().stream())
                .anyMatch(target.location()::equals)) {
            throw fault(
                    origin,
                    target.name() + " is also a dead_letter target, where waiting work would mix with failed work;"
                            + " give overflow a queue of its own");
        }
        MessageFormat format = origin.address().format();
        if (!target.format().equals(format) && !target.type().equals(BuiltinBroker.TYPE)) {
            throw fault(
                    origin,
                    target.name() + " is " + target.format().description() + ", which cannot hold every message of this"
                            + " queue unchanged; name " + format.description() + ", or a builtin queue");
        }
        if (target.publishesTo(origin.address())) {
            throw fault(
                    origin,
                    "what is published to " + target.name() + " also reaches this queue, and would be moved for ever;"
                            + " give it a topic of its own");
        }
    }

    private static ConfigException fault(QueueEntry origin, String problem) {
        return ConfigException.at(origin.section().required("tenants").path() + ".overflow", problem);
    }
}
