package io.github.prioritypubsub.internal.broker.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.GetResponse;
import io.github.prioritypubsub.contract.Reader;
import io.github.prioritypubsub.contract.Trait;
import io.github.prioritypubsub.e2e.TcpProxy;
import io.github.prioritypubsub.internal.broker.selfhosted.SelfHostedContract;
import io.github.prioritypubsub.internal.broker.selfhosted.SelfHostedSettings;
import io.github.prioritypubsub.internal.queue.BrokerException.Kind;
import io.github.prioritypubsub.internal.queue.Cancellation;
import io.github.prioritypubsub.internal.queue.Delivery;
import io.github.prioritypubsub.internal.queue.QueueAdmin;
import io.github.prioritypubsub.internal.queue.ReceiveRequest;
import io.github.prioritypubsub.internal.queue.ReceiveRoom;
import io.github.prioritypubsub.internal.queue.Release;
import io.github.prioritypubsub.internal.queue.Result;
import io.github.prioritypubsub.testing.Json;
import io.github.prioritypubsub.testing.TestQueue;
import io.github.prioritypubsub.testing.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RabbitIT extends SelfHostedContract<RabbitTestBroker>
        implements QueueKindCases, DeliveryLimitCases, MessageFieldCases, MemoryCases {
    @Override
    public RabbitTestBroker rabbit() {
        return server();
    }

    @Override
    protected RabbitTestBroker startBroker() {
        return RabbitTestBroker.start();
    }

    @Override
    protected Set<Trait> lacks() {
        return Set.of(Trait.EXPIRING_LEASES);
    }

    @Override
    protected void produceForge(TestQueue queue, byte[] stored) throws Exception {
        produce(queue, new AMQP.BasicProperties.Builder().contentType("application/json"), stored);
    }

    @Override
    protected byte[] consumeForge(TestQueue queue) throws Exception {
        GetResponse message = server().peek(queue);
        assertThat(message.getProps().getContentType()).isEqualTo("application/json");
        assertThat(message.getProps().getDeliveryMode()).isEqualTo(2);
        return message.getBody();
    }

    @ParameterizedTest
    @ValueSource(strings = {"classic", "quorum"})
    void anExistingQueueAndAnOrdinaryProducersMessageAreUsedAsTheyAre(String type) throws Exception {
        TestQueue queue = server().existing(type, type, Map.of("x-max-length-bytes", 99_999));
        TestQueue copied = queue("copied");
        Map<String, Object> headers = Map.of(
                "n", 7, "raw", new byte[] {1, 2}, "nested", Map.of("k", List.of("東京")), "CC", List.of(copied.name()));
        produce(
                queue,
                new AMQP.BasicProperties.Builder()
                        .headers(headers)
                        .correlationId("c-1")
                        .userId(RabbitTestBroker.USER),
                "job".getBytes(UTF_8));
        assertThat(queue.address().admin(queue.clients()).create()).isFalse();
        try (Reader reader = new Reader(queue)) {
            Delivery first = reader.take();
            assertThat(first.message().text()).isEqualTo("job");
            assertThat(first.message().attributes())
                    .isEqualTo(Map.of("n", "7", "raw", "AQI=", "nested", "{\"k\":[\"東京\"]}"));
            reader.release(new Release(first, Duration.ofMillis(100), "HTTP 500"));

            Delivery second = reader.take();
            assertThat(second.receiveCount()).isEqualTo(2);
            assertThat(second.message().id()).isEqualTo(first.message().id());
            assertThat(second.message().attributes()).isEqualTo(first.message().attributes());
            reader.release(new Release(second, Duration.ZERO, "HTTP 500"));
        }
        AMQP.BasicProperties retried = server().peek(queue).getProps();
        assertThat(retried.getCorrelationId()).isEqualTo("c-1");
        assertThat(retried.getHeaders()).containsEntry("n", 7).containsEntry("priority-pubsub-attempts", 2);
        assertThat(copied.stats().ready()).as("a retry goes to no other queue").isOne();
    }

    @Test
    void aQuorumQueueCountsEveryCrash() throws Exception {
        TestQueue queue = server().existing("crashes", "quorum", Map.of());
        queue.publish("poison");
        for (int receive = 1; receive <= 3; receive++) {
            try (Reader reader = new Reader(queue)) {
                assertThat(reader.take().receiveCount()).isEqualTo(receive);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"classic", "quorum"})
    void anAckPullsNoFurtherMessageAndNoConsumerLingers(String type) throws Exception {
        TestQueue queue = server().existing("hoard", type, Map.of());
        queue.fill("m", 40);
        try (Reader reader = new Reader(queue);
                Reader rival = new Reader(queue)) {
            reader.ack(reader.take(10).toArray(Delivery[]::new));
            List<Delivery> rest = rival.take(30);
            assertThat(rest).extracting(Delivery::receiveCount).containsOnly(1);
            rival.ack(rest.toArray(Delivery[]::new));
            Wait.await().until(() -> server().raw(channel -> channel.consumerCount(queue.name())) == 0);
        }
    }

    @Test
    void aRetryIsNotLostToAFullQueue() throws Exception {
        TestQueue queue =
                server().existing("crowded", "classic", Map.of("x-max-length", 2, "x-overflow", "reject-publish"));
        queue.publish("at once", "delayed");
        try (Reader reader = new Reader(queue)) {
            List<Delivery> failed = reader.take(2);
            queue.publish("a", "b");
            assertFails(Kind.FULL, () -> queue.publish("over"));
            reader.release(new Release(failed.get(0), Duration.ZERO, "HTTP 500"));
            reader.release(new Release(failed.get(1), Duration.ofMillis(100), "HTTP 500"));
            Wait.await().until(() -> server().raw(channel -> channel.messageCount(queue.name() + ".delay.1s")) == 0);
            Wait.await().pollDelay(Duration.ofSeconds(2)).until(() -> true);
            assertThat(Reader.bodies(reader.take(4))).containsExactlyInAnyOrder("a", "b", "at once", "delayed");
        }
    }

    @Test
    void lowerPrioritiesGoFirstAndForgeSeesThemReversed() throws Exception {
        TestQueue queue = server().newQueue("priority", Map.of("max_priority", 9, "format", "forge"));
        queue.publish(List.of(
                text("default"),
                text("middle").withPriority(95),
                text("first").withPriority(91).withAttributes(Map.of("k", "v")).withTtl(Duration.ofHours(1))));
        for (int outside : List.of(90, 101, Integer.MIN_VALUE)) {
            assertThat(assertFails(
                            Kind.REFUSED, () -> queue.publish(List.of(text("x").withPriority(outside)))))
                    .hasMessageContaining("from 91 (first) to 100");
        }
        GetResponse first = server().peek(queue);
        assertThat(first.getProps().getPriority()).isEqualTo(9);
        assertThat(first.getProps().getHeaders().get("k")).hasToString("v");
        assertThat(Long.parseLong(first.getProps().getExpiration())).isBetween(3_400_000L, 3_600_000L);
        assertThat(Json.MAPPER.readTree(first.getBody()).get("priority").asInt())
                .isEqualTo(9);
        Wait.await().until(() -> queue.stats().ready() == 3);
        try (Reader reader = new Reader(queue)) {
            assertThat(Reader.bodies(reader.take(3))).containsExactly("first", "middle", "default");
        }
    }

    @Test
    void purgeAndDeleteReachTheDelayQueues() {
        TestQueue queue = queue("helpers");
        QueueAdmin admin = queue.address().admin(queue.clients());
        queue.publish(List.of(text("now"), text("later").withDelay(Duration.ofMinutes(5))));
        assertThat(admin.purge()).hasValue(2);
        TestQueue delayQueue = queue.with("name", queue.name() + ".delay.320s");
        assertThat(delayQueue.stats().ready()).isNotNull();
        admin.delete();
        assertFails(Kind.MISSING, delayQueue::stats);
    }

    @Test
    void leasesEndWithTheirChannel() {
        TestQueue queue = queue("closed");
        queue.publish("held");
        try (Reader reader = new Reader(queue)) {
            List<Delivery> held = reader.take(1);
            queue.address().admin(queue.clients()).delete();
            assertFails(Kind.MISSING, reader::poll);
            assertThat(reader.source().renew(held)).containsExactly(Result.LOST);
            assertThat(reader.source().ack(held)).containsExactly(Result.LOST);
        }
    }

    @Test
    void checkExplainsTheConsumerTimeoutAndAnUnknownVirtualHost() {
        TestQueue queue = server().existing("check", "classic", Map.of());
        assertThat(queue.address().admin(queue.clients()).inspect().warnings())
                .singleElement()
                .asString()
                .contains("consumer_timeout");
        assertThat(assertFails(Kind.DENIED, queue.with("url", server().url(server().port()) + "/other")::stats))
                .hasMessageContaining("vhost other not found");
    }

    @Test
    void aMessageWhoseRetryCouldNotBeStoredReturnsOnceItsHolderGivesUp() throws Exception {
        TestQueue queue = server().existing("stranded", "classic", Map.of()).withLease(1);
        server().raw(channel -> channel.queueDeclare(
                queue.name() + ".delay.1s",
                true,
                false,
                false,
                Map.of("x-queue-type", "classic", "x-max-length", 0, "x-overflow", "reject-publish")));
        queue.publish("stranded", "running");
        try (Reader reader = new Reader(queue)) {
            List<Delivery> both = reader.take(2);
            assertThat(reader.source().release(List.of(new Release(both.get(0), Duration.ofSeconds(1), "HTTP 500"))))
                    .containsExactly(Result.RETRYABLE);
            Wait.await().until(() -> {
                assertThat(reader.source().renew(both.subList(1, 2))).containsExactly(Result.OK);
                return Reader.bodies(reader.source().receive(2, Duration.ZERO)).contains("stranded");
            });
            assertThat(reader.source().ack(both)).containsExactly(Result.LOST, Result.OK);
        }
    }

    @Test
    void aClientCertificateNamesTheUser(@TempDir Path directory) throws IOException {
        String pem = Files.writeString(directory.resolve("client.pem"), server().clientPem())
                .toString();
        TestQueue queue = server().overTls(queue("certified"))
                .with("url", "amqps://localhost:" + server().tlsPort(), "cert_file", pem, "key_file", pem);
        queue.publish("private");
        try (Reader reader = new Reader(queue)) {
            assertThat(reader.take().message().text()).isEqualTo("private");
        }
        String unknown = Files.writeString(directory.resolve("unknown.pem"), server().newClientPem())
                .toString();
        assertThat(assertFails(Kind.DENIED, queue.with("cert_file", unknown, "key_file", unknown)::stats))
                .hasMessageContaining("the user that cert_file names");
    }

    @Test
    void queuesOfOneServerShareItsHealth() {
        TestQueue queue = server().absentQueue("health", Map.of());
        assertThat(queue.address().server())
                .isEqualTo(queue.with("name", "other", "url", "amqp://127.0.0.1:" + server().port() + "/vhost")
                        .address()
                        .server())
                .isNotEqualTo(queue.with("url", server().url(server().tlsPort()))
                        .address()
                        .server());
    }

    @Test
    void manySourcesShareConnectionsAndEachFreesOnlyItsOwnLeases() {
        TestQueue queue = queue("crowd");
        SelfHostedSettings settings = ((RabbitQueue) queue.address()).settings();
        int count = 2 * ReceivingConnections.UNSHARED;
        queue.fill("m", count);
        ReceivingConnections connections =
                new ReceivingConnections(new ReceivingConnections.ServerAndLease(settings.server(), settings.lease()));
        List<Channels> sources = Stream.generate(connections::open).limit(count).toList();
        try {
            Map<Connection, List<Channels>> byConnection = sources.stream()
                    .collect(Collectors.groupingBy(source -> source.call(settings, channel -> {
                        assertThat(channel.basicGet(queue.name(), false)).isNotNull();
                        return channel.getConnection();
                    })));
            assertThat(byConnection).hasSize(ReceivingConnections.UNSHARED);

            byConnection.values().forEach(pair -> pair.get(0).close());
            OnRabbit.awaitReady(queue, ReceivingConnections.UNSHARED);
            assertThat(byConnection.keySet()).allMatch(Connection::isOpen);

            byConnection.values().forEach(pair -> pair.get(1).close());
            assertThat(byConnection.keySet()).noneMatch(Connection::isOpen);
        } finally {
            sources.forEach(Channels::close);
        }
    }

    @Test
    void aSourceLeavesASharedConnectionWithoutWaitingForASilentServer() throws Exception {
        try (TcpProxy proxy = new TcpProxy(server().port())) {
            TestQueue queue = queue("silent").with("url", server().url(proxy.port()));
            SelfHostedSettings settings = ((RabbitQueue) queue.address()).settings();
            try (AmqpConnection connection = new AmqpConnection(settings.server(), Duration.ofHours(1))) {
                Channels source = new Channels(connection, () -> false);
                source.call(settings, channel -> channel.queueDeclarePassive(queue.name()));
                proxy.delay(Wait.LIMIT);

                long start = System.nanoTime();
                source.close();

                // The library waits 10 s for each channel.
                assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(Duration.ofSeconds(9));
            }
        }
    }

    @Test
    void aCancelledReceiveEndsEarly() {
        Cancellation unwanted = new Cancellation();
        try (Reader reader = new Reader(server().existing("unwanted", "quorum", Map.of()))) {
            unwanted.cancel();
            assertThat(reader.source()
                            .receive(new ReceiveRequest(1, Duration.ofDays(1), ReceiveRoom.UNLIMITED, unwanted)))
                    .isEmpty();
        }
    }

    private void produce(TestQueue queue, AMQP.BasicProperties.Builder properties, byte[] body) {
        server().produce("", queue.name(), properties, body);
    }
}
