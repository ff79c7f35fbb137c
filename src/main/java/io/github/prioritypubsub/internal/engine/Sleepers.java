package io.github.prioritypubsub.internal.engine;

import io.github.prioritypubsub.internal.engine.step.Nanos;
import io.github.prioritypubsub.internal.engine.step.Step;
import io.github.prioritypubsub.internal.poller.SparsePoller;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps idle lanes out of the steps, so that a step costs the same however many there are. A lane that holds nothing
 * sleeps in one of two ways. It <i>rests</i> while its queue is quiet and its receive is open, until the answer comes.
 * It is <i>parked</i> while it has no receive and waits behind a backlog, until the walk gets past that.
 */
final class Sleepers {
    private static final Comparator<Lane> BY_POSITION = Comparator.comparingInt(Lane::position);

    private final List<Lane> awake = new ArrayList<>();
    private final NavigableSet<Lane> resting = new TreeSet<>(BY_POSITION);
    private final List<Lane> parked = new ArrayList<>();
    private int firstParked = Integer.MAX_VALUE;
    private long parkedDueAt = Nanos.NEVER;

    /** The time of the last step. Had a message come to a resting lane by then, the lane would have woken. */
    private long steppedAt;

    /** The served lanes that take part in a step, in config order. */
    List<Lane> awake() {
        return awake;
    }

    long steppedAt() {
        return steppedAt;
    }

    /** Call it only when all are awake, since a lane's position must not change while it sleeps. */
    void arrange(List<Lane> served) {
        awake.clear();
        awake.addAll(served);
    }

    /** Ends a step. {@code backlog} is the lane whose work stopped the walk, if one did. */
    void putIdleToSleep(@Nullable Lane backlog, SparsePoller poller, Jobs jobs, long now) {
        steppedAt = now;
        for (int i = awake.size() - 1; i >= 0; i--) {
            Lane lane = awake.get(i);
            // After a reload, the jobs that can be preempted under its name may be those of the lane that it replaced.
            if (!lane.idle(now) || jobs.preemptible(lane) > 0) {
                continue;
            }
            if (lane.intake().resting(now)) {
                resting.add(awake.remove(i));
            } else if (backlog != null && lane.alwaysBehind(backlog, poller) && receivesOnlyIfReached(lane, now)) {
                parked.add(awake.remove(i));
                firstParked = Math.min(firstParked, lane.position());
                parkedDueAt = Math.min(parkedDueAt, lane.dueAt());
            }
        }
    }

    /** Call it before a lane is told any news. */
    void wake(Lane lane) {
        if (!resting.isEmpty() && !lane.draining() && resting.remove(lane)) {
            lane.wasQuietAt(steppedAt);
            awake.add(-Collections.binarySearch(awake, lane, BY_POSITION) - 1, lane);
        }
    }

    /** Brings the parked lanes into the step if the {@code max_wait} of one has run out. */
    void wakeOverdue(Step step) {
        if (step.dueOrWakeAt(parkedDueAt)) {
            wakeParked(step);
        }
    }

    boolean anyParkedAbove(Lane lane) {
        return firstParked < lane.position();
    }

    /** Brings the parked lanes into the step, and returns whether there were any. */
    boolean wakeParked(Step step) {
        if (parked.isEmpty()) {
            return false;
        }
        parked.forEach(lane -> lane.advance(step));
        unpark();
        return true;
    }

    /** Call it between steps, before the lineup changes or the lanes drain. */
    void wakeAll() {
        List.copyOf(resting).forEach(this::wake);
        unpark();
    }

    /** How many lanes rest above this one, counted up to {@code most}. */
    int restingAbove(Lane lane, int most) {
        return (int) resting.headSet(lane).stream().limit(most).count();
    }

    /** The sleeping lanes, brought up to the last step so that status can read them. */
    List<Lane> asleep() {
        resting.forEach(lane -> lane.wasQuietAt(steppedAt));
        return Stream.concat(resting.stream(), parked.stream()).toList();
    }

    private static boolean receivesOnlyIfReached(Lane lane, long now) {
        return lane.intake().unwatched() && lane.pipeline().overflow() == null && now < lane.dueAt();
    }

    private void unpark() {
        awake.addAll(parked);
        awake.sort(BY_POSITION);
        parked.clear();
        firstParked = Integer.MAX_VALUE;
        parkedDueAt = Nanos.NEVER;
    }
}
