package io.github.prioritypubsub.internal.engine.ledger;

import io.github.prioritypubsub.api.Message;
import io.github.prioritypubsub.internal.engine.step.RecentMap;

/** What recent messages have suffered that may not have been their fault: preemptions, and batches that failed whole. */
public final class Setbacks {
    private static final int REMEMBERED = 50_000;
    private static final Suffered NONE = new Suffered();

    private final RecentMap<String, Suffered> byId = new RecentMap<>(REMEMBERED);

    private static final class Suffered {
        int preemptions;
        int failedBatches;
        int largestBatch = Integer.MAX_VALUE;
    }

    Setbacks() {}

    public void preempted(Message message) {
        byId.refresh(message.id(), Suffered::new).preemptions++;
    }

    public int preemptions(Message message) {
        return known(message).preemptions;
    }

    /** Its batch of {@code size} failed whole. Unless that was its first attempt, its next batch is half as large. */
    public void batchFailed(Message message, int size) {
        Suffered suffered = byId.refresh(message.id(), Suffered::new);
        suffered.failedBatches++;
        if (message.attempt() > 1) {
            suffered.largestBatch = (size + 1) / 2;
        }
    }

    public int failedBatches(Message message) {
        return known(message).failedBatches;
    }

    int largestBatch(Message message) {
        return known(message).largestBatch;
    }

    void forget(Message message) {
        byId.remove(message.id());
    }

    private Suffered known(Message message) {
        return byId.getOrDefault(message.id(), NONE);
    }
}
