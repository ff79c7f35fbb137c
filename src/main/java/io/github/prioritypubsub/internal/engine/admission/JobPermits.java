package io.github.prioritypubsub.internal.engine.admission;

import io.github.prioritypubsub.internal.engine.step.Step;
import io.github.prioritypubsub.internal.sharing.Grant;
import io.github.prioritypubsub.internal.sharing.PermitTerms;
import io.github.prioritypubsub.internal.sharing.SharedCap;
import java.util.Map;

/** The permits of a shared {@code max_concurrency}. */
final class JobPermits extends HeldPermits {
    private int running;
    private int most;
    private Map<Integer, Integer> shares = Map.of();
    private int allShares;
    private int keptForHigher;
    private long renewedAt;

    JobPermits(SharedCap cap) {
        super(cap);
    }

    @Override
    void advance(Step step) {
        if (most > 0 && step.dueOrWakeAt(renewedAt + PermitTerms.STOP_AFTER)) {
            most = 0;
        }
    }

    /** Whether its jobs must end now, because the store is about to give their permits to others. */
    boolean lapsing(Step step) {
        return running > 0 && step.dueOrWakeAt(renewedAt + PermitTerms.CANCEL_AFTER);
    }

    int room(int rank, int runningOfRank) {
        return free(rank, runningOfRank) - keptForHigher;
    }

    /** A queue may always fill its own share, even while lower queues have yet to shrink to theirs. */
    int free(int rank, int runningOfRank) {
        int ofShares = Math.max(allShares - running, shares.getOrDefault(rank, 0) - runningOfRank);
        return Math.min(most - running, ofShares);
    }

    /** Keeps one from the queues that are asked after this, until {@link #forgetKept}. */
    void keepOne() {
        keptForHigher++;
    }

    void forgetKept() {
        keptForHigher = 0;
    }

    void take() {
        running++;
    }

    void vacate() {
        running--;
    }

    /** Gives up the permits that no job holds. */
    void giveUp() {
        most = 0;
    }

    @Override
    int running() {
        return running;
    }

    @Override
    int keeps() {
        return Math.max(running, most);
    }

    @Override
    void granted(Grant grant, long sentAt, long now) {
        Grant.ToRun jobs = (Grant.ToRun) grant;
        most = jobs.most();
        shares = jobs.shares();
        allShares = shares.values().stream().mapToInt(Integer::intValue).sum();
        renewedAt = sentAt;
    }
}
