package io.github.prioritypubsub.internal.engine.step;

/** Counts events and forgets them gradually. At a steady rate it equals the events in one window. */
public final class FadingCount {
    private double count;
    private long countedAt;

    public void add(double amount, long now, long window) {
        count = at(now, window) + amount;
        countedAt = now;
    }

    public double at(long now, long window) {
        return count == 0 || now == countedAt ? count : count * Math.exp((double) (countedAt - now) / (double) window);
    }
}
