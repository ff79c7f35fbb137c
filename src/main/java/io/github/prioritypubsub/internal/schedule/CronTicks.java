package io.github.prioritypubsub.internal.schedule;

import com.cronutils.model.CronType;
import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * The ticks of five cron fields in a time zone. The library finds the wall-clock times, but is not told the zone: it
 * would drop a daily job on the day when its time is skipped for daylight saving.
 */
final class CronTicks {
    private static final Map<String, String> NICKNAMES = Map.of(
            "@hourly", "0 * * * *",
            "@daily", "0 0 * * *",
            "@midnight", "0 0 * * *",
            "@weekly", "0 0 * * 0",
            "@monthly", "0 0 1 * *",
            "@yearly", "0 0 1 1 *",
            "@annually", "0 0 1 1 *");
    private static final String FIELDS = "five fields (minute, hour, day of month, month, day of week)";
    private static final Pattern FIELD = Pattern.compile("[0-9a-z*,/-]{1,200}");

    private final ExecutionTime wallTimes;
    private final ZoneRules rules;
    private final boolean atTimesOfDay;

    /** {@code cron} is in lower case, with single spaces. */
    CronTicks(String cron, ZoneId zone) {
        String[] fields = NICKNAMES.getOrDefault(cron, cron).split(" ", -1);
        if (fields.length != 5) {
            throw new IllegalArgumentException("expected " + FIELDS + ", as in \"0 3 * * *\", or one of \"@every 10s\","
                    + " @hourly, @daily, @weekly, @monthly and @yearly");
        }
        wallTimes = parse(fields);
        rules = zone.getRules();
        atTimesOfDay = !fields[0].startsWith("*") && !fields[1].startsWith("*");
        if (findWallTime(LocalDateTime.of(2000, 1, 1, 0, 0)).isEmpty()) {
            throw new IllegalArgumentException("that date never comes; choose a day that the month has");
        }
    }

    private static ExecutionTime parse(String[] fields) {
        String valid = "expected " + FIELDS + " of numbers, three-letter names, *, lists, rising ranges and /steps";
        for (String field : fields) {
            if (!FIELD.matcher(field).matches()) {
                throw new IllegalArgumentException(valid);
            }
        }
        // The library takes Sunday's name for 7, and would refuse a range that starts with it.
        fields[4] = fields[4].replace("sun-", "0-");
        try {
            return ExecutionTime.forCron(new CronParser(CronDefinitionBuilder.instanceDefinitionFor(CronType.UNIX))
                    .parse(String.join(" ", fields)));
        } catch (RuntimeException e) {
            throw new IllegalArgumentException(
                    valid + ": " + String.valueOf(e.getMessage()).replace("Failed to parse cron expression. ", ""), e);
        }
    }

    Instant next(Instant after) {
        return atTimesOfDay ? nextOnceADay(after) : nextByTheClock(after);
    }

    /** A time that the clocks skip ticks as they change, and one that they repeat ticks the first time. */
    private Instant nextOnceADay(Instant after) {
        LocalDateTime wall = LocalDateTime.ofInstant(after, rules.getOffset(after));
        Instant tick = after;
        while (!tick.isAfter(after)) {
            wall = nextWallTime(wall);
            ZoneOffsetTransition change = rules.getTransition(wall);
            // For a time that the clocks repeat, getOffset gives the offset before the change.
            tick = change != null && change.isGap() ? change.getInstant() : wall.toInstant(rules.getOffset(wall));
        }
        return tick;
    }

    /** Ticks whenever the clocks show a matching time, so a repeated hour has its ticks twice. */
    private Instant nextByTheClock(Instant after) {
        Instant from = after;
        ZoneOffset offset = rules.getOffset(after);
        ZoneOffsetTransition change = rules.nextTransition(after);
        while (true) {
            Instant tick = nextWallTime(LocalDateTime.ofInstant(from, offset)).toInstant(offset);
            if (change == null || tick.isBefore(change.getInstant())) {
                return tick;
            }
            from = change.getInstant().minusSeconds(1);
            offset = change.getOffsetAfter();
            change = rules.nextTransition(change.getInstant());
        }
    }

    private LocalDateTime nextWallTime(LocalDateTime after) {
        return findWallTime(after).orElseThrow();
    }

    private Optional<LocalDateTime> findWallTime(LocalDateTime after) {
        return wallTimes.nextExecution(after.withNano(0).atZone(ZoneOffset.UTC)).map(ZonedDateTime::toLocalDateTime);
    }
}
