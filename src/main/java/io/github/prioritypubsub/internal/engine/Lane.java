package io.github.prioritypubsub.internal.engine;

import io.github.prioritypubsub.internal.engine.admission.Allowance;
import io.github.prioritypubsub.internal.engine.admission.Crashes;
import io.github.prioritypubsub.internal.engine.admission.LaneLimits;
import io.github.prioritypubsub.internal.engine.intake.Demand;
import io.github.prioritypubsub.internal.engine.intake.Intake;
import io.github.prioritypubsub.internal.engine.intake.OpenReceive;
import io.github.prioritypubsub.internal.engine.ledger.Arrival;
import io.github.prioritypubsub.internal.engine.ledger.HeldMessage;
import io.github.prioritypubsub.internal.engine.ledger.HeldMessage.Stage;
import io.github.prioritypubsub.internal.engine.ledger.Ledger;
import io.github.prioritypubsub.internal.engine.ledger.LedgerEvent;
import io.github.prioritypubsub.internal.engine.ledger.SettleCall;
import io.github.prioritypubsub.internal.engine.step.Nanos;
import io.github.prioritypubsub.internal.engine.step.Notice;
import io.github.prioritypubsub.internal.engine.step.QueueState;
import io.github.prioritypubsub.internal.engine.step.Reason;
import io.github.prioritypubsub.internal.engine.step.Step;
import io.github.prioritypubsub.internal.poller.TimedQueue;
import io.github.prioritypubsub.internal.queue.BrokerException;
import io.github.prioritypubsub.internal.queue.Delivery;
import io.github.prioritypubsub.internal.queue.Limits;
import io.github.prioritypubsub.internal.queue.Result;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The scheduler's state for one queue. It joins the queue's intake, ledger and limits, and makes its broker calls. */
final class Lane implements TimedQueue {
    /** Stands in until the queue is open. Nothing is received before then, so none of it is acted on. */
    private static final Limits UNOPENED = new Limits(
            new Limits.Polling(Duration.ZERO, Duration.ofSeconds(1)),
            new Limits.Batching(1, 1, false),
            new Limits.Leasing(Duration.ZERO, Duration.ZERO, Duration.ZERO),
            new Limits.Receives(Limits.Receives.UNKNOWN, false));

    /** Receiving stops once this many messages wait for the broker, or four for each slot if that is more. */
    private static final int MAX_SETTLING = 500;

    /** Each costs a renewal for as long as the daemon runs. */
    private static final int MAX_OVERSIZED = 1000;

    /** How long a message waits for a slot before another replica gets the chance. */
    private static final long MAX_HOLD = Nanos.millis(5000);

    /** How long before its fill time ends a batch asks for shared permits, so as to have them by then. */
    private static final long BID_AHEAD = Nanos.millis(500);

    /** In these states it gives back even the messages that it keeps for its tenants. */
    private static final Set<QueueState> HALTED =
            Set.of(QueueState.PAUSED, QueueState.SUBSCRIBER_DOWN, QueueState.BREAKER_OPEN, QueueState.STORE_AWAY);

    private final int id;
    private final LaneLimits limits;
    private final HeldMemory memory;
    private final Consumer<Command> outbox;
    private final Reachability reachability = new Reachability();
    private final Tally tally = new Tally();
    private final Standing standing = new Standing(this);
    private final SuspectTurn suspectTurn = new SuspectTurn();
    private final Overflow overflow = new Overflow();
    private final Tenancy tenancy;
    private Pipeline pipeline;
    private int position;
    private int concurrency;
    private Limits broker = UNOPENED;
    private Intake intake = new Intake(UNOPENED);
    private Ledger ledger;
    private Allowance allowance = new Allowance(0, 0, Standing.STARTING);
    private long steppedAt;
    private long servedAt;
    private long slotFreeSince = Nanos.NEVER;
    private long nextOfGroupDueBy;
    private boolean draining;
    private boolean justLostLease;

    /** Whether its shared limits were not told of the messages in hand, which therefore must not start. */
    private boolean fillsWithoutPermits;

    Lane(
            int id,
            Pipeline pipeline,
            LaneLimits limits,
            Tenancy tenancy,
            HeldMemory memory,
            Consumer<Command> outbox,
            long now) {
        this.id = id;
        this.pipeline = pipeline;
        this.limits = limits;
        this.tenancy = tenancy;
        limits.setPaused(pipeline.policy().paused());
        this.memory = memory;
        this.outbox = outbox;
        ledger = new Ledger(pipeline.name(), UNOPENED, now);
        servedAt = now;
    }

