package io.github.prioritypubsub.internal.engine;

import static java.util.Objects.requireNonNull;

import io.github.prioritypubsub.internal.engine.admission.Permit;
import io.github.prioritypubsub.internal.engine.ledger.HeldMessage;
import io.github.prioritypubsub.internal.engine.ledger.Ledger;
import io.github.prioritypubsub.internal.engine.ledger.Setbacks;
import io.github.prioritypubsub.internal.engine.step.Nanos;
import io.github.prioritypubsub.internal.engine.step.Notice;
import io.github.prioritypubsub.internal.engine.step.Step;
import io.github.prioritypubsub.internal.job.JobResult;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;

/** The jobs that hold a slot. */
final class Jobs {
    /** How long a cancelled job is waited for. A plug-in may ignore the interrupt, and never end. */
    private static final long CANCEL_PATIENCE = Nanos.millis(500);

    /** A message that has been preempted this often runs to its end. */
    private static final int MAX_PREEMPTIONS = 3;

    private final Consumer<Command> outbox;
    private final Outcomes outcomes;

    /** In order of start. */
    private final Map<Long, Job> running = new LinkedHashMap<>();

    private final Set<Long> cancelled = new HashSet<>();

    /** The cancelled jobs that are still expected to end soon. */
    private final Map<Long, Long> cancelledAt = new LinkedHashMap<>();

    /** The ids of the jobs that may be preempted, under their queue's name, since a reload can replace its lane. */
    private final Map<String, TreeSet<Long>> preemptible = new HashMap<>();

    /** The lane that each preempted job makes room for, until the job has ended. */
    private final Map<Long, Lane> preemptedFor = new HashMap<>();

    /** One entry for each slot that preemption has freed since the last dispatch. */
    private final Deque<Lane> freedFor = new ArrayDeque<>();

    private long nextId;

    Jobs(Consumer<Command> outbox, Outcomes outcomes) {
        this.outbox = outbox;
        this.outcomes = outcomes;
    }

    /** Starts the lane's next job. One that was {@code owed} to the lane by its {@code max_wait} is never preempted. */
    void start(Lane lane, boolean owed, Step step) {
        Pipeline pipeline = lane.pipeline();
        Ledger ledger = lane.ledger();
        List<HeldMessage> messages = ledger.start(
                Math.min(
                        pipeline.subscriber().shape().maxMessages(),
                        lane.limits().mostMessages(step.now())),
                step);
        Permit permit = lane.limits().start(messages.get(0).message(), messages.size(), step.now());
        Job job = new Job(
                nextId++, lane, pipeline, messages, permit, lane.limits().crashes());
        running.put(job.id(), job);
        lane.started(messages.size(), step.now());
        if (pipeline.policy().preemptible() && !owed && rarelyPreempted(job)) {
            preemptible.computeIfAbsent(lane.name(), key -> new TreeSet<>()).add(job.id());
        }
        Command.Parcel[] parcels = new Command.Parcel[messages.size()];
        for (int i = 0; i < parcels.length; i++) {
            parcels[i] = new Command.Parcel(
                    messages.get(i).message(), messages.get(i).delivery().defect());
        }
        outbox.accept(new Command.Deliver(job.id(), pipeline, List.of(parcels)));
    }

    void accepted(long id, Step step) {
        Job job = running.get(id);
        if (job != null) {
            job.lane().limits().accepted(job.permit(), step);
            job.messages().forEach(held -> job.lane().suspectTurn().accepted(held, step));
        }
    }

    /** Cancels the async jobs that have lost their leases, so that no callback settles a later attempt's message. */
    void cancelLeaseless(Step step) {
        for (Job job : running.values()) {
            if (!job.pipeline().subscriber().shape().holdsThread()
                    && job.messages().stream().anyMatch(HeldMessage::leaseLost)
                    && !cancelled.contains(job.id())) {
                cancel(job, step);
            }
        }
    }

    /** Closes the job's request. Its slot and messages are freed only once it has ended, so nothing runs twice at once. */
    void cancel(Job job, Step step) {
        protect(job);
        cancelled.add(job.id());
        if (cancelledAt.putIfAbsent(job.id(), step.now()) == null) {
            step.wakeAt(step.now() + CANCEL_PATIENCE);
            outbox.accept(new Command.Cancel(job.id()));
        }
    }

