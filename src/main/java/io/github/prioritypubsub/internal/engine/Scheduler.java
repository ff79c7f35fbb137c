package io.github.prioritypubsub.internal.engine;

import io.github.prioritypubsub.api.Outcome;
import io.github.prioritypubsub.internal.engine.admission.Admission;
import io.github.prioritypubsub.internal.engine.step.Nanos;
import io.github.prioritypubsub.internal.engine.step.Step;
import io.github.prioritypubsub.internal.job.JobResult;
import io.github.prioritypubsub.internal.job.Subscriber;
import io.github.prioritypubsub.internal.memory.MemoryBudget;
import io.github.prioritypubsub.internal.poller.SparsePoller;
import io.github.prioritypubsub.internal.queue.BrokerException;
import io.github.prioritypubsub.internal.queue.Delivery;
import io.github.prioritypubsub.internal.queue.Limits;
import io.github.prioritypubsub.internal.queue.Result;
import io.github.prioritypubsub.internal.sharing.Bid;
import io.github.prioritypubsub.internal.sharing.Grant;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Every decision of the engine, as a state machine with no I/O, threads or clock. A caller makes a {@link Step}, reports
 * what happened, calls {@link #advance}, and carries out the commands that it returns. Not thread-safe.
 */
public final class Scheduler {
    /** Nothing is received until every queue and subscriber has answered once, or this long has passed. */
    private static final long START_UP = Nanos.millis(15_000);

    private final List<Command> outbox = new ArrayList<>();
    private final Admission admission = new Admission();
    private final Standstills standstills = new Standstills();
    private final IdentityHashMap<Command.Probe, Pipeline> openProbes = new IdentityHashMap<>();
    private final HeldMemory memory;
    private final Lanes lanes;
    private final Jobs jobs;
    private final Outcomes outcomes;
    private final Refills refills;
    private final Dispatch dispatch;
    private Lineup lineup;
    private long begunAt = Nanos.NEVER;
    private boolean anyStarted;
    private boolean ended;
    private @Nullable Shutdown shutdown;
    private @Nullable BrokerException startFailure;

    public Scheduler(Lineup lineup, MemoryBudget budget, RandomGenerator random) {
        this.lineup = lineup;
        memory = new HeldMemory(budget);
        lanes = new Lanes(admission, memory, outbox::add);
        outcomes = new Outcomes(outbox::add, random);
        jobs = new Jobs(outbox::add, outcomes);
        refills = new Refills(admission.slots(), memory, outbox::add);
        dispatch = new Dispatch(lanes, admission, memory, jobs, refills);
        lanes.arrange(lineup, 0);
    }

    /** Decides all that can be decided now, and returns the commands of this step. */
    public List<Command> advance(Step step) {
        standstills.advance(step);
        for (String lapsingLimit : admission.shared().advance(step)) {
            jobs.cancelHolders(lapsingLimit, step);
        }
        if (shutdown == null) {
            serve(step);
        } else if (!ended) {
            shutdown.cancelLateJobs(step);
            keepUp(step);
            lanes.served().forEach(lane -> lane.standing().record(Standing.STOPPING));
            ended = shutdown.complete(step);
        }
        List<Bid> bids = ended ? List.of() : admission.shared().bidsDue(shutdown == null && dispatch.anyHungry(), step);
        if (!bids.isEmpty()) {
            outbox.add(new Command.SendBids(bids));
        }
        List<Command> commands = List.copyOf(outbox);
        outbox.clear();
        return commands;
    }

    /** Changes the queues and settings. Running jobs finish under their old ones. Returns false once stopping. */
    public boolean change(Lineup changed, Step step) {
        if (shutdown == null) {
            lineup = changed;
            anyStarted = true;
            lanes.arrange(changed, step.now());
        }
        return shutdown == null;
    }

    public void opened(Command.Open open, Limits limits) {
        lanes.opened(open.lane(), limits);
    }

    public void openFailed(Command.Open open, BrokerException failure, Step step) {
        boolean hopeless =
                failure.kind() == BrokerException.Kind.MISSING || failure.kind() == BrokerException.Kind.REFUSED;
        if (hopeless && !anyStarted && shutdown == null) {
            startFailure = new BrokerException(
                    failure.kind(), "queue " + open.pipeline().name() + ": " + failure.getMessage(), failure);
            stop(step);
        }
        lanes.wake(open.lane()).failed(failure, step);
    }

    /** {@code arrivedAt} is when the answer began to arrive. It may then have waited for memory. */
    public void received(
            Command.Receive receive, List<Delivery> deliveries, long arrivedAt, Instant wallClock, Step step) {
        Lane lane = lanes.wake(receive.lane());
        refills.answered(lane);
        if (lane.reachability().failing()) {
            // Each queue backs off on its own, so a low one can be the first to find their server back.
            lanes.active().stream()
                    .filter(other ->
                            other.pipeline().server().equals(lane.pipeline().server()))
                    .forEach(other -> other.reachability().serverMayBeBack(step.now()));
        }
        standstills.advance(step);
        long leaseEnd = standstills.leaseEnd(
                receive.asked(), arrivedAt, lane.broker().leasing().first());
        lane.received(receive.asked(), deliveries, leaseEnd, wallClock, step);
        // Charged at once, since the caller is about to free its own charge for the answer.
        memory.count(lanes.active());
    }

    /** A receive that is still open is working through messages that are not due. */
    public void passingOver(Command.Receive receive, Step step) {
        lanes.wake(receive.lane()).intake().passingOver(step);
    }

    public void receiveFailed(Command.Receive receive, BrokerException failure, Step step) {
        Lane lane = lanes.wake(receive.lane());
        lane.intake().failed(receive.asked());
        lane.failed(failure, step);
    }

    /** The job goes on, but its request has ended. */
    public void accepted(Command.Deliver deliver, Step step) {
        jobs.accepted(deliver.job(), step);
    }

    public void finished(Command.Deliver deliver, JobResult result, Step step) {
        Optional<Job> job = jobs.finish(deliver.job(), result, step);
        Outcome outcome = result.outcome();
        // A job that was turned away says nothing of how fast messages are used up.
        if (job.isPresent() && !(outcome instanceof Outcome.Unavailable || outcome instanceof Outcome.Busy)) {
            refills.jobEnded(job.get(), step.now());
        }
    }

    public void deadLettered(Command.WriteDeadLetter write, @Nullable BrokerException failure, Step step) {
        outcomes.deadLettered(write, failure, step);
    }

    public void moved(Command.Move move, Map<Integer, String> refused, Step step) {
        lanes.wake(move.lane()).overflow().moved(move.move(), refused, step);
    }

    public void moveFailed(Command.Move move, BrokerException failure, Step step) {
        lanes.wake(move.lane()).overflow().failed(move.move(), failure, step);
    }

    public void settled(Command.Settle settle, List<Result> results, Step step) {
        lanes.wake(settle.lane()).settled(settle.call(), results, null, step);
    }

    public void settleFailed(Command.Settle settle, BrokerException failure, Step step) {
        List<Result> results = Collections.nCopies(settle.call().deliveries().size(), Result.RETRYABLE);
        lanes.wake(settle.lane()).settled(settle.call(), results, failure, step);
    }

    public void probed(Command.Probe probe, Optional<String> problem, Step step) {
        openProbes.remove(probe);
        admission.probed(probe.subscriber(), problem, step);
    }

    public void granted(Command.SendBids sent, List<Grant> grants, Step step) {
        admission.shared().granted(sent.bids(), grants, step);
    }

    public void bidsFailed(String why, Step step) {
        admission.shared().failed(why, step);
    }

    /** Keeps to the {@code slots} that the host's limits carry. {@code advice} names the limit, and how to raise it. */
    public void hostCarries(int slots, String advice, Step step) {
        admission.slots().limitTo(slots, advice, step);
    }

    /** Work that was asked for at {@code askedAt} found no thread. */
    public void hostExhausted(long askedAt, String advice, Step step) {
        admission.slots().exhausted(askedAt, advice, step);
    }

    /** Returns whether there is such a queue. */
    public boolean setPaused(String queue, boolean paused) {
        Optional<Lane> lane = lanes.named(queue);
        lane.ifPresent(found -> {
            found.limits().setPaused(paused);
            found.cancelReceivesIfPaused();
        });
        return lane.isPresent();
    }

    /** They also hold for queues that a later lineup adds. */
    public void setPausesEverywhere(PausesEverywhere pauses) {
        lanes.setPausesEverywhere(pauses);
    }

    /** Begins a graceful shutdown. A second call stops waiting. */
    public void stop(Step step) {
        if (shutdown == null) {
            lanes.sleepers().wakeAll();
            shutdown = new Shutdown(
                    lanes.all(), jobs, admission.shared(), lineup.settings().drainTimeout(), step);
        } else {
            shutdown.hurry(step);
        }
    }

    public void watchIdleSubscribers() {
        admission.watchIdleSubscribers();
    }

    /** How long no queue has given a message, no job has run, and no retry of its own has been waiting. */
    public Duration idleFor(long now) {
        explainSleepers();
        long since = Math.max(begunAt, Idleness.since(lanes.all()));
        return Duration.ofNanos(Math.max(0, now - since));
    }

    /** Those of the queues, served or draining, and those under which a job, a copy or a probe is still open. */
    public Set<Pipeline> pipelinesInUse() {
        Set<Pipeline> inUse = Collections.newSetFromMap(new IdentityHashMap<>());
        lanes.all().forEach(lane -> inUse.add(lane.pipeline()));
        jobs.running().forEach(job -> inUse.add(job.pipeline()));
        outcomes.writing().forEach(inUse::add);
        lanes.all().forEach(lane -> lane.overflow().writing().forEach(inUse::add));
        inUse.addAll(openProbes.values());
        return inUse;
    }

    public boolean ended() {
        return ended;
    }

    /** Frees its share of the memory budget, and returns the queues whose sources are still open. */
    public List<Pipeline> close() {
        memory.close();
        return lanes.all().stream().map(Lane::pipeline).toList();
    }

    public Optional<BrokerException> startFailure() {
        return Optional.ofNullable(startFailure);
    }

    public EngineStatus status(long now) {
        explainSleepers();
        return new EngineStatus(
                lineup.settings().concurrency(),
                shutdown != null,
                lanes.served().stream().map(lane -> Snapshots.of(lane, now)).toList(),
                jobs.running().stream().map(job -> Snapshots.of(job, now)).toList());
    }

    Collection<Lane> lanes() {
        return lanes.all();
    }

    private void serve(Step step) {
        for (Subscriber subscriber : admission.advance(step)) {
            probe(subscriber);
        }
        keepUp(step);
        if (begunAt == Nanos.NEVER
                && (lanes.served().stream().allMatch(Scheduler::answered) || step.dueOrWakeAt(START_UP))) {
            begunAt = step.now();
        }
        if (begunAt != Nanos.NEVER) {
            dispatch.advance(lineup, step);
            anyStarted |= admission.slots().running() > 0;
        } else {
            admission.countSlots(lanes.served(), Lane::limits, lane -> 0);
            for (Lane lane : lanes.served()) {
                lane.standing()
                        .record(Objects.requireNonNullElse(
                                lane.limits().allowance(step).refusal(), Standing.STARTING));
            }
        }
    }

    /** Does what is due for the jobs and messages in hand. */
    private void keepUp(Step step) {
        jobs.advance(shutdown != null, step);
        if (lanes.advance(step)) {
            jobs.cancelLeaseless(step);
        }
        memory.count(lanes.active());
    }

    private void explainSleepers() {
        if (lineup.poller() instanceof SparsePoller poller) {
            dispatch.explainSleepers(poller);
        }
    }

    private void probe(Subscriber subscriber) {
        Command.Probe probe = new Command.Probe(subscriber);
        lineup.pipelines().stream()
                .filter(pipeline -> pipeline.subscriber().equals(subscriber))
                .findAny()
                .ifPresent(pipeline -> openProbes.put(probe, pipeline));
        outbox.add(probe);
    }

    private static boolean answered(Lane lane) {
        return lane.limits().probed()
                && (lane.reachability().opened() || lane.reachability().failing());
    }
}
