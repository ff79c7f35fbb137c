package io.github.prioritypubsub.internal.schedule;

import io.github.prioritypubsub.internal.store.Bookmark;
import io.github.prioritypubsub.internal.store.Bookmarks;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What one replica does to a schedule's bookmark: it records how its publish ended, and claims the tick that is due. A
 * tick stays pending until it is recorded as published, so a crash can repeat it but not lose it.
 *
 * @param watchingSince when this replica first saw the bookmark with this timetable; null if that is now
 * @param claims whether it is ready to publish. If not, it gives up any claim that it has.
 * @param defers whether it leaves ticks from before {@code watchingSince} to a replica that was already watching then
 */
record BookmarkVisit(
        Timetable timetable,
        String replica,
        @Nullable Instant watchingSince,
        @Nullable PublishEnd ended,
        boolean claims,
        boolean defers)
        implements Bookmarks.Revision {

    /**
     * A tick this late counts as missed. It is longer than a dead replica's claim lasts, so ticks that waited behind
     * such a claim are still published one by one.
     */
    private static final Duration MISSED_AFTER = Duration.ofSeconds(30);

    /**
     * A bookmark further in the future than this was written under a wrong clock, and is reset rather than waited for.
     */
    private static final Duration LONGEST_STEP_BACK = Duration.ofHours(1);

    /** {@code failure} is null if the broker confirmed it. */
    record PublishEnd(Instant tick, @Nullable String failure) {}

    @Override
    public Bookmark first(Instant now) {
        return Bookmark.startingAt(now, timetable.toString());
    }

    @Override
    public Bookmark revise(Bookmark stored, Instant now) {
        Bookmark bookmark = recordEnd(stored);
        if (bookmark.pending() == null && bookmark.doneUntil().isAfter(now.plus(LONGEST_STEP_BACK))) {
            bookmark = first(now);
        }
        if (watchingSince == null && !bookmark.timetable().equals(timetable.toString())) {
            bookmark = changeTimetable(bookmark, now);
        }
        if (claims && bookmark.pending() == null) {
            bookmark = withDueTick(bookmark, now);
        }
        return isFree(bookmark) ? bookmark.heldBy(claims && bookmark.pending() != null ? replica : null) : bookmark;
    }

    private Bookmark recordEnd(Bookmark stored) {
        if (ended == null || !ended.tick().equals(stored.pending())) {
            return stored;
        }
        String failure = ended.failure();
        if (failure == null) {
            return stored.afterPublishing(ended.tick());
        }
        return isFree(stored) ? stored.afterFailing(failure) : stored;
    }

    /** The new timetable counts from now, and a tick that the old one still owes is kept. */
    private Bookmark changeTimetable(Bookmark stored, Instant now) {
        Bookmark changed = stored.restartedAt(now, timetable.toString());
        return stored.pending() != null
                ? changed
                : Timetable.restore(stored.timetable())
                        .flatMap(old -> firstDue(old, stored, now).map(tick -> old.latest(tick, now)))
                        .map(changed::withPending)
                        .orElse(changed);
    }

    private Bookmark withDueTick(Bookmark bookmark, Instant now) {
        return firstDue(timetable, bookmark, now)
                .flatMap(due -> toPublish(due, now))
                .map(tick -> bookmark.restartedAt(bookmark.doneUntil(), timetable.toString())
                        .withPending(tick))
                .orElse(bookmark);
    }

    /** Of several missed ticks only the last is published. */
    private Optional<Instant> toPublish(Instant due, Instant now) {
        if (watchingSince == null || due.plus(MISSED_AFTER).isBefore(now)) {
            return Optional.of(timetable.latest(due, now));
        }
        Instant tick = timetable.latest(due, watchingSince.isBefore(now) ? watchingSince : now);
        return defers && !tick.equals(due) ? Optional.empty() : Optional.of(tick);
    }

    private boolean isFree(Bookmark bookmark) {
        return bookmark.holder() == null || replica.equals(bookmark.holder());
    }

    private static Optional<Instant> firstDue(Timetable timetable, Bookmark bookmark, Instant now) {
        return Optional.of(timetable.next(bookmark.doneUntil())).filter(tick -> !tick.isAfter(now));
    }
}