    void configure(Pipeline changed, int position, int concurrency) {
        if (changed.policy().paused() != pipeline.policy().paused()) {
            limits.setPaused(changed.policy().paused());
        }
        tenancy.configure(changed.policy().tenants());
        pipeline = changed;
        this.position = position;
        this.concurrency = concurrency;
    }

    /** A changed address makes a new lane, which must not undo a pause that was asked for. */
    void keepPauseOf(Lane replaced) {
        if (replaced.pipeline.policy().paused() == pipeline.policy().paused()) {
            limits.setPaused(replaced.limits.paused());
        }
    }

    void advance(Step step) {
        if (!draining && reachability.beginOpenIfDue(step)) {
            outbox.accept(new Command.Open(id, pipeline));
        }
        steppedAt = step.now();
        intake.advance(step);
        if (intake.quiet()) {
            wasQuietAt(step.now());
        }
        if (!ledger.finished()) {
            advanceHeld(step);
        }
        justLostLease = false;
        for (LedgerEvent event : ledger.takeEvents()) {
            note(event, step);
        }
        suspectTurn.advance(ledger, limits.crashes(), step);
    }

    /** An empty queue is not waiting to be served, so the time towards its {@code max_wait} starts again. */
    void wasQuietAt(long time) {
        ledger.waits().emptyAt(intake.surelyEmptyAt(time));
        servedAt = ledger.ready() == 0 ? time : servedAt;
    }

    /** Whether it holds nothing, keeps no slot, and has no failure or limit whose end it must notice. */
    boolean idle(long now) {
        return ledger.finished()
                && reachability.opened()
                && !reachability.failing()
                && now >= nextOfGroupDueBy
                && limits.idle();
    }

    boolean draining() {
        return draining;
    }

    private void advanceHeld(Step step) {
        boolean halted = HALTED.contains(standing.reason().cause().state());
        if (halted || pipeline.overflow() == null) {
            ledger.releaseLongHeld(MAX_HOLD + fillTime(), halted, step);
        } else if (!draining) {
            overflow.advance(this, concurrency, outbox, step);
        }
        for (SettleCall call : ledger.advance(memory.tight(), step)) {
            outbox.accept(new Command.Settle(id, pipeline, call));
        }
    }

    void opened(Limits found) {
        reachability.openSucceeded();
        broker = found;
        intake = new Intake(found);
        ledger = new Ledger(name(), found, steppedAt);
    }

    void failed(BrokerException failure, Step step) {
        reachability.failed(step.now());
        tally.failed(failure.getMessage(), step.now());
        if (!draining) {
            String effect =
                    pipeline.policy().blocksOnError() ? "lower queues wait for it" : "it is skipped until it can";
            step.notice(
                    Notice.Event.QUEUE_FAILED, name(), "cannot be read, so " + effect + ": " + failure.getMessage());
        }
    }

    void refill(Demand.Wanted wanted, Demand.Surroundings surroundings, Step step) {
        if (reachability.opened() && reachability.mayTry(step) && !backedUp()) {
            Demand demand = new Demand(wanted, holding(step.now()), surroundings);
            for (OpenReceive receive : intake.refill(demand, concurrency, reachability.failing(), step)) {
                outbox.accept(new Command.Receive(id, pipeline, receive));
            }
            if (goesRoundTenants() && wanted.prefetchCap() > 0 && wanted.fitting() > 0) {
                intake.scout(() -> ledger.tenantsInHand(concurrency), step)
                        .ifPresent(receive -> outbox.accept(new Command.Receive(id, pipeline, receive)));
            }
        }
    }

    void received(OpenReceive receive, List<Delivery> deliveries, long leaseEnd, Instant wallClock, Step step) {
        intake.received(receive, deliveries, concurrency, step);
        tally.received(deliveries.size(), step.now());
        nextOfGroupDueBy = 0;
        if (reachability.receiveSucceeded()) {
            step.notice(Notice.Event.QUEUE_BACK, name(), "can be read again");
        }
        Crashes crashes = limits.crashes();
        Arrival arrival = new Arrival(
                deliveries,
                leaseEnd,
                wallClock,
                memory.largestMessage(),
                message -> crashes.isSuspect(name(), message),
                tenancy::of);
        for (Delivery delivery : ledger.add(arrival, step.now())) {
            step.notice(
                    Notice.Event.OVERSIZED,
                    name(),
                    OversizedMessage.of(delivery).explanation());
        }
    }

