package io.github.prioritypubsub.internal.engine.intake;

import io.github.prioritypubsub.internal.queue.Delivery;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Reads from one answer whether its queue has more messages that could start. A batch's size is not enough: SQS and
 * Pub/Sub often return one to three messages from a long queue.
 */
final class BacklogSigns {
    enum Sign {
        /** The messages had been waiting, so the batch was all that the broker would give. */
        BACKLOG,
        /** The batch was full or came at once, but its messages do not show that they had been waiting. */
        LIKELY_BACKLOG,
        /** The messages had only just been published. */
        CAUGHT_UP,
        NONE
    }

    /** What its timestamp says of the youngest message of an answer. */
    private enum Age {
        /** An earlier receive left it behind. */
        OLD,
        NEW,
        /** It seems new, but the broker's clock is not known well enough yet. */
        UNSETTLED,
        UNTOLD
    }

    /** Publishers may write any timestamp. Only those in this range are believed. */
    private static final Instant EARLIEST = Instant.EPOCH;

    private static final Instant LATEST = Instant.parse("2200-01-01T00:00:00Z");

    private final RoundTrip roundTrip;
    private final BrokerClock clock = new BrokerClock();
    private final Set<String> recentGroups = new LinkedHashSet<>();
    private boolean serial;

    BacklogSigns(RoundTrip roundTrip) {
        this.roundTrip = roundTrip;
    }

    /**
     * @param deliveries not empty
     * @param concurrency how many groups could run at once
     * @param quiet whether the queue was taken to be empty until now
     */
    Sign read(OpenReceive receive, List<Delivery> deliveries, int concurrency, boolean quiet, long now) {
        long took = now - receive.sentAt();
        boolean prompt = took <= roundTrip.prompt() || receive.cold();
        boolean surelyWaited = took > roundTrip.grace() && !receive.cold();
        // A batch of one is full even in a trickle.
        boolean full = deliveries.size() >= receive.max() && (receive.max() > 1 || prompt);
        Delivery youngest = youngest(deliveries);
        // A retried message is old by its timestamp, though it has only just become ready.
        boolean retried = youngest.receiveCount() > 1;
        Age age = age(timestamp(youngest), quiet && surelyWaited && !retried && !full, now);

        if (onlyKnownGroups(deliveries, concurrency)) {
            serial = age == Age.OLD || (age != Age.NEW && deliveries.size() >= receive.max());
            return Sign.NONE;
        }
        serial = false;
        boolean backlog = switch (age) {
            case OLD -> full || (retried ? prompt : !surelyWaited);
            case UNSETTLED -> full || prompt;
            case UNTOLD -> full;
            // A receive that waits and then comes back full has met a burst. A fast trickle fills prompt ones.
            case NEW -> full && !prompt && receive.max() >= Batches.TELLING;
        };
        if (backlog) {
            return age == Age.OLD ? Sign.BACKLOG : Sign.LIKELY_BACKLOG;
        }
        return age == Age.NEW ? Sign.CAUGHT_UP : Sign.NONE;
    }

    /** Whether the last answer brought only more of the few ordered groups seen lately, each of which uses one slot. */
    boolean serial() {
        return serial;
    }

    private Age age(Instant published, boolean cannotHaveWaited, long now) {
        if (published.equals(EARLIEST)) {
            return Age.UNTOLD;
        }
        if (cannotHaveWaited) {
            clock.arrivedFresh(published, now);
        }
        if (clock.waited(published, now, roundTrip) > roundTrip.leftBehind()) {
            return Age.OLD;
        }
        return clock.settled(now) ? Age.NEW : Age.UNSETTLED;
    }

    private boolean onlyKnownGroups(List<Delivery> deliveries, int concurrency) {
        boolean known = true;
        for (Delivery delivery : deliveries) {
            Optional<String> group = delivery.message().group();
            known &= group.isPresent() && remember(group.get(), concurrency);
        }
        return known;
    }

    private static Delivery youngest(List<Delivery> deliveries) {
        Delivery youngest = deliveries.get(0);
        Instant latest = EARLIEST;
        for (Delivery delivery : deliveries) {
            Instant time = timestamp(delivery);
            if (time.isAfter(latest)) {
                youngest = delivery;
                latest = time;
            }
        }
        return youngest;
    }

    /** {@link #EARLIEST} if it has none that can be used. AMQP's are in whole seconds, which is too coarse. */
    private static Instant timestamp(Delivery delivery) {
        Instant time = delivery.message().publishedAt().orElse(EARLIEST);
        return time.isAfter(EARLIEST) && time.isBefore(LATEST) && time.toEpochMilli() % 1000 != 0 ? time : EARLIEST;
    }

    /** Returns whether the group was known. */
    private boolean remember(String group, int most) {
        boolean known = recentGroups.remove(group);
        recentGroups.add(group);
        while (recentGroups.size() > most) {
            recentGroups.remove(recentGroups.iterator().next());
        }
        return known;
    }
}
