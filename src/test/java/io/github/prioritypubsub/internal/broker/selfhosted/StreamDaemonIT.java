package io.github.prioritypubsub.internal.broker.selfhosted;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.github.prioritypubsub.api.Message;
import io.github.prioritypubsub.internal.broker.nats.NatsTestBroker;
import io.github.prioritypubsub.internal.broker.redis.RedisTestBroker;
import io.github.prioritypubsub.internal.queue.Outgoing;
import io.github.prioritypubsub.testing.Json;
import io.github.prioritypubsub.testing.Product;
import io.github.prioritypubsub.testing.TestQueue;
import io.github.prioritypubsub.testing.TestSubscriber;
import io.github.prioritypubsub.testing.Wait;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The packaged jar on Redis and NATS, in small containers and behind awkward backlogs. */
@Tag("slow")
@Execution(ExecutionMode.SAME_THREAD)
class StreamDaemonIT {
    private static final int MIB = 1 << 20;

    private static RedisTestBroker redis;
    private static NatsTestBroker nats;

    @TempDir
    Path directory;

    private record Job(int size, int attempt) {}

    /** Keeps no body, which would take this JVM's memory. */
    private static final class Counter implements AutoCloseable {
        private final Queue<Job> jobs = new ConcurrentLinkedQueue<>();
        private final ExecutorService threads = Executors.newCachedThreadPool();
        private final HttpServer server;

        Counter() throws IOException {
            server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 1024);
            server.setExecutor(threads);
            server.createContext("/", exchange -> {
                try (exchange) {
                    long size = exchange.getRequestBody().transferTo(OutputStream.nullOutputStream());
                    jobs.add(new Job(
                            (int) size,
                            Integer.parseInt(exchange.getRequestHeaders().getFirst("X-Attempt"))));
                    exchange.sendResponseHeaders(200, -1);
                }
            });
            server.start();
        }

        Map<String, Object> processor() {
            String url = "http://127.0.0.1:" + server.getAddress().getPort();
            return Json.object("type", "http", "config", Json.object("subscriber_url", url));
        }

        void await(Product daemon, int count) {
            Wait.await().until(() -> jobs.size() >= count || !daemon.process().isAlive());
            assertThat(daemon.process().isAlive()).as(daemon::log).isTrue();
        }

