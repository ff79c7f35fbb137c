package io.github.prioritypubsub.internal.engine.intake;

import io.github.prioritypubsub.internal.engine.step.Nanos;
import io.github.prioritypubsub.internal.engine.step.Step;

/**
 * Whether a queue is taken to have work. No broker can say that a queue is empty now, so it is <i>expecting</i> until
 * receives have been open for a while with no sign of a backlog, and only then <i>quiet</i>.
 */
final class BacklogEstimate {
    /** A process's first receive from a broker loads classes and credentials, so its silence means little. */
    private static final long COLD_PATIENCE = Nanos.millis(5000);

    /** This many answers in a row with only new messages end a backlog. */
    private static final int CAUGHT_UP_ANSWERS = 3;

    private final RoundTrip roundTrip;
    private boolean quiet;
    private boolean lastSeenEmpty;

    /** How long receives have been open since the last sign of a backlog. */
    private long silence;

    private long countedAt;
    private boolean listening;
    private long listenedUntil;

    /** How long a queue that was empty went without an open receive. */
    private long unwatched;

    /** When a backlog appeared on a quiet queue, or {@link Nanos#NEVER} if it was there at the first look. */
    private long backlogSince = Nanos.NEVER;

    private long lastSignAt;
    private int caughtUpAnswers;

    BacklogEstimate(RoundTrip roundTrip) {
        this.roundTrip = roundTrip;
    }

    /** Counts the time since the last call. {@code nowListening} is whether a receive is open from now on. */
    void advance(boolean nowListening, boolean cold, Step step) {
        long patience = cold ? COLD_PATIENCE : patience();
        if (listening) {
            // If this process stood still, answers may be waiting to be read, so a long gap counts as a short one.
            silence += Math.min(step.now() - countedAt, patience / 3);
            listenedUntil = step.now();
        }
        countedAt = step.now();
        listening = nowListening;
        if (listening && !quiet && silence >= patience) {
            turnQuiet();
        } else if (listening && !quiet) {
            step.wakeAt(step.now() + Math.min(patience - silence, patience / 4));
        } else if (!listening && quiet && step.now() >= listenedUntil + roundTrip.prompt()) {
            quiet = false;
            silence = 0;
        }
        if (!listening && lastSeenEmpty && !quiet) {
            unwatched = step.now() - listenedUntil;
        }
    }

    void read(BacklogSigns.Sign sign, long now) {
        switch (sign) {
            case BACKLOG, LIKELY_BACKLOG -> {
                backlogSince = lastSeenEmpty ? now : backlogSince;
                quiet = false;
                lastSeenEmpty = false;
                lastSignAt = now;
                caughtUpAnswers = 0;
                restartSilence(now);
            }
            case CAUGHT_UP -> {
                if (++caughtUpAnswers >= CAUGHT_UP_ANSWERS) {
                    turnQuiet();
                }
            }
            case NONE -> {}
        }
    }

    /** A receive waited out its long poll and brought nothing. */
    void foundEmpty(long sentAt) {
        if (sentAt >= lastSignAt) {
            turnQuiet();
        }
    }

    void restartSilence(long now) {
        silence = 0;
        countedAt = now;
    }

    boolean listening() {
        return listening;
    }

    boolean quiet() {
        return quiet;
    }

    /** Whether the queue was empty when last seen, even if that is too long ago to rely on. */
    boolean lastSeenEmpty() {
        return lastSeenEmpty;
    }

    boolean backlogSeen() {
        return lastSignAt > 0 && !lastSeenEmpty;
    }

    /**
     * The silence after which the queue is quiet. Lower queues stand still meanwhile, so it is shorter than the grace
     * period when the backlog was brief, or when an empty queue was only briefly without a receive.
     */
    private long patience() {
        if (lastSeenEmpty) {
            return Math.min(roundTrip.grace(), Math.max(roundTrip.prompt(), unwatched / 4));
        }
        return backlogSince == Nanos.NEVER
                ? roundTrip.grace()
                : Math.min(roundTrip.grace(), roundTrip.prompt() + (lastSignAt - backlogSince));
    }

    private void turnQuiet() {
        quiet = true;
        lastSeenEmpty = true;
    }
}
