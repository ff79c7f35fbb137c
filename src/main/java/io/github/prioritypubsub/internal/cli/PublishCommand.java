package io.github.prioritypubsub.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.prioritypubsub.internal.config.Wording;
import io.github.prioritypubsub.internal.queue.BrokerException;
import io.github.prioritypubsub.internal.queue.Clients;
import io.github.prioritypubsub.internal.queue.IdempotencyKeys;
import io.github.prioritypubsub.internal.queue.Outgoing;
import io.github.prioritypubsub.internal.queue.Publisher;
import io.github.prioritypubsub.internal.queue.QueueAddress;
import io.github.prioritypubsub.internal.store.StoreLimits;
import io.github.prioritypubsub.internal.trace.TraceContext;
import io.github.prioritypubsub.internal.trace.Tracing;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(name = "publish", description = "Publish to a configured queue.", sortOptions = false)
final class PublishCommand implements Callable<Integer> {

    @ParentCommand
    private Main main;

    @Parameters(index = "0", paramLabel = "QUEUE")
    private String queue;

    @Parameters(
            index = "1",
            arity = "0..1",
            paramLabel = "BODY",
            description = "The message. Without it, all of standard input.")
    private @Nullable String body;

    @Option(
            names = "--lines",
            paramLabel = "FILE",
            description = "Publish each line that is not blank; - is standard input.")
    private @Nullable Path lines;

    @Option(names = "--priority", paramLabel = "N", description = "Lower goes first within the queue.")
    private @Nullable Integer priority;

    @Option(names = "--delay", paramLabel = "DURATION", description = "Hide it for this long, such as 30s.")
    private Duration delay = Duration.ZERO;

    @Option(names = "--ttl", paramLabel = "DURATION", description = "Let it expire after this long.")
    private @Nullable Duration ttl;

    @Option(names = "--header", paramLabel = "K=V", description = "An attribute. Repeat it for more.")
    private Map<String, String> headers = new LinkedHashMap<>();

    @Option(names = "--group", paramLabel = "GROUP", description = "The ordered group that it belongs to.")
    private @Nullable String group;

    @Option(
            names = "--idempotency-key",
            paramLabel = "KEY",
            description = "Drop a repeat of this command: for 24 h on a builtin queue, 5 min on SQS FIFO, and the"
                    + " duplicate_window on NATS.")
    private @Nullable String idempotencyKey;

    @Mixin
    private JsonOption output;

    @Override
    public Integer call() throws IOException {
        if (body != null && lines != null) {
            throw new UsageException("give a BODY or --lines, not both");
        }
        if (idempotencyKey != null) {
            IdempotencyKeys.checked(idempotencyKey);
        }
        QueueAddress address = QueueLookup.reachable(main.config(), QueueLookup.address(main.config(), queue));
        try (Clients clients = new Clients()) {
            Tracing tracing = Tracing.shared(clients);
            TraceContext caller = TraceContext.ofEnvironment(main.environment());
            Publisher publisher = address.publisher(clients);
            Sender sender = messages ->
                    tracing.publishing(queue, address.type(), caller, messages).to(publisher);
            if (lines == null) {
                publishOne(sender);
            } else {
                publishLines(sender, lines);
            }
        }
        return ExitCode.OK;
    }

    private void publishOne(Sender sender) throws IOException {
        byte[] bytes = body == null ? main.console().in().readNBytes(StoreLimits.MAX_BODY + 1) : body.getBytes(UTF_8);
        if (bytes.length > StoreLimits.MAX_BODY) {
            throw new CommandException(
                    "the input is over 16 MiB, the most for a message; for one message a line, use --lines -");
        } else if (body == null && bytes.length == 0) {
            throw new UsageException("nothing to publish: give a BODY, --lines FILE, or a message on standard input");
        }
        String id = sender.send(List.of(message(bytes).withIdempotencyKey(idempotencyKey)))
                .get(0);
        output.report(
                main.console(),
                Map.of("queue", queue, "published", 1, "id", id),
                () -> main.console().print("Published message " + id + " to " + queue));
    }

    private void publishLines(Sender sender, Path file) {
        long published;
        try (ProgressLine progress = new ProgressLine(main.console(), "published")) {
            LineBatches batches = new LineBatches(sender, progress, idempotencyKey != null);
            try (InputStream in =
                    file.toString().equals("-") ? main.console().in() : new FileInputStream(file.toFile())) {
                // A pipe may stay open for hours, so what it has sent is not kept waiting for more.
                Lines input = new Lines(in, StoreLimits.MAX_BODY, batches::flush);
                for (byte[] line = input.next(); line != null; line = input.next()) {
                    batches.add(
                            message(line).withIdempotencyKey(IdempotencyKeys.ofPart(idempotencyKey, input.number())),
                            input.number());
                }
                batches.flush();
            } catch (IOException e) {
                throw batches.stopped("cannot read " + e.getMessage(), e);
            } catch (BrokerException | CommandException e) {
                throw batches.stopped(String.valueOf(e.getMessage()), e);
            }
            published = batches.published();
        }
        output.report(
                main.console(),
                Map.of("queue", queue, "published", published),
                () -> main.console().print("Published " + Wording.counted(published, "message") + " to " + queue));
    }

    private Outgoing message(byte[] bytes) {
        return Outgoing.of(bytes)
                .withAttributes(headers)
                .withPriority(priority)
                .withDelay(delay)
                .withTtl(ttl)
                .withGroup(group);
    }
}
