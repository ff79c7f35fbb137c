package io.github.prioritypubsub.internal.engine.admission;

import io.github.prioritypubsub.internal.engine.step.Step;
import io.github.prioritypubsub.internal.job.Subscriber;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ToIntFunction;

/** The limits that queues share, or that depend on their order. */
public final class Admission {
    private final Slots slots = new Slots();
    private final SharedLimits shared = new SharedLimits();
    private final Map<Object, SubscriberHealth> healths = new LinkedHashMap<>();
    private boolean watchingIdle;

    /** The limits of a new queue. They apply once {@link #arrange} has been told of them. */
    public LaneLimits newLimits(String queue, Caps caps, Subscriber subscriber) {
        return new LaneLimits(queue, slots, caps, subscriber, healthOf(subscriber));
    }

    public void change(LaneLimits limits, Caps caps, Subscriber subscriber) {
        limits.set(caps, subscriber, healthOf(subscriber));
    }

    /** Sets the queues that are served, in priority order, and forgets the subscribers that none of them has. */
    public void arrange(int concurrency, List<LaneLimits> lanes) {
        slots.set(concurrency);
        shared.arrange(lanes);
        int reserved = 0;
        for (LaneLimits lane : lanes) {
            lane.reservedAbove = reserved;
            reserved += lane.reserved();
        }
        Map<Object, Throttle> nextLower = new HashMap<>();
        Set<Object> inUse = new HashSet<>();
        for (int i = lanes.size() - 1; i >= 0; i--) {
            LaneLimits lane = lanes.get(i);
            Subscriber subscriber = lane.subscriber();
            inUse.add(subscriber.sharing().health());
            lane.throttle.set(
                    subscriber.name(),
                    concurrency,
                    nextLower.put(subscriber.sharing().capacity(), lane.throttle));
        }
        healths.keySet().retainAll(inUse);
    }

    /** Returns the subscribers to probe now. */
    public List<Subscriber> advance(Step step) {
        slots.advance(step);
        List<Subscriber> due = new ArrayList<>(0);
        for (SubscriberHealth health : healths.values()) {
            health.beginProbeIfDue(watchingIdle, step).ifPresent(due::add);
        }
        return due;
    }

    public void probed(Subscriber subscriber, Optional<String> problem, Step step) {
        SubscriberHealth health = healths.get(subscriber.sharing().health());
        if (health != null) {
            health.probed(problem, step);
        }
    }

    /**
     * Works out which slots each queue may take. Call it before asking for allowances.
     *
     * @param lanes in priority order. One that runs no job may be left out.
     * @param preemptible how many of a queue's slots a higher queue may take
     */
    public <T> void countSlots(List<T> lanes, Function<T, LaneLimits> limitsOf, ToIntFunction<T> preemptible) {
        shared.forgetKept();
        int preemptibleBelow = 0;
        int runningBelow = 0;
        for (T lane : lanes) {
            preemptibleBelow += preemptible.applyAsInt(lane);
            runningBelow += limitsOf.apply(lane).running();
        }
        int reservedInUse = 0;
        for (T lane : lanes) {
            LaneLimits limits = limitsOf.apply(lane);
            preemptibleBelow -= preemptible.applyAsInt(lane);
            runningBelow -= limits.running();
            limits.runningBelow = runningBelow;
            // Where the host allows fewer slots than were configured, reserves must not take them all.
            int kept = Math.min(limits.reservedAbove - reservedInUse, slots.usable() - 1);
            limits.reserve.set(slots.free() + preemptibleBelow, kept);
            reservedInUse += Math.min(limits.reserved(), limits.running());
        }
    }

    /** From now on, also probes subscribers that have had no work of late, so that status knows of an outage. */
    public void watchIdleSubscribers() {
        watchingIdle = true;
    }

    public SharedLimits shared() {
        return shared;
    }

    public Slots slots() {
        return slots;
    }

    private SubscriberHealth healthOf(Subscriber subscriber) {
        SubscriberHealth health =
                healths.computeIfAbsent(subscriber.sharing().health(), key -> new SubscriberHealth(subscriber));
        health.use(subscriber);
        return health;
    }
}
