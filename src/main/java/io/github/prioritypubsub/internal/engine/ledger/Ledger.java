package io.github.prioritypubsub.internal.engine.ledger;

import io.github.prioritypubsub.api.Message;
import io.github.prioritypubsub.internal.engine.ledger.HeldMessage.Stage;
import io.github.prioritypubsub.internal.engine.step.Nanos;
import io.github.prioritypubsub.internal.engine.step.Step;
import io.github.prioritypubsub.internal.queue.Delivery;
import io.github.prioritypubsub.internal.queue.Footprint;
import io.github.prioritypubsub.internal.queue.Limits;
import io.github.prioritypubsub.internal.queue.Result;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The leased messages of one queue. Every change of a message's stage happens here. It calls nobody. */
public final class Ledger {
    /** A message is charged for itself, and for the copies that a request or a dead letter makes of it. */
    public static final int COPIES = 3;

    private static final long HOLD_CHECK = Nanos.millis(500);

    private final String queue;
    private final Limits limits;
    private final Set<HeldMessage> all = new LinkedHashSet<>();
    private final Buffer buffer = new Buffer();
    private final Attempts attempts = new Attempts();
    private final Setbacks setbacks = new Setbacks();
    private final Waits waits;
    private final Renewals renewals;
    private final SettleCalls calls;
    private final StageTotals totals = new StageTotals();
    private final List<LedgerEvent> events = new ArrayList<>();

    /** The messages whose ack the broker must confirm before the next of their ordered group can start. */
    private final Set<HeldMessage> handovers = new HashSet<>();

    private long nextNumber;
    private long usualFootprint = 1;
    private long holdCheckAt;
    private boolean draining;

    public Ledger(String queue, Limits limits, long now) {
        waits = new Waits(now);
        this.queue = queue;
        this.limits = limits;
        renewals = new Renewals(limits.leasing());
        calls = new SettleCalls(limits.batching());
    }

    /** Takes in an answer's messages, and returns those that are too large to handle. */
    public List<Delivery> add(Arrival arrival, long now) {
        List<Delivery> oversized = new ArrayList<>(0);
        Set<String> stoppedGroups = new HashSet<>(0);
        for (Delivery received : arrival.deliveries()) {
            HeldMessage held = hold(received, arrival, now);
            all.add(held);
            totals.add(held);
            renewals.granted(held, now, arrival.leaseEnd());
            if (now >= held.leaseEnd) {
                abandon(held, now);
            } else if (draining || stoppedGroups.contains(held.group)) {
                releaseUntried(held, Duration.ZERO, now);
            } else if (held.stage == Stage.OVERSIZED) {
                oversized.add(held.delivery);
                held.message().group().ifPresent(stoppedGroups::add);
            } else {
                buffer.add(held, arrival.runsApart().test(held.message().id()), now);
            }
        }
        return oversized;
    }

    /** Ends the leases that have run out, and returns the calls to make. In a {@code hurry}, acks do not wait. */
    public List<SettleCall> advance(boolean hurry, Step step) {
        if (renewals.scanDue(step)) {
            renewals.scan(all, calls::renew, held -> leaseLost(held, step.now()), step);
        }
        return calls.due(hurry || draining, step);
    }

    /**
     * Releases the messages that have waited {@code maxHold} for a slot, so that another replica gets the chance. Those
     * of tenants with limits are expected to wait, and stay unless {@code evenLimited}.
     */
    public void releaseLongHeld(long maxHold, boolean evenLimited, Step step) {
        long now = step.now();
        if (buffer.turns().size() > 0 && step.dueOrWakeAt(holdCheckAt)) {
            holdCheckAt = now + HOLD_CHECK;
            step.wakeAt(holdCheckAt);
            buffer.turns().readySince(now - maxHold, evenLimited).stream()
                    .filter(this::canSpareReceive)
                    .forEach(held -> releaseWithGroup(held, Duration.ZERO, now));
        }
    }

    /** Takes the messages for one job: at least one, at most {@code most}, and no id twice. */
    public List<HeldMessage> start(int most, Step step) {
        List<HeldMessage> taken = new ArrayList<>(1);
        Set<String> ids = new HashSet<>();
        int limit = most;
        while (taken.size() < limit && ready() > 0) {
            HeldMessage held = next().orElseThrow();
            limit = Math.min(limit, largestBatch(held));
            if (taken.size() >= limit || (limit > 1 && !ids.add(held.message().id()))) {
                break;
            }
            taken.add(held);
            buffer.turns().take(held);
            move(held, Stage.RUNNING);
            held.tenant().started(step.now());
            checkTenantLimits(step);
        }
        return taken;
    }

    /** The largest batch that it may be in. A retry on the broker's last receive runs alone, so no other can fail it. */
    public int largestBatch(HeldMessage held) {
        int limit = limits.receives().limit();
        boolean lastReceive = limit != Limits.Receives.UNKNOWN && held.delivery.receiveCount() >= limit;
        return lastReceive && held.message().attempt() > 1 ? 1 : setbacks.largestBatch(held.message());
    }

