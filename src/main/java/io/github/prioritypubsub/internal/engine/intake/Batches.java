package io.github.prioritypubsub.internal.engine.intake;

import io.github.prioritypubsub.internal.engine.step.Nanos;

/** How many messages one of a broker's answers brings from a long queue. */
final class Batches {
    /** A receive that asks for this many and gets them all has probably left more behind. */
    static final int TELLING = 10;

    private static final long FORGET_HALF = Nanos.millis(30_000);

    private final int largest;
    private double typical;
    private int samples;
    private long countedAt;

    Batches(int largest) {
        this.largest = largest;
        typical = largest;
    }

    /** Only an answer that {@code leftMore} behind shows that the broker gives less than it is asked for. */
    void counted(int asked, int count, boolean leftMore, long now) {
        if (count < asked && leftMore) {
            samples = Math.min(8, samples + 1);
            typical += (count - typical) / samples;
        } else if (count == asked && asked > typical) {
            // The broker might have given more than was asked for.
            typical += (2.0 * count - typical) / 4;
        } else {
            // Short batches call for many receives, and many receives keep batches short, so the estimate drifts up.
            typical *= Math.pow(2, Math.min(1, (double) (now - countedAt) / FORGET_HALF));
        }
        typical = Math.min(largest, typical);
        countedAt = now;
    }

    /** How many an answer brings while the queue has a backlog. */
    double typical() {
        return typical;
    }

    /** Whether the broker answers with fewer than it could. */
    boolean areShort() {
        return typical < largest * 0.95;
    }

    /** How many to ask for: above the typical number, so as to take a larger batch when the broker has one. */
    int generous() {
        return (int) Math.min(largest, Math.ceil(2 * typical));
    }
}
