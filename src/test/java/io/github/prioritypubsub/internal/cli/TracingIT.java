package io.github.prioritypubsub.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.prioritypubsub.testing.Json;
import io.github.prioritypubsub.testing.Product;
import io.github.prioritypubsub.testing.TestSubscriber;
import io.github.prioritypubsub.testing.TestSubscriber.Reply;
import io.github.prioritypubsub.testing.TestSubscriber.Request;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A trace goes from the publisher, through a queue, to the subscriber. */
class TracingIT {
    private static final String TRACE = "0af7651916cd43dd8448eb211c80319c";
    private static final String CALLER = "b7ad6b7169203331";
    private static final String TRACEPARENT = traceparent(CALLER);
    private static final Map<String, String> CONTEXT =
            Map.of("TRACEPARENT", TRACEPARENT, "TRACESTATE", "shop=1", "BAGGAGE", "user=ann");

    private final ServerClient server = ServerClient.onFreePort();
    private final TestSubscriber app =
            TestSubscriber.start(request -> Reply.status(request.text().equals("http") ? 422 : 200));

    @TempDir
    Path directory;

    @AfterEach
    void stopSubscriber() {
        app.close();
    }

    @Test
    void publishAndProcessSpansJoinTheCallersTrace() {
        String config = Product.write(directory, withServer()).toString();
        try (TestSubscriber collector = TestSubscriber.start(request -> Reply.OK);
                Product daemon = start(exporting(collector, Map.of("OTEL_SERVICE_NAME", "worker")), "-config", config);
                Product publish =
                        start(exporting(collector, CONTEXT), "publish", "jobs", "command", "-config", config)) {
            assertThat(publish.awaitExit()).as(publish::log).isZero();
            app.awaitRequests(1);
            publishOverHttp();
            List<Request> requests = app.awaitRequests(2);
            assertThat(daemon.stop()).as(daemon::log).isZero();

            assertThat(collector.requests())
                    .allMatch(export -> export.uri().getPath().equals("/v1/traces"));
            Map<String, ExportedSpan> spans = collector.requests().stream()
                    .flatMap(export -> ExportedSpan.parse(export.body()))
                    .collect(Collectors.toMap(span -> traceparent(span.id()), span -> span));
            assertThat(spans.values())
                    .hasSize(4)
                    .allMatch(span -> span.traceId().equals(TRACE));
            requests.forEach(request -> assertChain(request, spans));
        }
    }

    @Test
    void withTracingOffTheContextStillArrivesAndNothingIsLoadedForIt() throws IOException {
        Path config = Product.write(directory, settings());
        Cli.run(new byte[0], CONTEXT, config, "publish", "jobs", "variables").result();
        Cli.run(
                        config,
                        "publish",
                        "jobs",
                        "flags",
                        "--header",
                        "traceparent=" + TRACEPARENT,
                        "--header",
                        "tracestate=shop=1",
                        "--header",
                        "baggage=user=ann")
                .result();
        Path loaded = directory.resolve("classes.log");
        try (Product daemon =
                start(Map.of("JAVA_TOOL_OPTIONS", "-Xlog:class+load:file=" + loaded), "-config", config.toString())) {
            app.awaitRequests(2);
            assertThat(daemon.stop()).isZero();
        }
        InProcess daemon = new InProcess(withServer());
        try (daemon) {
            publishOverHttp();
            app.awaitRequests(3);
        }

        assertThat(app.requests()).allSatisfy(request -> {
            assertThat(request.header("traceparent")).isEqualTo(TRACEPARENT);
            assertStateAndBaggage(request);
        });
        assertThat(Files.readAllLines(loaded))
                .anyMatch(line -> line.contains("internal.trace.Tracing"))
                .noneMatch(line -> line.matches(".*] io\\.(opentelemetry|micrometer|prometheus|javalin)\\..*"))
                .noneMatch(
                        line -> line.matches(".*\\.(cli\\.PublishCommand|logback\\.classic\\.BasicConfigurator) .*"));
    }

    @Test
    void aVariableThatCannotBeUsedIsAConfigError() {
        try (Product daemon = start(
                Map.of("OTEL_TRACES_EXPORTER", "carrier-pigeon"),
                "-config",
                Product.write(directory, settings()).toString())) {
            assertThat(daemon.awaitExit()).isEqualTo(2);
            assertThat(daemon.log()).contains("OTEL_*", "carrier-pigeon").doesNotContain("Exception");
        }
    }

    private static void assertChain(Request request, Map<String, ExportedSpan> spans) {
        boolean overHttp = request.text().equals("http");
        assertStateAndBaggage(request);
        ExportedSpan process = spans.get(request.header("traceparent"));
        assertThat(process.name()).isEqualTo("process jobs");
        assertThat(process.attributes())
                .containsEntry("service.name", "worker")
                .containsEntry("messaging.system", "builtin")
                .containsEntry("messaging.message.id", request.header("X-Message-Id"));
        assertThat(process.attributes().get("error.type")).isEqualTo(overHttp ? "fatal" : null);
        ExportedSpan publish = spans.get(traceparent(process.parentId()));
        assertThat(publish.name()).isEqualTo("publish jobs");
        assertThat(publish.attributes()).containsEntry("service.name", overHttp ? "worker" : "priority-pubsub");
        assertThat(publish.parentId()).isEqualTo(CALLER);
    }

    private static void assertStateAndBaggage(Request request) {
        assertThat(request.header("tracestate")).isEqualTo("shop=1");
        assertThat(request.header("baggage")).isEqualTo("user=ann");
    }

    private void publishOverHttp() {
        String[] headers = {"Traceparent", TRACEPARENT, "tracestate", "shop=1", "baggage", "user=ann"};
        assertThat(server.post("/v1/queues/jobs/messages", "http", headers).statusCode())
                .isEqualTo(201);
    }

    private Product start(Map<String, String> environment, String... args) {
        ProcessBuilder command = Product.command(directory, args);
        command.environment().putAll(environment);
        return Product.start(command);
    }

    private static Map<String, String> exporting(TestSubscriber collector, Map<String, String> more) {
        Map<String, String> environment = new HashMap<>(more);
        environment.put(
                "OTEL_EXPORTER_OTLP_ENDPOINT",
                URI.create(collector.url()).resolve("/").toString());
        return environment;
    }

    private Map<String, Object> withServer() {
        return Json.with(settings(), "server", Json.object("listen", server.listen()));
    }

    private Map<String, Object> settings() {
        return Json.object(
                "queues", Json.object("type", "builtin", "config", List.of(Json.object("name", "jobs"))),
                "processor", app.processor("fatal_codes", List.of(422)),
                "store", Json.object("url", "sqlite:" + directory.resolve("jobs.db")));
    }

    private static String traceparent(String spanId) {
        return "00-" + TRACE + "-" + spanId + "-01";
    }
}
