package io.github.prioritypubsub.internal.daemon;

import static java.util.Objects.requireNonNull;

import io.github.prioritypubsub.internal.broker.builtin.BuiltinBroker;
import io.github.prioritypubsub.internal.config.ConfigException;
import io.github.prioritypubsub.internal.config.Section;
import io.github.prioritypubsub.internal.config.Value;
import io.github.prioritypubsub.internal.deadletter.DeadLetterTarget;
import io.github.prioritypubsub.internal.queue.QueueAddress;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Reads the {@code queues} section, and holds the rules that span its entries. */
final class QueueList {
    private static final int MAX_QUEUES = 1000;

    private final List<QueueEntry> entries;
    private final Map<String, QueueEntry> byLocation = new HashMap<>();
    private final Map<String, String> labelByLocation = new HashMap<>();

    private QueueList(List<QueueEntry> entries) {
        this.entries = entries;
    }

    static List<QueueConfig> read(Section root, Brokers brokers, PollerConfig poller) {
        DeliveryConfig.Defaults defaults = DeliveryConfig.Defaults.read(root);
        PolicyReader policies = new PolicyReader(poller, LimitsConfig.read(root));
        QueueList list = new QueueList(root.optional("queues")
                .map(queues -> queues.object(section -> entries(section, brokers, policies, defaults)))
                .orElse(List.of()));
        list.refuseRepeats();
        list.refuseDeadLetterLoops();
        list.refuseOverbooking(poller.engine().concurrency());
        list.refuseKeysWithoutEffect(poller);
        list.assignLabels();
        return list.entries.stream().map(list::queue).toList();
    }

    private static List<QueueEntry> entries(
            Section section, Brokers brokers, PolicyReader policies, DeliveryConfig.Defaults defaults) {
        QueueEntry.Reader reader =
                new QueueEntry.Reader(brokers, section.optional("type").map(brokers::named), policies, defaults);
        Value config = section.required("config");
        section.refuseUnknownKeys();
        int count = config.list(entry -> entry).size();
        if (count == 0 || count > MAX_QUEUES) {
            throw config.error("expected from 1 to " + MAX_QUEUES + " queues, but found " + count);
        }
        return config.list(entry -> entry.object(reader::read));
    }

    private void refuseRepeats() {
        for (QueueEntry entry : entries) {
            QueueEntry earlier = byLocation.put(entry.address().location(), entry);
            if (earlier != null) {
                throw entry.section()
                        .error("is the same queue as queues.config[" + entries.indexOf(earlier) + "], "
                                + entry.address().location() + "; list each queue once");
            }
        }
    }

    private void refuseDeadLetterLoops() {
        for (QueueEntry entry : entries) {
            Optional<String> next = entry.deadLetterLocation();
            for (int steps = 0; next.isPresent() && steps < entries.size(); steps++) {
                if (next.get().equals(entry.address().location())) {
                    throw entry.section()
                            .error("its dead_letter leads back to it, so a failing message would circle for ever");
                }
                next = next.map(byLocation::get).flatMap(QueueEntry::deadLetterLocation);
            }
        }
    }

    private void refuseOverbooking(int concurrency) {
        int above = 0;
        for (QueueEntry entry : entries) {
            if (above >= concurrency) {
                throw entry.section()
                        .error("could never run: the queues above it have reserved " + above + " of " + concurrency
                                + " slots; raise poller.concurrency, or reserve fewer");
            }
            above += entry.policy().caps().reserved();
            if (above > concurrency) {
                throw entry.section()
                        .error("reserved slots add up to " + above + ", but poller.concurrency is " + concurrency);
            }
        }
    }

    /** Refuses settings that could never take effect, since their author would rely on them. */
    private void refuseKeysWithoutEffect(PollerConfig poller) {
        if (entries.isEmpty()) {
            return;
        }
        if (entries.get(0).policy().preemptible()) {
            throw entries.get(0)
                    .section()
                    .required("preemptible")
                    .error(
                            "no queue is above this one to preempt it; move it below the urgent queue, or remove this key");
        }
        if (poller.is(PollerConfig.DEADLINE)
                && entries.stream()
                        .allMatch(entry -> entry.policy().precedence().startWithin() == null)) {
            throw ConfigException.at("poller.type", "no queue has a deadline; add start_within to at least one");
        }
    }

    /** A queue gets its {@code label} if it has one, else its name if that is free, else its name with a number. */
    private void assignLabels() {
        Set<String> taken = new HashSet<>();
        for (QueueEntry entry : entries) {
            entry.label().ifPresent(label -> {
                if (!taken.add(label)) {
                    throw entry.section().error("another queue has the label " + Value.quoted(label) + " too");
                }
                labelByLocation.put(entry.address().location(), label);
            });
        }
        List<QueueAddress> all = Stream.concat(
                        entries.stream().map(QueueEntry::address),
                        entries.stream().flatMap(entry -> entry.deadLetter().stream()))
                .toList();
        for (QueueAddress address : all) {
            labelByLocation.computeIfAbsent(
                    address.location(), location -> taken.add(address.name()) ? address.name() : null);
        }
        for (QueueAddress address : all) {
            for (int number = 2; !labelByLocation.containsKey(address.location()); number++) {
                if (taken.add(address.name() + "-" + number)) {
                    labelByLocation.put(address.location(), address.name() + "-" + number);
                }
            }
        }
    }

    private QueueConfig queue(QueueEntry entry) {
        return new QueueConfig(
                label(entry.address()),
                entry.address(),
                entry.policy(),
                entry.delivery(),
                entry.deadLetter()
                        .map(target ->
                                new DeadLetterTarget(label(target), asListed(entry, target), sharedWith(target))),
                TenantsConfig.overflow(entry, entries, this::label));
    }

    /**
     * Uses the settings of the queue's own entry where the target is also a listed queue. Letters must be written in
     * the format that the queue is read in, and must not replace its stored settings.
     */
    private QueueAddress asListed(QueueEntry origin, QueueAddress target) {
        QueueEntry listed = byLocation.get(target.location());
        return listed != null && (origin.deadLetterByName() || target.type().equals(BuiltinBroker.TYPE))
                ? listed.address()
                : target;
    }

    private String label(QueueAddress address) {
        return requireNonNull(labelByLocation.get(address.location()));
    }

    private DeadLetterTarget.SharedWith sharedWith(QueueAddress target) {
        String location = target.location();
        if (byLocation.containsKey(location)) {
            return DeadLetterTarget.SharedWith.OWN_WORK;
        }
        long queues = entries.stream()
                .flatMap(entry -> entry.deadLetterLocation().stream())
                .filter(location::equals)
                .count();
        return queues > 1 ? DeadLetterTarget.SharedWith.OTHER_LETTERS : DeadLetterTarget.SharedWith.NONE;
    }
}
