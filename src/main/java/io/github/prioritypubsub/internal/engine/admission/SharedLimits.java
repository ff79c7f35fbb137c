package io.github.prioritypubsub.internal.engine.admission;

import static java.util.Objects.requireNonNull;

import io.github.prioritypubsub.internal.engine.step.Nanos;
import io.github.prioritypubsub.internal.engine.step.Step;
import io.github.prioritypubsub.internal.sharing.Bid;
import io.github.prioritypubsub.internal.sharing.Grant;
import io.github.prioritypubsub.internal.sharing.PermitTerms;
import io.github.prioritypubsub.internal.sharing.SharedCap;
import io.github.prioritypubsub.internal.sharing.Want;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The top-level {@code limits}: this replica's permits of each, and the one exchange that renews them all. */
public final class SharedLimits {
    /** The time between exchanges that only renew the permits of long jobs. */
    private static final long CALM_PERIOD = Nanos.millis(1000);

    private final StoreContact contact = new StoreContact();

    /** A cap that the config no longer has stays until its jobs have ended, since other replicas may still have it. */
    private final Map<SharedCap.Id, HeldPermits> held = new LinkedHashMap<>();

    private final Set<HeldPermits> named = new HashSet<>();
    private List<LaneShares> lanes = List.of();
    private long period = PermitTerms.PERIOD;

    /** Whether the last bids asked for more permits than the running jobs held. */
    private boolean lively;

    /** Gives each queue the limits that it names. A queue that keeps a limit keeps its count of it. */
    void arrange(List<LaneLimits> inOrder) {
        named.clear();
        for (int rank = 0; rank < inOrder.size(); rank++) {
            LaneShares lane = inOrder.get(rank).shares;
            List<SharedLimit> limits = inOrder.get(rank).sharedCaps().stream()
                    .sorted(SharedCap.IN_ORDER)
                    .map(cap -> limitOf(lane, cap))
                    .toList();
            for (SharedLimit limit : limits) {
                limit.rank = rank;
            }
            lane.set(limits);
        }
        lanes = inOrder.stream()
                .map(lane -> lane.shares)
                .filter(lane -> !lane.limits().isEmpty())
                .toList();
    }

    /** Lets go of the permits that have run out. Returns the limits whose jobs must be cancelled, which is rare. */
    public Set<String> advance(Step step) {
        contact.advance(step);
        Set<String> lapsing = Set.of();
        for (HeldPermits permits : held.values()) {
            permits.advance(step);
            if (permits instanceof JobPermits jobs && jobs.lapsing(step)) {
                lapsing = new HashSet<>(lapsing);
                lapsing.add(jobs.cap.id().name());
            }
        }
        return lapsing;
    }

    void forgetKept() {
        for (HeldPermits permits : held.values()) {
            if (permits instanceof JobPermits jobs) {
                jobs.forgetKept();
            }
        }
    }

    /**
     * The bids to send now, if any. Call it after the step's starts. A replica with no work and no stake sends none.
     *
     * @param anyHungry whether some queue is {@link LaneLimits#hungry}
     */
    public List<Bid> bidsDue(boolean anyHungry, Step step) {
        if (held.isEmpty()) {
            return List.of();
        }
        boolean busy = lively || anyHungry || anyToWithdraw();
        if (!(busy || anyStaked()) || !contact.due(busy ? period : CALM_PERIOD, step)) {
            return List.of();
        }
        List<Bid> bids = bids(step.now());
        lively = bids.stream().flatMap(bid -> bid.wants().stream()).anyMatch(want -> want.waiting() > 0);
        if (!bids.isEmpty()) {
            contact.sent(step);
        }
        return bids;
    }

    public void granted(List<Bid> bids, List<Grant> grants, Step step) {
        long sentAt = contact.answered(step);
        period = grants.stream().mapToLong(Grant::period).max().orElse(PermitTerms.PERIOD);
        for (int i = 0; i < bids.size(); i++) {
            HeldPermits permits = requireNonNull(held.get(bids.get(i).cap().id()));
            permits.granted(grants.get(i), sentAt, step.now());
            permits.staked = !bids.get(i).isEmpty();
        }
        held.values().removeIf(permits -> !permits.staked && !named.contains(permits));
    }

    public void failed(String why, Step step) {
        contact.failed(why, step);
    }

    /** From now on it only renews the permits of running jobs, and then withdraws. */
    public void stop() {
        lanes = List.of();
    }

    /** Whether the store has been told all that it can be. */
    public boolean withdrawn() {
        return contact.problem().isPresent() || !anyStaked();
    }

    private List<Bid> bids(long now) {
        Map<HeldPermits, Wants> wants = new HashMap<>();
        lanes.forEach(lane -> lane.bid(permits -> wants.computeIfAbsent(permits, key -> new Wants()), period, now));
        List<Bid> bids = new ArrayList<>();
        for (HeldPermits permits : held.values()) {
            List<Want> wanted = wants.getOrDefault(permits, new Wants()).list();
            if (wanted.isEmpty() && permits instanceof JobPermits jobs) {
                jobs.giveUp();
            }
            Bid bid = new Bid(permits.cap, permits.keeps(), wanted);
            permits.staked |= !bid.isEmpty();
            if (permits.staked) {
                bids.add(bid);
            }
        }
        return bids;
    }

    private boolean anyStaked() {
        return held.values().stream().anyMatch(permits -> permits.staked);
    }

    /** Whether it holds permits that it has no use for, and others may. */
    private boolean anyToWithdraw() {
        return contact.problem().isEmpty()
                && held.values().stream()
                        .anyMatch(permits ->
                                permits.staked && (permits.running() == 0 || permits.keeps() > permits.running()));
    }

    private SharedLimit limitOf(LaneShares lane, SharedCap cap) {
        HeldPermits permits = held.computeIfAbsent(cap.id(), id -> HeldPermits.of(cap));
        permits.cap = cap;
        named.add(permits);
        return lane.limits().stream()
                .filter(limit -> limit.permits().equals(permits))
                .findFirst()
                .orElseGet(() -> permits instanceof JobPermits jobs
                        ? new SharedConcurrency(jobs, contact)
                        : new SharedRate((StartPermits) permits, contact));
    }
}
