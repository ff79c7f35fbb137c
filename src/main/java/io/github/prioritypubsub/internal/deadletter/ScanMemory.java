package io.github.prioritypubsub.internal.deadletter;

import io.github.prioritypubsub.internal.memory.MemoryBudget;
import io.github.prioritypubsub.internal.queue.BrokerException;
import io.github.prioritypubsub.internal.queue.ScanRoom;
import java.time.Duration;

/** One scan's share of the memory budget. */
final class ScanMemory implements ScanRoom, AutoCloseable {
    /** A batch is held as the broker's reply, as messages, and as the copy that is sent on or printed. */
    private static final int COPIES = 3;

    private static final long LARGEST_BATCH = 16 << 20;
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    private final MemoryBudget budget;
    private final MemoryBudget.Charge charge;
    private long batch;
    private long kept;
    private boolean closed;

    ScanMemory(MemoryBudget budget) {
        this.budget = budget;
        this.charge = budget.open();
    }

    /** The heap at which a message of that size can be read. */
    static long heapFor(long bytes) {
        return MemoryBudget.heapFor(bytes * COPIES);
    }

    /** Half of what is free, so that deliveries go on. */
    @Override
    public long free() {
        return Math.min(LARGEST_BATCH, budget.free() / 2 / COPIES);
    }

    @Override
    public long largest() {
        return budget.capacity() / COPIES;
    }

    @Override
    public synchronized void reserve(long bytes) {
        if (!add(bytes * COPIES)) {
            throw new BrokerException(
                    BrokerException.Kind.UNAVAILABLE,
                    "messages in delivery leave no memory to read dead letters; try again, or use the dead-letters"
                            + " command, which has memory of its own");
        }
        batch += bytes * COPIES;
    }

    @Override
    public synchronized void holdBatch(long bytes) {
        batch = bytes * COPIES;
        charge.set(batch + kept);
    }

    /** Keeps at most half of the budget, which is still room for the largest letter that can be read. */
    @Override
    public synchronized boolean keep(long bytes) {
        if (bytes <= 0) {
            kept += bytes;
            charge.set(batch + kept);
            return true;
        }
        long fromBatch = Math.min(batch, bytes);
        if (kept + bytes > budget.capacity() / 2 || !add(bytes - fromBatch)) {
            return false;
        }
        batch -= fromBatch;
        kept += bytes;
        return true;
    }

    @Override
    public synchronized void close() {
        closed = true;
        charge.close();
    }

    /** A source may still reserve after the scan, for a receive that it could not end. */
    private boolean add(long bytes) {
        try {
            return !closed && (bytes == 0 || charge.add(bytes, PATIENCE));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }
}
