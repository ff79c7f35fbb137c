package io.github.prioritypubsub.internal.schedule;

import io.github.prioritypubsub.internal.schedule.BookmarkVisit.PublishEnd;
import io.github.prioritypubsub.internal.store.Bookmark;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One replica's part in one schedule: when to visit its bookmark, and what it has seen there. It has no I/O, threads or
 * clock, and is told the store's time. Not thread-safe.
 */
final class ScheduleWatch {
    private static final Logger LOG = LoggerFactory.getLogger(ScheduleWatch.class);
    private static final Duration LOOK_AGAIN = Duration.ofSeconds(1);
    private static final long LONGEST_BACKOFF_SECONDS = 10;
    private static final Duration WARN_EVERY = Duration.ofMinutes(1);

    /** A clock may be set, or a host suspended, during a long wait. */
    private static final Duration LONGEST_WAIT = Duration.ofMinutes(1);

    /**
     * How long this replica holds back after a pending tick, so that one which has watched for longer can claim the
     * next.
     */
    private static final Duration DEFERENCE = LOOK_AGAIN.multipliedBy(3);

    private final String replica;
    private Schedule schedule;
    private boolean retired;
    private Bookmark seen;
    private @Nullable Instant watchingSince;
    private Instant visitAt = Instant.EPOCH;
    private Instant retryAt = Instant.EPOCH;
    private Instant warnAt = Instant.EPOCH;
    private Instant deferUntil = Instant.EPOCH;
    private Instant lastTime = Instant.EPOCH;
    private boolean mayHoldClaim;
    private boolean publishing;
    private @Nullable PublishEnd unrecorded;
    private @Nullable String storeFailure;
    private long published;
    private long failures;
    private long failuresInARow;

    ScheduleWatch(Schedule schedule, String replica, Instant now) {
        this.schedule = schedule;
        this.replica = replica;
        seen = Bookmark.startingAt(now, schedule.timetable().toString());
    }

    Schedule schedule() {
        return schedule;
    }

    void follow(Schedule changed) {
        if (retired || !isCurrent(changed.timetable())) {
            watchingSince = null;
        }
        schedule = changed;
        retired = false;
        visitAt = Instant.EPOCH;
        retryAt = Instant.EPOCH;
    }

    /** It claims no more, but finishes and records what it has begun. */
    void retire() {
        retired = true;
        visitAt = Instant.EPOCH;
    }

    boolean retired() {
        return retired;
    }

    boolean finished() {
        return retired && !mayHoldClaim;
    }

    /**
     * Call it before {@link #visitAt}. It forgets the planned times if the clock was set back, as they would be too far
     * off.
     */
    void keepTime(Instant now) {
        if (now.plus(LONGEST_WAIT).isBefore(lastTime)) {
            watchingSince = null;
            visitAt = Instant.EPOCH;
            retryAt = Instant.EPOCH;
            warnAt = Instant.EPOCH;
            deferUntil = Instant.EPOCH;
        }
        lastTime = now;
    }

    /** Empty while it publishes. */
    Optional<Instant> visitAt() {
        return publishing ? Optional.empty() : Optional.of(visitAt);
    }

    /** A replica that is not {@code live} must not claim, since any other would take the tick from it. */
    BookmarkVisit visit(boolean live, Instant now) {
        boolean claims = live && !retired && !now.isBefore(retryAt);
        // A claim may be stored although its answer is lost.
        mayHoldClaim |= claims;
        return new BookmarkVisit(
                schedule.timetable(), replica, watchingSince, unrecorded, claims, now.isBefore(deferUntil));
    }

    /** Returns the tick that this replica must now publish. {@code bookmark} is null if another replica had it locked. */
    Optional<Instant> visited(BookmarkVisit visit, @Nullable Bookmark bookmark, Instant now) {
        storeFailure = null;
        if (bookmark == null) {
            return Optional.empty();
        }
        seen = bookmark;
        unrecorded = null;
        publishing = replica.equals(bookmark.holder());
        mayHoldClaim = publishing;
        if (bookmark.pending() != null) {
            deferUntil = now.plus(DEFERENCE);
        }
        // A reload during the visit may have brought a timetable that has yet to be taken up.
        if (isCurrent(visit.timetable())) {
            watchingSince = Objects.requireNonNullElse(watchingSince, now);
            Instant due = oldestUnpublished();
            Instant latest = now.plus(LONGEST_WAIT);
            visitAt = !due.isAfter(now) ? now.plus(LOOK_AGAIN) : due.isBefore(latest) ? due : latest;
        }
        return Optional.ofNullable(publishing ? bookmark.pending() : null);
    }

    void visitFailed(String why, Instant now) {
        storeFailure = why;
        visitAt = now.plus(LOOK_AGAIN);
        if (!oldestUnpublished().isAfter(now)) {
            warn(oldestUnpublished(), why, now);
        }
    }

    void ended(PublishEnd end, Instant now) {
        publishing = false;
        unrecorded = end;
        deferUntil = now.plus(DEFERENCE);
        visitAt = Instant.EPOCH;
        String failure = end.failure();
        if (failure != null) {
            failures++;
            failuresInARow++;
            retryAt = now.plusSeconds(Math.min(failuresInARow, LONGEST_BACKOFF_SECONDS));
            warn(end.tick(), failure, now);
            return;
        }
        boolean late = failuresInARow > 0 || end.tick().plus(LONGEST_WAIT).isBefore(now);
        (late ? LOG.atInfo() : LOG.atDebug())
                .log("Schedule {} published its tick of {} to {}", schedule.name(), end.tick(), schedule.queue());
        published++;
        failuresInARow = 0;
    }

    ScheduleReport report(Instant now) {
        Timetable timetable = schedule.timetable();
        return new ScheduleReport(
                schedule.name(),
                schedule.queue(),
                timetable.cron(),
                timetable.zone().getId(),
                timetable.next(now).toString(),
                Objects.toString(seen.published(), null),
                Math.max(0, Duration.between(oldestUnpublished(), now).toMillis()) / 1000.0,
                published,
                failures,
                storeFailure != null ? storeFailure : seen.failure());
    }

    private boolean isCurrent(Timetable timetable) {
        return timetable.toString().equals(schedule.timetable().toString());
    }

    private Instant oldestUnpublished() {
        return Objects.requireNonNullElseGet(
                seen.pending(), () -> schedule.timetable().next(seen.doneUntil()));
    }

    private void warn(Instant tick, String why, Instant now) {
        if (!now.isBefore(warnAt)) {
            warnAt = now.plus(WARN_EVERY);
            LOG.warn(
                    "Schedule {} cannot publish its tick of {} to {}, and keeps trying: {}",
                    schedule.name(),
                    tick,
                    schedule.queue(),
                    why);
        }
    }
}
