package io.github.prioritypubsub.internal.daemon;

import io.github.prioritypubsub.api.Poller;
import io.github.prioritypubsub.internal.config.ConfigException;
import io.github.prioritypubsub.internal.deadletter.RestoringSource;
import io.github.prioritypubsub.internal.engine.Lineup;
import io.github.prioritypubsub.internal.engine.Pipeline;
import io.github.prioritypubsub.internal.queue.Clients;
import io.github.prioritypubsub.internal.queue.QueueAddress;
import io.github.prioritypubsub.internal.queue.Source;
import io.github.prioritypubsub.internal.trace.Tracing;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Makes the engine's lineup for each config, and keeps what a lineup uses open for as long as it is used. A queue whose
 * label and address stay keeps its source, and with that its leases. Not thread-safe.
 */
final class Lineups {
    private final Clients clients;
    private final Tracing tracing;
    private final IdentityHashMap<Pipeline, Clients> scopes = new IdentityHashMap<>();
    private final List<Clients> replacedPollers = new ArrayList<>();
    private Map<QueueIdentity, Source> sources = Map.of();
    private Clients pollerScope;
    private @Nullable RunningPoller running;

    private record RunningPoller(PollerConfig config, Poller poller) {}

    private record QueueIdentity(String label, QueueAddress address) {}

    Lineups(Clients clients) {
        this.clients = clients;
        tracing = Tracing.shared(clients);
        pollerScope = clients.scope();
    }

    /**
     * Makes the lineup and offers it to {@code taker}. If either fails, all that was made for it is closed.
     *
     * @return whether it was taken
     * @throws ConfigException if a queue has no processor, or a plug-in refuses its settings
     */
    boolean offer(Config config, Predicate<Lineup> taker) {
        Map<QueueIdentity, Source> nextSources = new HashMap<>();
        IdentityHashMap<Pipeline, Clients> nextScopes = new IdentityHashMap<>();
        List<Clients> made = new ArrayList<>();
        boolean taken = false;
        try {
            Clients nextPollerScope = newScope(made);
            Poller poller = pollerOf(config.poller(), nextPollerScope);
            List<Pipeline> pipelines = new ArrayList<>();
            for (QueueConfig queue : config.queues()) {
                Source source =
                        nextSources.computeIfAbsent(new QueueIdentity(queue.label(), queue.address()), this::sourceOf);
                Clients scope = newScope(made);
                Pipeline pipeline = traced(queue.pipeline(config, source, scope));
                pipelines.add(pipeline);
                nextScopes.put(pipeline, scope);
            }
            taken = taker.test(new Lineup(config.poller().engine(), poller, pipelines));
            if (taken) {
                sources = nextSources;
                running = new RunningPoller(config.poller(), poller);
                scopes.putAll(nextScopes);
                replacedPollers.add(pollerScope);
                pollerScope = nextPollerScope;
            }
            return taken;
        } catch (ConfigException e) {
            throw ConfigException.at(config.origin(), e.getMessage());
        } finally {
            if (!taken) {
                nextSources.keySet().removeAll(sources.keySet());
                nextSources.values().forEach(Source::close);
                made.forEach(Clients::close);
            }
        }
    }

    /** Hands over, for closing, the scopes of replaced pollers and of the pipelines that are not {@code inUse}. */
    List<Clients> takeUnused(Set<Pipeline> inUse) {
        List<Clients> unused = new ArrayList<>(replacedPollers);
        replacedPollers.clear();
        scopes.entrySet().removeIf(entry -> !inUse.contains(entry.getKey()) && unused.add(entry.getValue()));
        return unused;
    }

    /** Whether a pipeline of an earlier config is still open. */
    boolean anyReplaced() {
        return scopes.size() > sources.size();
    }

    /**
     * Keeps a built-in poller whose type is unchanged, so that it remembers whose turn it is. A plug-in with unchanged
     * settings is kept by {@link Clients}.
     */
    private Poller pollerOf(PollerConfig wanted, Clients scope) {
        return running != null && wanted.builtIn() && running.config().is(wanted.type())
                ? running.poller()
                : wanted.choice().create(scope);
    }

    private Source sourceOf(QueueIdentity queue) {
        Source open = sources.get(queue);
        if (open != null) {
            return open;
        }
        Clients scope = clients.scope();
        return new RestoringSource(queue.address().source(scope), scope::close);
    }

    private Clients newScope(List<Clients> made) {
        Clients scope = clients.scope();
        made.add(scope);
        return scope;
    }

    private Pipeline traced(Pipeline pipeline) {
        return pipeline.withRunner(tracing.processing(
                pipeline.name(), pipeline.broker(), pipeline.subscriber().runner()));
    }
}
