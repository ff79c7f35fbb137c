package io.github.prioritypubsub.internal.cli;

import io.github.prioritypubsub.internal.config.Wording;
import io.github.prioritypubsub.internal.queue.BrokerException;
import io.github.prioritypubsub.internal.queue.Clients;
import io.github.prioritypubsub.internal.queue.QueueAddress;
import io.github.prioritypubsub.internal.queue.QueueAdmin;
import io.github.prioritypubsub.internal.queue.QueueStats;
import io.github.prioritypubsub.internal.queue.RetainsCompleted;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(
        name = "queue",
        description = "List, count, create, delete or purge the configured queues and dead-letter targets.")
final class QueueCommand {
    private static final String ALL = "The queues (all that are configured).";

    @ParentCommand
    private Main main;

    record ListedQueue(String name, String type, String location) {}

    record CountedQueue(
            String name,
            @Nullable Long ready,
            @Nullable Long leased,
            @Nullable Long delayed,
            @Nullable Long dead,
            @Nullable Long completed,
            @Nullable String error) {}

    record Changed(String name, String result, @Nullable Long messages) {}

    @Command(name = "list", description = "List them in priority order, without contacting a broker.")
    void list(@Mixin JsonOption output) {
        List<ListedQueue> queues = main.config().addresses().entrySet().stream()
                .map(queue -> new ListedQueue(
                        queue.getKey(),
                        queue.getValue().type(),
                        queue.getValue().location()))
                .toList();
        output.report(
                main.console(),
                queues,
                () -> main.console()
                        .table(
                                List.of("QUEUE", "TYPE", "LOCATION"),
                                queues.stream()
                                        .map(queue -> List.of(queue.name(), queue.type(), queue.location()))
                                        .toList()));
    }

    /** Goes on past a queue that fails, since the others may be what the reader is after. */
    @Command(name = "stats", description = "Count their messages. A dash is a count that the broker does not tell.")
    int stats(
            @Parameters(paramLabel = "QUEUE", arity = "0..*", description = ALL) @Nullable List<String> labels,
            @Mixin JsonOption output) {
        List<CountedQueue> counts = each(labels, QueueCommand::count);
        output.report(
                main.console(),
                counts,
                () -> main.console()
                        .table(
                                List.of("QUEUE", "READY", "LEASED", "DELAYED", "DEAD", "COMPLETED"),
                                counts.stream()
                                        .map(row -> Arrays.<Object>asList(
                                                row.name(),
                                                row.ready(),
                                                row.leased(),
                                                row.delayed(),
                                                row.dead(),
                                                row.completed()))
                                        .toList()));
        List<CountedQueue> failed =
                counts.stream().filter(row -> row.error() != null).toList();
        failed.forEach(row -> main.console().note("error: " + row.name() + ": " + row.error()));
        return failed.isEmpty() ? ExitCode.OK : ExitCode.SOFTWARE;
    }

    @Command(name = "create", description = "Create those that do not exist.")
    void create(
            @Parameters(paramLabel = "QUEUE", arity = "0..*", description = ALL) @Nullable List<String> labels,
            @Mixin JsonOption output) {
        report(
                output,
                each(labels, (label, admin) -> new Changed(label, admin.get().create() ? "created" : "exists", null)));
    }

    @Command(name = "delete", description = "Delete a queue and its messages.")
    void delete(@Parameters(paramLabel = "QUEUE") String label, @Mixin YesOption yes, @Mixin JsonOption output)
            throws IOException {
        confirm(yes, "Delete %s and all its messages?", label);
        report(output, each(List.of(label), (name, admin) -> {
            admin.get().delete();
            return new Changed(name, "deleted", null);
        }));
    }

    @Command(name = "purge", description = "Delete a queue's waiting messages.")
    void purge(
            @Parameters(paramLabel = "QUEUE") String label,
            @Option(names = "--completed", description = "Delete its retained, finished messages instead.")
                    boolean completed,
            @Mixin YesOption yes,
            @Mixin JsonOption output)
            throws IOException {
        confirm(yes, completed ? "Delete the finished messages of %s?" : "Delete the waiting messages of %s?", label);
        report(output, each(List.of(label), (name, admin) -> {
            OptionalLong count = completed
                    ? OptionalLong.of(retaining(name, admin.get()).purgeCompleted())
                    : admin.get().purge();
            return new Changed(name, "purged", count.isPresent() ? count.getAsLong() : null);
        }));
    }

    private static RetainsCompleted retaining(String label, QueueAdmin admin) {
        if (admin instanceof RetainsCompleted retaining) {
            return retaining;
        }
        throw new UsageException(
                "--completed is for builtin queues; the broker of " + label + " retains no finished messages");
    }

    private static CountedQueue count(String label, Supplier<QueueAdmin> admin) {
        try {
            QueueStats stats = admin.get().stats();
            return new CountedQueue(
                    label, stats.ready(), stats.leased(), stats.delayed(), stats.dead(), stats.completed(), null);
        } catch (BrokerException e) {
            return new CountedQueue(label, null, null, null, null, null, e.getMessage());
        }
    }

    private void confirm(YesOption yes, String question, String label) throws IOException {
        String location = QueueLookup.address(main.config(), label).location();
        yes.confirm(main.console(), question.replace("%s", label + " (" + location + ")"));
    }

    private <T> List<T> each(@Nullable List<String> labels, BiFunction<String, Supplier<QueueAdmin>, T> action) {
        Map<String, QueueAddress> chosen = QueueLookup.addresses(main.config(), labels == null ? List.of() : labels);
        List<T> results = new ArrayList<>();
        try (Clients clients = new Clients()) {
            chosen.forEach((label, address) -> {
                try {
                    results.add(action.apply(
                            label,
                            () -> QueueLookup.reachable(main.config(), address).admin(clients)));
                } catch (BrokerException e) {
                    throw new CommandException(label + ": " + e.getMessage(), e);
                }
            });
        }
        return results;
    }

    private void report(JsonOption output, List<Changed> changes) {
        output.report(
                main.console(),
                changes,
                () -> changes.forEach(change -> main.console()
                        .print(change.name() + ": " + change.result()
                                + (change.messages() == null
                                        ? ""
                                        : " " + Wording.counted(change.messages(), "message")))));
    }
}