    /** Takes messages to move elsewhere, from the tenant that is furthest above its share of {@code kept}. */
    public List<HeldMessage> takeExcess(int kept, int most) {
        List<HeldMessage> excess = buffer.turns().excess(kept, most);
        for (HeldMessage held : excess) {
            buffer.turns().remove(held);
            beginCopy(held);
        }
        return excess;
    }

    /** Returns a message to its place in the buffer, with no attempt counted. */
    public void putBack(HeldMessage held, long now) {
        move(held, Stage.BUFFERED);
        buffer.putBack(held);
        renewals.watch(held);
        if (held.leaseLost) {
            leaseLost(held, now);
        } else if (draining) {
            releaseWithGroup(held, Duration.ZERO, now);
        }
    }

    /** Puts back a message that its overflow queue cannot hold. */
    public void keepUnmoved(HeldMessage held, long now) {
        held.refusedByOverflow = true;
        putBack(held, now);
    }

    public void beginCopy(HeldMessage held) {
        move(held, Stage.COPYING);
    }

    /** Removes a message from its queue. {@code moreOfGroup} is whether the broker likely has more of its group. */
    public void ack(HeldMessage held, Fate fate, boolean moreOfGroup, long now) {
        attempts.forget(held.delivery);
        setbacks.forget(held.message());
        // Where calls are free, it costs nothing to assume that there is more.
        boolean handover = held.group != null
                && (buffer.hasFollowers(held)
                        || moreOfGroup
                        || !limits.batching().billed());
        if (handover) {
            handovers.add(held);
        }
        settle(held, fate, handover, now);
    }

    /** Releases a message whose attempt failed, to come back after {@code delay}. */
    public void retry(HeldMessage held, String failure, Duration delay, long now) {
        attempts.failed(held.delivery);
        waits.backoff(now + delay.toNanos(), now);
        held.failure = failure;
        held.delay = delay;
        settle(held, Fate.RETRY, true, now);
        // With the same delay, the rest of its group cannot come back before it.
        releaseWithGroup(held, delay, now);
        if (held.leaseLost || now >= held.leaseEnd) {
            // A stale receipt would release the message from under its new holder.
            end(held, false, now);
        }
    }

    /** Releases all that has not started, and from now on all that arrives. */
    public void drain(long now) {
        draining = true;
        for (HeldMessage held : List.copyOf(all)) {
            if (held.stage == Stage.OVERSIZED) {
                releaseUntried(held, Duration.ZERO, now);
            } else if (held.stage == Stage.BUFFERED) {
                releaseWithGroup(held, Duration.ZERO, now);
            }
        }
    }

    public void answered(SettleCall call, List<Result> results, long now) {
        List<HeldMessage> messages = calls.answered(call, results, now);
        for (int i = 0; i < messages.size(); i++) {
            HeldMessage held = messages.get(i);
            Result result = results.get(i);
            if (held.stage == Stage.ENDED) {
                continue;
            }
            if (call.verb() == SettleCall.Verb.RENEW) {
                switch (result) {
                    case OK -> renewals.renewed(held, call.sentAt());
                    case RETRYABLE -> renewals.failed(held, now);
                    case LOST -> leaseLost(held, now);
                }
            } else if (result == Result.RETRYABLE && !held.leaseLost && now < held.leaseEnd) {
                calls.settle(held, true, now);
                renewals.watch(held);
            } else {
                end(held, result == Result.OK, now);
            }
        }
    }

    /** Hands over what has happened since the last call. */
    public List<LedgerEvent> takeEvents() {
        List<LedgerEvent> taken = events.isEmpty() ? List.of() : List.copyOf(events);
        events.clear();
        return taken;
    }

    public boolean hasApart() {
        return buffer.hasApart();
    }

    /** Makes ready the first of the messages that must run apart, and returns it. */
    public HeldMessage admitApart(long now) {
        return buffer.admitApart(now);
    }

    /** Brings {@link #ready} and {@link #next} up to date with the tenants' limits. */
    public void checkTenantLimits(Step step) {
        buffer.turns().checkLimits(step);
    }

    /** The message that would start next. */
    public Optional<HeldMessage> next() {
        return buffer.turns().next();
    }

    /** How many messages wait only for their tenants' limits. */
    public int heldBack() {
        return buffer.turns().size() - ready();
    }

    /** The tenants that have {@code count} or more messages {@link #heldBack}. */
    public Set<String> heldBackTenants(int count) {
        return buffer.turns().heldBackWith(count);
    }

    /** The tenants that have a message waiting here, or none if there are {@code tooMany}. */
    public Set<String> tenantsInHand(int tooMany) {
        return buffer.turns().fewerThan(tooMany);
    }

