package io.github.prioritypubsub.internal.engine;

import io.github.prioritypubsub.api.Poller;
import io.github.prioritypubsub.internal.engine.admission.Admission;
import io.github.prioritypubsub.internal.engine.admission.Slots;
import io.github.prioritypubsub.internal.engine.step.Nanos;
import io.github.prioritypubsub.internal.engine.step.Step;
import io.github.prioritypubsub.internal.poller.SparsePoller;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the next job. Of the lanes in the {@link Ranking} it serves any that is past its {@code max_wait}, and then
 * walks down them until one has work or may have some. It does this again after every start, and records why it passed
 * each lane over.
 */
final class Dispatch {
    /** Once the walk has passed this many empty queues, those that were never received from are all tried at once. */
    private static final int MANY_EMPTY = 2;

    /** Other holders of the memory budget free their share without telling the scheduler. */
    private static final long MEMORY_CHECK = Nanos.millis(20);

    /** Time alone can bring a lane to the front, where it may preempt. While long jobs run, no other step may come. */
    private static final long RANKING_CHECK = Nanos.millis(50);

    private final Lanes lanes;
    private final Sleepers sleepers;
    private final Slots allSlots;
    private final HeldMemory memory;
    private final Jobs jobs;
    private final Refills refills;
    private final Ranking ranking;

    private int prefetch;

    /** Free slots that wait for a message that is on its way. */
    private int keptSlots;

    /** The lane at which the walk stopped, if it did. */
    private @Nullable Lane stoppedAt;

    /** Whether that lane is probably empty, and holds the others only until a receive has shown it. */
    private boolean stoppedForCheck;

    Dispatch(Lanes lanes, Admission admission, HeldMemory memory, Jobs jobs, Refills refills) {
        this.lanes = lanes;
        this.memory = memory;
        this.jobs = jobs;
        this.refills = refills;
        sleepers = lanes.sleepers();
        allSlots = admission.slots();
        ranking = new Ranking(lanes, admission, jobs);
    }

    void advance(Lineup lineup, Step step) {
        prefetch = lineup.settings().prefetch();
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
        if (lineup.poller() instanceof SparsePoller poller) {
            sleepers.putIdleToSleep(stoppedForCheck ? null : stoppedAt, poller, jobs, step.now());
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
    void explainSleepers(SparsePoller poller) {
        Step reading = new Step(sleepers.steppedAt());
        ranking.countSlots(lanes.served());
        for (Lane lane : sleepers.asleep()) {
            if (!lane.admit(reading)) {
                continue;
            }
            if (stoppedAt != null && lane.alwaysBehind(stoppedAt, poller)) {
                lane.standing().recordBehind(stoppedAt, allSlots, reading.now());
            } else {
                lane.standing().recordOwn(allSlots, reading.now());
            }
        }
    }

    /** Returns whether to begin again, because a job started or lanes woke. */
    private boolean serveOnce(Poller poller, Step step) {
        Optional<Lane> preemptor = jobs.takePreemptor();
        if (preemptor.isPresent()) {
            sleepers.wakeParked(step);
        }
        keptSlots = 0;
        stoppedAt = null;
        List<Lane> admitted = ranking.admit(sleepers.awake(), step);
        List<Lane> ranked = ranking.rank(poller, step);
        if (preemptor.isPresent()) {
            serveDownTo(preemptor.get(), ranked, step);
            return true;
        }
        return serveOverdue(admitted, step) || walk(ranked, step);
    }

    /** Keeps a slot that was freed for {@code preemptor} from lower lanes, which may be overdue or rank ahead by now. */
    private void serveDownTo(Lane preemptor, List<Lane> ranked, Step step) {
        walk(
                ranked.stream()
                        .filter(lane -> lane.position() <= preemptor.position())
                        .toList(),
                step);
    }

    /** Gives each lane past its {@code max_wait} one slot, the longest overdue first. Returns whether a job started. */
    private boolean serveOverdue(List<Lane> admitted, Step step) {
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
    private boolean walk(List<Lane> ranked, Step step) {
        int emptyPassed = 0;
        boolean outOfMemory = false;
        for (int i = 0; i < ranked.size() && !sleepers.anyParkedAbove(ranked.get(i)); i++) {
            Lane lane = ranked.get(i);
            boolean probablyEmpty = probablyEmpty(lane, emptyPassed);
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
                lane.standing().recordOwn(allSlots, step.now());
            }
            if (hasWork && !starved) {
                stoppedAt = lane;
                stoppedForCheck = probablyEmpty && !lane.reachability().failing();
                if (stoppedForCheck && sleepers.wakeParked(step)) {
                    return true;
                }
                preempt(lane, readyJobs, ranked.subList(0, i), step);
                hold(lane, ranked.subList(i + 1, ranked.size()), emptyPassed, step);
                return false;
            }
            outOfMemory |= hasWork;
            keptSlots += lane.keptSlots(step);
            emptyPassed += lane.intake().quiet() ? 1 : 0;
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
     * Makes the lanes {@code behind} wait for {@code ahead}. Showing that a queue is empty takes a grace period, so a
     * row of lanes that are all probably empty get their receives together, and share one such wait.
     */
    private void hold(Lane ahead, List<Lane> behind, int emptyPassed, Step step) {
        boolean checking = stoppedForCheck;
        for (Lane lane : behind) {
            checking = checking && probablyEmpty(lane, emptyPassed);
            if (checking) {
                refills.refill(lane, reach(lane), prefetch, step);
            }
            lane.standing().recordBehind(ahead, allSlots, step.now());
            if (lane.position() < ahead.position() && jobs.canPreemptAny()) {
                step.wakeAt(step.now() + RANKING_CHECK);
            }
        }
    }

    private boolean probablyEmpty(Lane lane, int emptyPassed) {
        return lane.ledger().ready() == 0
                && (lane.intake().lastSeenEmpty()
                        || (!lane.intake().everReceived()
                                && emptyPassed + sleepers.restingAbove(lane, MANY_EMPTY) >= MANY_EMPTY));
    }

    /** The free slots that the lane may take. */
    private int slots(Lane lane) {
        return Math.max(
                0, Math.min(allSlots.free() - keptSlots, lane.allowance().starts()));
    }

    /** The free slots that the lane may take, and those that it may get by preempting. */
    private int reach(Lane lane) {
        return slots(lane) + lane.allowance().reach() - lane.allowance().starts();
    }
}
