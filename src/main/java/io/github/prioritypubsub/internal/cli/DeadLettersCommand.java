package io.github.prioritypubsub.internal.cli;

import io.github.prioritypubsub.api.Message;
import io.github.prioritypubsub.internal.config.Value;
import io.github.prioritypubsub.internal.config.Wording;
import io.github.prioritypubsub.internal.daemon.QueueConfig;
import io.github.prioritypubsub.internal.deadletter.DeadLetterTarget;
import io.github.prioritypubsub.internal.deadletter.LetterFilter;
import io.github.prioritypubsub.internal.deadletter.LetterListing;
import io.github.prioritypubsub.internal.deadletter.QueueLetters;
import io.github.prioritypubsub.internal.deadletter.SweepResult;
import io.github.prioritypubsub.internal.memory.MemoryBudget;
import io.github.prioritypubsub.internal.queue.Clients;
import io.github.prioritypubsub.internal.queue.DeadLetters;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(name = "dead-letters", description = "Read a queue's dead letters, return them to it, or delete them.")
final class DeadLettersCommand {
    private static final int MOST_LISTED = 10_000;

    @ParentCommand
    private Main main;

    record Taken(String queue, long count, boolean dryRun) {}

    /** The options that {@code redrive} and {@code purge} share. */
    static final class TakeOptions {
        @Parameters(paramLabel = "QUEUE")
        private String queue;

        @Option(names = "--dry-run", description = "Only count them.")
        private boolean dryRun;

        @Option(names = "--limit", paramLabel = "N", description = "The most to take (all).")
        private long limit = Long.MAX_VALUE;

        @Mixin
        private LetterOptions chosen;

        @Mixin
        private JsonOption output;
    }

    @Command(name = "list", description = "Print them, and leave them where they are.")
    int list(
            @Parameters(paramLabel = "QUEUE") String queue,
            @Option(names = "--limit", paramLabel = "N", defaultValue = "100", description = "The most to print (100).")
                    int limit,
            @Mixin LetterOptions chosen,
            @Mixin JsonOption output) {
        if (limit < 1 || limit > MOST_LISTED) {
            throw new UsageException("--limit must be from 1 to " + MOST_LISTED);
        }
        LetterFilter filter = chosen.filter();
        UnaryOperator<Message> abridge = output.isJson() ? message -> message : PrintedLetter::abridged;
        LetterListing listing;
        try (Clients clients = new Clients()) {
            listing = letters(queue, clients).list(filter, limit, abridge);
        }
        List<PrintedLetter> letters =
                listing.letters().stream().map(PrintedLetter::of).toList();
        output.report(main.console(), letters, () -> {
            if (!letters.isEmpty()) {
                PrintedLetter.printTable(letters, main.console());
            } else if (listing.partial().isEmpty()) {
                main.console()
                        .print(queue + " has no dead letters" + (filter.equals(LetterFilter.ALL) ? "" : " that match"));
            }
            if (letters.size() == limit) {
                main.console().note("There may be more; raise --limit to see them.");
            }
        });
        return status(listing.partial());
    }

    @Command(name = "redrive", description = "Return them to the queue, with a fresh attempt count.")
    int redrive(
            @Mixin TakeOptions options,
            @Option(names = "--rate", paramLabel = "N", description = "The most to move a second (no limit).") @Nullable
                    Double rate) {
        if (options.limit < 1 || (rate != null && !(rate > 0))) {
            throw new UsageException("--limit and --rate must be above 0");
        }
        QueueLookup.reachable(
                main.config(), QueueLookup.drained(main.config(), options.queue).address());
        SweepResult result = take(options, rate == null ? 0 : (long) (1e9 / rate), QueueLetters::redrive);
        return report(options, result, options.dryRun ? "Would return" : "Returned", "to");
    }

    @Command(name = "purge", description = "Delete them for good.")
    int purge(@Mixin TakeOptions options, @Mixin YesOption yes) throws IOException {
        if (options.limit < 1) {
            throw new UsageException("--limit must be above 0");
        }
        boolean all = options.chosen.filter().equals(LetterFilter.ALL) && options.limit == Long.MAX_VALUE;
        QueueLookup.drained(main.config(), options.queue);
        if (!options.dryRun) {
            yes.confirm(
                    main.console(),
                    "Delete " + (all ? "all" : "the chosen") + " dead letters of " + options.queue + "?");
        }
        SweepResult result = take(options, 0, QueueLetters::purge);
        return report(options, result, options.dryRun ? "Would delete" : "Deleted", "of");
    }

    private SweepResult take(TakeOptions options, long gapNanos, QueueLetters.Action action) {
        LetterFilter filter = options.chosen.filter();
        AtomicLong seen = new AtomicLong();
        try (Clients clients = new Clients();
                ProgressLine progress = new ProgressLine(main.console(), "dead letters")) {
            QueueLetters.Action chosen = options.dryRun ? QueueLetters::count : action;
            return chosen.apply(letters(options.queue, clients), filter, options.limit, () -> {
                if (seen.getAndIncrement() > 0 && !options.dryRun) {
                    LockSupport.parkNanos(gapNanos);
                }
                progress.show(seen.get());
            });
        }
    }

    private int report(TakeOptions options, SweepResult result, String verb, String preposition) {
        Console console = main.console();
        String count = (options.dryRun && result.partial().isPresent() ? "at least " : "")
                + Wording.counted(result.count(), "dead letter");
        options.output.report(
                console,
                new Taken(options.queue, result.count(), options.dryRun),
                () -> console.print(String.join(" ", verb, count, preposition, options.queue)));
        if (result.partial().isEmpty()
                && result.count() < options.limit
                && !result.unmatchedIds().isEmpty()) {
            throw new CommandException(options.queue + " has no dead letter with the id "
                    + Value.quoted(String.join(", ", result.unmatchedIds())));
        }
        return status(result.partial());
    }

    private int status(Optional<String> partial) {
        partial.ifPresent(why -> main.console().note("There may be more, so this answer is partial: " + why));
        return partial.isPresent() ? ExitCode.SOFTWARE : ExitCode.OK;
    }

    private QueueLetters letters(String queue, Clients clients) {
        QueueConfig drained = QueueLookup.drained(main.config(), queue);
        QueueLookup.reachable(
                main.config(),
                drained.deadLetter().map(DeadLetterTarget::address).orElse(drained.address()));
        DeadLetters place = drained.findDeadLetters(clients)
                .orElseThrow(() -> new UsageException(queue
                        + " has no \"dead_letter\" in the config; set it to the queue that holds its dead letters"));
        return new QueueLetters(List.of(place), MemoryBudget.PROCESS);
    }
}
