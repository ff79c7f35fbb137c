package io.github.prioritypubsub.internal.engine;

import io.github.prioritypubsub.internal.engine.ledger.HeldMessage;
import io.github.prioritypubsub.internal.engine.ledger.Ledger;
import io.github.prioritypubsub.internal.engine.step.Cause;
import io.github.prioritypubsub.internal.engine.step.Nanos;
import io.github.prioritypubsub.internal.engine.step.Notice;
import io.github.prioritypubsub.internal.engine.step.Reason;
import io.github.prioritypubsub.internal.engine.step.Step;
import io.github.prioritypubsub.internal.memory.MemoryBudget;
import java.util.Collection;

/** The scheduler's share of the memory budget: what its messages cost, and how many more fit. */
final class HeldMemory implements Reason {
    /** Prefetched messages may cost this, or half of the budget if that is less. Open receives can still bring more. */
    private static final long MAX_PREFETCH_COST = Ledger.COPIES * (64L << 20);

    private static final long NOTICE_GAP = Nanos.millis(60_000);

    private final MemoryBudget budget;
    private final MemoryBudget.Charge charge;
    private long bufferedCost;
    private long free;
    private long nextNoticeAt = Long.MIN_VALUE;

    HeldMemory(MemoryBudget budget) {
        this.budget = budget;
        charge = budget.open();
    }

    /** Charges the budget for what the lanes hold, and reads what others have left of it. */
    void count(Collection<Lane> lanes) {
        long cost = 0;
        bufferedCost = 0;
        for (Lane lane : lanes) {
            cost += lane.ledger().cost();
            bufferedCost += lane.ledger().cost(HeldMessage.Stage.BUFFERED);
        }
        charge.set(cost);
        free = budget.free();
    }

    void close() {
        charge.close();
    }

    /** How many more of the lane's usual messages fit. Sizes vary, so one may be asked for whenever half is free. */
    long fitting(Lane lane) {
        return Math.max(free / lane.ledger().usualCost(), free >= budget.capacity() / 2 ? 1 : 0);
    }

    /** How many the lane may hold beyond its slots: those that it has, by their real size, and usual ones up to the cap. */
    long prefetchable(Lane lane) {
        long room = Math.min(budget.capacity() / 2, MAX_PREFETCH_COST) - bufferedCost;
        return Math.max(0, lane.buffered() + room / lane.ledger().usualCost());
    }

    /** What one lane's unsettled messages may cost, so that a broker that refuses acks does not starve the others. */
    long mostSettling() {
        return budget.capacity() / 4;
    }

    long largestMessage() {
        return budget.capacity() / Ledger.COPIES;
    }

    /** Whether memory is scarce enough that acks should not wait for a full batch. */
    boolean tight() {
        return free < budget.capacity() / 2;
    }

    /** A shortage is met at every step while it lasts, so it is told once a minute. */
    void noticeShortage(Lane lane, Step step) {
        if (step.now() >= nextNoticeAt) {
            nextNoticeAt = step.now() + NOTICE_GAP;
            step.notice(Notice.Event.MEMORY_FULL, lane.name(), "waits for memory: " + words());
        }
    }

    @Override
    public Cause cause() {
        return Cause.MEMORY;
    }

    @Override
    public String words() {
        return "messages fill the memory budget of " + (budget.capacity() >> 20)
                + " MiB, so fewer jobs run; give the daemon more memory to run more";
    }
}
