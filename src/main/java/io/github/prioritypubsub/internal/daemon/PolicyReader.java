package io.github.prioritypubsub.internal.daemon;

import io.github.prioritypubsub.internal.config.Durations;
import io.github.prioritypubsub.internal.config.Section;
import io.github.prioritypubsub.internal.config.Value;
import io.github.prioritypubsub.internal.engine.QueuePolicy;
import io.github.prioritypubsub.internal.engine.admission.Caps;
import io.github.prioritypubsub.internal.queue.QueueAddress;
import java.time.Duration;
import java.util.List;

/** Reads the keys of a queue entry that tell the scheduler how to treat the queue. */
record PolicyReader(PollerConfig poller, LimitsConfig limits) {
    private static final double SMALLEST = 0.001;
    private static final double LARGEST = 1_000_000;

    /** A weight or a rate. */
    static double amount(Value value) {
        return value.number(SMALLEST, LARGEST);
    }

    QueuePolicy read(Section entry, QueueAddress address) {
        int maxConcurrency = entry.optional("max_concurrency")
                .map(value -> value.integer(1, PollerConfig.MAX_CONCURRENCY))
                .orElse(Caps.NONE.maxConcurrency());
        QueuePolicy.Precedence precedence = new QueuePolicy.Precedence(
                entry.optional("weight")
                        .map(this::weight)
                        .orElse(QueuePolicy.DEFAULT.precedence().weight()),
                entry.optional("max_wait").map(PolicyReader::waitingTime).orElse(null),
                entry.optional("start_within").map(PolicyReader::waitingTime).orElse(null));
        Caps caps = new Caps(
                maxConcurrency,
                entry.optional("rate_limit").map(PolicyReader::amount).orElse(Caps.NONE.rateLimit()),
                entry.optional("reserved")
                        .map(value -> reserved(value, maxConcurrency))
                        .orElse(Caps.NONE.reserved()),
                limits.namedBy(entry));
        return new QueuePolicy(
                precedence,
                caps,
                entry.or("on_error", "skip").oneOf(List.of("skip", "block")).equals("block"),
                entry.or("paused", false).flag(),
                entry.optional("preemptible").map(this::preemptible).orElse(false),
                entry.optional("tenants")
                        .map(value -> value.object(section -> TenantsConfig.read(section, address)))
                        .orElse(null));
    }

    private static Duration waitingTime(Value value) {
        return value.duration(Duration.ofMillis(1), Durations.LONGEST);
    }

    private double weight(Value value) {
        double weight = amount(value);
        if ((poller.is(PollerConfig.SIMPLE) || poller.is(PollerConfig.DEADLINE))
                && weight != QueuePolicy.DEFAULT.precedence().weight()) {
            throw value.error("the " + poller.type() + " poller has no weights; set poller.type to \"weighted\","
                    + " or remove this key");
        }
        return weight;
    }

    private boolean preemptible(Value value) {
        if (value.flag() && poller.is(PollerConfig.WEIGHTED)) {
            throw value.error("the weighted poller puts no queue above another, so none may take this one's slots;"
                    + " set poller.type to \"simple\" or \"deadline\", or remove this key");
        }
        return value.flag();
    }

    private static int reserved(Value value, int maxConcurrency) {
        int reserved = value.integer(0, PollerConfig.MAX_CONCURRENCY);
        if (reserved > maxConcurrency) {
            throw value.error("is more than the queue's max_concurrency of " + maxConcurrency + " lets it use");
        }
        return reserved;
    }
}
