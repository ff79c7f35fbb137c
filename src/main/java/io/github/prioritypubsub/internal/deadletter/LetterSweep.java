package io.github.prioritypubsub.internal.deadletter;

import io.github.prioritypubsub.internal.queue.BrokerException;
import io.github.prioritypubsub.internal.queue.DeadLetters;
import io.github.prioritypubsub.internal.queue.LetterVisitor;
import io.github.prioritypubsub.internal.queue.ScanRoom;
import io.github.prioritypubsub.internal.queue.StoredLetter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Applies one action to the letters that a filter chooses, and keeps track of whether it reached them all. */
final class LetterSweep implements LetterVisitor {
    /** A scan may give the same kind of reason for each of thousands of messages. */
    private static final int MOST_REASONS = 3;

    private final Intent intent;
    private final LetterFilter filter;
    private final boolean oneForEachId;
    private final long limit;
    private final ScanRoom room;
    private final Predicate<StoredLetter> action;
    private final Set<String> unmatchedIds;
    private final Map<String, List<String>> idsByKey = new HashMap<>();
    private final Set<String> misses = new LinkedHashSet<>();
    private long count;
    private long refusals;
    private @Nullable BrokerException firstRefusal;
    private @Nullable String stopReason;

    /**
     * @param oneForEachId whether an id chooses only the first letter that has it
     * @param action returns whether the letter counts
     */
    LetterSweep(
            Intent intent,
            LetterFilter filter,
            boolean oneForEachId,
            long limit,
            ScanRoom room,
            Predicate<StoredLetter> action) {
        this.intent = intent;
        this.filter = filter;
        this.oneForEachId = oneForEachId;
        this.limit = limit;
        this.room = room;
        this.action = action;
        this.unmatchedIds = new TreeSet<>(filter.ids());
        for (String id : unmatchedIds) {
            ListedLetter.storedKey(id)
                    .ifPresent(key -> idsByKey.computeIfAbsent(key, any -> new ArrayList<>())
                            .add(id));
        }
    }

    /** A failure is thrown if nothing was done, and otherwise makes the result partial, so that the count is not lost. */
    SweepResult over(List<DeadLetters> places) {
        try {
            places.stream().takeWhile(place -> wanted() > 0).forEach(place -> place.scan(this));
        } catch (BrokerException e) {
            if (count == 0) {
                throw e;
            }
            stop(e.getMessage());
        }
        List<String> reasons = new ArrayList<>();
        if (stopReason != null) {
            reasons.add(stopReason);
        }
        if (firstRefusal != null) {
            if (count == 0) {
                throw firstRefusal;
            }
            reasons.add("the queue refused " + refusals + " of them: " + firstRefusal.getMessage());
        }
        if (left() > 0) {
            reasons.addAll(misses);
        }
        return new SweepResult(
                count, Optional.of(String.join("; ", reasons)).filter(why -> !why.isEmpty()), unmatchedIds);
    }

    /** Ends the sweep, and makes its result partial. */
    void stop(String why) {
        stopReason = why;
    }

    @Override
    public Intent intent() {
        return intent;
    }

    @Override
    public long wanted() {
        return stopReason == null ? left() : 0;
    }

    @Override
    public ScanRoom room() {
        return room;
    }

    @Override
    public void visit(StoredLetter stored) {
        if (!filter.admits(stored.letter()) || !matchId(stored)) {
            return;
        }
        try {
            count += action.test(stored) ? 1 : 0;
        } catch (BrokerException e) {
            if (e.kind() != BrokerException.Kind.REFUSED) {
                throw e;
            }
            // One letter that its queue cannot carry must not hold up those behind it.
            refusals++;
            firstRefusal = Objects.requireNonNullElse(firstRefusal, e);
        }
    }

    @Override
    public void missed(String why) {
        if (misses.size() < MOST_REASONS) {
            misses.add(why);
        }
    }

    @Override
    public void tooLarge(String id, long bytes) {
        missed("message " + id + " has " + bytes + " bytes and was left unread; reading it takes a heap of "
                + ((ScanMemory.heapFor(bytes) >> 20) + 1) + " MiB");
    }

    private long left() {
        return oneForEachId && !filter.ids().isEmpty() ? Math.min(limit - count, unmatchedIds.size()) : limit - count;
    }

    /** A key is matched before a plain id, so that the id is still free for the next letter that has it. */
    private boolean matchId(StoredLetter stored) {
        List<String> names = new ArrayList<>(idsByKey.getOrDefault(stored.key(), List.of()));
        if (filter.ids().contains(stored.letter().sourceId())) {
            names.add(stored.letter().sourceId());
        }
        return filter.ids().isEmpty()
                || names.stream().anyMatch(unmatchedIds::remove)
                || (!oneForEachId && !names.isEmpty());
    }
}