        @Override
        public void close() {
            server.stop(0);
            threads.shutdownNow();
        }
    }

    @BeforeAll
    static void startServers() {
        redis = RedisTestBroker.startWithoutPersistence();
        nats = NatsTestBroker.startWithMaxPayload(64 * MIB);
    }

    @AfterAll
    static void stopServers() {
        redis.close();
        nats.close();
    }

    @Test
    void sixteenMessagesOfSixteenMibDrainFromRedis() throws IOException {
        assertDrains(redis, Collections.nCopies(16, 16 * MIB), 16, 384);
    }

    @Test
    void sixtyFourMessagesOfEightMbDrainFromNats() throws IOException {
        assertDrains(nats, Collections.nCopies(64, 8_000_000), 32, 384);
    }

    @ParameterizedTest
    @ValueSource(strings = {"redis", "nats"})
    void largeMessagesBehindManyTinyOnesDrain(String type) throws IOException {
        List<Integer> sizes = new ArrayList<>(Collections.nCopies(4000, 8));
        sizes.addAll(Collections.nCopies(400, MIB));
        assertDrains(server(type), sizes, 8, 384);
    }

    @Test
    void messagesOfSixteenMibDrainFromNatsAmongEmptyOnes() throws IOException {
        assertDrains(nats, List.of(0, 16 * MIB, 0, 16 * MIB, 16 * MIB, 0), 16, 256);
    }

    @ParameterizedTest
    @ValueSource(strings = {"redis", "nats"})
    void aMessageThatCanNeverFitIsKeptAndReportedWhileOthersFlow(String type) throws IOException {
        TestQueue queue = server(type).newQueue("huge");
        queue.publish("first");
        try (Counter subscriber = new Counter();
                Product daemon = daemon(config(subscriber.processor(), 4, queue), 128)) {
            // It comes to a queue that is being waited on, which is the harder way.
            subscriber.await(daemon, 1);
            String id = queue.address()
                    .publisher(queue.clients())
                    .publish(List.of(Outgoing.of(new byte[30 * MIB])))
                    .get(0);
            queue.fill("other", 5);

            subscriber.await(daemon, 6);
            Wait.await()
                    .untilAsserted(() ->
                            assertThat(daemon.log()).contains("message " + id + " of 3", "is kept at its broker"));
            assertThat(daemon.stop()).isZero();
            assertThat(queue.stats().ready() + queue.stats().leased()).isOne();
        }
    }

    @Test
    void noLowerQueueStartsWhileNatsPutsOffDelayedMessages() {
        TestQueue hi = nats.newQueue("hi");
        TestQueue lo = nats.newQueue("lo");
        hi.publish(Collections.nCopies(10_000, Outgoing.of(new byte[1]).withDelay(Duration.ofHours(1))));
        hi.fill("hi", 10);
        lo.fill("lo", 100);
        try (TestSubscriber subscriber = TestSubscriber.start(request -> TestSubscriber.Reply.OK);
                Product daemon = daemon(config(subscriber.processor(), 16, hi, lo), 256)) {
            subscriber.awaitRequests(110);

            // Six slots are left beside the ten, and their requests may arrive first.
            assertThat(subscriber.bodies().stream().takeWhile(body -> body.startsWith("lo")))
                    .as(daemon::log)
                    .hasSizeLessThanOrEqualTo(6);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"redis", "nats"})
    void aSubjectSurvivesARetryADeadLetterAndARedrive(String targetType) {
        TestQueue queue = nats.newQueue("fields");
        TestQueue target = server(targetType).newQueue("fields-dead");
        String subject = queue.name() + ".eu.paid";
        queue.address()
                .publisher(queue.clients())
                .forward(
                        Message.builder("", new byte[] {-1})
                                .metadata(Map.of("subject", subject))
                                .build(),
                        Map.of());
        Iterator<Integer> statuses = List.of(500, 422, 200).iterator();
        try (TestSubscriber subscriber =
                TestSubscriber.start(request -> TestSubscriber.Reply.status(statuses.next()))) {
            Map<String, Object> config = config(
                    subscriber.processor("fatal_codes", List.of(422)), 1, queue.with("dead_letter", target.entry()));
            try (Product daemon = daemon(config, 512)) {
                Wait.await().until(() -> target.stats().ready() == 1);
                Product redrive = Product.run(
                        directory,
                        "dead-letters",
                        "redrive",
                        queue.name(),
                        "-config",
                        Product.write(directory, config).toString());
                assertThat(redrive.process().exitValue()).as(redrive::log).isZero();

                assertThat(subscriber.awaitRequests(3)).as(daemon::log).allSatisfy(request -> {
                    assertThat(request.header("X-Meta-Subject")).isEqualTo(subject);
                    assertThat(request.body()).containsExactly(-1);
                });
            }
        }
    }

    @Test
    void aHostNameMayHaveAnUnderscore() throws IOException {
        Path hosts = Files.writeString(directory.resolve("hosts"), "127.0.0.1 localhost shop_nats shop_redis\n");
        TestQueue onNats = nats.newQueue("compose");
        TestQueue onRedis = redis.newQueue("compose-too");
        onNats.publish("a");
        onRedis.publish("b");
        try (Counter subscriber = new Counter();
                Product daemon = daemon(
                        config(
                                subscriber.processor(),
                                2,
                                onNats.with("url", nats.url(nats.port()).replace("127.0.0.1", "shop_nats")),
                                onRedis.with("url", redis.url(redis.port()).replace("127.0.0.1", "shop_redis"))),
                        512,
                        "-Djdk.net.hosts.file=" + hosts)) {
            subscriber.await(daemon, 2);
        }
    }

    private void assertDrains(SelfHostedTestBroker server, List<Integer> sizes, int slots, int memoryMib)
            throws IOException {
        TestQueue queue = server.newQueue("sizes");
        var publisher = queue.address().publisher(queue.clients());
        sizes.forEach(size -> publisher.publish(List.of(Outgoing.of(new byte[size]))));
        try (Counter subscriber = new Counter();
                Product daemon = daemon(config(subscriber.processor(), slots, queue), memoryMib)) {
            subscriber.await(daemon, sizes.size());
            assertThat(daemon.stop()).isZero();

            assertThat(subscriber.jobs.size()).as(daemon::log).isEqualTo(sizes.size());
            assertThat(subscriber.jobs.stream().map(Job::size).sorted().toList())
                    .isEqualTo(sizes.stream().sorted().toList());
            assertThat(subscriber.jobs).as(daemon::log).allMatch(job -> job.attempt() == 1);
        }
    }

    private static SelfHostedTestBroker server(String type) {
        return type.equals("redis") ? redis : nats;
    }

    private static Map<String, Object> config(Map<String, Object> processor, int slots, TestQueue... queues) {
        return Json.object(
                "queues",
                        Json.object(
                                "config",
                                Stream.of(queues).map(TestQueue::entry).toList()),
                "poller", Json.object("type", "simple", "concurrency", slots),
                "processor", processor);
    }

    private Product daemon(Map<String, Object> config, int memoryMib, String... jvmFlags) {
        ProcessBuilder command = Product.command(
                directory, "-config", Product.write(directory, config).toString());
        command.command().addAll(1, List.of(jvmFlags));
        return Product.start(Product.inContainer(memoryMib, command));
    }
}
