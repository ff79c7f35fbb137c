package io.github.prioritypubsub.internal.engine;

import io.github.prioritypubsub.internal.engine.admission.Slots;
import io.github.prioritypubsub.internal.engine.intake.Demand;
import io.github.prioritypubsub.internal.engine.intake.Intake;
import io.github.prioritypubsub.internal.engine.intake.OpenReceive;
import io.github.prioritypubsub.internal.engine.intake.Turnover;
import io.github.prioritypubsub.internal.engine.ledger.Ledger;
import io.github.prioritypubsub.internal.engine.step.Nanos;
import io.github.prioritypubsub.internal.engine.step.Step;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;

/** Opens the receives that a lane could use, given the slots, the memory and the pace of all lanes. */
final class Refills {
    private static final long TURNOVER_WINDOW = Nanos.millis(250);

    private final Slots allSlots;
    private final HeldMemory memory;
    private final Consumer<Command> outbox;
    private final Turnover turnover = new Turnover();
    private final Set<String> warmServers = new HashSet<>();

    Refills(Slots allSlots, HeldMemory memory, Consumer<Command> outbox) {
        this.allSlots = allSlots;
        this.memory = memory;
        this.outbox = outbox;
    }

    void answered(Lane lane) {
        warmServers.add(lane.pipeline().server());
    }

    void jobEnded(Job job, long now) {
        long took = now - job.permit().startedAt();
        for (int i = 0; i < job.messages().size(); i++) {
            job.lane().intake().jobEnded(took, now);
        }
        turnover.jobEnded(took, now, TURNOVER_WINDOW);
    }

    /** Has the lane receive for {@code slots}, and ahead of them up to {@code prefetch} messages. */
    void refill(Lane lane, int slots, int prefetch, Step step) {
        Reachability reachability = lane.reachability();
        if (!reachability.opened() || !reachability.mayTry(step) || Backpressure.stopsReceives(lane, memory)) {
            return;
        }
        long now = step.now();
        Demand.Wanted wanted = wanted(lane, slots, prefetch, now);
        Demand demand = new Demand(wanted, holding(lane, now), surroundings(lane, now));
        for (OpenReceive receive : lane.intake().refill(demand, lane.concurrency(), reachability.failing(), step)) {
            send(lane, receive);
        }
        if (goesRoundTenants(lane) && wanted.prefetchCap() > 0 && wanted.fitting() > 0) {
            lane.intake()
                    .scout(() -> lane.ledger().tenantsInHand(lane.concurrency()), step)
                    .ifPresent(receive -> send(lane, receive));
        }
    }

    private void send(Lane lane, OpenReceive receive) {
        outbox.accept(new Command.Receive(lane.id(), lane.pipeline(), receive));
    }

    private Demand.Wanted wanted(Lane lane, int slots, int prefetch, long now) {
        // A receive sent during a handover would miss the group's next message, and bring another in its place.
        long forSlots = Math.max(
                0, (long) slots * lane.readyWork().batchSize() - lane.ledger().handovers());
        long prefetchable = memory.prefetchable(lane);
        return new Demand.Wanted(
                (int) Math.min(Integer.MAX_VALUE / 2, forSlots),
                (int) Math.min(prefetch, prefetchable),
                (int) Math.min(lane.overflow().lookAhead(now), prefetchable),
                memory.fitting(lane));
    }

    private static Demand.Holding holding(Lane lane, long now) {
        Ledger ledger = lane.ledger();
        Set<String> fullTenants = goesRoundTenants(lane)
                ? ledger.heldBackTenants(lane.concurrency() + 2 * lane.intake().recentTurnover(now))
                : Set.of();
        int topUpBy = lane.pipeline().overflow() == null ? Integer.MAX_VALUE : Overflow.FIRST_LOOK;
        return new Demand.Holding(ledger.ready(), lane.buffered() - ledger.heldBack(), topUpBy, fullTenants);
    }

    private Demand.Surroundings surroundings(Lane lane, long now) {
        return new Demand.Surroundings(
                turnover.recent(now, TURNOVER_WINDOW),
                allSlots.running() > lane.running(),
                // Each open receive takes a descriptor and a thread too.
                allSlots.hostLimited() ? 1 + allSlots.usable() / 8 : Intake.MAX_RECEIVES,
                !warmServers.contains(lane.pipeline().server()));
    }

    private static boolean goesRoundTenants(Lane lane) {
        return lane.broker().goesRoundTenants() && lane.pipeline().policy().tenants() != null;
    }
}
