package io.github.prioritypubsub.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.prioritypubsub.api.Message;
import io.github.prioritypubsub.api.Outcome;
import io.github.prioritypubsub.internal.daemon.Config;
import io.github.prioritypubsub.internal.engine.Pipeline;
import io.github.prioritypubsub.internal.processor.HttpProcessor;
import io.github.prioritypubsub.internal.processor.Transcript;
import io.github.prioritypubsub.internal.queue.Cancellation;
import io.github.prioritypubsub.internal.queue.Clients;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(
        name = "send",
        description =
                "Deliver one sample to the subscriber, and print the request, the reply and the outcome. Exits 0 only if done.")
final class SendCommand implements Callable<Integer> {
    @ParentCommand
    private Main main;

    @Parameters(arity = "0..1", paramLabel = "BODY", description = "The sample's body.")
    private String body = "{\"sample\":true}";

    @Option(
            names = "--queue",
            paramLabel = "QUEUE",
            description = "Whose transformer and processor to use (the first queue's).")
    private @Nullable String queue;

    @Mixin
    private JsonOption output;

    record SendReport(
            Transcript.@Nullable Part request,
            Transcript.@Nullable Part reply,
            String outcome,
            @Nullable String reason) {}

    @Override
    public Integer call() throws Exception {
        Config config = main.config();
        if (config.queues().isEmpty()) {
            throw new UsageException(config.origin() + " has no queues, and so no subscriber");
        }
        int position = queue == null ? 0 : config.queues().indexOf(QueueLookup.drained(config, queue));
        try (Clients clients = new Clients()) {
            Pipeline pipeline = config.wire(clients).get(position);
            if (!pipeline.subscriber().shape().holdsThread()) {
                CallbackListener.start(config.server().orElseThrow(), clients, main.console());
            }
            SendReport report = deliver(pipeline);
            output.report(main.console(), report, () -> print(report));
            return report.reason() == null ? ExitCode.OK : ExitCode.SOFTWARE;
        }
    }

    private SendReport deliver(Pipeline pipeline) throws Exception {
        Message sample = pipeline.transformer()
                .transform(Message.builder("sample-" + UUID.randomUUID(), body.getBytes(UTF_8))
                        .queue(pipeline.name())
                        .publishedAt(Instant.now())
                        .build());
        if (pipeline.subscriber().runner() instanceof HttpProcessor http) {
            Transcript transcript = http.transcribe(
                    sample, () -> main.console().note("Accepted with 202; waiting for the application's callback"));
            return report(transcript.request(), transcript.reply(), transcript.outcome());
        }
        return report(
                null,
                null,
                pipeline.subscriber()
                        .runner()
                        .start(List.of(sample), new Cancellation())
                        .join()
                        .outcome());
    }

    private static SendReport report(
            Transcript.@Nullable Part request, Transcript.@Nullable Part reply, Outcome outcome) {
        if (outcome instanceof Outcome.Retry retry) {
            return new SendReport(request, reply, "retry", retry.reason());
        } else if (outcome instanceof Outcome.Busy busy) {
            return new SendReport(request, reply, "retry", busy.reason());
        } else if (outcome instanceof Outcome.Fatal fatal) {
            return new SendReport(request, reply, "fatal", fatal.reason());
        } else if (outcome instanceof Outcome.Unavailable unavailable) {
            return new SendReport(request, reply, "unavailable", unavailable.reason());
        }
        return new SendReport(request, reply, "done", null);
    }

    private void print(SendReport report) {
        print("> ", report.request());
        print("< ", report.reply());
        main.console()
                .print("Outcome: " + report.outcome() + (report.reason() == null ? "" : " (" + report.reason() + ")"));
    }

    private void print(String margin, Transcript.@Nullable Part part) {
        if (part != null) {
            part.text().lines().forEach(line -> main.console().print(margin + line));
            main.console().print("");
        }
    }
}
