package io.github.prioritypubsub.internal.cli;

import io.github.prioritypubsub.internal.daemon.Config;
import io.github.prioritypubsub.internal.daemon.Conflicts;
import io.github.prioritypubsub.internal.daemon.PollerConfig;
import io.github.prioritypubsub.internal.daemon.QueueConfig;
import io.github.prioritypubsub.internal.engine.Pipeline;
import io.github.prioritypubsub.internal.engine.RetryPolicy;
import io.github.prioritypubsub.internal.job.JobShape;
import io.github.prioritypubsub.internal.job.Subscriber;
import io.github.prioritypubsub.internal.memory.HostLimits;
import io.github.prioritypubsub.internal.memory.VirtualThreads;
import io.github.prioritypubsub.internal.processor.HttpProcessor;
import io.github.prioritypubsub.internal.queue.BrokerException;
import io.github.prioritypubsub.internal.queue.Clients;
import io.github.prioritypubsub.internal.queue.Limits;
import io.github.prioritypubsub.internal.queue.QueueAddress;
import io.github.prioritypubsub.internal.queue.QueueAdmin;
import io.github.prioritypubsub.internal.queue.Source;
import io.github.prioritypubsub.internal.store.Store;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tries each part of a config against the real brokers, store and subscribers, without receiving a message. */
final class Checks {
    private static final int PARALLEL = 16;

    /** Fewer receives than this can be used up by a couple of deploys and one failure. */
    private static final int FEW_RECEIVES = 4;

    record Finding(String subject, @Nullable String error, List<String> facts, List<String> warnings) {}

    private Checks() {}

    static List<Finding> run(Config config) throws InterruptedException, ExecutionException {
        List<Finding> findings = new ArrayList<>();
        ExecutorService threads = Executors.newFixedThreadPool(PARALLEL);
        try (Clients clients = new Clients()) {
            for (Future<Finding> finding : threads.invokeAll(checks(config, clients))) {
                findings.add(finding.get());
            }
        } finally {
            threads.shutdownNow();
        }
        checkHost(config).ifPresent(findings::add);
        List<String> conflicts = Conflicts.in(config);
        if (!conflicts.isEmpty()) {
            findings.add(new Finding("settings", null, List.of(), conflicts));
        }
        return findings;
    }

    private static List<Callable<Finding>> checks(Config config, Clients clients) {
        List<Pipeline> pipelines = config.wire(clients);
        List<Callable<Finding>> checks = new ArrayList<>();
        if (config.queues().isEmpty()
                || !config.schedules().isEmpty()
                || config.queues().stream()
                        .anyMatch(queue -> !queue.policy().caps().shared().isEmpty())) {
            checks.add(() -> inspect(Store.shared(clients, config.store())));
        }
        Map<String, QueueAddress> targets = config.addresses();
        for (QueueConfig queue : config.queues()) {
            targets.remove(queue.label());
            checks.add(() -> inspect(
                    "queue " + queue.label(),
                    queue.address(),
                    clients,
                    found -> Stream.concat(
                            receiveLimitWarning(queue, clients).stream(),
                            found.lossesIfUnread().stream()
                                    .filter(loss -> mayStarve(queue, config))
                                    .map(loss -> "higher queues can keep this one waiting, and " + loss))));
            queue.overflow().ifPresent(target -> checks.add(() -> inspectOverflow(queue, target, clients)));
        }
        targets.forEach((label, address) -> checks.add(() ->
                inspect("dead-letter target " + label, address, clients, found -> found.lossesIfUnread().stream())));
        Set<Object> probed = new HashSet<>();
        for (Pipeline pipeline : pipelines) {
            Subscriber subscriber = pipeline.subscriber();
            if (probed.add(subscriber.sharing().health())) {
                checks.add(() -> inspect(subscriber));
            }
        }
        return checks;
    }

    private static Finding inspect(Subscriber subscriber) {
        Optional<String> problem = subscriber.probe().get();
        List<String> facts =
                problem.isEmpty() && subscriber.runner() instanceof HttpProcessor http ? http.facts() : List.of();
        return new Finding("subscriber " + subscriber.name(), problem.orElse(null), facts, List.of());
    }

    private static Finding inspectOverflow(QueueConfig queue, QueueAddress target, Clients clients) {
        String subject = "overflow of " + queue.label();
        try {
            target.publisher(clients).checkWritable(queue.address());
            return new Finding(subject, null, List.of("publishes to " + target.location()), List.of());
        } catch (BrokerException e) {
            return new Finding(subject, e.getMessage(), List.of(target.location()), List.of());
        }
    }

    /** Empty if there is nothing to warn of. */
    private static Optional<Finding> checkHost(Config config) {
        int concurrency = config.poller().engine().concurrency();
        long requests = config.queues().stream()
                .mapToLong(queue -> queue.isAsync() ? JobShape.MOST_OPEN_REQUESTS : concurrency)
                .sum();
        List<String> warnings = HostCheck.warnings(
                (int) Math.min(concurrency, requests),
                HostLimits.read(),
                Runtime.getRuntime().maxMemory(),
                VirtualThreads.AVAILABLE);
        return config.queues().isEmpty() || warnings.isEmpty()
                ? Optional.empty()
                : Optional.of(new Finding("concurrency " + concurrency, null, List.of(), warnings));
    }

    private static Finding inspect(Store store) {
        String subject = "store " + store.url();
        try {
            store.verify();
            return new Finding(subject, null, List.of(), List.of());
        } catch (BrokerException e) {
            return new Finding(subject, e.getMessage(), List.of(), List.of());
        }
    }

    private static Finding inspect(
            String subject,
            QueueAddress address,
            Clients clients,
            Function<QueueAdmin.Inspection, Stream<String>> moreWarnings) {
        try {
            QueueAdmin.Inspection inspection = address.admin(clients).inspect();
            List<String> warnings = Stream.concat(inspection.warnings().stream(), moreWarnings.apply(inspection))
                    .toList();
            return new Finding(subject, null, inspection.facts(), warnings);
        } catch (BrokerException e) {
            return new Finding(subject, e.getMessage(), List.of(address.location()), List.of());
        }
    }

    /** Whether higher queues can keep this one waiting without end. */
    private static boolean mayStarve(QueueConfig queue, Config config) {
        return config.poller().type().equals(PollerConfig.SIMPLE)
                && config.queues().indexOf(queue) > 0
                && queue.policy().precedence().maxWait() == null
                && queue.policy().caps().reserved() == 0;
    }

    private static Optional<String> receiveLimitWarning(QueueConfig queue, Clients clients) {
        if (queue.address().createdOnOpen()) {
            return Optional.empty();
        }
        try (Source source = queue.address().source(clients)) {
            return receiveLimitWarning(
                    source.open().receives().limit(), queue.delivery().retry().maxAttempts());
        }
    }

    private static Optional<String> receiveLimitWarning(int limit, int maxAttempts) {
        int wanted = maxAttempts == RetryPolicy.UNLIMITED
                ? FEW_RECEIVES
                : (int) Math.min(Integer.MAX_VALUE, maxAttempts + 2L);
        if (limit == Limits.Receives.UNKNOWN || limit >= wanted) {
            return Optional.empty();
        }
        return Optional.of("the broker's own redrive limit is " + limit + " receives, "
                + (limit < maxAttempts && maxAttempts != RetryPolicy.UNLIMITED
                        ? "so it acts before retry.max_attempts of " + maxAttempts
                        : "and each shutdown spends one on every buffered message")
                + "; raise it to " + wanted + " or more");
    }
}
