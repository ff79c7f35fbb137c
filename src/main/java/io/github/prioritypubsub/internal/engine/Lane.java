package io.github.prioritypubsub.internal.engine;

import io.github.prioritypubsub.internal.engine.admission.Allowance;
import io.github.prioritypubsub.internal.engine.admission.Crashes;
import io.github.prioritypubsub.internal.engine.admission.LaneLimits;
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
import io.github.prioritypubsub.internal.poller.SparsePoller;
import io.github.prioritypubsub.internal.poller.TimedQueue;
import io.github.prioritypubsub.internal.queue.BrokerException;
import io.github.prioritypubsub.internal.queue.Delivery;
import io.github.prioritypubsub.internal.queue.Limits;
import io.github.prioritypubsub.internal.queue.Result;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumSet;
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

    /** How long a message waits for a slot before another replica gets the chance. */
    private static final long MAX_HOLD = Nanos.millis(5000);

    /** In these states it gives back even the messages that it keeps for its tenants. */
    private static final Set<QueueState> HALTED =
            EnumSet.of(QueueState.PAUSED, QueueState.SUBSCRIBER_DOWN, QueueState.BREAKER_OPEN, QueueState.STORE_AWAY);

    private final int id;
    private final LaneLimits limits;
    private final HeldMemory memory;
    private final Consumer<Command> outbox;
    private final Reachability reachability = new Reachability();
    private final Tally tally = new Tally();
    private final Standing standing = new Standing(this);
    private final SuspectTurn suspectTurn = new SuspectTurn();
    private final Overflow overflow;
    private final ReadyWork readyWork;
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
    private long nextOfGroupDueBy;
    private boolean draining;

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
        overflow = new Overflow(this, outbox);
        readyWork = new ReadyWork(this, memory);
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

    /** Does what is due, other than starts and receives. Returns whether a lease was found lost. */
    boolean advance(Step step) {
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
        boolean lostLease = false;
        for (LedgerEvent event : ledger.takeEvents()) {
            note(event, step);
            lostLease |= event instanceof LedgerEvent.LeaseLost;
        }
        suspectTurn.advance(ledger, limits.crashes(), step);
        return lostLease;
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

    void started(int messages, long now) {
        tally.started(messages);
        readyWork.started();
        servedAt = now;
    }

    /** When its {@code max_wait} runs out. */
    long dueAt() {
        Duration maxWait = pipeline.policy().precedence().maxWait();
        return maxWait == null || (ledger.ready() == 0 && intake.quiet()) ? Nanos.NEVER : servedAt + maxWait.toNanos();
    }

    /** A receive that stayed open would take a message that cannot start here, and keep it from other replicas. */
    void cancelReceivesIfPaused() {
        if (limits.pausedHereOrEverywhere() && !draining && intake.openReceives() > 0) {
            outbox.accept(new Command.CancelReceives(id));
        }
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

    /** Asks its limits what it may start, and returns whether it is to be ranked. Lack of a free slot is no refusal. */
    boolean admit(Step step) {
        ledger.checkTenantLimits(step);
        readyWork.showToSharedLimits(step);
        allowance = limits.allowance(step);
        Reason refusal = allowance.refusal();
        standing.record(refusal == null ? Standing.UNRANKED : refusal);
        return refusal == null;
    }

    /** Whether the broker had more when last seen. Another replica may have taken them since. */
    boolean moreAtBroker() {
        return intake.backlogSeen() || ledger.waits().anyReleasedUntried();
    }

    boolean alwaysBehind(Lane other, SparsePoller poller) {
        return position > other.position && poller.keepsBehindHigher(this);
    }

    /** Whether lower lanes must wait for its next answer. */
    boolean holdsLower(Step step) {
        if (reachability.failing() || !reachability.opened()) {
            return pipeline.policy().blocksOnError() || reachability.mayRecoverSoon(step);
        }
        // A backlog of tenants that are at their limits cannot use a slot.
        return !intake.quiet() && !Backpressure.stuck(this, memory) && ledger.heldBack() == 0;
    }

    /** The slots to keep from lower lanes for the next message of each ordered group, which is a round trip away. */
    int keptSlots(Step step) {
        return ledger.handovers() + (step.dueOrWakeAt(nextOfGroupDueBy) ? 0 : 1);
    }

    int id() {
        return id;
    }

    int concurrency() {
        return concurrency;
    }

    boolean draining() {
        return draining;
    }

    /** As of the last {@link #admit}. */
    Allowance allowance() {
        return allowance;
    }

    ReadyWork readyWork() {
        return readyWork;
    }

    SuspectTurn suspectTurn() {
        return suspectTurn;
    }

    Overflow overflow() {
        return overflow;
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

    private void advanceHeld(Step step) {
        boolean halted = HALTED.contains(standing.reason().cause().state());
        if (halted || pipeline.overflow() == null) {
            ledger.releaseLongHeld(MAX_HOLD + readyWork.fillTime(), halted, step);
        } else if (!draining) {
            overflow.advance(step);
        }
        for (SettleCall call : ledger.advance(memory.tight(), step)) {
            outbox.accept(new Command.Settle(id, pipeline, call));
        }
    }

    private void note(LedgerEvent event, Step step) {
        if (event instanceof LedgerEvent.Settled settled) {
            tally.settled(settled.fate());
        } else if (event instanceof LedgerEvent.LeaseLost lost) {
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
