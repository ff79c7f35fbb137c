package io.github.prioritypubsub.internal.broker.nats;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.prioritypubsub.api.Message;
import io.github.prioritypubsub.contract.Reader;
import io.github.prioritypubsub.internal.broker.selfhosted.StreamContract;
import io.github.prioritypubsub.internal.queue.BrokerException;
import io.github.prioritypubsub.internal.queue.BrokerException.Kind;
import io.github.prioritypubsub.internal.queue.Cancellation;
import io.github.prioritypubsub.internal.queue.Clients;
import io.github.prioritypubsub.internal.queue.Delivery;
import io.github.prioritypubsub.internal.queue.Outgoing;
import io.github.prioritypubsub.internal.queue.ReceiveRequest;
import io.github.prioritypubsub.internal.queue.ReceiveRoom;
import io.github.prioritypubsub.internal.queue.Release;
import io.github.prioritypubsub.internal.queue.Result;
import io.github.prioritypubsub.testing.Json;
import io.github.prioritypubsub.testing.ScriptedRoom;
import io.github.prioritypubsub.testing.TestQueue;
import io.github.prioritypubsub.testing.Wait;
import io.nats.client.Connection;
import io.nats.client.JetStreamManagement;
import io.nats.client.JetStreamOptions;
import io.nats.client.Subscription;
import io.nats.client.api.AckPolicy;
import io.nats.client.api.ConsumerConfiguration;
import io.nats.client.api.DeliverPolicy;
import io.nats.client.api.DiscardPolicy;
import io.nats.client.api.MessageInfo;
import io.nats.client.api.Mirror;
import io.nats.client.api.ReplayPolicy;
import io.nats.client.api.RetentionPolicy;
import io.nats.client.api.StorageType;
import io.nats.client.api.StreamConfiguration;
import io.nats.client.impl.Headers;
import io.nats.client.support.JsonParser;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NatsIT extends StreamContract<NatsTestBroker> {
    private interface Call<R> {
        R on(JetStreamManagement api) throws Exception;
    }

    @Override
    protected NatsTestBroker startBroker() {
        return NatsTestBroker.start();
    }

    @Override
    protected void produceForge(TestQueue queue, byte[] stored) throws Exception {
        manage(api -> api.jetStream().publish(queue.name() + ".messages", stored));
    }

    @Override
    protected byte[] consumeForge(TestQueue queue) throws Exception {
        StreamConfiguration stream =
                manage(api -> api.getStreamInfo(queue.name())).getConfiguration();
        assertThat(stream.getSubjects()).containsExactly(queue.name() + ".*");
        assertThat(stream.getRetentionPolicy()).isEqualTo(RetentionPolicy.Limits);
        assertThat(stream.getStorageType()).isEqualTo(StorageType.File);
        MessageInfo message = manage(api -> api.getMessage(queue.name(), 1));
        assertThat(message.getSubject()).isEqualTo(queue.name() + ".messages");
        assertThat(message.getHeaders().getFirst("Nats-Msg-Id")).isNotBlank();
        return message.getData();
    }

    @Test
    void anExistingStreamAndItsBacklogAreUsedAsTheyAre() throws Exception {
        TestQueue queue = existing("orders", stream -> stream.subjects("shop.*.orders", "other"));
        String before = configOf(queue);
        manage(api -> api.jetStream().publish("shop.eu.orders", "old".getBytes(UTF_8)));
        assertThat(queue.address().admin(queue.clients()).create()).isFalse();
        queue.publish("new");
        try (Reader reader = new Reader(queue)) {
            List<Delivery> both = reader.take(2);
            assertThat(Reader.bodies(both)).containsExactly("old", "new");
            assertThat(both).extracting(delivery -> delivery.message().id()).containsExactly("1", "2");
            reader.ack(both.get(0), both.get(1));
        }
        assertThat(configOf(queue)).isEqualTo(before);
        assertThat(manage(api -> api.getMessage(queue.name(), 2)).getSubject()).isEqualTo("shop.messages.orders");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "city: 東京",
                "東京: city",
                "a b: c",
                "no colon",
                "bell: \u0007",
                ": nameless",
                "priority-pubsub-unread: 9"
            })
    void noHeaderOfAnotherClientKeepsAMessageFromBeingDelivered(String header) throws IOException {
        TestQueue queue = queue("foreign");
        try (Reader reader = new Reader(queue)) {
            Delivery delivery =
                    sendRaw(queue, reader, ("Nats-Msg-Id: job-1\r\nk: 1\r\nk: 2\r\n" + header).getBytes(UTF_8));
            assertThat(delivery.message().text()).isEqualTo("hi");
            assertThat(delivery.message().id()).isEqualTo("job-1");
            assertThat(delivery.message().attributes()).containsEntry("k", "1, 2");
            if (header.startsWith("city")) {
                assertThat(delivery.message().attributes()).containsEntry("city", "東京");
            }
            reader.ack(delivery);
        }
    }

    @Test
    void aStreamThatDropsItsOldestIsNeverMadeToAndCheckWarns() throws Exception {
        TestQueue queue = existing("evicting", stream -> stream.maxMessages(2));
        queue.publish("a", "b");
        assertFails(Kind.FULL, () -> queue.publish("c"));
        assertThat(queue.address().admin(queue.clients()).inspect().warnings())
                .singleElement()
                .asString()
                .contains("discard policy");
        try (Reader reader = new Reader(queue)) {
            assertThat(Reader.bodies(reader.take(2))).containsExactly("a", "b");
        }
    }

    @Test
    void aCreatedStreamEnforcesMaxLengthOnEveryProducer() {
        TestQueue queue = server().newQueue("bounded", Map.of("max_length", 1));
        TestQueue unaware = server().absentQueue("", Map.of("name", queue.name()));
        unaware.publish("a");
        assertFails(Kind.FULL, () -> unaware.publish("b"));
    }

    @Test
    void aMessageOverMaxPayloadIsRefusedAndOneAtItIsDeadLetteredWithoutNotes() {
        TestQueue queue = queue("large");
        int largest = 1 << 20;
        assertThat(assertFails(
                        Kind.REFUSED, () -> queue.publish(List.of(text("small"), Outgoing.of(new byte[largest + 1])))))
                .hasMessageContaining("max_payload");
        publisher(queue).forward(Message.builder("1", new byte[largest]).build(), Map.of("reason", "HTTP 422"));
        try (Reader reader = new Reader(queue)) {
            assertThat(reader.take().message().body()).hasSize(largest);
        }
    }

    @Test
    void theConsumerGetsTheConfiguredLeaseAndKeepsAnOperatorsLimit() throws Exception {
        TestQueue queue = queue("limited");
        manage(api -> api.addOrUpdateConsumer(
                queue.name(),
                ConsumerConfiguration.builder()
                        .durable(NatsStream.CONSUMER)
                        .maxDeliver(5)
                        .build()));
        try (Reader reader = new Reader(queue.withLease(77))) {
            assertThat(reader.limits().receives().limit()).isEqualTo(5);
        }
        assertThat(manage(api -> api.getConsumerInfo(queue.name(), NatsStream.CONSUMER))
                        .getConsumerConfiguration()
                        .getAckWait())
                .hasSeconds(77);
    }

    @Test
    void aDeletedConsumerIsMadeAgain() throws Exception {
        TestQueue queue = queue("remade");
        try (Reader reader = new Reader(queue)) {
            manage(api -> api.deleteConsumer(queue.name(), NatsStream.CONSUMER));
            queue.publish("found");
            Wait.await()
                    .ignoreException(BrokerException.class)
                    .until(() -> Reader.bodies(reader.poll()).equals(List.of("found")));
        }
    }

    @Test
    void aWorkQueueThatHasAnotherConsumerIsRefused() throws Exception {
        TestQueue queue = queue("taken");
        manage(api -> api.addOrUpdateConsumer(
                queue.name(), ConsumerConfiguration.builder().durable("theirs").build()));
        assertThat(assertFails(Kind.REFUSED, () -> new Reader(queue).close())).hasMessageContaining("another consumer");
    }

    @Test
    void aLapsedLeaseCannotBeRenewedOverItsNextHolder() {
        TestQueue queue = queue("lapsed").withLease(shortLease());
        queue.publish("slow");
        try (Reader reader = new Reader(queue)) {
            Delivery first = reader.take();
            reader.take();
            Wait.await().pollDelay(Duration.ofSeconds(shortLease())).until(() -> true);
            assertThat(reader.source().renew(List.of(first))).containsExactly(Result.LOST);
        }
    }

    @Test
    void aPurgeTakesNoOtherConsumersMessages() throws Exception {
        TestQueue queue = existing("audited", stream -> stream);
        manage(api -> api.addOrUpdateConsumer(
                queue.name(), ConsumerConfiguration.builder().durable("audit").build()));
        queue.publish("kept");
        assertThat(assertFails(Kind.REFUSED, queue.address().admin(queue.clients())::purge))
                .hasMessageContaining("other consumers");
        assertThat(queue.stats().ready()).isOne();
    }

    @Test
    void delayedMessagesBeforeAReadyOneNeverMakeTheQueueLookEmpty() {
        assertPassedOver(text("later").withDelay(Duration.ofHours(1)));
    }

    @Test
    void aHeaderThatIsNoTextOrRepeatsLosesNothing() throws IOException {
        TestQueue queue = queue("bytes");
        try (Reader reader = new Reader(queue)) {
            Message message = sendRaw(
                            queue, reader, "sum: \u00ff\u00fe\r\nto: a\r\nto: \u00c3\u00a9".getBytes(ISO_8859_1))
                    .message();

            assertThat(message.attributes()).isEqualTo(Map.of("sum", "//4=", "to", "a, é"));
            assertThat(message.attributeTypes()).isEqualTo(Map.of("sum", "Binary"));
        }
    }

    @Test
    void theSubjectAndTheServersHeadersArriveAndSurviveARetryAndACopy() throws Exception {
        TestQueue queue = queue("fields");
        String subject = queue.name() + ".eu.paid";
        Headers headers = new Headers().put("Nats-Msg-Id", "order-7").put("Content-Type", "application/cbor");
        manage(api -> api.jetStream().publish(subject, headers, new byte[] {1}));
        try (Reader reader = new Reader(queue)) {
            reader.release(new Release(reader.take(), Duration.ZERO, "HTTP 500"));
            Delivery retried = reader.take();
            assertThat(retried.message().metadata())
                    .isEqualTo(Map.of(
                            "subject", subject,
                            "stream_sequence", "1",
                            "nats_msg_id", "order-7",
                            "content_type", "application/cbor"));

            // With its Nats-Msg-Id, the server would drop the copy as a repeat.
            publisher(queue).forward(retried.message(), Map.of());

            assertThat(reader.take().message().metadata())
                    .containsEntry("subject", subject)
                    .containsEntry("content_type", "application/cbor");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"other.subject", "%s.a b", "%s.*", "%s.>", "%s..a", "%s.", "%s.a\r\nPING", ""})
    void aSubjectThatTheStreamCannotTakeIsNotRestored(String subject) {
        TestQueue queue = queue("astray");
        Message copy = Message.builder("1", new byte[0])
                .metadata(Map.of("subject", subject.replace("%s", queue.name())))
                .build();

        publisher(queue).forward(copy, Map.of());

        try (Reader reader = new Reader(queue)) {
            assertThat(reader.take().message().metadata()).containsEntry("subject", queue.name());
        }
    }

    @Test
    void aConsumerThatCouldLoseOrMisplaceMessagesIsRefusedBeforeAnyIsTouched() throws Exception {
        Map<String, UnaryOperator<ConsumerConfiguration.Builder>> faults = Map.of(
                "push consumer", consumer -> consumer.deliverSubject("elsewhere"),
                "explicit ack", consumer -> consumer.ackPolicy(AckPolicy.All),
                "backoff", consumer -> consumer.maxDeliver(5).backoff(Duration.ofSeconds(1)),
                "headers only", consumer -> consumer.headersOnly(true));
        for (var fault : faults.entrySet()) {
            TestQueue queue = withConsumer(fault.getValue());
            queue.publish("untouched");

            assertThat(assertFails(Kind.REFUSED, () -> new Reader(queue).close()))
                    .hasMessageContaining(fault.getKey());
            assertFails(Kind.REFUSED, queue.address().admin(queue.clients())::inspect);
            assertThat(queue.stats().ready()).isOne();
        }
    }

    @Test
    void checkWarnsOfEachConsumerSettingThatMaySurprise() throws Exception {
        Map<String, UnaryOperator<ConsumerConfiguration.Builder>> surprises = Map.of(
                "max_deliver", consumer -> consumer.maxDeliver(5),
                "stops while 10 messages", consumer -> consumer.maxAckPending(10),
                "skipped older", consumer -> consumer.deliverPolicy(DeliverPolicy.New),
                "as fast as it was published", consumer -> consumer.replayPolicy(ReplayPolicy.Original),
                "inactive_threshold", consumer -> consumer.inactiveThreshold(Duration.ofHours(1)),
                "in memory", consumer -> consumer.memStorage(true));
        for (var surprise : surprises.entrySet()) {
            assertThat(warnings(withConsumer(surprise.getValue())))
                    .singleElement()
                    .asString()
                    .contains(surprise.getKey());
        }
    }

    @Test
    void aFilterIsKeptAndCheckSaysWhatItLeavesOut() throws Exception {
        TestQueue queue = queue("filtered");
        manage(api -> api.addOrUpdateConsumer(
                queue.name(), consumer().filterSubject(queue.name() + ".eu").build()));
        manage(api -> api.jetStream().publish(queue.name() + ".us", "theirs".getBytes(UTF_8)));
        manage(api -> api.jetStream().publish(queue.name() + ".eu", "ours".getBytes(UTF_8)));

        try (Reader reader = new Reader(queue.withLease(45))) {
            assertThat(reader.take().message().text()).isEqualTo("ours");
        }
        assertThat(warnings(queue)).singleElement().asString().contains("takes only " + queue.name() + ".eu");
    }

    @Test
    void pullsStayWithinTheConsumersLimits() throws Exception {
        TestQueue queue =
                withConsumer(consumer -> consumer.maxBatch(3).maxBytes(2000).maxExpires(Duration.ofMillis(100)));
        try (Reader reader = new Reader(queue)) {
            reader.expectNothing();
            queue.fill("m", 10);

            assertThat(reader.poll()).hasSize(3);
            assertThat(reader.take(7)).allMatch(delivery -> delivery.receiveCount() == 1);
        }
    }

    @Test
    void aPullPastMaxWaitingFailsAndSaysSo() throws Exception {
        TestQueue queue = withConsumer(consumer -> consumer.maxPullWaiting(1));
        try (Reader reader = new Reader(queue);
                Connection nats = server().connect()) {
            Subscription rival = nats.subscribe(nats.createInbox());
            nats.publish(
                    "$JS.API.CONSUMER.MSG.NEXT." + queue.name() + "." + NatsStream.CONSUMER,
                    rival.getSubject(),
                    "1".getBytes(UTF_8));
            Wait.await()
                    .until(() -> manage(api -> api.getConsumerInfo(queue.name(), NatsStream.CONSUMER))
                                    .getNumWaiting()
                            == 1);

            assertThat(assertFails(Kind.UNAVAILABLE, reader::poll)).hasMessageContaining("MaxWaiting");

            queue.publish("served");
            assertThat(rival.nextMessage(Wait.LIMIT).getData()).asString(UTF_8).isEqualTo("served");
        }
    }

    @Test
    void manyOpenPullsAreLongerThanALoneOneExceptOnABacklog() throws Exception {
        TestQueue queue = queue("idle");
        Cancellation unwanted = new Cancellation();
        ReceiveRequest request = new ReceiveRequest(1, Duration.ofHours(1), ReceiveRoom.UNLIMITED, unwanted);
        ExecutorService threads = Executors.newCachedThreadPool();
        try (Clients own = new Clients();
                Reader reader = new Reader(new TestQueue(queue.entry(), queue.leaseKey(), queue.reader(), own));
                Connection nats = server().connect()) {
            Callable<Long> nextMillis = pullLengths(nats, queue);

            Future<List<Delivery>> lone = threads.submit(() -> reader.source().receive(request));
            assertThat(nextMillis.call()).isEqualTo(1000);
            for (int i = 0; i < 150; i++) {
                threads.execute(() -> reader.source().receive(request));
            }
            Wait.await().pollInterval(Duration.ofMillis(1)).until(nextMillis, millis -> millis > 1400);

            // Such a pull may hold memory, and another replica may have taken the backlog.
            TestQueue busy = queue("busy");
            busy.fill("m", 2);
            try (Reader other = new Reader(new TestQueue(busy.entry(), busy.leaseKey(), busy.reader(), own))) {
                assertThat(other.source().receive(request)).hasSize(1);
                Callable<Long> onBacklog = pullLengths(nats, busy);
                assertThat(other.source().receive(request)).hasSize(1);
                assertThat(onBacklog.call()).isEqualTo(1000);
            }

            unwanted.cancel();
            assertThat(lone.get()).isEmpty();
        } finally {
            threads.shutdownNow();
        }
    }

    /** Each call yields the milliseconds that the queue's next pull asks for. */
    private static Callable<Long> pullLengths(Connection nats, TestQueue queue) throws Exception {
        Subscription pulls = nats.subscribe("$JS.API.CONSUMER.MSG.NEXT." + queue.name() + ".*");
        nats.flush(Wait.LIMIT);
        return () -> JsonParser.parse(pulls.nextMessage(Wait.LIMIT).getData())
                        .map
                        .get("expires")
                        .number
                        .longValue()
                / 1_000_000;
    }

    @Test
    void aLastDeliveryIsNeverPutBackForLackOfRoom() throws Exception {
        TestQueue queue = withConsumer(consumer -> consumer.maxDeliver(1));
        queue.publish(List.of(Outgoing.of(new byte[100_000])));
        try (Reader reader = new Reader(queue)) {
            assertThat(ScriptedRoom.granting(0, 200_000)
                            .receive(reader.source(), 1, Duration.ofSeconds(1))
                            .get(0)
                            .message()
                            .body())
                    .hasSize(100_000);
        }
    }

    @Test
    void noLimitOfAStreamMakesAPublishDropAnUnfinishedMessage() throws Exception {
        Map<String, UnaryOperator<StreamConfiguration.Builder>> limits = Map.of(
                "max_bytes", stream -> stream.maxBytes(2500),
                "max_msgs_per_subject",
                        stream -> stream.maxMessagesPerSubject(2).discardPolicy(DiscardPolicy.New));
        for (var limit : limits.entrySet()) {
            TestQueue queue = existing("limit", limit.getValue());
            String body = "x".repeat(1000);
            queue.publish(body, body);

            assertThat(assertFails(Kind.FULL, () -> queue.publish(body))).hasMessageContaining(limit.getKey());
            assertThat(warnings(queue)).singleElement().asString().contains("finished or not");
            try (Reader reader = new Reader(queue)) {
                reader.ack(reader.take(2).toArray(Delivery[]::new));
                Wait.await().ignoreException(BrokerException.class).untilAsserted(() -> queue.publish(body));
            }
        }
    }

    @Test
    void aPublishThatTheStreamWouldNotConfirmIsRefusedBeforeAnyIsSent() throws Exception {
        TestQueue silent = existing("silent", stream -> stream.noAck(true));
        TestQueue narrow = existing("narrow", stream -> stream.maximumMessageSize(10));

        assertThat(assertFails(Kind.REFUSED, () -> silent.publish("a"))).hasMessageContaining("no_ack");
        assertThat(assertFails(Kind.REFUSED, () -> narrow.publish("a", "more than ten bytes")))
                .hasMessageContaining("max_msg_size");
        assertThat(List.of(silent.stats().ready(), narrow.stats().ready())).containsOnly(0L);
    }

    @Test
    void aMirrorAndASealedStreamAreDrainedButTakeNoPublish() throws Exception {
        TestQueue origin = existing("origin", stream -> stream);
        origin.publish("kept");
        TestQueue mirror = existing(
                "mirror",
                stream ->
                        stream.mirror(Mirror.builder().sourceName(origin.name()).build()));
        manage(api -> api.updateStream(
                StreamConfiguration.builder(api.getStreamInfo(origin.name()).getConfiguration())
                        .seal()
                        .build()));

        for (TestQueue queue : List.of(mirror, origin)) {
            assertFails(Kind.REFUSED, () -> queue.publish("more"));
            assertThat(warnings(queue)).singleElement().asString().contains("is refused");
            try (Reader reader = new Reader(queue)) {
                reader.ack(reader.take());
            }
            Wait.await().until(() -> queue.stats().leased() == 0);
        }
        assertFails(Kind.REFUSED, origin.address().admin(origin.clients())::purge);
    }

    @Test
    void aStreamThatForbidsPurgingRefusesIt() throws Exception {
        TestQueue queue = existing("guarded", stream -> stream.denyPurge(true));

        assertFails(Kind.REFUSED, queue.address().admin(queue.clients())::purge);
    }

    @Test
    void anInterestStreamKeepsWhatIsPublishedBeforeAnyDaemonRan() throws Exception {
        TestQueue queue = existing("interest", stream -> stream.retentionPolicy(RetentionPolicy.Interest));

        queue.publish("early");

        try (Reader reader = new Reader(queue)) {
            assertThat(Reader.bodies(reader.poll())).containsExactly("early");
        }
    }

    /** Go's and Python's clients send what jnats would refuse to, so this producer speaks the protocol itself. */
    private Delivery sendRaw(TestQueue queue, Reader reader, byte[] headerLines) throws IOException {
        String headers = "NATS/1.0\r\n" + new String(headerLines, ISO_8859_1) + "\r\n\r\n";
        String login = Json.MAPPER.writeValueAsString(Map.of(
                "user", NatsTestBroker.USER, "pass", NatsTestBroker.PASSWORD, "headers", true, "verbose", false));
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), server().port())) {
            socket.getOutputStream()
                    .write("CONNECT %s\r\nHPUB %s %d %d\r\n%shi\r\n"
                            .formatted(login, queue.name(), headers.length(), headers.length() + 2, headers)
                            .getBytes(ISO_8859_1));
            return reader.take();
        }
    }

    private static List<String> warnings(TestQueue queue) {
        return queue.address().admin(queue.clients()).inspect().warnings();
    }

    private static ConsumerConfiguration.Builder consumer() {
        return ConsumerConfiguration.builder().durable(NatsStream.CONSUMER).maxAckPending(Integer.MAX_VALUE);
    }

    private TestQueue withConsumer(UnaryOperator<ConsumerConfiguration.Builder> settings) throws Exception {
        TestQueue queue = existing("theirs", stream -> stream);
        manage(api ->
                api.addOrUpdateConsumer(queue.name(), settings.apply(consumer()).build()));
        return queue;
    }

    private TestQueue existing(String prefix, UnaryOperator<StreamConfiguration.Builder> settings) throws Exception {
        TestQueue queue = server().absentQueue(prefix, Map.of());
        manage(api -> api.addStream(
                settings.apply(StreamConfiguration.builder().name(queue.name())).build()));
        return queue;
    }

    private String configOf(TestQueue queue) throws Exception {
        return manage(api -> api.getStreamInfo(queue.name())).getConfiguration().toJson();
    }

    private <R> R manage(Call<R> call) throws Exception {
        try (Connection nats = server().connect()) {
            return call.on(nats.jetStreamManagement(
                    JetStreamOptions.builder().requestTimeout(Wait.LIMIT).build()));
        }
    }
}
