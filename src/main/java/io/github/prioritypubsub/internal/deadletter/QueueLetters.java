package io.github.prioritypubsub.internal.deadletter;

import io.github.prioritypubsub.api.Message;
import io.github.prioritypubsub.internal.memory.MemoryBudget;
import io.github.prioritypubsub.internal.queue.DeadLetter;
import io.github.prioritypubsub.internal.queue.DeadLetters;
import io.github.prioritypubsub.internal.queue.LetterVisitor;
import io.github.prioritypubsub.internal.queue.ScanRoom;
import io.github.prioritypubsub.internal.queue.StoredLetter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** Lists, counts, redrives and purges the dead letters of one queue, in all the places that hold some. */
public final class QueueLetters {
    /** The most bytes of bodies and attributes in a listing, apart from its last letter. */
    private static final int LISTING_BYTES = 16 << 20;

    /** About the memory of a listed letter's objects and notes. */
    private static final int LETTER_OVERHEAD = 1024;

    private final List<DeadLetters> places;
    private final MemoryBudget budget;

    /** {@link #count}, {@link #redrive} or {@link #purge}. */
    public interface Action {
        SweepResult apply(QueueLetters letters, LetterFilter filter, long limit, Runnable beforeEach);
    }

    public QueueLetters(List<DeadLetters> places, MemoryBudget budget) {
        this.places = places;
        this.budget = budget;
    }

    /**
     * Leaves the letters where they are.
     *
     * @param abridge cuts a letter down to what will be shown of it, so that more of them fit
     */
    public LetterListing list(LetterFilter filter, int limit, UnaryOperator<Message> abridge) {
        try (ScanMemory memory = new ScanMemory(budget)) {
            Listing listing = new Listing(filter, limit, abridge, memory);
            SweepResult result = listing.sweep.over(places);
            return new LetterListing(ListedLetter.toldApart(listing.letters), result.partial());
        }
    }

    /** Counts the letters that a redrive or a purge would take. {@code beforeEach} is as in {@link #redrive}. */
    public SweepResult count(LetterFilter filter, long limit, Runnable beforeEach) {
        return sweep(LetterVisitor.Intent.LOOK, filter, limit, beforeEach, letter -> true);
    }

    /** {@code beforeEach} runs before each move, and may block to set the pace. */
    public SweepResult redrive(LetterFilter filter, long limit, Runnable beforeEach) {
        return sweep(
                taking(filter),
                filter,
                limit,
                beforeEach,
                letter -> letter.redrive().getAsBoolean());
    }

    /** Deletes the letters. {@code beforeEach} is as in {@link #redrive}. */
    public SweepResult purge(LetterFilter filter, long limit, Runnable beforeEach) {
        return sweep(
                taking(filter),
                filter,
                limit,
                beforeEach,
                letter -> letter.delete().getAsBoolean());
    }

    private static LetterVisitor.Intent taking(LetterFilter filter) {
        return filter.equals(LetterFilter.ALL) ? LetterVisitor.Intent.TAKE_ALL : LetterVisitor.Intent.TAKE_SOME;
    }

    private SweepResult sweep(
            LetterVisitor.Intent intent,
            LetterFilter filter,
            long limit,
            Runnable beforeEach,
            Predicate<StoredLetter> action) {
        try (ScanMemory memory = new ScanMemory(budget)) {
            return new LetterSweep(intent, filter, true, limit, memory, letter -> {
                        beforeEach.run();
                        return action.test(letter);
                    })
                    .over(places);
        }
    }

    /** A sweep that collects its letters for as long as they fit. */
    private static final class Listing {
        private final List<ListedLetter> letters = new ArrayList<>();
        private final UnaryOperator<Message> abridge;
        private final ScanRoom room;
        private final LetterSweep sweep;
        private long bytes;

        Listing(LetterFilter filter, int limit, UnaryOperator<Message> abridge, ScanRoom room) {
            this.abridge = abridge;
            this.room = room;
            sweep = new LetterSweep(LetterVisitor.Intent.LOOK, filter, false, limit, room, this::add);
        }

        private boolean add(StoredLetter stored) {
            DeadLetter letter =
                    stored.letter().withMessage(abridge.apply(stored.letter().message()));
            if (bytes >= LISTING_BYTES) {
                sweep.stop("a listing ends once it holds 16 MiB; narrow it with a filter");
                return false;
            }
            if (!room.keep(letter.size() + LETTER_OVERHEAD)) {
                sweep.stop("the listing fills the memory that it may use; narrow it with a filter");
                return false;
            }
            bytes += letter.size();
            return letters.add(new ListedLetter(letter.sourceId(), stored.key(), letter));
        }
    }
}
