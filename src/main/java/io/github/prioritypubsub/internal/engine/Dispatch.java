package io.github.prioritypubsub.internal.engine;

import io.github.prioritypubsub.api.Poller;
import io.github.prioritypubsub.internal.engine.admission.Admission;
import io.github.prioritypubsub.internal.engine.step.Nanos;
import io.github.prioritypubsub.internal.engine.step.Notice;
import io.github.prioritypubsub.internal.engine.step.Step;
import io.github.prioritypubsub.internal.poller.SparsePoller;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the next job. It leaves out the lanes that their limits refuse, has the poller rank the rest, serves any lane
 * that is past its {@code max_wait}, and then walks down the ranking until a lane has work or may have some. It does
 * this again after every start, and records why it passed each lane over.
 */
final class Dispatch {
    /** After this many empty queues in a row, those below that were never received from are all tried at once. */
    private static final int EMPTY_RUN = 2;

    /** Other holders of the memory budget free their share without telling the scheduler. */
    private static final long MEMORY_CHECK = Nanos.millis(20);

    /** Time alone can bring a lane to the front, where it may preempt. Under long jobs, nothing else would show that. */
    private static final long RANKING_CHECK = Nanos.millis(50);

    private final Lanes lanes;
    private final Sleepers sleepers;
    private final Admission admission;
    private final HeldMemory memory;
    private final Jobs jobs;
    private final Refills refills;
    private final ToIntFunction<Lane> preemptible;

    /** The lanes that are awake and that no limit refuses, in config order. */
    private final List<Lane> admitted = new ArrayList<>();

    private int prefetch;
    private boolean inConfigOrder;

    /** Free slots that wait for a message that is on its way. */
    private int keptSlots;

    /** The lane at which the walk stopped, if it did. */
    private @Nullable Lane stoppedAt;

    /** Whether the lanes behind that one share its wait to be shown empty. */
    private boolean sharingWait;

    Dispatch(Lanes lanes, Admission admission, HeldMemory memory, Jobs jobs, Refills refills) {
        this.lanes = lanes;
        this.admission = admission;
        this.memory = memory;
        this.jobs = jobs;
        this.refills = refills;
        sleepers = lanes.sleepers();
        preemptible = jobs::preemptible;
    }

    void advance(Lineup lineup, Step step) {
        prefetch = lineup.settings().prefetch();
        inConfigOrder = lineup.poller() instanceof SparsePoller sparse && sparse.keepsConfigOrder();
        sleepers.wakeOverdue(step);
        boolean again;
        do {
            again = serveOnce(lineup.poller(), step);
        } while (again);
        for (Lane lane : sleepers.awake()) {
            if (lane.overflow().looksPastTenants(step.now())) {
                refills.refill(lane, 0, prefetch, step);
            }
        }
        if (lineup.poller() instanceof SparsePoller) {
            int backlogAt =
                    inConfigOrder && stoppedAt != null && !sharingWait ? stoppedAt.position() : Integer.MAX_VALUE;
            sleepers.putIdleToSleep(backlogAt, jobs, step.now());
        }
    }

    /** Whether some lane could start more, if its shared limits had the permits. */
    boolean anyHungry() {
        for (Lane lane : sleepers.awake()) {
            if (lane.limits().hungry()) {
                return true;
            }
        }
        return false;
    }

    /** Records for each sleeping lane the reason that the last step would have given it. */
    void explainSleepers() {
        Step reading = new Step(sleepers.steppedAt());
        admission.countSlots(lanes.served(), Lane::limits, preemptible);
        for (Lane lane : sleepers.asleep()) {
            if (!lane.admit(reading)) {
                continue;
            }
            if (inConfigOrder && stoppedAt != null && stoppedAt.position() < lane.position()) {
                lane.standing().recordBehind(stoppedAt, admission.slots(), reading.now());
            } else {
                lane.standing().recordOwn(admission.slots(), reading.now());
            }
        }
    }

    /** Returns whether to begin again, because a job started or lanes woke. */
    private boolean serveOnce(Poller poller, Step step) {
        Optional<Lane> preemptor = jobs.takePreemptor();
        if (preemptor.isPresent()) {
            sleepers.wakeParked(step);
        }
        admit(step);
        List<Lane> ranking = rank(poller, step);
        if (preemptor.isPresent()) {
            serveDownTo(preemptor.get(), ranking, step);
            return true;
        }
        return serveOverdue(step) || walk(ranking, step);
    }

    private void admit(Step step) {
        admitted.clear();
        keptSlots = 0;
        stoppedAt = null;
        admission.countSlots(sleepers.awake(), Lane::limits, preemptible);
        for (Lane lane : sleepers.awake()) {
            if (lane.admit(step)) {
                admitted.add(lane);
            }
        }
    }

    private List<Lane> rank(Poller poller, Step step) {
        try {
            List<Lane> ranking = new ArrayList<>(admitted.size());
            for (Poller.Queue queue : poller.rank(new ArrayList<>(admitted))) {
                // A poller may return a lane that it kept from an earlier ranking, even one from before a reload.
                if (queue instanceof Lane lane
                        && lanes.serves(lane)
                        && lane.allowance().refusal() == null) {
                    ranking.add(lane);
                }
            }
            return ranking;
        } catch (RuntimeException | LinkageError | AssertionError | StackOverflowError e) {
            step.notice(
                    Notice.Event.POLLER_FAILED, poller.getClass().getName(), "failed, so config order applies: " + e);
            return List.copyOf(admitted);
        }
    }

