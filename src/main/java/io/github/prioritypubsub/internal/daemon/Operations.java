package io.github.prioritypubsub.internal.daemon;

import io.github.prioritypubsub.internal.engine.runtime.Engine;
import io.github.prioritypubsub.internal.engine.runtime.Observer;
import io.github.prioritypubsub.internal.queue.Clients;
import io.github.prioritypubsub.internal.server.PublishWatch;
import io.github.prioritypubsub.internal.server.Reloads;
import io.github.prioritypubsub.internal.server.Router;
import io.github.prioritypubsub.internal.server.TopicTraffic;
import io.github.prioritypubsub.internal.server.metrics.Metrics;
import io.github.prioritypubsub.internal.server.status.Activity;
import io.github.prioritypubsub.internal.server.status.DrainedQueue;
import io.github.prioritypubsub.internal.server.status.HealthRoutes;
import io.github.prioritypubsub.internal.server.status.SharedState;
import io.github.prioritypubsub.internal.server.status.StatusReader;
import io.github.prioritypubsub.internal.server.status.StatusRoutes;
import io.github.prioritypubsub.internal.store.Store;
import io.github.prioritypubsub.internal.trace.TraceContext;
import io.github.prioritypubsub.internal.trace.Tracing;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Status, health and metrics. The other routes report their traffic to it. */
final class Operations implements DaemonPart {
    private final Activity activity = new Activity();
    private final Metrics metrics;
    private final StatusReader status;
    private final StatusRoutes statusRoutes;
    private final HealthRoutes health;
    private final Tracing tracing;

    Operations(
            Config first,
            Clients clients,
            Supplier<Optional<Engine>> engine,
            Reloads reloads,
            Coordination coordination) {
        SharedState shared = new SharedState(coordination::heartbeat, coordination::schedules);
        status = new StatusReader(() -> engine.get().map(Engine::status), activity, reloads, shared);
        statusRoutes = new StatusRoutes(status, engine, shared);
        metrics = new Metrics(status::forScrape);
        metrics.show(reloads);
        health = first.queues().isEmpty()
                ? HealthRoutes.ofStore(
                        () -> Store.shared(clients, first.store()).verify())
                : HealthRoutes.ofEngine(engine);
        tracing = Tracing.shared(clients);
    }

    @Override
    public void follow(Config config, Clients clients) {
        metrics.follow(config.queues().stream()
                .collect(Collectors.toMap(
                        QueueConfig::label, queue -> queue.address().type())));
        status.follow(
                config.queues().stream()
                        .map(queue -> new DrainedQueue(
                                queue.label(),
                                queue.address(),
                                queue.deadLetters(clients).isPresent()))
                        .toList(),
                clients);
    }

    @Override
    public List<Router.Routes> routes() {
        return List.of(statusRoutes, health, metrics);
    }

    @Override
    public List<Observer> observers() {
        return List.of(activity, metrics.observer());
    }

    TopicTraffic traffic() {
        return metrics.topics();
    }

    PublishWatch publishes() {
        return (request, destination, broker, messages) -> metrics.timed(
                destination,
                broker,
                tracing.publishing(destination, broker, TraceContext.read(request::header), messages));
    }
}