    void settled(SettleCall call, List<Result> results, @Nullable BrokerException failure, Step step) {
        if (failure == null) {
            intake.callTook(step.now() - call.sentAt());
        } else {
            String text =
                    "cannot " + call.verb().name().toLowerCase(Locale.ROOT) + " messages: " + failure.getMessage();
            tally.failed(text, step.now());
            step.notice(Notice.Event.SETTLE_FAILED, name(), text);
        }
        ledger.answered(call, results, step.now());
    }

    /** Whether its last {@link #advance} found a lease lost. */
    boolean justLostLease() {
        return justLostLease;
    }

    SuspectTurn suspectTurn() {
        return suspectTurn;
    }

    Overflow overflow() {
        return overflow;
    }

    void started(int messages, long now) {
        tally.started(messages);
        slotFreeSince = Nanos.NEVER;
        servedAt = now;
    }

    /** When its {@code max_wait} runs out. */
    long dueAt() {
        Duration maxWait = pipeline.policy().precedence().maxWait();
        return maxWait == null || (ledger.ready() == 0 && intake.quiet()) ? Nanos.NEVER : servedAt + maxWait.toNanos();
    }

    /** Stops receiving, and releases all that has not started. Running jobs go on. */
    void drain(long now) {
        if (!draining) {
            draining = true;
            ledger.drain(now);
            outbox.accept(new Command.StopReceiving(id));
        }
    }

    /** Whether it is draining and nothing is left to wait for. */
    boolean drained() {
        return draining && ledger.finished() && intake.openReceives() == 0 && !reachability.opening();
    }

    /** How many jobs it could start. A batch that is not full waits for its fill time, unless {@code noneFits}. */
    int readyJobs(boolean hasSlot, boolean noneFits, Step step) {
        if (batchSize() == 1 || ledger.ready() == 0) {
            return ledger.ready();
        }
        if (fillsWithoutPermits) {
            return 0;
        }
        slotFreeSince = hasSlot ? Math.min(slotFreeSince, step.now()) : Nanos.NEVER;
        HeldMessage next = ledger.next().orElseThrow();
        int full = fullBatches(next);
        if (full > 0 || noneFits) {
            return Math.max(1, full);
        }
        // The rest of a batch is received only for a free slot, so a few prefetched messages must not go ahead of it.
        long fillingSince = hasSlot && intake.backlogSeen() ? Math.max(next.readyAt(), slotFreeSince) : next.readyAt();
        return step.dueOrWakeAt(fillingSince + fillTime()) ? 1 : 0;
    }

    /** The messages in a full job. More than a shared rate lets start together would only wait, and be released. */
    int batchSize() {
        return Math.min(pipeline.subscriber().shape().maxMessages(), limits.largestBatch());
    }

    /** Asks its limits what it may start, and returns whether it is to be ranked. Lack of a free slot is no refusal. */
    boolean admit(Step step) {
        ledger.checkTenantLimits(step);
        showWork(step);
        allowance = limits.allowance(step);
        Reason refusal = allowance.refusal();
        standing.record(refusal == null ? Standing.UNRANKED : refusal);
        return refusal == null;
    }

    /** As of the last {@link #admit}. */
    Allowance allowance() {
        return allowance;
    }

    /** Tells its shared limits what it could start. Of a backlog it counts on as many again as it has been getting through. */
    private void showWork(Step step) {
        fillsWithoutPermits = false;
        if (pipeline.policy().caps().shared().isEmpty()) {
            return;
        }
        boolean backlog = (intake.backlogSeen() || ledger.waits().anyReleasedUntried())
                && !reachability.failing()
                && ledger.heldBack() == 0
                && !stuck();
        int expected = backlog ? Math.max(1, ledger.count(Stage.RUNNING) + intake.recentTurnover(step.now())) : 0;
        // Permits that a batch holds while it fills are lost to every other queue and replica.
        fillsWithoutPermits = !backlog && fillsForLong(step);
        limits.hasWork(fillsWithoutPermits ? 0 : ledger.ready(), expected, batchSize());
    }

    /** How many messages it wants beyond its prefetch, in order to find the tenants behind a busy one. */
    int lookAhead(long now) {
        return overflow.lookAhead(this, concurrency, now);
    }

    /** Whether it must receive although it can start nothing, to move one tenant's excess and reach the others. */
    boolean looksPastTenants(long now) {
        QueueState state = standing.reason().cause().state();
        return pipeline.overflow() != null
                && (state == QueueState.NO_FREE_SLOT || state == QueueState.RATE_LIMITED)
                && lookAhead(now) > 0;
    }

