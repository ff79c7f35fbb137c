package io.github.prioritypubsub.internal.engine.admission;

import io.github.prioritypubsub.api.Message;
import io.github.prioritypubsub.api.Outcome;
import io.github.prioritypubsub.internal.engine.step.Reason;
import io.github.prioritypubsub.internal.engine.step.Step;
import io.github.prioritypubsub.internal.job.JobResult;
import io.github.prioritypubsub.internal.job.Subscriber;
import io.github.prioritypubsub.internal.sharing.SharedCap;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** All the limits on one queue's starts. */
public final class LaneLimits {
    final Reserve reserve = new Reserve();
    final Throttle throttle = new Throttle();
    final LaneShares shares = new LaneShares();

    private final Slots slots;
    private final PauseSwitch pause = new PauseSwitch();
    private final RateLimit rate = new RateLimit();
    private final MaxConcurrency cap = new MaxConcurrency();
    private final OpenRequests requests = new OpenRequests();
    private final Breaker breaker;
    private Caps caps;
    private Subscriber subscriber;
    private SubscriberHealth health;

    /** How many jobs the lower queues run. */
    int runningBelow;

    /** How many slots the higher queues have {@code reserved}, in use or not. */
    int reservedAbove;

    /** In the order in which they are given as the reason. The reserve and the shared limits come after them. */
    private List<StartLimit> limits = List.of();

    LaneLimits(String queue, Slots slots, Caps caps, Subscriber subscriber, SubscriberHealth health) {
        this.slots = slots;
        this.caps = caps;
        this.subscriber = subscriber;
        this.health = health;
        breaker = new Breaker(queue);
        set(caps, subscriber, health);
    }

    void set(Caps caps, Subscriber subscriber, SubscriberHealth health) {
        this.caps = caps;
        this.subscriber = subscriber;
        this.health = health;
        rate.set(caps.rateLimit());
        cap.set(caps.maxConcurrency());
        breaker.enable(subscriber.hasBreaker());
        requests.enable(!subscriber.shape().holdsThread());
        limits = List.of(pause, health, breaker, rate, throttle, cap, requests);
    }

    /** Tells the shared limits of the messages in hand and those counted on. Call it before each allowance. */
    public void hasWork(int ready, int expected, int batchSize) {
        shares.hasWork(ready, expected, batchSize);
    }

    public Allowance allowance(Step step) {
        int most = StartLimit.UNLIMITED;
        for (StartLimit limit : limits) {
            int room = limit.room(step);
            if (room <= 0 && !limit.easesSoon(step)) {
                return new Allowance(0, 0, limit);
            }
            most = Math.min(most, Math.max(0, room));
        }
        int reach = Math.min(most, reserve.reach());
        Allowance own = reserve.room(step) <= 0
                ? new Allowance(0, 0, reserve)
                : new Allowance(Math.min(reach, reserve.leaves(slots.free())), reach, null);
        // It also bids for slots that lower queues hold. With no permit in hand, it would lose each as it came free.
        return shares.limits().isEmpty()
                ? own
                : shares.narrow(own, Math.min(most, reserve.reach() + Math.min(runningBelow, 1 + running())), step);
    }

    /** The most messages that its shared rates could ever let start together. */
    public int largestBatch() {
        return shares.largestBatch();
    }

    /** The most messages that the next job may hold. */
    public int mostMessages(long now) {
        return shares.mostMessages(now);
    }

    /** Takes a slot, and a share of each limit. */
    public Permit start(Message first, int messages, long now) {
        List<StartLimit> all = shares.limits().isEmpty()
                ? limits
                : Stream.concat(limits.stream(), shares.limits().stream()).toList();
        Permit permit = new Permit(first, messages, now, all);
        slots.take();
        for (StartLimit limit : all) {
            limit.started(permit);
        }
        return permit;
    }

    /** The job goes on without a thread or a connection. */
    public void accepted(Permit permit, Step step) {
        permit.limits.forEach(limit -> limit.accepted(permit, step));
    }

    public void end(Permit permit, JobResult result, Step step) {
        if (result.outcome() instanceof Outcome.Unavailable why && result.outOfDescriptors()) {
            slots.exhausted(permit.startedAt, why.reason(), step);
        }
        slots.vacate();
        for (StartLimit limit : permit.limits) {
            limit.ended(permit, result, step);
        }
    }

    public void setPaused(boolean paused) {
        pause.set(paused);
    }

    public void setSharedPause(SharedPause shared) {
        pause.set(shared);
    }

    public boolean paused() {
        return pause.paused();
    }

    public boolean pausedHereOrEverywhere() {
        return pause.pausedHereOrEverywhere();
    }

    /** The breaker while it is open, which it also is in the moments when it lets one message through. */
    public Optional<Reason> openBreaker() {
        return breaker.open() ? Optional.of(breaker) : Optional.empty();
    }

    public Crashes crashes() {
        return health.crashes();
    }

    /** Whether its subscriber has answered the first probe. */
    public boolean probed() {
        return health.known();
    }

    public int running() {
        return cap.running();
    }

    /** Whether it could start more, if its shared limits had the permits. */
    public boolean hungry() {
        return shares.hungry();
    }

    /** Whether it can go without allowances for a while: it has no breaker to close, and no work to bid for. */
    public boolean idle() {
        return !breaker.open() && !shares.hasWork();
    }

    int reserved() {
        return caps.reserved();
    }

    Subscriber subscriber() {
        return subscriber;
    }

    List<SharedCap> sharedCaps() {
        return caps.shared();
    }
}