    /** Keeps a slot that was freed for {@code preemptor} from lower lanes, which may be overdue or rank ahead by now. */
    private void serveDownTo(Lane preemptor, List<Lane> ranking, Step step) {
        walk(
                ranking.stream()
                        .filter(lane -> lane.position() <= preemptor.position())
                        .toList(),
                step);
    }

    /** Gives one slot to each lane that is past its {@code max_wait}, the longest overdue first. Returns on a start. */
    private boolean serveOverdue(Step step) {
        List<Lane> overdue = new ArrayList<>(0);
        for (Lane lane : admitted) {
            if (step.dueOrWakeAt(lane.dueAt())) {
                overdue.add(lane);
            }
        }
        if (overdue.isEmpty()) {
            return false;
        }
        overdue.sort(Comparator.comparingLong(Lane::dueAt));
        for (Lane lane : overdue) {
            if (slots(lane) > 0) {
                if (lane.ledger().ready() > 0) {
                    jobs.start(lane, true, step);
                    return true;
                }
                refills.refill(lane, 1, 0, step);
                // Its slot waits for the answer, while the other slots go on.
                keptSlots += !lane.reachability().failing() && lane.holdsLower(step) ? 1 : 0;
            }
        }
        return false;
    }

    /** Returns whether to begin again, because a job started or lanes woke. */
    private boolean walk(List<Lane> ranking, Step step) {
        int emptyRun = 0;
        boolean outOfMemory = false;
        for (int i = 0; i < ranking.size() && !sleepers.anyParkedAbove(ranking.get(i)); i++) {
            Lane lane = ranking.get(i);
            boolean probablyEmpty = probablyEmpty(lane, emptyRun);
            // Lanes below one that lacks memory receive nothing, but start what they hold, which frees some.
            if (!outOfMemory) {
                refills.refill(lane, reach(lane), prefetch, step);
            }
            boolean noneFits = memory.fitting(lane) == 0;
            int readyJobs = lane.readyWork().jobs(slots(lane) > 0, noneFits, step);
            if (readyJobs > 0 && slots(lane) > 0) {
                jobs.start(lane, false, step);
                return true;
            }
            boolean hasWork = readyJobs > 0 || lane.holdsLower(step);
            boolean starved = readyJobs == 0 && noneFits;
            if (starved) {
                step.wakeAt(step.now() + MEMORY_CHECK);
            }
            if (slots(lane) > 0 && hasWork && (starved || outOfMemory)) {
                lane.standing().record(memory);
                memory.noticeShortage(lane, step);
            } else {
                lane.standing().recordOwn(admission.slots(), step.now());
            }
            if (hasWork && !starved) {
                stoppedAt = lane;
                sharingWait = probablyEmpty && !lane.reachability().failing();
                if (sharingWait && sleepers.wakeParked(step)) {
                    return true;
                }
                preempt(lane, readyJobs, ranking.subList(0, i), step);
                hold(lane, ranking.subList(i + 1, ranking.size()), emptyRun, step);
                return false;
            }
            outOfMemory |= hasWork;
            keptSlots += lane.keptSlots(step);
            emptyRun += lane.intake().quiet() ? 1 : 0;
        }
        return sleepers.wakeParked(step);
    }

    /** Frees a slot for each job that {@code lane} has in hand, from the lowest lanes that allow it. */
    private void preempt(Lane lane, int readyJobs, List<Lane> rankedAhead, Step step) {
        int needed = Math.min(readyJobs, reach(lane)) - jobs.beingCancelled();
        for (; needed > 0 && jobs.canPreemptAny(); needed--) {
            Optional<Lane> victim = sleepers.awake().stream()
                    .filter(other -> other.position() > lane.position())
                    .filter(other -> jobs.canPreempt(other) && !rankedAhead.contains(other))
                    .max(Comparator.comparingInt(Lane::position));
            if (victim.isEmpty()) {
                return;
            }
            jobs.preempt(victim.get(), lane, step);
        }
    }

    /**
     * Makes the lanes {@code behind} wait for {@code ahead}. Showing that a queue is empty takes a grace period. So if it
     * is probably empty, those right behind it that probably are too get their receives now, and share the one wait.
     */
    private void hold(Lane ahead, List<Lane> behind, int emptyRun, Step step) {
        boolean checking = sharingWait;
        for (Lane lane : behind) {
            checking = checking && probablyEmpty(lane, emptyRun);
            if (checking) {
                refills.refill(lane, reach(lane), prefetch, step);
            }
            lane.standing().recordBehind(ahead, admission.slots(), step.now());
            if (lane.position() < ahead.position() && jobs.canPreemptAny()) {
                step.wakeAt(step.now() + RANKING_CHECK);
            }
        }
    }

    private boolean probablyEmpty(Lane lane, int emptyRun) {
        return lane.ledger().ready() == 0
                && (lane.intake().lastSeenEmpty()
                        || (!lane.intake().everReceived()
                                && emptyRun + sleepers.restingAbove(lane, EMPTY_RUN) >= EMPTY_RUN));
    }

    /** The free slots that the lane may take. */
    private int slots(Lane lane) {
        return Math.max(
                0,
                Math.min(admission.slots().free() - keptSlots, lane.allowance().starts()));
    }

    /** The free slots that the lane may take, and those that it may get by preempting. */
    private int reach(Lane lane) {
        return slots(lane) + lane.allowance().reach() - lane.allowance().starts();
    }
}
