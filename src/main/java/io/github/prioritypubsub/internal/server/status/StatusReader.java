package io.github.prioritypubsub.internal.server.status;

import io.github.prioritypubsub.internal.config.Wording;
import io.github.prioritypubsub.internal.engine.EngineStatus;
import io.github.prioritypubsub.internal.engine.EngineStatus.LaneStatus;
import io.github.prioritypubsub.internal.queue.Clients;
import io.github.prioritypubsub.internal.replica.HostName;
import io.github.prioritypubsub.internal.schedule.ScheduleReport;
import io.github.prioritypubsub.internal.server.Reloads;
import io.github.prioritypubsub.internal.server.diagnosis.Diagnoses;
import io.github.prioritypubsub.internal.server.diagnosis.Diagnosis;
import io.github.prioritypubsub.internal.server.diagnosis.Evidence;
import io.github.prioritypubsub.internal.server.diagnosis.RefusedConfig;
import io.github.prioritypubsub.internal.server.diagnosis.ScheduleFaults;
import io.github.prioritypubsub.internal.server.diagnosis.Waiting;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Makes the one {@link Status} that the route, the command, the dashboard and the metrics all show. */
public final class StatusReader {
    private static final EngineStatus NO_ENGINE = new EngineStatus(0, false, List.of(), List.of());

    /** A tenant's name is an attribute, which a publisher can make as long as a message. */
    private static final int LONGEST_TENANT = 100;

    private final Supplier<Optional<EngineStatus>> engine;
    private final Activity activity;
    private final SharedState shared;
    private final Reloads reloads;
    private final Diagnoses diagnoses = new Diagnoses();
    private final HostName hostName = new HostName();

    private volatile Map<String, BrokerView> views = Map.of();

    /** {@code engine} is empty until it has started, and for good if nothing is drained. */
    public StatusReader(
            Supplier<Optional<EngineStatus>> engine, Activity activity, Reloads reloads, SharedState shared) {
        this.shared = shared;
        this.reloads = reloads;
        this.engine = engine;
        this.activity = activity;
    }

    /** Sets the queues that are drained. Those whose entry still means the same keep their broker's last answers. */
    public synchronized void follow(List<DrainedQueue> drained, Clients clients) {
        Map<String, Executor> callsByServer = new HashMap<>();
        Map<String, BrokerView> changed = new LinkedHashMap<>();
        for (DrainedQueue queue : drained) {
            BrokerView view = views.get(queue.label());
            if (view == null || !view.queue().equals(queue)) {
                // A server that hangs holds up only its own queues' calls.
                Executor calls = callsByServer.computeIfAbsent(queue.address().server(), server -> Sampled.threads());
                view = new BrokerView(queue, clients, calls);
            }
            view.use(clients);
            changed.put(queue.label(), view);
        }
        views = changed;
        activity.retain(changed.keySet());
    }

    /**
     * The status for metrics, whose broker counts are refreshed less often. Empty while the engine starts, and for a
     * queue server.
     */
    public Optional<Status> forScrape() {
        return views.isEmpty() ? Optional.empty() : read(Freshness.SCRAPE);
    }

    /** Empty while the engine starts. */
    Optional<Status> live() {
        return views.isEmpty() ? Optional.of(describe(NO_ENGINE, Freshness.LIVE)) : read(Freshness.LIVE);
    }

    Set<String> queues() {
        return views.keySet();
    }

    String replica() {
        return hostName.get();
    }

    private Optional<Status> read(Freshness freshness) {
        Map<String, BrokerView> current = views;
        for (LaneStatus lane : engine.get().orElse(NO_ENGINE).queues()) {
            Optional.ofNullable(current.get(lane.name())).ifPresent(view -> view.refresh(lane, freshness));
        }
        current.values().forEach(BrokerView::await);
        // Read the engine again, since its state has moved on during the wait for the brokers.
        return engine.get().map(now -> describe(now, freshness));
    }

    private synchronized Status describe(EngineStatus now, Freshness freshness) {
        List<BrokerView> shown = new ArrayList<>();
        List<Evidence> evidence = new ArrayList<>();
        for (LaneStatus lane : now.queues()) {
            // During a reload, the engine may have a queue a moment before it is followed here.
            BrokerView view = views.get(lane.name());
            if (view != null) {
                shown.add(view);
                evidence.add(new Evidence(
                        lane,
                        Waiting.of(lane, view.count(lane, freshness).orElse(null)),
                        activity.progress(lane.name())));
            }
        }
        Diagnoses.Diagnosed diagnosed = diagnoses.diagnose(evidence, now.jobs(), System.nanoTime());
        List<Status.QueueReport> queues = new ArrayList<>();
        for (int i = 0; i < shown.size(); i++) {
            queues.add(
                    describe(evidence.get(i), shown.get(i), diagnosed.queues().get(i)));
        }
        Optional<Reloads.Reload> reload = reloads.history().last();
        List<ScheduleReport> schedules = shared.schedules().get();
        List<Diagnosis> summary = ScheduleFaults.addTo(diagnosed.summary(), schedules);
        return new Status(
                replica(),
                now.concurrency(),
                now.stopping(),
                reload.map(Reloads.Reload::error)
                        .map(error -> RefusedConfig.addTo(summary, error))
                        .orElse(summary),
                queues,
                now.jobs().stream()
                        .map(job -> new Status.JobReport(job.queue(), job.id(), job.attempt(), seconds(job.age())))
                        .toList(),
                reload.map(last -> new Status.ReloadReport(
                                seconds(Duration.between(last.at(), Instant.now())), last.error()))
                        .orElse(null),
                schedules,
                shared.replicas().orElse(null));
    }

    private Status.QueueReport describe(Evidence evidence, BrokerView view, Diagnoses.OfQueue diagnosed) {
        LaneStatus lane = evidence.lane();
        Waiting waiting = evidence.waiting();
        EngineStatus.FailedCall error = lane.lastError();
        return new Status.QueueReport(
                lane.name(),
                view.queue().address().type(),
                lane.state().word(),
                lane.reason(),
                diagnosed.diagnosis(),
                diagnosed.late(),
                shared.pausedEverywhere().contains(lane.name()),
                lane.running(),
                lane.waiting().buffered(),
                lane.waiting().inBackoff(),
                lane.waiting().oversized(),
                waiting.backlog(),
                waiting.moreAtBroker(),
                waiting.total(),
                secondsOrNull(waiting.oldest()),
                waiting.estimated(),
                lane.waiting().tenants().stream().map(StatusReader::shortened).toList(),
                view.hasDeadLetters(),
                lane.counts(),
                activity.rates(lane.name()),
                activity.waitSeconds(lane.name()),
                lane.lastAttempts().status(),
                secondsOrNull(lane.sinceGoodReceive()),
                error == null ? null : new Status.Fault(error.message(), seconds(error.age())));
    }

    private static EngineStatus.TenantLoad shortened(EngineStatus.TenantLoad tenant) {
        return new EngineStatus.TenantLoad(
                Wording.cut(tenant.name(), LONGEST_TENANT, "…"), tenant.running(), tenant.buffered());
    }

    private static @Nullable Double secondsOrNull(@Nullable Duration duration) {
        return duration == null ? null : seconds(duration);
    }

    private static double seconds(Duration duration) {
        return duration.toMillis() / 1000.0;
    }
}
