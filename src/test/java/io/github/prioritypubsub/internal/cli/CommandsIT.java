package io.github.prioritypubsub.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.prioritypubsub.contract.Reader;
import io.github.prioritypubsub.internal.broker.pubsub.PubSubTestBroker;
import io.github.prioritypubsub.internal.broker.sqs.SqsProxy;
import io.github.prioritypubsub.internal.broker.sqs.SqsTestBroker;
import io.github.prioritypubsub.internal.queue.Delivery;
import io.github.prioritypubsub.testing.Json;
import io.github.prioritypubsub.testing.Product;
import io.github.prioritypubsub.testing.SqliteBroker;
import io.github.prioritypubsub.testing.TestBroker;
import io.github.prioritypubsub.testing.TestQueue;
import io.github.prioritypubsub.testing.TestSubscriber;
import io.github.prioritypubsub.testing.TestSubscriber.Reply;
import io.github.prioritypubsub.testing.Wait;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The commands that work on queues and subscribers. */
class CommandsIT {
    private static final Map<String, TestBroker> BROKERS = new HashMap<>();

    @TempDir
    Path directory;

    @BeforeAll
    static void startBrokers() {
        BROKERS.putAll(Map.of(
                "sqs", SqsTestBroker.start(), "pubsub", PubSubTestBroker.start(), "builtin", SqliteBroker.start()));
    }

    @AfterAll
    static void stopBrokers() {
        BROKERS.values().forEach(TestBroker::close);
    }

