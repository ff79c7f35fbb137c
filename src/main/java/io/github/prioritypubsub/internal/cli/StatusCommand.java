package io.github.prioritypubsub.internal.cli;

import io.github.prioritypubsub.internal.config.Durations;
import io.github.prioritypubsub.internal.server.diagnosis.Diagnosis;
import io.github.prioritypubsub.internal.server.status.Status;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.ParentCommand;

@Command(name = "status", description = "Show what the daemon on server.listen does with each queue, and why.")
final class StatusCommand implements Runnable {
    private static final int OLDEST_JOBS = 10;

    @ParentCommand
    private Main main;

    @Mixin
    private JsonOption output;

    @Override
    public void run() {
        ReplicaClient replica = main.replica();
        Status status = replica.status();
        output.report(main.console(), status, () -> print(status, replica.url(), main.console()));
    }

    private static void print(Status status, String url, Console console) {
        String replica = "Replica " + status.replica() + " at " + url;
        if (status.queues().isEmpty()) {
            console.print(replica + " is a queue server, and drains no queue.");
            SharedStateTables.print(status, console);
            status.summary().stream()
                    .filter(diagnosis -> !diagnosis.level().equals("ok"))
                    .forEach(diagnosis -> printDiagnosis(diagnosis, console));
            return;
        }
        Status.Replicas replicas = status.replicas();
        console.print(replica + ": " + status.jobs().size() + " of " + status.concurrency() + " slots busy"
                + (status.stopping() ? ", stopping" : "")
                + (replicas == null || replicas.live().size() < 2
                        ? ". Other replicas are not shown."
                        : ". The figures for queues are its own."));
        status.summary().forEach(diagnosis -> printDiagnosis(diagnosis, console));
        console.print("");
        console.table(
                List.of(
                        "QUEUE",
                        "STATE",
                        "BACKLOG",
                        "SLOTS",
                        "DONE/S",
                        "FAILED/S",
                        "WAIT",
                        "POLLED",
                        "WAITING",
                        "OLDEST",
                        "WHY"),
                status.queues().stream().map(StatusCommand::row).toList());
        printTenants(status.queues(), console);
        printErrors(status.queues(), console);
        printJobs(status.jobs(), console);
        SharedStateTables.print(status, console);
    }

    private static List<@Nullable Object> row(Status.QueueReport queue) {
        Double wait = queue.waitSeconds();
        Double oldest = queue.oldestWaitSeconds();
        Double polled = queue.lastGoodPollSeconds();
        return Arrays.<@Nullable Object>asList(
                queue.name(),
                queue.state(),
                queue.backlog(),
                queue.running(),
                String.format(Locale.ROOT, "%.1f", queue.rates().done()),
                String.format(Locale.ROOT, "%.1f", queue.rates().failed()),
                wait == null ? null : span(wait),
                polled == null ? null : span(polled) + " ago",
                queue.waiting() + (queue.backlog() == null && queue.moreAtBroker() ? "+" : ""),
                oldest == null ? null : (queue.oldestWaitEstimated() ? "<=" : "") + span(oldest),
                queue.reason());
    }

    private static void printDiagnosis(Diagnosis diagnosis, Console console) {
        console.print("");
        console.print(diagnosis.level().toUpperCase(Locale.ROOT) + ": " + diagnosis.headline());
        console.print("  " + diagnosis.explanation());
        if (!diagnosis.nextStep().isEmpty()) {
            console.print("  Next: " + diagnosis.nextStep());
        }
    }

    private static void printTenants(List<Status.QueueReport> queues, Console console) {
        List<List<Object>> rows = queues.stream()
                .flatMap(queue -> queue.tenants().stream()
                        .map(tenant -> List.<Object>of(
                                queue.name(),
                                tenant.running(),
                                tenant.buffered(),
                                tenant.name().isEmpty() ? "(none)" : tenant.name())))
                .toList();
        if (!rows.isEmpty()) {
            console.print("");
            console.table(List.of("QUEUE", "RUNNING", "BUFFERED", "BUSIEST TENANTS"), rows);
        }
    }

    private static void printErrors(List<Status.QueueReport> queues, Console console) {
        List<List<String>> rows = new ArrayList<>();
        for (Status.QueueReport queue : queues) {
            Status.Fault error = queue.lastError();
            if (error != null && !error.message().equals(queue.reason())) {
                rows.add(List.of(queue.name(), span(error.ageSeconds()) + " ago", error.message()));
            }
        }
        if (!rows.isEmpty()) {
            console.print("");
            console.table(List.of("QUEUE", "WHEN", "LAST BROKER ERROR"), rows);
        }
    }

    private static void printJobs(List<Status.JobReport> jobs, Console console) {
        if (!jobs.isEmpty()) {
            console.print("");
            console.table(
                    List.of("QUEUE", "RUNNING FOR", "ATTEMPT", "MESSAGE"),
                    jobs.stream()
                            .limit(OLDEST_JOBS)
                            .map(job -> List.of(job.queue(), span(job.ageSeconds()), job.attempt(), job.id()))
                            .toList());
        }
        if (jobs.size() > OLDEST_JOBS) {
            console.print("and " + (jobs.size() - OLDEST_JOBS) + " younger; --json lists all");
        }
    }

    private static String span(double seconds) {
        return seconds < 1
                ? Math.round(seconds * 1000) + "ms"
                : Durations.format(Duration.ofSeconds(Math.round(seconds)));
    }
}
