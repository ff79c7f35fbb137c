package io.github.prioritypubsub.internal.daemon;

import io.github.prioritypubsub.internal.config.ConfigException;
import io.github.prioritypubsub.internal.engine.Lineup;
import io.github.prioritypubsub.internal.engine.runtime.Engine;
import io.github.prioritypubsub.internal.engine.runtime.Observer;
import io.github.prioritypubsub.internal.job.CallbackAddress;
import io.github.prioritypubsub.internal.queue.BrokerException;
import io.github.prioritypubsub.internal.queue.Clients;
import io.github.prioritypubsub.internal.server.Reloads;
import io.github.prioritypubsub.internal.server.Server;
import io.github.prioritypubsub.internal.store.Store;
import io.github.prioritypubsub.internal.store.StoreUrl;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running daemon: the engine, the server, and the {@link DaemonParts} beside them. */
public final class Daemon {
    private static final Logger LOG = LoggerFactory.getLogger(Daemon.class);

    private final CountDownLatch stopAsked = new CountDownLatch(1);
    private final Clients clients;
    private final Reloader reloader;
    private final Leftovers leftovers = new Leftovers(this::takeUnused);
    private final List<DaemonPart> parts;
    private volatile @Nullable Engine engine;
    private volatile @Nullable Server server;

    // Guarded by this, which start-up and each reload hold throughout.
    private final Lineups lineups;
    private Config config;
    private Clients partsScope;

    private Daemon(Config config, Clients clients, Supplier<Config> reread) {
        this.config = config;
        this.clients = clients;
        lineups = new Lineups(clients);
        partsScope = clients.scope();
        reloader = new Reloader(reread, this::apply);
        parts = DaemonParts.of(config, clients, this::engine, reloader);
    }

    /** Starts a daemon that refuses every reload. */
    public static Daemon start(Config config, Clients clients) {
        Supplier<Config> none = () -> {
            throw new ConfigException(
                    "only the priority-pubsub command can reload; this daemon is embedded, or a demo");
        };
        return start(config, clients, none, List.of());
    }

    /**
     * Returns without waiting for brokers or the subscriber. The caller closes {@code clients} after {@link #await}.
     *
     * @param reread reads the config as it then stands, for each reload
     */
    public static Daemon start(Config config, Clients clients, Supplier<Config> reread, List<Observer> observers) {
        Daemon daemon = new Daemon(config, clients, reread);
        try {
            daemon.begin(observers);
        } catch (RuntimeException e) {
            daemon.stop();
            daemon.closeParts();
            throw e;
        }
        return daemon;
    }

    /** Empty without {@code server.listen}. */
    public Optional<Server> server() {
        return Optional.ofNullable(server);
    }

    public Reloads reloads() {
        return reloader;
    }

    /** As {@link Engine#idleFor}. A queue server is never idle. */
    public Duration idleFor() {
        return engine().map(Engine::idleFor).orElse(Duration.ZERO);
    }

    public boolean stopping() {
        return stopAsked.getCount() == 0;
    }

    /** Begins a graceful shutdown and returns. A second call stops waiting for running jobs. */
    public void stop() {
        stopAsked.countDown();
        engine().ifPresent(Engine::stop);
        parts.forEach(DaemonPart::stop);
    }

    /**
     * Returns once it has stopped.
     *
     * @throws BrokerException if start-up failed
     */
    public void await() throws InterruptedException {
        try {
            Engine running = engine;
            if (running == null) {
                stopAsked.await();
            } else {
                running.await();
            }
        } finally {
            closeParts();
        }
    }

    /** Empty for a queue server, which drains nothing. */
    private Optional<Engine> engine() {
        return Optional.ofNullable(engine);
    }

    private synchronized void begin(List<Observer> given) {
        lineups.offer(config, lineup -> {
            parts.forEach(part -> part.follow(config, partsScope));
            // The server goes first, so that a port in use fails start-up before anything is received.
            server = config.server()
                    .map(settings -> Server.start(
                            settings,
                            parts.stream()
                                    .flatMap(part -> part.routes().stream())
                                    .toList()))
                    .orElse(null);
            server().ifPresent(listening -> CallbackAddress.shared(clients).set(listening.publicUrl()));
            if (!lineup.pipelines().isEmpty()) {
                startEngine(lineup, given);
            }
            return true;
        });
        parts.forEach(DaemonPart::start);
    }

    private void startEngine(Lineup lineup, List<Observer> given) {
        LOG.info(
                "Starting with the {} poller and concurrency {}; queues in priority order:",
                config.poller().type(),
                lineup.settings().concurrency());
        for (int i = 0; i < config.queues().size(); i++) {
            QueueConfig queue = config.queues().get(i);
            LOG.info(
                    "  {}. {} ({}) to {}{}",
                    i + 1,
                    queue.label(),
                    queue.address().location(),
                    lineup.pipelines().get(i).subscriber().name(),
                    queue.deadLetter()
                            .map(target -> ", dead letters to " + target.label())
                            .orElse(""));
        }
        List<Observer> observers = new ArrayList<>(given);
        parts.forEach(part -> observers.addAll(part.observers()));
        StoreUrl store = config.store();
        long replica = UUID.randomUUID().getLeastSignificantBits();
        // The store is first opened when a queue with limits has work.
        Engine started = Engine.start(
                lineup,
                observers,
                bids -> Store.shared(clients, store).permitPools().exchange(replica, bids),
                created -> parts.forEach(part -> part.prepare(created)));
        engine = started;
        if (server != null) {
            started.watchIdleSubscribers();
        }
    }

    private synchronized List<String> apply(Config next) {
        ConfigChanges.refuseRestartOnly(config, next);
        List<String> changes = ConfigChanges.between(config, next);
        Engine running = engine;
        if (stopping() || (running != null && !lineups.offer(next, running::change))) {
            throw new ConfigException("the daemon is stopping");
        }
        config = next;
        leftovers.replaced(partsScope);
        partsScope = clients.scope();
        parts.forEach(part -> part.follow(next, partsScope));
        return changes;
    }

    private synchronized List<Clients> takeUnused() {
        Engine running = engine;
        return running != null && lineups.anyReplaced() ? lineups.takeUnused(running.pipelinesInUse()) : List.of();
    }

    private void closeParts() {
        stopAsked.countDown();
        server().ifPresent(listening -> listening.close());
        parts.forEach(DaemonPart::close);
        leftovers.close();
    }
}
