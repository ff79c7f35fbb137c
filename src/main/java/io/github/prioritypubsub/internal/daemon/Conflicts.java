package io.github.prioritypubsub.internal.daemon;

import io.github.prioritypubsub.internal.config.Durations;
import io.github.prioritypubsub.internal.engine.EngineSettings;
import io.github.prioritypubsub.internal.engine.admission.Caps;
import io.github.prioritypubsub.internal.processor.HttpSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds settings that are each valid, but work against each other. The defaults have no such conflict. */
public final class Conflicts {
    /** How far a timeout must exceed drain_timeout to draw a warning. The defaults stay just under this ratio. */
    private static final int FAR_ABOVE = 5;

    private static final int MOST_NAMED = 5;

    private final List<QueueConfig> queues;
    private final EngineSettings engine;

    private Conflicts(Config config) {
        queues = config.queues();
        engine = config.poller().engine();
    }

    /** One warning for each conflict, which names all the queues that have it. */
    public static List<String> in(Config config) {
        Conflicts conflicts = new Conflicts(config);
        Map<String, List<String>> labelsByWarning = new LinkedHashMap<>();
        for (int position = 0; position < config.queues().size(); position++) {
            String label = config.queues().get(position).label();
            conflicts
                    .of(position)
                    .forEach(warning -> labelsByWarning
                            .computeIfAbsent(warning, first -> new ArrayList<>())
                            .add(label));
        }
        return labelsByWarning.entrySet().stream()
                .map(entry -> named(entry.getValue()) + ": " + entry.getKey())
                .toList();
    }

    private Stream<String> of(int position) {
        QueueConfig queue = queues.get(position);
        return Stream.of(
                        cutOffByShutdown(queue),
                        capAboveSlots(queue),
                        reserveAboveRate(queue),
                        servedOnlyWhenLate(queue),
                        fillsUntilLate(queue),
                        lateBehindLongJobs(position))
                .flatMap(Optional::stream);
    }

    private Optional<String> cutOffByShutdown(QueueConfig queue) {
        return timeout(queue)
                .filter(timeout -> timeout.compareTo(engine.drainTimeout().multipliedBy(FAR_ABOVE)) > 0)
                .map(timeout -> "timeout is " + Durations.format(timeout) + " but poller.drain_timeout is "
                        + Durations.format(engine.drainTimeout())
                        + ", so a shutdown cuts long jobs off and they run again; raise drain_timeout, and the time"
                        + " that your supervisor allows for stopping");
    }

    private Optional<String> capAboveSlots(QueueConfig queue) {
        return Optional.of(queue.policy().caps().maxConcurrency())
                .filter(cap -> cap != Caps.NONE.maxConcurrency() && cap > engine.concurrency())
                .map(cap -> "max_concurrency is " + cap + " but poller.concurrency is " + engine.concurrency()
                        + ", so it is never reached; raise poller.concurrency");
    }

    private static Optional<String> reserveAboveRate(QueueConfig queue) {
        Caps caps = queue.policy().caps();
        return timeout(queue)
                .map(timeout -> Math.ceil(caps.rateLimit() * Math.max(1, timeout.toMillis() / 1000.0)) + 1)
                .filter(mostRunning -> mostRunning < caps.reserved())
                .map(mostRunning ->
                        "reserved is " + caps.reserved() + " but rate_limit and timeout let it fill at most "
                                + mostRunning.intValue() + ", so the other slots stay idle; reserve fewer");
    }

    private static Optional<String> servedOnlyWhenLate(QueueConfig queue) {
        Duration maxWait = queue.policy().precedence().maxWait();
        Duration startWithin = queue.policy().precedence().startWithin();
        return maxWait == null || startWithin == null || maxWait.compareTo(startWithin) <= 0
                ? Optional.empty()
                : Optional.of("max_wait is " + Durations.format(maxWait) + " but start_within is "
                        + Durations.format(startWithin)
                        + ", so it is late before max_wait gets it a slot; lower max_wait");
    }

    private static Optional<String> fillsUntilLate(QueueConfig queue) {
        Duration startWithin = queue.policy().precedence().startWithin();
        return http(queue)
                .map(settings -> settings.shape().fillTime())
                .filter(wait -> startWithin != null && wait.compareTo(startWithin) >= 0)
                .map(wait -> "batch.wait is " + Durations.format(wait) + ", which uses up start_within, so a batch that"
                        + " is not full starts late; lower batch.wait");
    }

    /** Jobs count as long only if their timeout was raised above the default. */
    private Optional<String> lateBehindLongJobs(int position) {
        Duration startWithin = queues.get(position).policy().precedence().startWithin();
        if (startWithin == null) {
            return Optional.empty();
        }
        List<QueueConfig> longBelow = queues.subList(position + 1, queues.size()).stream()
                .filter(lower -> !lower.policy().preemptible())
                .filter(lower -> timeout(lower)
                        .filter(timeout -> timeout.compareTo(HttpSettings.DEFAULT_TIMEOUT) > 0
                                && timeout.compareTo(startWithin) > 0)
                        .isPresent())
                .toList();
        boolean reserves = queues.subList(0, position + 1).stream()
                .anyMatch(queue -> queue.policy().caps().reserved() > 0);
        long theirSlots = longBelow.stream()
                .mapToLong(lower -> lower.policy().caps().maxConcurrency())
                .sum();
        if (reserves || theirSlots < engine.concurrency()) {
            return Optional.empty();
        }
        return longBelow.stream()
                .flatMap(lower -> timeout(lower).stream())
                .max(Comparator.naturalOrder())
                .map(timeout -> "start_within is " + Durations.format(startWithin)
                        + " but lower jobs can hold every slot for " + Durations.format(timeout)
                        + "; set reserved here, or preemptible or max_concurrency on "
                        + named(longBelow.stream().map(QueueConfig::label).toList()));
    }

    /** The longest that a job may take. Empty for a plug-in, and for async jobs, whose length is rarely stated. */
    private static Optional<Duration> timeout(QueueConfig queue) {
        return http(queue).filter(settings -> settings.async().isEmpty()).map(HttpSettings::timeout);
    }

    private static Optional<HttpSettings> http(QueueConfig queue) {
        return queue.delivery().processor().orElse(null) instanceof HttpProcessorConfig http
                ? Optional.of(http.settings())
                : Optional.empty();
    }

    private static String named(List<String> labels) {
        int unnamed = labels.size() - MOST_NAMED;
        return (labels.size() == 1 ? "queue " : "queues ")
                + (unnamed > 0
                        ? String.join(", ", labels.subList(0, MOST_NAMED)) + " and " + unnamed + " more"
                        : String.join(", ", labels));
    }
}
