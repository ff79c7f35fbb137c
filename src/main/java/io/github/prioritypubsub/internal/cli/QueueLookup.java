package io.github.prioritypubsub.internal.cli;

import io.github.prioritypubsub.internal.broker.builtin.BuiltinBroker;
import io.github.prioritypubsub.internal.config.Spelling;
import io.github.prioritypubsub.internal.config.Value;
import io.github.prioritypubsub.internal.daemon.Config;
import io.github.prioritypubsub.internal.daemon.QueueConfig;
import io.github.prioritypubsub.internal.queue.BrokerException;
import io.github.prioritypubsub.internal.queue.QueueAddress;
import io.github.prioritypubsub.internal.store.StoreUrl;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Finds the queues that a command line names. */
final class QueueLookup {
    private QueueLookup() {}

    /** A queue or a dead-letter target. */
    static QueueAddress address(Config config, String label) {
        return named(config, config.addresses(), label);
    }

    /** The named queues and targets, or all of them if none is named. */
    static Map<String, QueueAddress> addresses(Config config, List<String> labels) {
        Map<String, QueueAddress> chosen = new LinkedHashMap<>();
        labels.forEach(label -> chosen.put(label, address(config, label)));
        return labels.isEmpty() ? config.addresses() : chosen;
    }

    /** Refuses a queue in a {@code memory:} store. A command would open its own empty store, and lose what it wrote. */
    static QueueAddress reachable(Config config, QueueAddress address) {
        if (address.type().equals(BuiltinBroker.TYPE) && config.store() instanceof StoreUrl.Memory) {
            throw new BrokerException(
                    BrokerException.Kind.REFUSED,
                    "store.url is memory:, which no other process can reach; use sqlite:PATH, or the daemon's HTTP API");
        }
        return address;
    }

    /** A queue that the daemon drains. */
    static QueueConfig drained(Config config, String label) {
        return named(
                config,
                config.queues().stream()
                        .collect(Collectors.toMap(
                                QueueConfig::label, queue -> queue, (first, second) -> first, LinkedHashMap::new)),
                label);
    }

    private static <T> T named(Config config, Map<String, T> byLabel, String label) {
        T found = byLabel.get(label);
        if (found == null) {
            throw new UsageException(config.origin() + " has no queue " + Value.quoted(label) + "; "
                    + (byLabel.isEmpty() ? "add it under \"queues\"" : Spelling.hint(label, byLabel.keySet())));
        }
        return found;
    }
}
