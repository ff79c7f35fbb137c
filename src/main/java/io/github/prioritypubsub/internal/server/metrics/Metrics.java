package io.github.prioritypubsub.internal.server.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.prioritypubsub.internal.engine.runtime.Observer;
import io.github.prioritypubsub.internal.memory.LostLogLines;
import io.github.prioritypubsub.internal.server.Reloads;
import io.github.prioritypubsub.internal.server.Router;
import io.github.prioritypubsub.internal.server.TopicTraffic;
import io.github.prioritypubsub.internal.server.status.Status;
import io.github.prioritypubsub.internal.store.StoreLimits;
import io.github.prioritypubsub.internal.trace.ErrorType;
import io.github.prioritypubsub.internal.trace.Publication;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;

/** One daemon's metrics, and the routes that serve them. */
public final class Metrics implements Router.Routes {
    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final Histograms histograms = new Histograms(registry);
    private final EngineMeters engineMeters = new EngineMeters(registry);
    private final ScheduleMeters scheduleMeters = new ScheduleMeters(registry);
    private final TopicMeters topics = new TopicMeters(registry);
    private final BoundedNames<String> destinations = new BoundedNames<>(BoundedNames.OTHER);
    private final Supplier<Optional<Status>> status;

    public Metrics(Supplier<Optional<Status>> status) {
        this.status = status;
        new JvmMemoryMetrics().bindTo(registry);
        new UptimeMetrics().bindTo(registry);
        FunctionCounter.builder("priority.pubsub.lost.log.lines", this, metrics -> LostLogLines.count())
                .description("Lines dropped because standard error or output was not read")
                .register(registry);
    }

    public void show(Reloads reloads) {
        countReloads(reloads, "applied", each -> each.history().applied());
        countReloads(reloads, "refused", each -> each.history().refused());
        Gauge.builder(
                        "priority.pubsub.config.refused",
                        () -> reloads.history()
                                        .last()
                                        .map(Reloads.Reload::error)
                                        .isPresent()
                                ? 1
                                : 0)
                .description("1 if the last reload was refused, so that the file is not the config in force")
                .register(registry);
    }

    private void countReloads(Reloads reloads, String result, ToDoubleFunction<Reloads> count) {
        FunctionCounter.builder("priority.pubsub.reloads", reloads, count)
                .description("Reloads of the config")
                .tag("result", result)
                .register(registry);
    }

    /** Sets the queues that are drained, each with its broker's type. */
    public synchronized void follow(Map<String, String> brokerByQueue) {
        histograms.follow(brokerByQueue);
    }

    public Observer observer() {
        return histograms;
    }

    public TopicTraffic topics() {
        return topics;
    }

    /** {@code publication}, timed from now to its end. */
    public Publication timed(String destination, String broker, Publication publication) {
        long start = System.nanoTime();
        return new Publication(publication.messages(), failure -> {
            Duration took = Duration.ofNanos(System.nanoTime() - start);
            String errorType = ErrorType.of(failure);
            histograms.published(label(destination, errorType), broker, took, errorType);
            publication.end(failure);
        });
    }

    /** A drained queue always has series of its own, and a mistyped name never has. */
    private String label(String destination, String errorType) {
        if (histograms.isDrained(destination)) {
            return destination;
        }
        // An overlong name fails as refused, not as missing, but must not become a label either.
        boolean absent = errorType.equals("missing") || destination.length() > StoreLimits.MAX_NAME;
        return absent ? BoundedNames.OTHER : destinations.of(destination);
    }

    @Override
    public void addTo(Router router) {
        for (String path : List.of("/metrics", "/prometheus/metrics")) {
            router.open(
                    path,
                    context -> context.contentType("text/plain; version=0.0.4; charset=utf-8")
                            .result(scrape().getBytes(UTF_8)));
        }
    }

    synchronized String scrape() {
        status.get().ifPresent(now -> {
            engineMeters.show(now);
            scheduleMeters.show(now.schedules());
        });
        histograms.forgetRemoved();
        return registry.scrape();
    }
}
