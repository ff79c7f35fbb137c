package io.github.prioritypubsub.internal.server.diagnosis;

import static java.util.Objects.requireNonNullElse;

import io.github.prioritypubsub.internal.engine.step.Cause;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;

/** Judges whether one queue's work waits too long, and for what. {@code position} is its place in the config, from 0. */
record Lateness(Evidence queue, int position, SlotHolders slots) {
    /**
     * Without {@code start_within}, work is late after this long behind lower queues' jobs, or else after
     * {@link #BY_DEFAULT}.
     */
    private static final Duration BEHIND_LOWER = Duration.ofSeconds(2);

    private static final Duration BY_DEFAULT = Duration.ofSeconds(10);

    /** Reasons for which a lower queue is expected to wait, so that it is not late without a {@code start_within}. */
    private static final Set<Cause> ITS_TURN =
            Set.of(Cause.HIGHER_HAS_WORK, Cause.UNRANKED, Cause.SLOTS_RESERVED, Cause.SLOTS_BUSY, Cause.NONE);

    boolean late() {
        return limit().filter(this::waitedLongerThan).isPresent();
    }

    Optional<Verdict> stalled() {
        boolean stalled =
                cause() == Cause.MAX_CONCURRENCY ? slots.stalled(queue) : lacksSlot() && slots.allStalled(queue);
        if (!stalled || !waitedLongerThan(requireNonNullElse(queue.startWithin(), BEHIND_LOWER))) {
            return Optional.empty();
        }
        return Optional.of(new Verdict(
                Problem.SUBSCRIBER_STALLED,
                "Jobs that do not finish hold up {who}",
                explanation(),
                "See whether the subscriber hangs, and restart it if so; a shorter `timeout` frees such slots sooner."
                        + " If its jobs are just long, allow more at once."));
    }

    Optional<Verdict> overdue() {
        return late()
                ? Optional.of(new Verdict(Problem.LATE, "{who} {is} late, " + obstacle(), explanation(), nextStep()))
                : Optional.empty();
    }

    /** Where the broker tells no backlog, only a receive shows that nothing waits. */
    Optional<Verdict> unread() {
        Duration unread = queue.lane().waiting().nextAtBroker();
        Duration least = queue.startWithin() == null ? BY_DEFAULT : BEHIND_LOWER;
        if (queue.waiting().backlog() != null
                || queue.waiting().oldest() != null
                || cause() == Cause.NONE
                || unread.compareTo(least) <= 0
                || limit().filter(limit -> unread.compareTo(limit) > 0).isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(new Verdict(
                Problem.UNREAD,
                "{who} may be late, " + obstacle(),
                Phrases.sentences(
                        queue.lane().name() + " has not been seen empty for " + Phrases.time(unread)
                                + ", and its broker tells no backlog",
                        explanation()),
                nextStep()));
    }

    /** Empty if no wait is too long. */
    private Optional<Duration> limit() {
        Duration startWithin = queue.startWithin();
        if (startWithin != null) {
            return Optional.of(startWithin);
        } else if (behindLowerJobs()) {
            return Optional.of(BEHIND_LOWER);
        }
        return position > 0 && ITS_TURN.contains(cause()) ? Optional.empty() : Optional.of(BY_DEFAULT);
    }

    /** A queue that keeps starting jobs beside lower ones has its share, as under the weighted poller. */
    private boolean behindLowerJobs() {
        Duration sinceStart = queue.progress().sinceStart();
        return lacksSlot()
                && slots.anyBelow(position)
                && (sinceStart == null || sinceStart.compareTo(BEHIND_LOWER) > 0);
    }

    private boolean waitedLongerThan(Duration limit) {
        Duration oldest = queue.waiting().oldest();
        return oldest != null && oldest.compareTo(limit) > 0;
    }

    private boolean lacksSlot() {
        return cause() == Cause.SLOTS_BUSY || cause() == Cause.HOST_LIMIT;
    }

    private Cause cause() {
        return queue.lane().cause();
    }

    private String explanation() {
        Duration startWithin = queue.startWithin();
        boolean aboutSlots = lacksSlot() || cause() == Cause.MAX_CONCURRENCY || cause() == Cause.SLOTS_RESERVED;
        return Phrases.sentences(
                queue.waitingInWords(),
                startWithin == null ? "" : "Its start_within is " + Phrases.time(startWithin),
                cause() == Cause.NONE
                        ? "No limit of this replica holds it back"
                        : queue.lane().reason(),
                aboutSlots ? slots.words() : "");
    }

    private String obstacle() {
        return switch (cause()) {
            case SLOTS_BUSY -> slots.anyBelow(position) ? "behind lower queues' jobs" : "for want of slots";
            case HOST_LIMIT -> "at the host's limits";
            case MAX_CONCURRENCY -> "at max_concurrency";
            case RATE_LIMIT -> "at the rate limit";
            case SHARED_RATE, SHARED_CONCURRENCY -> "at a limit that replicas share";
            case SLOTS_RESERVED -> "kept from reserved slots";
            case MEMORY -> "for want of memory";
            case HIGHER_HAS_WORK, UNRANKED -> "behind other queues";
            case HIGHER_UNREADABLE -> "behind a queue that cannot be read";
            default -> "though slots are free";
        };
    }

    private String nextStep() {
        return switch (cause()) {
            case SLOTS_BUSY ->
                slots.anyBelow(position)
                        ? "Give it `reserved` slots, or make the lower queues `preemptible`."
                        : "Raise `poller.concurrency` if the subscriber can take more, or add replicas.";
            case HOST_LIMIT -> "Raise the host's limit that is named above, or add replicas.";
            case MAX_CONCURRENCY -> "Raise its `max_concurrency` if the subscriber can take more.";
            case RATE_LIMIT -> "Raise its `rate_limit` if the subscriber can take more.";
            case SHARED_RATE, SHARED_CONCURRENCY ->
                "Raise it in the top-level `limits` if the subscriber can take more. More replicas would not help.";
            case SLOTS_RESERVED -> "Lower the higher queues' `reserved`, or raise `poller.concurrency`.";
            case MEMORY -> "Give the daemon more memory, or add replicas.";
            case HIGHER_HAS_WORK ->
                "Add slots or replicas, or give it a share with `max_wait` or the `deadline` or `weighted` poller.";
            case UNRANKED -> "See why the poller plug-in leaves it out of its ranking.";
            case HIGHER_UNREADABLE ->
                "Mend the higher queue's broker, or take `\"on_error\": \"block\"` off that queue.";
            case MESSAGES_WAIT -> "Look for a `group` with a slow or failing message, or raise the `tenants` limits.";
            case NONE -> "Look for a slow broker, or a `group` whose messages run one at a time.";
            default -> "Raise the limit that is named above, if the subscriber can take more.";
        };
    }
}
