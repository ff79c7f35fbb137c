package io.github.prioritypubsub.internal.job;

import io.github.prioritypubsub.api.Outcome;
import java.util.HashMap;
import java.util.Map;

/**
 * How a job ended.
 *
 * @param outcome the outcome of every message that is not among the {@code exceptions}
 * @param status the reply's HTTP status, or {@link #NO_STATUS}
 * @param replyStart the start of a failing reply's body, or empty. It goes into a dead letter, and never into the log.
 * @param connectionLost whether the subscriber took the request and then dropped the connection, as when it crashes
 * @param fatalByProtocol whether the outcome is fatal only because the protocol says so for this status. A bad deploy
 *     can cause that for every message.
 * @param exceptions the messages of a batch that have an outcome of their own, by their place in it
 */
public record JobResult(
        Outcome outcome,
        int status,
        String replyStart,
        boolean connectionLost,
        boolean fatalByProtocol,
        Map<Integer, Outcome> exceptions) {
    public static final int NO_STATUS = 0;

    /** No socket could be opened. The subscriber is not at fault: fewer jobs at once would fit. */
    public static final JobResult OUT_OF_DESCRIPTORS = of(new Outcome.Unavailable(
            "this process has run out of file descriptors; raise its limit (ulimit -n), or lower poller.concurrency"));

    /** The job was stopped from outside. */
    public static final JobResult CANCELLED = of(new Outcome.Unavailable("cancelled"));

    /** None of the job's messages could be decoded or transformed. */
    public static final JobResult NOTHING_SENT = of(new Outcome.Unavailable("nothing was sent"));

    public JobResult(Outcome outcome, int status, String replyStart, boolean connectionLost) {
        this(outcome, status, replyStart, connectionLost, false, Map.of());
    }

    public static JobResult of(Outcome outcome) {
        return new JobResult(outcome, NO_STATUS, "", false);
    }

    /** A batch that is done but for the {@code exceptions}. */
    public static JobResult doneBut(Map<Integer, Outcome> exceptions, int status) {
        return new JobResult(Outcome.done(), status, "", false, false, exceptions);
    }

    public Outcome outcomeOf(int place) {
        return exceptions.getOrDefault(place, outcome);
    }

    /** The result for the message at one place. */
    public JobResult at(int place) {
        return exceptions.isEmpty() ? this : new JobResult(outcomeOf(place), status, replyStart, connectionLost);
    }

    /**
     * The result by which the subscriber's health is judged. A batch in which every message failed counts as a failure.
     */
    public JobResult overall(int size) {
        return outcome instanceof Outcome.Done && exceptions.size() == size ? at(0) : this;
    }

    /**
     * Adds the outcomes of messages that were left out of the request, and shifts the others back to their places in
     * the whole job.
     */
    public JobResult withUnsent(Map<Integer, Outcome> unsent) {
        if (unsent.isEmpty()) {
            return this;
        }
        Map<Integer, Outcome> all = new HashMap<>(unsent);
        for (int place = 0, sent = 0; all.size() < unsent.size() + exceptions.size(); place++) {
            Outcome own = unsent.containsKey(place) ? null : exceptions.get(sent++);
            if (own != null) {
                all.put(place, own);
            }
        }
        return new JobResult(outcome, status, replyStart, connectionLost, fatalByProtocol, all);
    }

    /** Whether it ended for a reason on this side, so that the subscriber may well be up. */
    public boolean saysNothingOfSubscriber() {
        return outcome.equals(CANCELLED.outcome) || outcome.equals(NOTHING_SENT.outcome) || outOfDescriptors();
    }

    public boolean outOfDescriptors() {
        return outcome.equals(OUT_OF_DESCRIPTORS.outcome);
    }
}
