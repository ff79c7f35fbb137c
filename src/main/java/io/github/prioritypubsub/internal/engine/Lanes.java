package io.github.prioritypubsub.internal.engine;

import static java.util.Objects.requireNonNull;

import io.github.prioritypubsub.internal.engine.admission.Admission;
import io.github.prioritypubsub.internal.engine.admission.Caps;
import io.github.prioritypubsub.internal.engine.admission.LaneLimits;
import io.github.prioritypubsub.internal.engine.step.Step;
import io.github.prioritypubsub.internal.queue.Limits;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;

/** The lanes by id: those of the current lineup in priority order, and removed ones until they have drained. */
final class Lanes {
    private final Admission admission;
    private final HeldMemory memory;
    private final Consumer<Command> outbox;
    private final Map<Integer, Lane> byId = new LinkedHashMap<>();
    private final Map<String, Lane> byName = new HashMap<>();
    private final List<Lane> removed = new ArrayList<>();
    private final Sleepers sleepers = new Sleepers();
    private List<Lane> served = List.of();
    private PausesEverywhere pauses = PausesEverywhere.NONE;
    private int nextId;

    Lanes(Admission admission, HeldMemory memory, Consumer<Command> outbox) {
        this.admission = admission;
        this.memory = memory;
        this.outbox = outbox;
    }

    /** Keeps the lanes whose queue stays, makes one for each new queue, and drains the others. */
    void arrange(Lineup lineup, long now) {
        sleepers.wakeAll();
        Map<String, Lane> before = new TreeMap<>(byName);
        byName.clear();
        List<Lane> after = new ArrayList<>();
        for (Pipeline pipeline : lineup.pipelines()) {
            Caps caps = pipeline.policy().caps();
            Lane lane = before.get(pipeline.name());
            if (lane != null && lane.pipeline().source().equals(pipeline.source())) {
                before.remove(pipeline.name());
                admission.change(lane.limits(), caps, pipeline.subscriber());
            } else {
                LaneLimits limits = admission.newLimits(pipeline.name(), caps, pipeline.subscriber());
                Lane replaced = lane;
                lane = new Lane(
                        nextId++,
                        pipeline,
                        limits,
                        new Tenancy(name -> named(name).map(Lane::tenancy)),
                        memory,
                        outbox,
                        now);
                byId.put(lane.id(), lane);
                if (replaced != null) {
                    lane.keepPauseOf(replaced);
                }
            }
            lane.configure(pipeline, after.size(), lineup.settings().concurrency());
            applyPauses(lane);
            after.add(lane);
            byName.put(lane.name(), lane);
        }
        for (Lane lane : before.values()) {
            lane.drain(now);
            removed.add(lane);
        }
        served = List.copyOf(after);
        sleepers.arrange(served);
        admission.arrange(
                lineup.settings().concurrency(),
                served.stream().map(Lane::limits).toList());
    }

    void setPausesEverywhere(PausesEverywhere changed) {
        pauses = changed;
        served.forEach(this::applyPauses);
    }

    void opened(int id, Limits limits) {
        Lane lane = wake(id);
        lane.opened(limits);
        applyPauses(lane);
    }

    /** Returns whether a lease was found lost. */
    boolean advance(Step step) {
        boolean lostLease = false;
        for (Lane lane : active()) {
            lostLease |= lane.advance(step);
            if (lane.drained() && removed.remove(lane)) {
                byId.remove(lane.id());
                outbox.accept(new Command.Close(lane.id(), lane.pipeline()));
            }
        }
        return lostLease;
    }

    /** The lane that a report is about. A lane is kept for as long as one can come. */
    Lane wake(int id) {
        Lane lane = requireNonNull(byId.get(id));
        sleepers.wake(lane);
        return lane;
    }

    /** Those that are awake or draining. The others hold nothing. */
    List<Lane> active() {
        if (removed.isEmpty()) {
            return sleepers.awake();
        }
        List<Lane> active = new ArrayList<>(removed);
        active.addAll(sleepers.awake());
        return active;
    }

    Sleepers sleepers() {
        return sleepers;
    }

    Optional<Lane> named(String name) {
        return Optional.ofNullable(byName.get(name));
    }

    boolean serves(Lane lane) {
        return lane.position() < served.size() && served.get(lane.position()).equals(lane);
    }

    List<Lane> served() {
        return served;
    }

    Collection<Lane> all() {
        return Collections.unmodifiableCollection(byId.values());
    }

    private void applyPauses(Lane lane) {
        lane.limits().setSharedPause(pauses.of(lane));
        lane.cancelReceivesIfPaused();
    }
}
