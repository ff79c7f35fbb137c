package io.github.prioritypubsub.internal.schedule;

import io.github.prioritypubsub.internal.config.Durations;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Locale;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** When a schedule ticks. Ticks fall on whole seconds, and never run out. */
public final class Timetable {
    private static final String EVERY = "@every";

    private final String cron;
    private final ZoneId zone;
    private final UnaryOperator<Instant> next;

    private Timetable(String cron, ZoneId zone, UnaryOperator<Instant> next) {
        this.cron = cron;
        this.zone = zone;
        this.next = next;
    }

    /** Throws an {@link IllegalArgumentException} that says what to write instead. */
    public static Timetable parse(String text, ZoneId zone) {
        String cron = text.strip().toLowerCase(Locale.ROOT).replaceAll("\\s+", " ");
        return new Timetable(
                cron,
                zone,
                cron.startsWith(EVERY) ? every(cron.substring(EVERY.length())) : new CronTicks(cron, zone)::next);
    }

    /** Reads {@link #toString}. Empty for what only another version understands. */
    static Optional<Timetable> restore(String stored) {
        String[] parts = stored.split(" ", 2);
        return parts.length == 2 ? tryParse(parts[1], parts[0]) : Optional.empty();
    }

    private static Optional<Timetable> tryParse(String cron, String zone) {
        try {
            return Optional.of(parse(cron, ZoneId.of(zone)));
        } catch (IllegalArgumentException | DateTimeException e) {
            return Optional.empty();
        }
    }

    /** Counted from 1970, so that every replica and every restart agrees on the ticks. */
    private static UnaryOperator<Instant> every(String period) {
        long seconds = Durations.parse(period)
                .filter(duration -> duration.getSeconds() >= 1 && duration.getNano() == 0)
                .map(Duration::toSeconds)
                .orElseThrow(
                        () -> new IllegalArgumentException(
                                "@every takes a whole number of seconds, at least one, as in \"@every 10s\" or \"@every 1h30m\""));
        return after -> Instant.ofEpochSecond((after.getEpochSecond() / seconds + 1) * seconds);
    }

    String cron() {
        return cron;
    }

    public ZoneId zone() {
        return zone;
    }

    /** The first tick after that time. */
    public Instant next(Instant after) {
        return next.apply(after);
    }

    /**
     * The last tick up to {@code until}, given an earlier or equal one. A binary search, since there may be millions
     * between.
     */
    Instant latest(Instant tick, Instant until) {
        Instant found = tick;
        long noneAfter = until.getEpochSecond();
        while (found.getEpochSecond() < noneAfter) {
            long middle = (found.getEpochSecond() + noneAfter) / 2;
            Instant later = next(Instant.ofEpochSecond(middle));
            if (later.isAfter(until)) {
                noneAfter = middle;
            } else {
                found = later;
            }
        }
        return found;
    }

    /** The form that the store keeps. */
    @Override
    public String toString() {
        return zone.getId() + " " + cron;
    }
}