    /** Cancels the youngest job of {@code lane} that may be preempted. */
    void preempt(Lane lane, Lane forLane, Step step) {
        Job job = requireNonNull(
                running.get(requireNonNull(preemptible.get(lane.name())).last()));
        cancel(job, step);
        preemptedFor.put(job.id(), forLane);
        for (HeldMessage held : job.messages()) {
            lane.ledger().setbacks().preempted(held.message());
            lane.tally().preempted();
            step.notice(
                    Notice.Event.PREEMPTED,
                    held.message(),
                    "is preempted for " + forLane.name() + ", and will run again");
        }
    }

    /** Cancels the jobs that count against a shared limit whose permits this replica is about to lose. */
    void cancelHolders(String limit, Step step) {
        for (Job job : running.values()) {
            if (job.permit().holds(limit) && !cancelled.contains(job.id())) {
                cancel(job, step);
                step.notice(
                        Notice.Event.PERMIT_LAPSED,
                        job.messages().get(0).message(),
                        "is cancelled and will run again, as the store did not renew its permit of the limit " + limit);
            }
        }
    }

    /** Stops waiting for cancelled jobs that do not end. They keep their slots and leases, unless {@code stopping}. */
    void advance(boolean stopping, Step step) {
        while (!cancelledAt.isEmpty()) {
            Map.Entry<Long, Long> oldest = cancelledAt.entrySet().iterator().next();
            if (!step.dueOrWakeAt(oldest.getValue() + CANCEL_PATIENCE)) {
                return;
            }
            long id = oldest.getKey();
            cancelledAt.remove(id);
            if (stopping) {
                finish(id, JobResult.CANCELLED, step);
            }
        }
    }

    /** Returns the job, unless it was cancelled. */
    Optional<Job> finish(long id, JobResult reported, Step step) {
        Job job = running.remove(id);
        if (job == null) {
            return Optional.empty();
        }
        protect(job);
        boolean wasCancelled = cancelled.remove(id);
        if (wasCancelled) {
            cancelledAt.remove(id);
            Optional.ofNullable(preemptedFor.remove(id)).ifPresent(freedFor::add);
        }
        JobResult result = wasCancelled ? JobResult.CANCELLED : reported;
        JobResult overall = result.overall(job.messages().size());
        job.lane().limits().end(job.permit(), overall, step);
        for (HeldMessage held : job.messages()) {
            held.tenant().ended(step.now());
        }
        job.lane().tally().jobEnded(overall, step.now());
        outcomes.apply(job, result, step);
        return wasCancelled ? Optional.empty() : Optional.of(job);
    }

    /** Oldest first. */
    Collection<Job> running() {
        return Collections.unmodifiableCollection(running.values());
    }

    /** How many of the lane's slots a higher lane may count as free. */
    int preemptible(Lane lane) {
        if (preemptible.isEmpty() && cancelledAt.isEmpty()) {
            return 0;
        }
        TreeSet<Long> ids = preemptible.get(lane.name());
        int count = ids == null ? 0 : ids.size();
        for (long id : cancelledAt.keySet()) {
            count += requireNonNull(running.get(id)).lane().name().equals(lane.name()) ? 1 : 0;
        }
        return count;
    }

    /** Whether the lane has a job to {@link #preempt}. */
    boolean canPreempt(Lane lane) {
        return preemptible.containsKey(lane.name());
    }

    boolean canPreemptAny() {
        return !preemptible.isEmpty();
    }

    /** The lane for which a slot has just been freed by preemption. Each such slot is reported once. */
    Optional<Lane> takePreemptor() {
        return Optional.ofNullable(freedFor.poll());
    }

    /** How many slots are about to come free. */
    int beingCancelled() {
        return cancelledAt.size();
    }

    private static boolean rarelyPreempted(Job job) {
        Setbacks setbacks = job.lane().ledger().setbacks();
        return job.messages().stream().allMatch(held -> setbacks.preemptions(held.message()) < MAX_PREEMPTIONS);
    }

    private void protect(Job job) {
        TreeSet<Long> ids = preemptible.get(job.lane().name());
        if (ids != null && ids.remove(job.id()) && ids.isEmpty()) {
            preemptible.remove(job.lane().name());
        }
    }
}
