package io.github.prioritypubsub.internal.cli;

import io.github.prioritypubsub.internal.config.Durations;
import io.github.prioritypubsub.internal.schedule.ScheduleReport;
import io.github.prioritypubsub.internal.server.status.Status;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Prints the part of {@code status} that all replicas share: the schedules and the live replicas. */
final class SharedStateTables {
    private SharedStateTables() {}

    static void print(Status status, Console console) {
        if (!status.schedules().isEmpty()) {
            console.print("");
            console.table(
                    List.of("SCHEDULE", "QUEUE", "LAST TICK", "NEXT TICK", "OVERDUE", "ERROR"),
                    status.schedules().stream().map(SharedStateTables::row).toList());
        }
        Status.Replicas replicas = status.replicas();
        if (replicas != null) {
            print(replicas, console);
        }
    }

    private static void print(Status.Replicas replicas, Console console) {
        if (!replicas.live().isEmpty()) {
            console.print("");
            console.table(
                    List.of("LIVE REPLICA", "VERSION", "UP FOR", "SLOTS BUSY"),
                    replicas.live().stream().map(SharedStateTables::row).toList());
        }
        if (replicas.error() != null) {
            console.print("");
            console.print("Live replicas and shared pauses may be out of date: " + replicas.error());
        }
    }

    private static List<@Nullable Object> row(ScheduleReport schedule) {
        long overdue = (long) schedule.overdueSeconds();
        return Arrays.<@Nullable Object>asList(
                schedule.name(),
                schedule.queue(),
                schedule.lastTick(),
                schedule.nextTick(),
                overdue == 0 ? null : Durations.format(Duration.ofSeconds(overdue)),
                schedule.error());
    }

    private static List<String> row(Status.ReplicaReport replica) {
        return List.of(
                replica.name() + (replica.self() ? " (this one)" : ""),
                replica.version(),
                Durations.format(Duration.ofSeconds(replica.upSeconds())),
                replica.running() + " of " + replica.concurrency() + (replica.stopping() ? ", stopping" : ""));
    }
}
