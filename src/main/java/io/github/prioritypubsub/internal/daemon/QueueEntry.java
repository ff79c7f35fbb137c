package io.github.prioritypubsub.internal.daemon;

import io.github.prioritypubsub.internal.config.ConfigException;
import io.github.prioritypubsub.internal.config.Section;
import io.github.prioritypubsub.internal.config.Value;
import io.github.prioritypubsub.internal.engine.QueuePolicy;
import io.github.prioritypubsub.internal.engine.RetryPolicy;
import io.github.prioritypubsub.internal.queue.Broker;
import io.github.prioritypubsub.internal.queue.BrokerException;
import io.github.prioritypubsub.internal.queue.KeepsDeadLetters;
import io.github.prioritypubsub.internal.queue.QueueAddress;
import java.util.Optional;

/** One entry of {@code queues.config} on its own, before it is compared with the others. */
record QueueEntry(
        Section section,
        QueueAddress address,
        Optional<String> label,
        QueuePolicy policy,
        DeliveryConfig delivery,
        Optional<QueueAddress> deadLetter,
        boolean deadLetterByName) {
    private static final int LONGEST_LABEL = 255;

    Optional<String> deadLetterLocation() {
        return deadLetter.map(QueueAddress::location);
    }

    /** Reads the entries of one config. */
    record Reader(
            Brokers brokers, Optional<Broker> defaultBroker, PolicyReader policies, DeliveryConfig.Defaults defaults) {
        QueueEntry read(Section entry) {
            Broker broker = entry.optional("type")
                    .map(brokers::named)
                    .or(() -> defaultBroker)
                    .orElseThrow(
                            () -> entry.error("the key \"type\" is missing, here and in \"queues\". Expected one of: "
                                    + brokers.types()));
            QueueAddress address = broker.read(entry);
            Optional<String> label = entry.optional("label").map(value -> value.name(LONGEST_LABEL));
            QueuePolicy policy = policies.read(entry, address);
            Optional<Value> written = entry.optional("dead_letter");
            Optional<QueueAddress> deadLetter = written.map(target -> deadLetter(target, broker, address));
            DeliveryConfig delivery = DeliveryConfig.read(entry, defaults);
            entry.refuseUnknownKeys();
            if (delivery.retry().maxAttempts() != RetryPolicy.UNLIMITED
                    && deadLetter.isEmpty()
                    && !(address instanceof KeepsDeadLetters)) {
                throw entry.error("retry.max_attempts needs a \"dead_letter\" on this queue, or its exhausted messages"
                        + " would be lost");
            }
            return new QueueEntry(
                    entry,
                    address,
                    label,
                    policy,
                    delivery,
                    deadLetter,
                    written.filter(target -> !target.isObject()).isPresent());
        }

        private QueueAddress deadLetter(Value written, Broker broker, QueueAddress origin) {
            QueueAddress target = written.isObject()
                    ? written.object(section -> section.optional("type")
                            .map(brokers::named)
                            .orElse(broker)
                            .read(section))
                    : sibling(origin, written);
            if (target.location().equals(origin.location())) {
                throw written.error("is the queue itself; name another queue");
            }
            return target;
        }

        private static QueueAddress sibling(QueueAddress origin, Value written) {
            String name = written.name();
            try {
                return origin.sibling(name);
            } catch (ConfigException | BrokerException | IllegalArgumentException e) {
                throw written.error(String.valueOf(e.getMessage()));
            }
        }
    }
}
