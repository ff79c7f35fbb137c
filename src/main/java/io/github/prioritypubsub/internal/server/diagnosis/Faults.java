package io.github.prioritypubsub.internal.server.diagnosis;

import io.github.prioritypubsub.internal.engine.EngineStatus.LaneStatus;
import io.github.prioritypubsub.internal.engine.EngineStatus.LastAttempts;
import io.github.prioritypubsub.internal.engine.step.Cause;
import java.time.Duration;
import java.util.Optional;

/** Finds what is wrong with one queue however long its work has waited. */
record Faults(Evidence queue) {
    /** Fewer failures than these are what any subscriber has now and then. */
    private static final int IN_A_ROW = 3;

    private static final int RECENTLY = 5;

    /** How long a run of failures is reported once nothing is left to retry. */
    private static final Duration REMEMBERED = Duration.ofMinutes(1);

    private static final String SEE_REPLY = "`priority-pubsub send` shows its reply";

    /** The scheduler starts nothing, or next to nothing. */
    Optional<Verdict> halted() {
        String reason = lane().reason();
        return switch (lane().cause().state()) {
            case STOPPING ->
                Optional.of(new Verdict(
                        Problem.STOPPING,
                        "This replica is shutting down",
                        "It starts nothing new, and waits for its running jobs.",
                        ""));
            case STARTING -> found(Problem.STARTING, "Starting", reason, "If this lasts, run `priority-pubsub check`.");
            case PAUSED ->
                found(
                        Problem.PAUSED,
                        "{who} {is} paused",
                        reason,
                        lane().cause() == Cause.PAUSED_EVERYWHERE
                                ? "`priority-pubsub resume --everywhere` starts it again."
                                : "`priority-pubsub resume` starts it again.");
            case BROKER_ERROR ->
                found(
                        Problem.BROKER_ERROR,
                        "The broker is failing for {who}",
                        reason,
                        "Run `priority-pubsub check`, which tests credentials and queues. The daemon keeps trying.");
            case STORE_AWAY ->
                found(
                        Problem.STORE_AWAY,
                        "The store gives no permits for {who}",
                        reason,
                        "Bring the store back, or correct `store.url`. Queues without `limits` go on, and these resume by"
                                + " themselves.");
            case SUBSCRIBER_DOWN ->
                found(
                        Problem.SUBSCRIBER_DOWN,
                        "The subscriber is down for {who}",
                        reason,
                        "Start the subscriber, or correct `subscriber_url` or `health_url`. Messages stay in their"
                                + " queues, and delivery resumes by itself.");
            case BREAKER_OPEN ->
                found(
                        Problem.BREAKER_OPEN,
                        "Every delivery is failing for {who}",
                        "The breaker is open: " + reason,
                        "Mend the subscriber; " + SEE_REPLY + ". The first success brings back full speed.");
            default -> Optional.empty();
        };
    }

    /** The subscriber answers, but not with success. */
    Optional<Verdict> refused() {
        LastAttempts last = lane().lastAttempts();
        Progress progress = queue.progress();
        boolean all = last.failuresInARow() >= IN_A_ROW && stillMatters();
        boolean most = progress.failed() >= RECENTLY && progress.failed() > progress.done();
        boolean slowed = lane().cause() == Cause.SUBSCRIBER_BUSY;
        String lastFailure = last.failure().isEmpty() ? "" : "; the last failure: " + last.failure();
        if (slowed || ((all || most) && (last.status() == 429 || last.status() == 503))) {
            return found(
                    Problem.SUBSCRIBER_BUSY,
                    "The subscriber is pushing back on {who}",
                    (slowed ? lane().reason() : "The subscriber is busy") + lastFailure,
                    "Scale the subscriber, or lower `poller.concurrency` to what it can take.");
        } else if (all || most) {
            String figures = all
                    ? "The last " + Phrases.count(last.failuresInARow(), "attempt") + " failed"
                    : progress.failed() + " of the last " + (progress.failed() + progress.done()) + " attempts failed";
            return found(
                    Problem.FAILING,
                    "Deliveries are failing for {who}",
                    figures + lastFailure,
                    "Read the subscriber's log and mend it; " + SEE_REPLY + ".");
        }
        return Optional.empty();
    }

    Optional<Verdict> oversized() {
        return lane().waiting().oversized().stream()
                .findFirst()
                .flatMap(message -> found(
                        Problem.OVERSIZED,
                        "A message of {who} does not fit in memory",
                        message.explanation(),
                        "Give the daemon more memory, or remove the message at its broker."));
    }

    private boolean stillMatters() {
        Duration sinceFailure = queue.progress().sinceFailure();
        return queue.waiting().total() > 0
                || lane().running() > 0
                || (sinceFailure != null && sinceFailure.compareTo(REMEMBERED) < 0);
    }

    private Optional<Verdict> found(Problem problem, String headline, String why, String nextStep) {
        return Optional.of(new Verdict(problem, headline, Phrases.sentences(why, queue.waitingInWords()), nextStep));
    }

    private LaneStatus lane() {
        return queue.lane();
    }
}
