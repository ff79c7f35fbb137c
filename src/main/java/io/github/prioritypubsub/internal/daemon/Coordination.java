package io.github.prioritypubsub.internal.daemon;

import io.github.prioritypubsub.internal.broker.builtin.BuiltinBroker;
import io.github.prioritypubsub.internal.engine.runtime.Engine;
import io.github.prioritypubsub.internal.queue.Clients;
import io.github.prioritypubsub.internal.queue.Outgoing;
import io.github.prioritypubsub.internal.replica.Heartbeat;
import io.github.prioritypubsub.internal.replica.SharedPauses;
import io.github.prioritypubsub.internal.schedule.Schedule;
import io.github.prioritypubsub.internal.schedule.ScheduleReport;
import io.github.prioritypubsub.internal.schedule.Ticker;
import io.github.prioritypubsub.internal.store.Store;
import io.github.prioritypubsub.internal.trace.TraceContext;
import io.github.prioritypubsub.internal.trace.Tracing;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the heartbeat and the schedules. Both start with the first config that uses the store, so a daemon without one
 * never opens it.
 */
final class Coordination implements DaemonPart {
    private static final Logger LOG = LoggerFactory.getLogger(Coordination.class);

    private final Supplier<Optional<Engine>> engine;
    private final SharedPauses pauses;
    private final Tracing tracing;
    private volatile @Nullable Joined joined;
    private boolean started;

    private record Joined(Heartbeat heartbeat, Ticker ticker) {
        void start() {
            heartbeat.start();
            ticker.start();
        }
    }

    Coordination(Config first, Clients clients, Supplier<Optional<Engine>> engine) {
        this.engine = engine;
        pauses = new SharedPauses(
                first.usesStore(), pipeline -> pipeline.broker().equals(BuiltinBroker.TYPE));
        tracing = Tracing.shared(clients);
    }

    /** Empty while the config uses no store. */
    Optional<Heartbeat> heartbeat() {
        return joined().map(Joined::heartbeat);
    }

    List<ScheduleReport> schedules() {
        return joined().map(parts -> parts.ticker().reports()).orElse(List.of());
    }

    @Override
    public void follow(Config config, Clients clients) {
        if (joined == null && config.usesStore()) {
            join(Store.shared(clients, config.store()));
        }
        if (!config.schedules().isEmpty()) {
            LOG.info("Each tick of a schedule is published once among the replicas that share {}", config.store());
        }
        joined().ifPresent(parts ->
                parts.ticker().follow(config.schedules(), (schedule, message) -> publish(schedule, message, clients)));
    }

    @Override
    public void prepare(Engine engine) {
        pauses.tell(engine::setPausesEverywhere);
    }

    @Override
    public void start() {
        started = true;
        joined().ifPresent(Joined::start);
    }

    @Override
    public void stop() {
        joined().ifPresent(parts -> parts.ticker().stop());
    }

    /** The heartbeat ends last, because other replicas take over this one's ticks once it stops. */
    @Override
    public void close() {
        joined().ifPresent(parts -> {
            parts.ticker().close();
            parts.heartbeat().close();
        });
    }

    private Optional<Joined> joined() {
        return Optional.ofNullable(joined);
    }

    private void join(Store store) {
        Heartbeat heartbeat = new Heartbeat(store.roster(), () -> engine.get().map(Engine::status), pauses);
        Joined parts = new Joined(heartbeat, new Ticker(store.bookmarks(), heartbeat.id(), heartbeat::isLive));
        joined = parts;
        if (started) {
            parts.start();
        }
    }

    private void publish(Schedule schedule, Outgoing message, Clients clients) {
        tracing.publishing(schedule.queue(), schedule.address().type(), new TraceContext(Map.of()), List.of(message))
                .to(schedule.address().publisher(clients));
    }
}