    /** Whether lower lanes must wait for its next answer. */
    boolean holdsLower(Step step) {
        if (reachability.failing() || !reachability.opened()) {
            return pipeline.policy().blocksOnError() || reachability.mayRecoverSoon(step);
        }
        // A backlog of tenants that are at their limits cannot use a slot.
        return !intake.quiet() && !stuck() && ledger.heldBack() == 0;
    }

    /** The slots to keep from lower lanes for the next message of each ordered group, which is a round trip away. */
    int keptSlots(Step step) {
        return ledger.handovers() + (step.dueOrWakeAt(nextOfGroupDueBy) ? 0 : 1);
    }

    int id() {
        return id;
    }

    Pipeline pipeline() {
        return pipeline;
    }

    Limits broker() {
        return broker;
    }

    Reachability reachability() {
        return reachability;
    }

    Intake intake() {
        return intake;
    }

    Ledger ledger() {
        return ledger;
    }

    LaneLimits limits() {
        return limits;
    }

    Tenancy tenancy() {
        return tenancy;
    }

    Tally tally() {
        return tally;
    }

    Standing standing() {
        return standing;
    }

    @Override
    public String name() {
        return pipeline.name();
    }

    @Override
    public int position() {
        return position;
    }

    @Override
    public double weight() {
        return pipeline.policy().precedence().weight();
    }

    @Override
    public int buffered() {
        return ledger.count(Stage.BUFFERED);
    }

    @Override
    public int running() {
        return limits.running();
    }

    @Override
    public long started() {
        return tally.starts();
    }

    @Override
    public Optional<Duration> startWithin() {
        return Optional.ofNullable(pipeline.policy().precedence().startWithin());
    }

    @Override
    public Duration nextHasWaited() {
        return Duration.ofNanos(steppedAt
                - ledger.next()
                        .map(HeldMessage::waitingSince)
                        .orElse(ledger.waits().headSince()));
    }

    private long fillTime() {
        return pipeline.subscriber().shape().fillTime().toNanos();
    }

    private int fullBatches(HeldMessage next) {
        return ledger.ready() / Math.min(batchSize(), ledger.largestBatch(next));
    }

    /** Whether all that it could start is a batch that is neither full nor nearly due. */
    private boolean fillsForLong(Step step) {
        return ledger.next()
                .filter(next -> fullBatches(next) == 0 && memory.fitting(this) > 0)
                .map(next -> Math.min(next.readyAt() + fillTime(), dueAt()))
                .filter(startAt -> !step.dueOrWakeAt(startAt - BID_AHEAD))
                .isPresent();
    }

    private Demand.Holding holding(long now) {
        Set<String> fullTenants =
                goesRoundTenants() ? ledger.heldBackTenants(concurrency + 2 * intake.recentTurnover(now)) : Set.of();
        int topUpBy = pipeline.overflow() == null ? Integer.MAX_VALUE : Overflow.FIRST_LOOK;
        return new Demand.Holding(ledger.ready(), buffered() - ledger.heldBack(), topUpBy, fullTenants);
    }

    private boolean goesRoundTenants() {
        return broker.goesRoundTenants() && pipeline.policy().tenants() != null;
    }

    /** Whether it holds so much that cannot start that it should take no more. */
    private boolean backedUp() {
        return ledger.count(Stage.SETTLING) + ledger.count(Stage.COPYING) >= Math.max(MAX_SETTLING, 4 * concurrency)
                || ledger.cost(Stage.SETTLING) >= memory.mostSettling()
                || cannotUseMore();
    }

    private boolean cannotUseMore() {
        return ledger.count(Stage.OVERSIZED) >= MAX_OVERSIZED
                || buffered() - ledger.ready() >= 10 * concurrency + Intake.MAX_PREFETCH;
    }

    /** Whether it takes no more until a person or the broker acts. Lower lanes do not wait for that. */
    private boolean stuck() {
        return cannotUseMore() || (backedUp() && ledger.failing());
    }

    private void note(LedgerEvent event, Step step) {
        if (event instanceof LedgerEvent.Settled settled) {
            tally.settled(settled.fate());
        } else if (event instanceof LedgerEvent.LeaseLost lost) {
            justLostLease = true;
            tally.leaseLost();
            step.notice(
                    Notice.Event.LEASE_LOST,
                    lost.message(),
                    "lost its lease before the broker confirmed its end, so it may be delivered again");
        } else if (event instanceof LedgerEvent.GroupUnlocked) {
            nextOfGroupDueBy = step.now() + intake.nextOfGroupWithin();
        }
    }
}
