package io.github.prioritypubsub.internal.sharing;

import java.util.concurrent.TimeUnit;

/** The times, in nanoseconds, that replicas and the store must agree on. */
public final class PermitTerms {
    /** The least time between a replica's exchanges. */
    public static final long PERIOD = TimeUnit.MILLISECONDS.toNanos(200);

    /** How late a message may start for its place in the timetable. So any ten seconds can see 3% too many starts. */
    public static final long LATENESS = TimeUnit.MILLISECONDS.toNanos(300);

    /** A replica starts no more jobs once its last answered bid is this old. */
    public static final long STOP_AFTER = TimeUnit.MILLISECONDS.toNanos(2500);

    /** It cancels its running jobs once that bid is this old. */
    public static final long CANCEL_AFTER = TimeUnit.SECONDS.toNanos(5);

    /** The store gives a replica's permits to others once it has had no bid from it for this long. */
    public static final long LAPSE_AFTER = TimeUnit.SECONDS.toNanos(7);

    /** Exchanges on one limit run one at a time, so the period grows to leave each replica this long. */
    private static final long PER_EXCHANGE = TimeUnit.MICROSECONDS.toNanos(2500);

    private static final long LONGEST_PERIOD = TimeUnit.SECONDS.toNanos(1);

    private PermitTerms() {}

    static long period(int replicas) {
        return Math.min(LONGEST_PERIOD, Math.max(PERIOD, replicas * PER_EXCHANGE));
    }
}