    public Setbacks setbacks() {
        return setbacks;
    }

    public Waits waits() {
        return waits;
    }

    /** How many messages could start now. */
    public int ready() {
        return buffer.turns().ready();
    }

    /** How many slots the next messages of ordered groups will need within a round trip. */
    public int handovers() {
        return calls.acksFail() ? 0 : handovers.size();
    }

    public int count(Stage stage) {
        return totals.count(stage);
    }

    /** The memory charged for the messages at one stage. */
    public long cost(Stage stage) {
        return totals.cost(stage);
    }

    public long cost() {
        return totals.cost();
    }

    /** What one more message is likely to be charged. Never zero. */
    public long usualCost() {
        return COPIES * usualFootprint;
    }

    /** Whether acks or releases keep failing. */
    public boolean failing() {
        return !all.isEmpty() && calls.failing();
    }

    /** Whether it holds nothing, and awaits no answer. A renewal can be answered after its message has ended. */
    public boolean finished() {
        return all.isEmpty() && !calls.anyOpen();
    }

    public Collection<HeldMessage> all() {
        return Collections.unmodifiableSet(all);
    }

    private HeldMessage hold(Delivery received, Arrival arrival, long now) {
        long footprint = Footprint.of(received.message());
        // It rises at once and falls slowly, since an answer that does not fit must wait with its leases running.
        usualFootprint = Math.max(footprint + 1, usualFootprint - (usualFootprint - footprint - 1) / 8);
        Delivery delivery = received;
        if (footprint > arrival.largest()) {
            delivery = received.withoutBodyAbove(arrival.largest());
            footprint = 0;
        }
        int attempt = attempts.of(delivery);
        Message message =
                delivery.message().toBuilder().queue(queue).attempt(attempt).build();
        long waitingSince = waits.received(message, attempt, arrival.wallClock(), now);
        return new HeldMessage(
                nextNumber++, delivery, message, footprint, arrival.tenantOf().apply(message), waitingSince);
    }

    /** A running job goes on, since its work may yet be acknowledged. A message that has not started is abandoned. */
    private void leaseLost(HeldMessage held, long now) {
        if (held.unstarted()) {
            abandon(held, now);
        } else {
            noteLoss(held);
            releaseWithGroup(held, Duration.ZERO, now);
        }
    }

    /** Makes no call: most brokers accept a stale receipt, and would release the message from under its new holder. */
    private void abandon(HeldMessage held, long now) {
        attempts.refund(held.delivery);
        for (HeldMessage member : buffer.removeWithGroup(held)) {
            if (!member.equals(held)) {
                releaseUntried(member, Duration.ZERO, now);
            }
        }
        end(held, false, now);
    }

    /** Releases the message if it is buffered, and all that are buffered in its group. */
    private void releaseWithGroup(HeldMessage held, Duration delay, long now) {
        buffer.removeWithGroup(held).forEach(member -> releaseUntried(member, delay, now));
    }

    private void releaseUntried(HeldMessage held, Duration delay, long now) {
        boolean expired = now >= held.leaseEnd;
        if (expired || limits.receives().spentByRelease()) {
            attempts.refund(held.delivery);
        }
        held.delay = delay;
        if (expired) {
            end(held, false, now);
        } else {
            if (delay.isZero()) {
                waits.releasedUntried(held.waitingSince());
            }
            settle(held, Fate.UNTRIED, true, now);
        }
    }

    private void settle(HeldMessage held, Fate fate, boolean atOnce, long now) {
        totals.remove(held);
        held.fate = fate;
        held.stage = Stage.SETTLING;
        totals.add(held);
        calls.settle(held, atOnce, now);
    }

    private void end(HeldMessage held, boolean confirmed, long now) {
        if (!all.remove(held)) {
            return;
        }
        totals.remove(held);
        held.stage = Stage.ENDED;
        calls.forget(held);
        if (handovers.remove(held) && !buffer.hasFollowers(held)) {
            events.add(new LedgerEvent.GroupUnlocked());
        }
        if (confirmed) {
            events.add(new LedgerEvent.Settled(held.fate));
        } else {
            noteLoss(held);
            releaseWithGroup(held, Duration.ZERO, now);
        }
        buffer.leaveGroup(held, now);
    }

    private void noteLoss(HeldMessage held) {
        if (!held.leaseLost) {
            held.leaseLost = true;
            events.add(new LedgerEvent.LeaseLost(held.message()));
        }
    }

    /** A release spends one of the broker's receives, and must leave one for the delivery and one for a retry. */
    private boolean canSpareReceive(HeldMessage held) {
        Limits.Receives receives = limits.receives();
        return !receives.spentByRelease() || receives.limit() - held.delivery.receiveCount() >= 2;
    }

    private void move(HeldMessage held, Stage stage) {
        totals.remove(held);
        held.stage = stage;
        totals.add(held);
    }
}
