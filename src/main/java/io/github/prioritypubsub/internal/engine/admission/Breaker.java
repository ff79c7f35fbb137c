package io.github.prioritypubsub.internal.engine.admission;

import io.github.prioritypubsub.api.Outcome;
import io.github.prioritypubsub.internal.engine.step.Cause;
import io.github.prioritypubsub.internal.engine.step.Nanos;
import io.github.prioritypubsub.internal.engine.step.Notice;
import io.github.prioritypubsub.internal.engine.step.Step;
import io.github.prioritypubsub.internal.job.JobResult;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a subscriber that fails everything from using up a whole backlog's attempts. After a run of failed first
 * attempts, the queue tries one message at a time, a few seconds apart, until one succeeds.
 *
 * <p>The run is counted in order of start. Failures are often quicker than successes, so in order of ending, a mix of
 * good and bad messages would look like a run of bad ones.
 */
final class Breaker implements StartLimit {
    static final int RUN = 20;
    private static final long TRIAL_GAP = Nanos.millis(3000);

    /** With nothing to try for this long it closes, or an emptied queue would stay unready for good. */
    private static final long IDLE = Nanos.millis(60_000);

    private static final int REMEMBERED = 20_000;

    private final String queue;

    /** The {@link Permit#firstAttemptNumber} of each first attempt that failed since the last success. */
    private final TreeSet<Long> failed = new TreeSet<>();

    private long nextNumber;
    private boolean enabled;
    private boolean open;
    private @Nullable Permit trial;
    private long nextTrialAt;
    private String lastFailure = "";

    Breaker(String queue) {
        this.queue = queue;
    }

    void enable(boolean on) {
        enabled = on;
        open &= on;
    }

    boolean open() {
        return open;
    }

    @Override
    public int room(Step step) {
        if (open && trial == null && step.dueOrWakeAt(nextTrialAt + IDLE)) {
            close("has had no message to try for a minute, so its breaker is closed", step);
        }
        if (!open) {
            return UNLIMITED;
        }
        return trial == null && step.dueOrWakeAt(nextTrialAt) ? 1 : 0;
    }

    @Override
    public void started(Permit permit) {
        if (open) {
            trial = permit;
        } else if (enabled && permit.message.attempt() == 1) {
            permit.firstAttemptNumber = nextNumber++;
        }
    }

    /** Its callback may be hours away, which is too long for a queue to wait. */
    @Override
    public void accepted(Permit permit, Step step) {
        if (permit.equals(trial)) {
            trial = null;
            nextTrialAt = step.now() + TRIAL_GAP;
        }
    }

    @Override
    public void ended(Permit permit, JobResult result, Step step) {
        Outcome outcome = result.outcome();
        String failure = failure(result);
        if (permit.equals(trial)) {
            trial = null;
            nextTrialAt = step.now() + (failure != null ? TRIAL_GAP : 0);
        }
        if (outcome instanceof Outcome.Done) {
            failed.clear();
            if (open) {
                close("had a success, so its breaker is closed and it runs at full speed", step);
            }
        } else if (failure != null) {
            lastFailure = failure;
            if (permit.firstAttemptNumber >= 0 && !open && completesRun(permit.firstAttemptNumber)) {
                open = true;
                nextTrialAt = step.now() + TRIAL_GAP;
                step.notice(Notice.Event.BREAKER_OPENED, queue, "has its breaker open: " + words());
            }
        }
    }

    @Override
    public Cause cause() {
        return Cause.BREAKER_OPEN;
    }

    @Override
    public String words() {
        return RUN + " messages in a row failed, so one is tried every " + TimeUnit.NANOSECONDS.toSeconds(TRIAL_GAP)
                + " s until one succeeds; the last failure: " + lastFailure;
    }

    /** Null unless it suggests a broken subscriber. One that chose to give a message up is working. */
    private static @Nullable String failure(JobResult result) {
        if (result.outcome() instanceof Outcome.Fatal fatal && result.fatalByProtocol()) {
            return fatal.reason();
        }
        return result.outcome() instanceof Outcome.Retry retry ? retry.reason() : null;
    }

    private boolean completesRun(long number) {
        failed.add(number);
        if (failed.size() > REMEMBERED) {
            failed.pollFirst();
        }
        long first = number;
        while (number - first < RUN && failed.contains(first - 1)) {
            first--;
        }
        return failed.subSet(first, first + RUN).size() == RUN;
    }

    private void close(String text, Step step) {
        open = false;
        trial = null;
        failed.clear();
        step.notice(Notice.Event.BREAKER_CLOSED, queue, text);
    }
}