    @ParameterizedTest
    @ValueSource(strings = {"sqs", "pubsub", "builtin"})
    void publishedLinesAreDeadLetteredListedAndRedriven(String name) {
        TestBroker broker = BROKERS.get(name);
        TestQueue queue = broker.newQueue("work");
        TestQueue entry = name.equals("builtin")
                ? queue
                : queue.with("dead_letter", broker.newQueue("dead").entry());
        AtomicBoolean refuse = new AtomicBoolean(true);
        try (TestSubscriber app = TestSubscriber.start(request -> Reply.status(refuse.get() ? 422 : 200))) {
            Map<String, Object> settings = config(broker, app, entry.with("label", "work"));
            Path config = Product.write(directory, settings);
            byte[] lines = "\uFEFFone\r\n\r\n東京\r\nthree".getBytes(UTF_8);
            assertThat(Cli.run(lines, Map.of(), config, "publish", "work", "--lines", "-", "--header", "k=v")
                            .result())
                    .isEqualTo("Published 3 messages to work\n");

            try (Product daemon = Product.daemon(directory, settings)) {
                Wait.await()
                        .until(() -> daemon.log()
                                        .lines()
                                        .filter(line -> line.contains("is dead-lettered"))
                                        .count()
                                == 3);
                JsonNode letters = Cli.run(config, "dead-letters", "list", "work", "--json")
                        .json();
                assertThat(letters.findValuesAsText("body")).containsExactlyInAnyOrder("one", "東京", "three");
                assertThat(letters.get(0).get("reason").asText()).contains("422");
                assertThat(letters.get(0).get("attributes")).isEqualTo(Json.parse("{\"k\": \"v\"}"));
                assertThat(Cli.run(config, "dead-letters", "redrive", "work", "--dry-run")
                                .result())
                        .startsWith("Would return 3");

                refuse.set(false);
                assertThat(Cli.run(config, "dead-letters", "redrive", "work", "--limit", "1")
                                .result())
                        .startsWith("Returned 1");
                assertThat(Cli.run(config, "dead-letters", "redrive", "work", "--rate", "50")
                                .result())
                        .startsWith("Returned 2");
                assertThat(app.awaitRequests(6).subList(3, 6))
                        .allMatch(request -> request.header("X-Attempt").equals("1")
                                && request.header("X-Attr-k").equals("v"))
                        .extracting(TestSubscriber.Request::text)
                        .containsExactlyInAnyOrder("one", "東京", "three");
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"sqs", "builtin"})
    void aQueueIsCountedAndIsPurgedOrDeletedOnlyOnAYes(String name) {
        Path config = Product.write(
                directory,
                config(BROKERS.get(name), null, BROKERS.get(name).newQueue("q").with("label", "q")));
        Cli.run(config, "publish", "q", "@body").result();

        assertThat(Cli.run(config, "queue", "purge", "q").err()).contains("nothing was changed", "--yes");
        assertThat(Cli.run("n\n".getBytes(UTF_8), Map.of(), config, "queue", "delete", "q")
                        .status())
                .isEqualTo(1);
        assertThat(Cli.run(config, "queue", "stats", "--json")
                        .json()
                        .at("/0/ready")
                        .asInt())
                .isEqualTo(1);
        Cli.run("y\n".getBytes(UTF_8), Map.of(), config, "queue", "purge", "q").result();
        assertThat(Cli.run(config, "queue", "stats", "q").result()).containsPattern("q +0 +0");
        assertThat(Cli.run(config, "queue", "create").result()).isEqualTo("q: exists\n");
        Cli.run(config, "queue", "delete", "q", "--yes").result();
        assertThat(Cli.run(config, "queue", "create").result()).isEqualTo("q: created\n");
        assertThat(Cli.run(config, "queue", "list", "--json")
                        .json()
                        .at("/0/name")
                        .asText())
                .isEqualTo("q");
    }

    @Test
    void whatCannotBeDoneIsRefusedByName() {
        TestBroker sqs = BROKERS.get("sqs");
        TestQueue urgent = sqs.newQueue("urgent");
        Path config = Product.write(
                directory,
                config(
                        sqs,
                        null,
                        urgent.with("label", "urgent"),
                        BROKERS.get("pubsub").newQueue("g").with("label", "g")));

        assertThat(Cli.run(config, "publish", "urgent", "x", "--priority", "1").err())
                .contains("priority");
        assertThat(Cli.run(config, "publish", "g", "x", "--delay", "5s").err()).contains("delay");
        assertThat(Cli.run(config, "publish", "urgnet", "x").err()).contains("did you mean \"urgent\"?");
        assertThat(Cli.run(config, "publish", "urgent", "--lines", "none.txt").err())
                .contains("cannot read none.txt");
        assertThat(Cli.run(
                                "a\n".getBytes(StandardCharsets.UTF_16),
                                Map.of(),
                                config,
                                "publish",
                                "urgent",
                                "--lines",
                                "-")
                        .err())
                .contains("UTF-16");
        assertThat(Cli.run(new byte[17 << 20], Map.of(), config, "publish", "urgent", "--lines", "-")
                        .err())
                .contains("line 1", "16 MiB");
        assertThat(Cli.run(config, "queue", "purge", "urgent", "--completed", "--yes")
                        .err())
                .contains("--completed is for builtin");
        assertThat(Cli.run(config, "queue", "stats").err()).startsWith("error: g: ");
        assertThat(Cli.run(config, "dead-letters", "list", "urgent").err()).contains("no \"dead_letter\"");
        assertThat(urgent.stats().ready()).isZero();
    }

    @Test
    void checkReportsEachPartWithoutReceiving() {
        SqsTestBroker sqs = (SqsTestBroker) BROKERS.get("sqs");
        TestQueue dead = sqs.newQueue("dead");
        try (SqsProxy proxy = new SqsProxy(sqs);
                TestSubscriber app = new TestSubscriber(request -> Reply.OK)) {
            TestQueue queue = proxy.route(sqs.newQueueWithRedrive("work", 2, dead))
                    .with("label", "work", "retry", Json.object("max_attempts", 5));

            Cli failed =
                    Cli.run(Product.write(directory, config(sqs, app, queue.with("dead_letter", "absent"))), "check");
            assertThat(failed.status()).isEqualTo(1);
            assertThat(failed.out())
                    .contains(
                            "warn  queue work",
                            "acts before retry.max_attempts of 5",
                            "FAIL  dead-letter target absent",
                            "FAIL  subscriber");

            app.up();
            Path good = Product.write(directory, config(sqs, app, queue.with("dead_letter", dead.name())));
            assertThat(Cli.run(good, "check", "--json").json().get("ok").asBoolean())
                    .isTrue();
            assertThat(proxy.count("ReceiveMessage")).isZero();
            assertThat(app.requests()).isEmpty();
        }
    }

    @Test
    void sendShowsTheRequestTheReplyAndTheOutcome() {
        TestBroker broker = BROKERS.get("builtin");
        try (TestSubscriber app = TestSubscriber.start(
                request -> new Reply(request.text().equals("bad") ? 422 : 200, Map.of(), "thanks"))) {
            TestQueue queue = broker.newQueue("q").with("transformer", Json.object("type", "sns"));
            Path config = Product.write(directory, config(broker, app, queue));

            assertThat(Cli.run(config, "send", "{\"Message\": \"job\"}").result())
                    .contains("> POST " + app.url(), "> job\n", "< HTTP 200", "< thanks", "Outcome: done");
            Cli refused = Cli.run(config, "send", "bad", "--json");
            assertThat(refused.status()).isEqualTo(1);
            assertThat(Json.parse(refused.out()).get("outcome").asText()).isEqualTo("fatal");
        }
    }

    @Test
    void linesFillABoundedQueueAndTheErrorNamesTheFirstThatDidNotFit() {
        TestBroker broker = BROKERS.get("builtin");
        TestQueue queue = broker.newQueue("q").with("max_length", 5);
        Path config = Product.write(directory, config(broker, null, queue.with("label", "q")));

        Cli full =
                Cli.run("1\n2\n\n3\n4\n5\n6\n7\n8\n".getBytes(UTF_8), Map.of(), config, "publish", "q", "--lines", "-");
        assertThat(full.status()).isEqualTo(1);
        assertThat(full.err()).contains("is full", "5 messages are confirmed", "start from line 7");
        try (Reader reader = new Reader(queue)) {
            assertThat(Reader.bodies(reader.take(5))).containsExactly("1", "2", "3", "4", "5");
        }
    }

    @Test
    void oneConfirmedLineIsCountedInTheSingular() {
        TestBroker broker = BROKERS.get("builtin");
        TestQueue queue = broker.newQueue("q").with("max_length", 1);
        Path config = Product.write(directory, config(broker, null, queue.with("label", "q")));

        assertThat(Cli.run("1\n2\n".getBytes(UTF_8), Map.of(), config, "publish", "q", "--lines", "-")
                        .err())
                .contains("1 message is confirmed");
    }

    @Test
    void aPublishWithAnIdempotencyKeyCanBeRunAgain() {
        TestBroker broker = BROKERS.get("builtin");
        TestQueue queue = broker.newQueue("q").with("max_length", 3);
        Path config = Product.write(directory, config(broker, null, queue.with("label", "q")));
        String[] one = {"publish", "q", "one", "--idempotency-key", "k"};
        assertThat(Cli.run(config, one).result()).isEqualTo(Cli.run(config, one).result());
        assertThat(Cli.run(config, "publish", "q", "x", "--idempotency-key", "").err())
                .contains("1 to 255");

        byte[] input = "a\na\nb\n".getBytes(UTF_8);
        String[] lines = {"publish", "q", "--lines", "-", "--idempotency-key", "k"};
        assertThat(Cli.run(input, Map.of(), config, lines).err()).contains("is full", "same input with the same key");
        try (Reader reader = new Reader(queue)) {
            List<Delivery> first = reader.take(3);
            assertThat(Reader.bodies(first)).containsExactly("one", "a", "a");
            first.forEach(reader::ack);
            assertThat(Cli.run(input, Map.of(), config, lines).status()).isZero();
            assertThat(reader.take().message().text()).isEqualTo("b");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"job\n", "job\n\n", "job\nhalf a li"})
    void aLineFromAPipeIsPublishedBeforeMoreComes(String written) throws Exception {
        TestBroker broker = BROKERS.get("builtin");
        TestQueue queue = broker.newQueue("q");
        Path config = Product.write(directory, config(broker, null, queue.with("label", "q")));
        PipedInputStream in = new PipedInputStream();
        PrintStream ignored = new PrintStream(OutputStream.nullOutputStream(), false, UTF_8);
        CompletableFuture<Integer> status;
        try (OutputStream pipe = new PipedOutputStream(in)) {
            pipe.write(written.getBytes(UTF_8));
            status = CompletableFuture.supplyAsync(
                    () -> new Main(new Console(in, ignored, ignored, false), Map.of())
                            .execute("publish", "q", "--lines", "-", "-config", config.toString()),
                    task -> new Thread(task).start());
            Wait.await().until(() -> queue.stats().ready() == 1);
        }
        assertThat(status.get()).isZero();
    }

    @Test
    void aQueueInMemoryIsOutOfACommandsReach() {
        Path config = Product.write(
                directory,
                Json.object(
                        "store",
                        Json.object("url", "memory:"),
                        "queues",
                        Json.object("type", "builtin", "config", List.of(Json.object("name", "q")))));
        for (String command : List.of("publish q lost", "queue stats", "queue purge q --yes", "dead-letters list q")) {
            Cli refused = Cli.run(config, command.split(" "));
            assertThat(refused.status()).as(command).isEqualTo(1);
            assertThat(refused.err()).contains("memory:", "sqlite:PATH");
        }
    }

    @Test
    void aQueueServersStoreIsChecked() {
        Path usable = queueServer(directory.resolve("queues.db"));
        assertThat(Cli.run(usable, "validate").err()).contains("is a queue server");
        assertThat(Cli.run(usable, "check").result()).startsWith("ok    store sqlite:");

        Cli failed = Cli.run(queueServer(directory.resolve("absent/queues.db")), "check");
        assertThat(failed.status()).isEqualTo(1);
        assertThat(failed.out()).startsWith("FAIL  store sqlite:");
    }

    @Test
    void aConfigMayComeThroughAPipe() throws IOException {
        TestBroker broker = BROKERS.get("builtin");
        TestQueue queue = broker.newQueue("q");
        try (Product publish =
                Product.start(Product.command(directory, "publish", "q", "x", "-config", "/dev/stdin"))) {
            try (OutputStream pipe = publish.process().getOutputStream()) {
                pipe.write(Json.write(config(broker, null, queue.with("label", "q")))
                        .getBytes(UTF_8));
            }
            assertThat(publish.awaitExit()).as(publish.log()).isZero();
        }
        assertThat(queue.stats().ready()).isOne();
    }

    private Path queueServer(Path store) {
        return Product.write(
                directory,
                Json.object(
                        "server",
                        Json.object("listen", "127.0.0.1:0"),
                        "store",
                        Json.object("url", "sqlite:" + store)));
    }

    private static Map<String, Object> config(TestBroker broker, TestSubscriber app, TestQueue... queues) {
        Map<String, Object> config = Json.with(
                broker.sections(),
                "queues",
                Json.object("config", Stream.of(queues).map(TestQueue::entry).toList()));
        return app == null ? config : Json.with(config, "processor", app.processor("fatal_codes", List.of(422)));
    }
}
