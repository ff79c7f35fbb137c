package io.github.prioritypubsub.internal.engine;

import io.github.prioritypubsub.api.Message;
import io.github.prioritypubsub.internal.engine.ledger.HeldMessage;
import io.github.prioritypubsub.internal.engine.ledger.HeldMessage.Stage;
import io.github.prioritypubsub.internal.engine.ledger.Waits;
import io.github.prioritypubsub.internal.engine.step.Reason;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Copies the scheduler's state into an {@link EngineStatus}. It decides nothing: the reasons are those recorded. */
final class Snapshots {
    private static final int BUSIEST_TENANTS = 5;

    private Snapshots() {}

    static EngineStatus.LaneStatus of(Lane lane, long now) {
        Reason reason = lane.standing().reason();
        return new EngineStatus.LaneStatus(
                lane.name(),
                lane.pipeline().policy(),
                reason.cause(),
                reason.words(),
                lane.running(),
                waiting(lane, now),
                lane.tally().counts(),
                lane.tally().lastAttempts(),
                lane.tally().sinceGoodReceive(now),
                lane.tally().lastError(now));
    }

    static EngineStatus.RunningJob of(Job job, long now) {
        Message first = job.messages().get(0).message();
        return new EngineStatus.RunningJob(
                first.queue(),
                first.id(),
                first.attempt(),
                Duration.ofNanos(now - job.permit().startedAt()));
    }

    private static EngineStatus.WaitingWork waiting(Lane lane, long now) {
        Waits waits = lane.ledger().waits();
        return new EngineStatus.WaitingWork(
                lane.buffered(),
                waits.inBackoff(now),
                lane.moreAtBroker(),
                at(lane, Stage.BUFFERED)
                        .map(held -> Duration.ofNanos(now - held.waitingSince()))
                        .max(Comparator.naturalOrder())
                        .orElse(null),
                Duration.ofNanos(now - waits.headSince()),
                at(lane, Stage.OVERSIZED)
                        .map(held -> OversizedMessage.of(held.delivery()))
                        .toList(),
                lane.pipeline().policy().tenants() == null ? List.of() : busiestTenants(lane));
    }

    private static List<EngineStatus.TenantLoad> busiestTenants(Lane lane) {
        Map<String, Long> running = byTenant(lane, Stage.RUNNING);
        Map<String, Long> buffered = byTenant(lane, Stage.BUFFERED);
        return Stream.concat(running.keySet().stream(), buffered.keySet().stream())
                .distinct()
                .map(name -> new EngineStatus.TenantLoad(
                        name,
                        running.getOrDefault(name, 0L).intValue(),
                        buffered.getOrDefault(name, 0L).intValue()))
                .sorted(Comparator.<EngineStatus.TenantLoad>comparingInt(load -> -load.running() - load.buffered())
                        .thenComparing(EngineStatus.TenantLoad::name))
                .limit(BUSIEST_TENANTS)
                .toList();
    }

    private static Map<String, Long> byTenant(Lane lane, Stage stage) {
        return at(lane, stage)
                .collect(Collectors.groupingBy(held -> held.tenant().name(), Collectors.counting()));
    }

    private static Stream<HeldMessage> at(Lane lane, Stage stage) {
        return lane.ledger().all().stream().filter(held -> held.stage() == stage);
    }
}
