package io.github.prioritypubsub.contract;

import static io.github.prioritypubsub.contract.Reader.bodies;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.github.prioritypubsub.api.Message;
import io.github.prioritypubsub.internal.queue.BrokerException;
import io.github.prioritypubsub.internal.queue.BrokerException.Kind;
import io.github.prioritypubsub.internal.queue.Clients;
import io.github.prioritypubsub.internal.queue.DeadLetter;
import io.github.prioritypubsub.internal.queue.Delivery;
import io.github.prioritypubsub.internal.queue.Outgoing;
import io.github.prioritypubsub.internal.queue.Publisher;
import io.github.prioritypubsub.internal.queue.QueueAddress;
import io.github.prioritypubsub.internal.queue.Release;
import io.github.prioritypubsub.internal.queue.Result;
import io.github.prioritypubsub.internal.queue.Source;
import io.github.prioritypubsub.testing.TestBroker;
import io.github.prioritypubsub.testing.TestQueue;
import io.github.prioritypubsub.testing.Wait;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/**
 * What the engine and the commands rely on from every broker. A subclass supplies a server. The tests mostly wait on
 * leases, so they run at once, each on queues of its own.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Execution(ExecutionMode.CONCURRENT)
public abstract class BrokerContract implements DeadLetterContract, OverflowContract {
    /** Outlasts {@link Wait#LIMIT}, so that a message that comes back was given back. */
    private static final int LONG_LEASE = 300;

    private static final Duration DELAY = Duration.ofSeconds(3);

    /** Brokers keep time on clocks and timers of their own. */
    private static final Duration CLOCK_SLACK = Duration.ofMillis(250);

    private TestBroker broker;

    protected abstract TestBroker startBroker() throws Exception;

    protected Set<Trait> lacks() {
        return Set.of();
    }

    /** The lease, in seconds, of the tests that wait for one to end. */
    protected int shortLease() {
        return 4;
    }

    @Override
    public final TestBroker broker() {
        return broker;
    }

    @BeforeAll
    final void startAndWarmUp() throws Exception {
        broker = startBroker();
        // Loading a client's classes on a busy machine can take longer than a short lease.
        TestQueue queue = queue("warm");
        queue.publish("a");
        try (Reader reader = new Reader(queue)) {
            Delivery delivery = reader.take();
            reader.source().renew(List.of(delivery));
            reader.ack(delivery);
        }
    }

    @AfterAll
    final void stopBroker() {
        if (broker != null) {
            broker.close();
        }
    }

    @Test
    protected void aMessageArrivesWithItsBodyAndAttributesAndIsHiddenWhileLeased() {
        TestQueue queue = queue("receive");
        Map<String, String> attributes = Map.of(
                "tenant",
                "acme",
                "Mixed-Case_1.x",
                "東京 a=b",
                "traceparent",
                "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01",
                "tracestate",
                "a=1,b=2",
                "baggage",
                "user=ann");
        String body = " {\"city\": \"東京 🗼\"}\r\n\t<&> ";
        assertThat(publisher(queue).publish(List.of(text(body).withAttributes(attributes))))
                .hasSize(1);
        try (Reader reader = new Reader(queue);
                Reader rival = new Reader(queue)) {
            Message message = reader.take().message();
            assertThat(message.text()).isEqualTo(body);
            assertThat(message.attributes()).isEqualTo(attributes);
            assertThat(message.id()).isNotBlank();
            assertThat(message.group()).isEmpty();
            rival.expectNothing();
        }
    }

    @Test
    protected void anyBytesArriveUnchangedOrAreRefused() {
        TestQueue queue = queue("bytes");
        byte[] everyByte = new byte[256];
        IntStream.range(0, 256).forEach(i -> everyByte[i] = (byte) i);
        try (Reader reader = new Reader(queue)) {
            for (byte[] body : List.of(everyByte, new byte[0])) {
                List<Outgoing> message = List.of(Outgoing.of(body).withAttributes(Map.of("k", "v")));
                if (has(Trait.BINARY_BODIES)) {
                    queue.publish(message);
                    assertThat(reader.take().message().body()).isEqualTo(body);
                } else {
                    assertFails(Kind.REFUSED, () -> queue.publish(message));
                }
            }
            String large = "0123456789".repeat(20_000);
            queue.publish(large);
            assertThat(reader.take().message().text()).isEqualTo(large);
        }
    }

    @Test
    protected void anEmptyQueueTakesAtMostFifteenReceivesAMinute() {
        try (Reader reader = new Reader(queue("idle"))) {
            assertThat(reader.limits().polling().longPoll()).isGreaterThanOrEqualTo(Duration.ofSeconds(4));
        }
    }

    @Test
    protected void anOpenPollIsWokenByAPublish() throws Exception {
        TestQueue queue = queue("wake");
        ExecutorService thread = Executors.newSingleThreadExecutor();
        try (Reader reader = new Reader(queue)) {
            Duration longPoll = reader.limits().polling().longPoll();
            Future<List<Delivery>> polled = thread.submit(() -> {
                List<Delivery> received = List.of();
                while (received.isEmpty() && !Thread.currentThread().isInterrupted()) {
                    received =
                            reader.source().receive(reader.limits().batching().receive(), longPoll);
                }
                return received;
            });
            assertThatThrownBy(() -> polled.get(1, TimeUnit.SECONDS)).isInstanceOf(TimeoutException.class);
            queue.publish("wake up");
            assertThat(bodies(polled.get(Wait.LIMIT.toSeconds(), TimeUnit.SECONDS)))
                    .containsExactly("wake up");
        } finally {
            thread.shutdownNow();
        }
    }

    @Test
    protected void aReceiveLeasesNoMoreThanItWasAskedFor() {
        TestQueue queue = queue("max");
        queue.fill("m", 7);
        try (Reader reader = new Reader(queue);
                Reader rival = new Reader(queue)) {
            List<Delivery> all = new ArrayList<>(reader.take(2));
            all.addAll(rival.take(5));
            assertThat(bodies(all)).doesNotHaveDuplicates();
        }
    }

    @Test
    protected void parallelReceivesAndFullBatchesSettleEachMessageOnce() throws Exception {
        TestQueue queue = queue("batch");
        List<String> sent = IntStream.range(0, 120).mapToObj(i -> "m" + i).toList();
        assertThat(publisher(queue)
                        .publish(sent.stream().map(BrokerContract::text).toList()))
                .hasSameSizeAs(sent);
        ExecutorService threads = Executors.newFixedThreadPool(has(Trait.ATOMIC_RECEIVES) ? 4 : 1);
        try (Reader reader = new Reader(queue)) {
            List<Delivery> all = new ArrayList<>();
            Callable<List<Delivery>> share = () -> reader.take(sent.size() / 4);
            for (Future<List<Delivery>> taken : threads.invokeAll(Collections.nCopies(4, share))) {
                all.addAll(taken.get());
            }
            assertThat(bodies(all)).containsExactlyInAnyOrderElementsOf(sent);
            assertThat(all.stream().map(delivery -> delivery.message().id())).doesNotHaveDuplicates();
            int size = reader.limits().batching().settle();
            for (int from = 0; from < all.size(); from += size) {
                List<Delivery> batch = all.subList(from, Math.min(all.size(), from + size));
                assertThat(reader.source().renew(batch)).hasSameSizeAs(batch).containsOnly(Result.OK);
                reader.ack(batch.toArray(Delivery[]::new));
            }
            reader.expectNothing();
        } finally {
            threads.shutdownNow();
        }
    }

    @Test
    protected void anAcknowledgedMessageNeverReturns() {
        TestQueue queue = queue("ack").withLease(shortLease());
        queue.publish("done");
        try (Reader reader = new Reader(queue)) {
            reader.ack(reader.take());
        }
        try (Reader later = new Reader(queue)) {
            later.expectNothingFor(Duration.ofSeconds(shortLease() + 1L));
        }
    }

    @Test
    protected void renewalsKeepAMessageHiddenPastItsLease() {
        TestQueue queue = queue("renew").withLease(shortLease() + 2);
        try (Reader reader = new Reader(queue);
                Reader rival = new Reader(queue)) {
            rival.expectNothing(); // A source's first receive may take much of a lease.
            queue.publish("long job");
            Delivery delivery = reader.take();
            long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(shortLease() + 4L);
            Wait.await().until(() -> {
                assertThat(reader.source().renew(List.of(delivery))).containsExactly(Result.OK);
                rival.expectNothing();
                return System.nanoTime() - end >= 0;
            });
            reader.ack(delivery);
        }
    }

    @Test
    protected void anAbandonedMessageReturnsWithTheSameId() {
        TestQueue queue = queue("expire").withLease(shortLease());
        queue.publish("orphan");
        long start = System.nanoTime();
        Delivery first;
        Duration granted;
        try (Reader reader = new Reader(queue)) {
            first = reader.take();
            granted = reader.limits().leasing().first();
            if (has(Trait.EXPIRING_LEASES)) {
                try (Reader rival = new Reader(queue)) {
                    assertSecondReceive(first, rival.take());
                    assertElapsed(start, granted);
                }
                return;
            }
        }
        try (Reader later = new Reader(queue)) {
            assertThat(later.take().message().id()).isEqualTo(first.message().id());
        }
    }

    @Test
    protected void anUntriedMessageReturnsAtOnceAndIsCountedAsTheLimitsSay() {
        TestQueue queue = queue("release");
        queue.publish("unstarted");
        try (Reader reader = new Reader(queue);
                Reader rival = new Reader(queue)) {
            Delivery first = reader.take();
            reader.release(Release.untried(first));
            Delivery second = rival.take();
            assertThat(second.message().id()).isEqualTo(first.message().id());
            if (has(Trait.RECEIVE_COUNTS)) {
                assertThat(second.receiveCount())
                        .isEqualTo(reader.limits().receives().spentByRelease() ? 2 : 1);
            }
        }
    }

    @Test
    protected void aFailedMessageReturnsAfterItsDelayWhileOthersFlow() {
        TestQueue queue = queue("retry");
        queue.publish(List.of(text("fails").withAttributes(Map.of("k", "v"))));
        try (Reader reader = new Reader(queue)) {
            Delivery first = reader.take();
            assertThat(reader.limits().leasing().maxDelay()).isGreaterThanOrEqualTo(DELAY);
            queue.publish("next");
            Delivery next = reader.take();
            long start = System.nanoTime();
            reader.release(new Release(first, DELAY, "HTTP 500"));
            reader.ack(next);
            Delivery second = reader.take();
            assertElapsed(start, DELAY);
            assertSecondReceive(first, second);
            assertThat(second.message().attributes()).isEqualTo(Map.of("k", "v"));
        }
    }

    @Test
    protected void aStaleReceiptFailsAloneAndLeavesTheNewLeaseBe() {
        TestQueue queue = queue("stale");
        queue.publish("a", "b");
        try (Reader reader = new Reader(queue)) {
            List<Delivery> taken = reader.take(2);
            Delivery stale = taken.get(0);
            Delivery good = taken.get(1);
            reader.release(new Release(stale, Duration.ZERO, "HTTP 500"));
            Delivery current = reader.take();

            List<Result> renewed = reader.source().renew(List.of(stale, good));
            List<Result> acked = reader.source().ack(List.of(good, stale));
            assertThat(renewed).hasSize(2).endsWith(Result.OK);
            assertThat(acked).hasSize(2).startsWith(Result.OK);
            if (has(Trait.FENCED_RECEIPTS)) {
                assertThat(renewed).startsWith(Result.LOST);
                assertThat(acked).endsWith(Result.LOST);
                assertThat(reader.source().release(List.of(Release.untried(stale))))
                        .containsExactly(Result.LOST);
                reader.expectNothing();
                reader.release(Release.untried(current));
                assertThat(reader.take().message().text())
                        .isEqualTo(stale.message().text());
            }
        }
    }

    @Test
    void aRepeatedIdempotencyKeyIsDroppedOrTheKeyIsRefused() {
        Outgoing keyed = text("first").withIdempotencyKey("order 7 東京");
        TestQueue plain = queue("keyed");
        if (!plain.address().takesIdempotencyKeys()) {
            assertRefused("idempotency key", plain, keyed);
        }
        Optional<TestQueue> ordered = broker.newOrderedQueue("keyed-group");
        TestQueue queue = ordered.orElse(plain).withLease(LONG_LEASE);
        if (!queue.address().takesIdempotencyKeys()) {
            return;
        }
        Outgoing first = ordered.isPresent() ? keyed.withGroup("g") : keyed;
        List<String> ids = publisher(queue).publish(List.of(first));
        try (Reader reader = new Reader(queue)) {
            Delivery delivery = reader.take();
            assertThat(ids).containsExactly(delivery.message().id());
            reader.ack(delivery);
            if (has(Trait.LASTING_KEYS)) {
                assertThat(publisher(queue).publish(List.of(first))).isEqualTo(ids);
            }
            List<String> other = publisher(queue).publish(List.of(first.withIdempotencyKey("other")));
            assertThat(other).containsExactly(reader.take().message().id()).isNotEqualTo(ids);
        }
    }

    @Test
    protected void aGroupStaysInOrderAfterAFailureAndHoldsUpNoOther() {
        TestQueue queue = broker.newOrderedQueue("ordered")
                .map(q -> q.withLease(LONG_LEASE))
                .orElse(null);
        if (queue == null) {
            assertRefused("group", queue("ordered"), text("a1").withGroup("a"));
            return;
        }
        queue.publish(Stream.of("a1", "a2", "a3")
                .map(body -> text(body).withGroup("a"))
                .toList());
        try (Reader reader = new Reader(queue)) {
            Delivery head = reader.take();
            assertThat(head.message().text()).isEqualTo("a1");
            assertThat(head.message().group()).contains("a");
            queue.publish(List.of(text("b1").withGroup("b")));
            Delivery other = reader.take();
            assertThat(other.message().text()).isEqualTo("b1");
            reader.ack(other);
            reader.expectNothing();

            reader.release(new Release(head, Duration.ofSeconds(1), "HTTP 500"));
            for (String expected : List.of("a1", "a2", "a3")) {
                Delivery next = reader.take();
                assertThat(next.message().text()).isEqualTo(expected);
                reader.ack(next);
            }
        }
    }

    @Test
    protected void aForwardedMessageKeepsItsContentAndGainsTheNotesOnAnyKindOfQueue() {
        List<TestQueue> targets = new ArrayList<>(List.of(queue("forward")));
        broker.newOrderedQueue("forward").ifPresent(queue -> targets.add(queue.withLease(LONG_LEASE)));
        for (TestQueue target : targets) {
            try (Reader reader = new Reader(target)) {
                for (String group : Arrays.asList(null, "a group 東京")) {
                    Message original = Message.builder(group == null ? "41" : "42", "東京".getBytes(UTF_8))
                            .queue("jobs")
                            .attributes(Map.of("tenant", "acme"))
                            .group(group)
                            .attempt(3)
                            .build();
                    publisher(target)
                            .forward(
                                    original,
                                    DeadLetter.of(original, "HTTP 422", "", Instant.now())
                                            .notes());

                    Delivery stored = reader.take();
                    DeadLetter letter = DeadLetter.fromNotes(stored.message());
                    assertThat(letter.message().body()).isEqualTo(original.body());
                    assertThat(letter.message().attributes()).isEqualTo(original.attributes());
                    assertThat(letter)
                            .isEqualTo(new DeadLetter(
                                    letter.message(), "jobs", original.id(), 3, "HTTP 422", "", letter.at()));
                    reader.ack(stored);
                }
            }
        }
    }

    @Test
    protected void aPriorityIsHonouredOrRefusedByName() {
        TestQueue queue = queue("priority");
        if (accepts("priority", queue, text("later").withPriority(99))) {
            queue.publish(List.of(text("sooner").withPriority(92)));
            try (Reader reader = new Reader(queue)) {
                assertThat(bodies(reader.take(2))).containsExactly("sooner", "later");
            }
        }
    }

    @Test
    protected void aDelayIsHonouredOrRefusedByName() {
        TestQueue queue = queue("later");
        long start = System.nanoTime();
        if (accepts("delay", queue, text("delayed").withDelay(DELAY))) {
            try (Reader reader = new Reader(queue)) {
                assertThat(reader.take().message().text()).isEqualTo("delayed");
                assertElapsed(start, DELAY);
            }
        }
    }

    @Test
    protected void aTtlIsHonouredOrRefusedByName() {
        TestQueue queue = queue("perishable");
        if (accepts("ttl", queue, text("perishes").withTtl(Duration.ofSeconds(1)))) {
            Wait.await().pollDelay(DELAY).until(() -> true);
            queue.publish("keeps");
            try (Reader reader = new Reader(queue)) {
                assertThat(reader.take().message().text()).isEqualTo("keeps");
                reader.expectNothing();
            }
        }
    }

    @Test
    protected void statsCountWaitingAndLeasedMessages() {
        TestQueue queue = queue("stats");
        queue.fill("m", 3);
        try (Reader reader = new Reader(queue)) {
            reader.take();
            if (has(Trait.STATS)) {
                Wait.await().untilAsserted(() -> {
                    assertThat(queue.stats().ready()).isEqualTo(2);
                    assertThat(queue.stats().leased()).isIn(1L, null);
                });
                return;
            }
            try {
                assertThat(queue.stats().ready()).isNull();
            } catch (BrokerException e) {
                assertThat(e.kind()).isEqualTo(Kind.REFUSED);
            }
        }
    }

    @Test
    protected void aPurgeRemovesTheBacklogAndLeavesTheQueueUsable() {
        TestQueue queue = queue("purge");
        queue.fill("old", 3);
        assertThat(queue.address().admin(queue.clients()).purge()).isIn(OptionalLong.of(3), OptionalLong.empty());
        try (Reader reader = new Reader(queue)) {
            reader.expectNothing();
            queue.publish("new");
            assertThat(reader.take().message().text()).isEqualTo("new");
        }
    }

    @Test
    protected void aQueueIsCreatedOnceAndDeletedWithItsMessages() {
        TestQueue beside = queue("admin");
        QueueAddress address = beside.address().sibling(beside.name() + "-made");
        assertThat(address.name()).isEqualTo(beside.name() + "-made");
        assertThat(address.location()).isNotEqualTo(beside.address().location());
        Clients clients = beside.clients();

        assertThat(address.admin(clients).create()).isTrue();
        address.publisher(clients).publish(List.of(text("kept"), text("kept")));
        assertThat(address.admin(clients).create()).isFalse();
        try (Source source = address.source(clients)) {
            source.open();
            Wait.await()
                    .until(() ->
                            bodies(source.receive(1, Duration.ofSeconds(1))).equals(List.of("kept")));
        }

        address.admin(clients).delete();
        assertThat(address.admin(clients).create()).isTrue();
        try (Source source = address.source(clients)) {
            source.open();
            assertThat(source.receive(1, Duration.ofSeconds(1))).isEmpty();
        }
    }

    @Test
    protected void inspectingAQueueSpendsNoReceive() {
        TestQueue queue = queue("inspect");
        queue.publish("untouched");
        queue.address().admin(queue.clients()).inspect();
        try (Reader reader = new Reader(queue)) {
            assertThat(reader.take().receiveCount()).isBetween(has(Trait.RECEIVE_COUNTS) ? 1 : 0, 1);
        }
    }

    @Test
    protected void aMissingQueueIsNamed() {
        TestQueue beside = queue("missing");
        QueueAddress absent = beside.address().sibling(beside.name() + "-absent");
        Clients clients = beside.clients();
        try (Source source = absent.source(clients)) {
            if (!has(Trait.EXPLICIT_CREATION)) {
                source.open();
                assertThat(source.receive(1, Duration.ofSeconds(1))).isEmpty();
                return;
            }
            assertThat(assertFails(Kind.MISSING, source::open)).hasMessageContaining(absent.name());
            assertFails(Kind.MISSING, () -> absent.admin(clients).inspect());
            assertFails(Kind.MISSING, () -> absent.publisher(clients).publish(List.of(text("nowhere"))));
        }
    }

    @Override
    public final TestQueue queue(String prefix) {
        return broker.newQueue(prefix).withLease(LONG_LEASE);
    }

    protected static Outgoing text(String body) {
        return Outgoing.of(body.getBytes(UTF_8));
    }

    protected static Publisher publisher(TestQueue queue) {
        return queue.address().publisher(queue.clients());
    }

    protected static BrokerException assertFails(Kind kind, Runnable call) {
        BrokerException failure = catchThrowableOfType(BrokerException.class, call::run);
        assertThat(failure).as("a %s failure", kind).isNotNull();
        assertThat(failure.kind()).as(failure.getMessage()).isEqualTo(kind);
        return failure;
    }

    private boolean has(Trait trait) {
        return !lacks().contains(trait);
    }

    private boolean accepts(String option, TestQueue queue, Outgoing message) {
        try {
            queue.publish(List.of(message));
            return true;
        } catch (BrokerException refused) {
            assertRefused(option, queue, message);
            return false;
        }
    }

    /** The refusal names the option, and not even the messages before it in the batch are sent. */
    private static void assertRefused(String option, TestQueue queue, Outgoing message) {
        BrokerException refusal = assertFails(Kind.REFUSED, () -> queue.publish(List.of(text("plain"), message)));
        assertThat(refusal.getMessage()).containsIgnoringCase(option);
        try (Reader reader = new Reader(queue)) {
            reader.expectNothing();
        }
    }

    private void assertSecondReceive(Delivery first, Delivery second) {
        assertThat(second.message().id()).isEqualTo(first.message().id());
        assertThat(second.message().body()).isEqualTo(first.message().body());
        if (has(Trait.RECEIVE_COUNTS)) {
            assertThat(List.of(first.receiveCount(), second.receiveCount())).containsExactly(1, 2);
        }
    }

    /** Only ever a lower bound, which a slow machine cannot break. */
    private static void assertElapsed(long startNanos, Duration atLeast) {
        assertThat(Duration.ofNanos(System.nanoTime() - startNanos)).isGreaterThan(atLeast.minus(CLOCK_SLACK));
    }
}
