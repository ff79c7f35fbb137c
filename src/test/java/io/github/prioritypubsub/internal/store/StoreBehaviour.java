package io.github.prioritypubsub.internal.store;

import static io.github.prioritypubsub.internal.store.QueueFixture.HOUR;
import static io.github.prioritypubsub.internal.store.QueueFixture.assertFails;
import static io.github.prioritypubsub.internal.store.QueueFixture.bodies;
import static io.github.prioritypubsub.internal.store.QueueFixture.text;
import static io.github.prioritypubsub.internal.store.QueueSettings.NONE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.prioritypubsub.internal.queue.BrokerException.Kind;
import io.github.prioritypubsub.internal.queue.Outgoing;
import io.github.prioritypubsub.internal.queue.ReceiveRoom;
import io.github.prioritypubsub.internal.queue.TenantRound;
import io.github.prioritypubsub.internal.sharing.Bid;
import io.github.prioritypubsub.internal.sharing.Grant;
import io.github.prioritypubsub.internal.sharing.SharedCap;
import io.github.prioritypubsub.internal.sharing.Want;
import io.github.prioritypubsub.testing.StoreBroker;
import io.github.prioritypubsub.testing.Wait;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the store promises on either database. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class StoreBehaviour {
    private StoreBroker broker;
    private Store store;

    /** Stands for another process. */
    private Store other;

    abstract StoreBroker newBroker();

    /** The database's own count of the work in {@code change}, which is then committed. */
    abstract long workOf(StoreBroker broker, Writer.Change<?> change) throws SQLException;

    @BeforeAll
    void open() {
        broker = newBroker();
        store = broker.store();
        other = new Store(store.url());
    }

    @AfterAll
    void close() {
        // A store that was skipped never opened.
        if (broker != null) {
            other.close();
            broker.close();
        }
    }

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {1, 2, 3, 4, 5, 6, 7, 8})
    void randomHistoriesMatchAPlainModel(long seed) {
        new ModelRun(store, seed).run(250);
    }

    /** Shiftable Queue's orderings. A name with ! fails that attempt; +name publishes after the attempt before it. */
    @ParameterizedTest(name = "{0}")
    @CsvSource({
        "anti-starvation, oldest middle newest, oldest! middle newest oldest",
        "burst, F B0 B1 B2 B3 B4 B5 B6 B7 B8 B9, F! B0 B1 B2 B3 B4 B5 B6 B7 B8 B9 F",
        "repeated failure, R, R! R! R",
        "interleaved, Q1 Q2, Q1! Q2 +Q3 Q1 Q3",
        "all fail, A B C, A! B! C! A B C"
    })
    void aFailedJobMovesToTheBack(String scenario, String given, String attempts) {
        QueueFixture jobs = QueueFixture.create(store, NONE.withRetain(QueueSettings.FOREVER));
        Stream.of(given.split(" ")).forEach(jobs::publish);
        List<String> steps = List.of(attempts.split(" "));
        for (String step : steps) {
            if (step.startsWith("+")) {
                jobs.publish(step.substring(1));
                continue;
            }
            List<LeasedMessage> taken = jobs.take(1);
            assertThat(bodies(taken)).containsExactly(step.replace("!", ""));
            jobs.settle(
                    taken,
                    step.endsWith("!") ? token -> Settlement.fail(token, Duration.ZERO, "500") : Settlement::ack);
        }

        assertThat(jobs.take(1)).isEmpty();
        assertThat(jobs.list(MessageState.COMPLETED))
                .isEqualTo(steps.stream().filter(step -> step.matches("\\w+")).toList());
        assertThat(store.messages().list(jobs.queue(), MessageState.COMPLETED, 100))
                .allSatisfy(done -> {
                    assertThat(done.failures()).isEqualTo(Collections.frequency(steps, QueueFixture.body(done) + "!"));
                    assertThat(done.failedAt() != null).isEqualTo(done.failures() > 0);
                    assertThat(done.finishedAt()).isAfterOrEqualTo(done.publishedAt());
                });
    }

    @Test
    void aClaimDoesNoMoreWorkWithAHundredTimesTheBacklogInEveryState() throws SQLException {
        try (StoreBroker alone = newBroker()) {
            QueueFixture jobs = QueueFixture.create(
                    alone.store(), NONE.withRetain(HOUR).withTtl(HOUR).withMaxLength(1_000_000));
            Writer.Change<?> cycle = tx -> {
                StoredQueue queue = tx.catalog.queue(jobs.queue());
                tx.insert(List.of(new Draft(text("next").withGroup("busy").withPriority(0), null)), List.of(queue));
                Watcher.changedAmong(tx.session, Set.of(queue.id()));
                LeasedMessage lease = Claim.take(tx, jobs.queue(), 1, HOUR, ClaimRoom.UNLIMITED, ClaimOrder.PLAIN)
                        .leases()
                        .get(0);
                assertThat(tx.row(queue, lease.message().id())).isPresent();
                return Settling.settle(
                        tx, queue, List.of(Settlement.ack(lease.token())), List.of(Token.parse(lease.token())));
            };
            fillEveryState(jobs, 10);
            long small = leastWork(alone, cycle);
            fillEveryState(jobs, 990);

            assertThat(small).isPositive();
            assertThat(leastWork(alone, cycle)).isLessThan(2 * small);
        }
    }

    @Test
    void aRoundOfTenantsDoesNoMoreWorkWithAHundredTimesTheTenantsAndTheBacklog() throws SQLException {
        try (StoreBroker alone = newBroker()) {
            QueueFixture jobs = QueueFixture.create(alone.store(), NONE);
            Store.await(alone.store().tenantSorting().sortBy(jobs.queue(), "of"));
            ClaimOrder order = new TenantCursors()
                    .order(new TenantRound("of", Map.of("t0", 2.0, "absent", 2.0), Set.of("noisy"), false));
            Writer.Change<?> cycle = tx -> {
                List<String> tokens =
                        Claim.take(tx, jobs.queue(), 5, HOUR, ClaimRoom.UNLIMITED, order).leases().stream()
                                .map(LeasedMessage::token)
                                .toList();
                assertThat(tokens).hasSize(5);
                return Settling.settle(
                        tx,
                        tx.catalog.queue(jobs.queue()),
                        tokens.stream()
                                .map(token -> Settlement.release(token, Duration.ZERO))
                                .toList(),
                        tokens.stream().map(Token::parse).toList());
            };
            fillTenants(jobs, 10);
            long small = leastWork(alone, cycle);
            fillTenants(jobs, 1000);
            assertThat(leastWork(alone, cycle)).isLessThan(3 * small);

            // With true statistics, and plans made from them.
            execute(alone, "ANALYZE pp_messages");
            assertThat(leastWork(alone, cycle)).isLessThan(3 * small);
        }
    }

    private static void fillTenants(QueueFixture jobs, int count) {
        jobs.publish(Collections.nCopies(count, text("noisy").withAttributes(Map.of("of", "noisy"))));
        jobs.publish(IntStream.range(0, count)
                .mapToObj(i -> text("small").withAttributes(Map.of("of", "t" + i)))
                .toList());
    }

    /** The first tries also clear away the index entries of rows that are gone. */
    private long leastWork(StoreBroker alone, Writer.Change<?> cycle) throws SQLException {
        long least = Long.MAX_VALUE;
        for (int i = 0; i < 8; i++) {
            least = Math.min(least, workOf(alone, cycle));
        }
        return least;
    }

    private static void fillEveryState(QueueFixture jobs, int count) {
        List<Outgoing> first = Collections.nCopies(count, text("first").withPriority(-1));
        for (Function<String, Settlement> end : List.<Function<String, Settlement>>of(
                Settlement::ack,
                token -> Settlement.reject(token, "422"),
                token -> Settlement.fail(token, HOUR, "500"),
                token -> Settlement.extend(token, HOUR))) {
            jobs.publish(first);
            assertThat(jobs.settle(jobs.take(count), end)).hasSize(count).containsOnly(true);
        }
        jobs.publish(Collections.nCopies(count, text("ready")));
        jobs.publish(Collections.nCopies(
                count, text("stuck").withPriority(-1).withGroup("stuck").withDelay(HOUR)));
        jobs.publish(Collections.nCopies(count, text("blocked").withPriority(0).withGroup("busy")));
    }

    @Test
    void aMessageIsFoundBehindMoreExpiredOnesThanOneClaimClears() {
        QueueFixture jobs = QueueFixture.create(store, NONE);
        for (int i = 0; i < 3; i++) {
            jobs.publish(Collections.nCopies(900, text("expired").withTtl(HOUR)));
        }
        jobs.publish("alive");
        jobs.age(HOUR);

        assertThat(bodies(jobs.take(10))).containsExactly("alive");
    }

    @Test
    void competingStoresKeepGroupsInOrderAndTheLengthExact() throws Exception {
        int perGroup = 40;
        QueueFixture jobs = QueueFixture.create(store, NONE.withMaxLength(4 * perGroup));
        Map<String, List<Integer>> seen = new ConcurrentHashMap<>();
        Set<String> running = ConcurrentHashMap.newKeySet();
        AtomicInteger left = new AtomicInteger(4 * perGroup);
        List<Callable<Object>> tasks = new ArrayList<>();
        for (String group : List.of("a", "b", "c", "d")) {
            QueueFixture mine = jobs.in(group.compareTo("c") < 0 ? store : other);
            seen.put(group, new CopyOnWriteArrayList<>());
            tasks.add(Executors.callable(() -> IntStream.range(0, perGroup)
                    .forEach(i -> mine.publish(List.of(text("" + i).withGroup(group))))));
            tasks.add(Executors.callable(() -> {
                while (left.get() > 0) {
                    for (LeasedMessage lease : Store.await(
                            mine.store().receiving().receive(jobs.queue(), 2, Duration.ofMillis(50), HOUR))) {
                        assertThat(running.add(lease.message().group())).isTrue();
                        seen.get(lease.message().group()).add(Integer.valueOf(QueueFixture.body(lease.message())));
                        running.remove(lease.message().group());
                        assertThat(mine.settle(Settlement.ack(lease.token()))).isTrue();
                        left.decrementAndGet();
                    }
                }
            }));
        }
        runTogether(tasks);

        assertThat(seen.values())
                .containsOnly(IntStream.range(0, perGroup).boxed().toList());
        jobs.publish(Collections.nCopies(4 * perGroup, text("fits")));
        assertFails(Kind.FULL, () -> jobs.in(other).publish("one too many"));
    }

    @Test
    void storesThatStartTogetherAllFindOneSchema() throws Exception {
        try (StoreBroker fresh = newBroker()) {
            runTogether(Collections.nCopies(6, Executors.callable(() -> {
                try (Store replica = new Store(StoreUrl.parse(fresh.url()))) {
                    replica.queues().configure("jobs", NONE.withMaxLength(6));
                    new QueueFixture(replica, "jobs").publish("hello");
                }
            })));
            QueueFixture jobs = new QueueFixture(fresh.store(), "jobs");
            assertThat(jobs.stats().ready()).isEqualTo(6);
            assertFails(Kind.FULL, () -> jobs.publish("seventh"));
        }
    }

    private static void runTogether(List<Callable<Object>> tasks) throws Exception {
        ExecutorService threads = Executors.newCachedThreadPool();
        try {
            for (Future<Object> task : threads.invokeAll(tasks, Wait.LIMIT.toSeconds(), TimeUnit.SECONDS)) {
                task.get();
            }
        } finally {
            threads.shutdownNow();
        }
    }

    @Test
    void waitingReceivesShareABurstFromAnotherProcess() {
        QueueFixture jobs = QueueFixture.create(store, NONE);
        List<CompletableFuture<List<LeasedMessage>>> waiting =
                Stream.generate(() -> jobs.await(1)).limit(300).toList();
        assertThat(jobs.take(1)).isEmpty();
        jobs.in(other).publish(IntStream.range(0, 300).mapToObj(i -> "m" + i).toArray(String[]::new));

        assertThat(waiting.stream().flatMap(receive -> bodies(receive.join()).stream()))
                .hasSize(300)
                .doesNotHaveDuplicates();
    }

    @Test
    void oneReadLooksAtAllWaitingQueuesAndOnlyThatWithAMessageIsClaimedFrom() {
        List<QueueFixture> queues = Stream.generate(() -> QueueFixture.create(store, NONE))
                .limit(30)
                .toList();
        CountingDatabase database = new CountingDatabase(Database.at(store.url()));
        try (Store watching = new Store(store.url(), database)) {
            List<CompletableFuture<List<LeasedMessage>>> waiting =
                    queues.stream().map(queue -> queue.in(watching).await(1)).toList();
            assertThat(queues.get(0).in(watching).take(1)).isEmpty();
            int writes = database.writes.get();
            int reads = database.reads.get();

            Wait.await().until(() -> database.reads.get() >= reads + 3);
            assertThat(database.writes).hasValue(writes);
            queues.get(17).publish("found");

            assertThat(bodies(waiting.get(17).join())).containsExactly("found");
            assertThat(database.writes).hasValue(writes + 1);
        }
    }

    @Test
    void aCancelledReceiveLosesNoMessageAndCountsNoAttempt() {
        QueueFixture jobs = QueueFixture.create(store, NONE);
        for (int i = 0; i < 30; i++) {
            CompletableFuture<List<LeasedMessage>> dropped = jobs.await(1);
            CompletableFuture<List<Long>> published = store.publishing().toQueue(jobs.queue(), List.of(text("m" + i)));
            if (i % 2 == 0) {
                published.join();
            }
            List<LeasedMessage> taken = (dropped.cancel(false) ? jobs.await(1) : dropped).join();

            assertThat(bodies(taken)).containsExactly("m" + i);
            assertThat(taken.get(0).message().attempts()).isEqualTo(1);
        }
    }

    @Test
    void aWaitEndsWithItsTimeItsQueueOrItsStore() {
        QueueFixture jobs = QueueFixture.create(store, NONE);
        assertThat(store.receiving()
                        .receive(jobs.queue(), 1, Duration.ofMillis(100), null)
                        .join())
                .isEmpty();

        CompletableFuture<List<LeasedMessage>> cutShort;
        Store closing = new Store(store.url());
        try (closing) {
            cutShort = jobs.in(closing).await(1);
        }
        assertThat(cutShort).isCompletedWithValue(List.of());
        assertThat(assertFails(Kind.UNAVAILABLE, () -> jobs.in(closing).publish("late")))
                .hasMessageContaining("closed");

        List<CompletableFuture<List<LeasedMessage>>> orphans =
                List.of(jobs.await(1), jobs.await(1), jobs.await(1), jobs.await(1));
        assertThat(jobs.take(1)).isEmpty();
        assertThat(other.queues().delete(jobs.queue())).isTrue();
        orphans.forEach(orphan -> assertFails(Kind.MISSING, () -> Store.await(orphan)));
    }

    @Test
    void aTopicCopiesToEverySubscriberOrToNone() {
        store.topics().create("orders", Map.of("billing", NONE.withMaxAttempts(1)));
        Store.await(store.publishing().toTopic("orders", List.of(text("early"))));
        other.topics().subscribe("orders", Map.of("mail", NONE.withMaxLength(1).withLease(HOUR.multipliedBy(5))));
        long id = Store.await(store.publishing().toTopic("orders", List.of(text("both"))))
                .get(0);
        assertFails(Kind.FULL, () -> Store.await(store.publishing().toTopic("orders", List.of(text("neither")))));

        QueueFixture billing = new QueueFixture(store, "orders.billing");
        QueueFixture mail = new QueueFixture(store, "orders.mail");
        LeasedMessage copy = store.receiving()
                .receive(mail.queue(), 9, Duration.ZERO, null)
                .join()
                .get(0);
        assertThat(copy.message().id()).isEqualTo(id);
        assertThat(copy.until()).isAfter(copy.message().publishedAt().plus(HOUR.multipliedBy(4)));
        assertThat(billing.settle(Settlement.ack(copy.token())))
                .as("another queue's token")
                .isFalse();
        assertThat(store.settling()
                        .ackByIds(mail.queue(), List.of(id, id, -1L, Long.MAX_VALUE))
                        .join())
                .containsExactly(true, false, false, false);
        billing.settle(billing.take(9), token -> Settlement.fail(token, Duration.ZERO, "500"));
        assertThat(store.messages().newestDead(billing.queue(), 9, ReceiveRoom.UNLIMITED))
                .map(QueueFixture::body)
                .containsExactly("both", "early");

        assertThat(store.topics().unsubscribe("orders", "mail")).isTrue();
        assertThat(store.topics().subscribers("orders"))
                .map(StoredQueue::subscriber)
                .containsExactly("billing");
        assertThat(store.topics().delete("orders")).isTrue();
        assertThat(store.queues().find(billing.queue())).isEmpty();
        assertFails(Kind.MISSING, () -> Store.await(store.publishing().toTopic("orders", List.of(text("gone")))));
    }

    @Test
    void aTopicWithNoSubscriberAcceptsAndDropsMessages() {
        store.topics().create("unheard", Map.of());
        assertThat(Store.await(store.publishing().toTopic("unheard", List.of(text("dropped")))))
                .hasSize(1);
        assertThat(Store.await(store.publishing().toTopic("unheard", List.of())))
                .isEmpty();

        store.topics().subscribe("unheard", Map.of("late", NONE));
        assertThat(new QueueFixture(store, "unheard.late").take(1)).isEmpty();
    }

    @Test
    void aNameThatIsTakenUndoesTheWholeCall() {
        store.topics().create("a", Map.of("b.c", NONE));

        assertThatThrownBy(() -> store.topics().create("a", Map.of())).isInstanceOf(NameTakenException.class);
        assertThatThrownBy(() -> store.topics().create("a.b", new TreeMap<>(Map.of("b", NONE, "c", NONE))))
                .isInstanceOf(NameTakenException.class);
        assertThat(store.topics().find("a.b")).isEmpty();
        assertThat(store.queues().find("a.b.b")).isEmpty();
    }

    @Test
    void aConfigOverridesOnlyTheSettingsThatItNames() {
        store.queues().configure("news.feed", NONE.withLease(HOUR));
        new QueueFixture(store, "news.feed").publish("kept", "kept");
        store.topics()
                .create(
                        "news",
                        Map.of("feed", NONE.withLease(Duration.ofMinutes(5)).withMaxLength(2)));
        assertThat(store.queues().find("news.feed").orElseThrow().settings())
                .isEqualTo(NONE.withLease(HOUR).withMaxLength(2));
        assertFails(Kind.FULL, () -> new QueueFixture(store, "news.feed").publish("third"));

        store.queues().configure("news.feed", NONE);
        assertThat(store.queues().find("news.feed").orElseThrow().settings().lease())
                .hasMinutes(5);
    }

    @Test
    void namesAreMatchedExactlyAndStayText() {
        QueueFixture jobs = new QueueFixture(store, "'); DROP TABLE pp_messages; -- 東京");
        String longest = "東".repeat(StoreLimits.MAX_NAME);
        for (String name : List.of("job", "job", "JOB", "j%", "job ", "", longest)) {
            store.publishing()
                    .named(jobs.queue(), name, text(name).withGroup(longest))
                    .join();
        }

        assertThat(store.messages().cancelNamed(jobs.queue(), "j%")).isEqualTo(1);
        assertThat(store.messages().cancelNamed(jobs.queue(), "job")).isEqualTo(2);
        assertThat(store.messages().cancelNamed(jobs.queue(), "\0")).isZero();
        assertThat(jobs.take(9)).map(lease -> lease.message().name()).containsExactly("JOB");
        assertThat(jobs.list(MessageState.BLOCKED)).containsExactly("job ", "", longest);
    }

    @Test
    void badInputIsRefusedAloneAndTheRestOfItsCommitStands() {
        QueueFixture jobs = QueueFixture.create(store, NONE);
        Map<String, String> awkward = Map.of("nul", "a\0b", "", "\"\\\n");
        List<CompletableFuture<List<Long>>> calls = Stream.of(
                        text("good").withAttributes(awkward),
                        text("bad").withGroup("a\0b"),
                        text("bad").withGroup("g".repeat(StoreLimits.MAX_NAME + 1)),
                        text("bad").withDelay(Duration.ofSeconds(-1)),
                        text("bad").withDelay(Duration.ofSeconds(Long.MAX_VALUE)),
                        text("bad").withTtl(Duration.ZERO),
                        text("bad").withAttributes(Map.of("k", "v".repeat(StoreLimits.MAX_HEADERS))))
                .map(message -> store.publishing().toQueue(jobs.queue(), List.of(message)))
                .toList();
        calls.stream().skip(1).forEach(call -> assertFails(Kind.REFUSED, () -> Store.await(call)));
        assertFails(Kind.REFUSED, () -> jobs.publish(Collections.nCopies(StoreLimits.MAX_BATCH + 1, text("bad"))));
        assertFails(Kind.REFUSED, () -> new QueueFixture(store, "a\0b").publish("bad"));
        assertFails(Kind.MISSING, () -> new QueueFixture(store, "a\0b").take(1));

        List<LeasedMessage> taken = jobs.take(9);
        assertThat(taken).map(lease -> lease.message().headers()).containsExactly(awkward);
        for (String token : List.of("", "-", "--", "1-", "no token", "z".repeat(99) + "-1", "1-0")) {
            assertThat(jobs.settle(Settlement.ack(token))).isFalse();
        }
        assertThat(jobs.settle(taken, token -> Settlement.reject(token, "a\0b".repeat(9999))))
                .containsExactly(true);
    }

    @Test
    void sixteenMebibytesPassAndOneByteMoreIsRefused() {
        QueueFixture jobs = QueueFixture.create(store, NONE);
        byte[] largest = new byte[StoreLimits.MAX_BODY];
        new Random(1).nextBytes(largest);
        List<Outgoing> tooLarge = List.of(text("beside it"), Outgoing.of(new byte[largest.length + 1]));
        assertThat(assertFails(Kind.REFUSED, () -> jobs.publish(tooLarge))).hasMessageContaining("16 MiB");
        jobs.publish(List.of(Outgoing.of(largest), text("small")));

        List<LeasedMessage> first = jobs.take(9);
        assertThat(first).as("a receive holds at most 16 MiB").hasSize(1);
        assertThat(Arrays.equals(first.get(0).message().body(), largest)).isTrue();
        assertThat(bodies(jobs.take(9))).containsExactly("small");
    }

    @Test
    void deadLettersAreVisitedOnceEachEvenIfTheyDieAgain() {
        QueueFixture jobs = QueueFixture.create(store, NONE);
        List<Long> ids = jobs.publish(Collections.nCopies(450, text("poison")));
        jobs.settle(jobs.take(450), token -> Settlement.reject(token, "422"));
        List<Long> visited = new ArrayList<>();
        store.messages().visitDead(jobs.queue(), () -> ReceiveRoom.UNLIMITED, (id, size) -> {}, dead -> {
            if (visited.isEmpty()) {
                assertThat(store.messages().redrive(jobs.queue(), dead.id())).isTrue();
                jobs.settle(jobs.take(1), token -> Settlement.reject(token, "422"));
            }
            return visited.add(dead.id());
        });

        assertThat(visited).isEqualTo(ids);
        assertThat(store.messages().purgeDead(jobs.queue())).isEqualTo(450);
    }

    @Test
    void aNewerFormatIsRefusedEvenByAStoreThatIsOpen() throws SQLException {
        try (StoreBroker newer = newBroker()) {
            QueueFixture jobs = QueueFixture.create(newer.store(), NONE);
            jobs.publish("kept");
            execute(newer, "UPDATE pp_store SET format_version = format_version + 99");
            try (Store late = new Store(newer.store().url())) {
                assertThat(assertFails(Kind.REFUSED, late::verify)).hasMessageContaining("upgrade priority-pubsub");
            }
            assertFails(Kind.REFUSED, () -> jobs.take(1));

            execute(newer, "UPDATE pp_store SET format_version = format_version - 99");
            assertThat(bodies(jobs.take(1))).containsExactly("kept");
        }
    }

    static void execute(StoreBroker broker, String sql) throws SQLException {
        try (Connection connection = broker.connect();
                Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    @Test
    void replicasThatBidAtOnceInAnyOrderGetEachPermitOnce() {
        List<Want> wants = List.of(new Want(0, 0, 3));
        Bid jobs = new Bid(new SharedCap("mail", SharedCap.Measure.MAX_CONCURRENCY, 5), 0, wants);
        Bid starts = new Bid(new SharedCap("mail", SharedCap.Measure.RATE_LIMIT, 1000), 0, wants);

        List<Grant> grants = IntStream.range(0, 8)
                .mapToObj(replica -> CompletableFuture.supplyAsync(
                        () -> replica % 2 == 0
                                ? store.permitPools().exchange(replica, List.of(jobs, starts))
                                : other.permitPools().exchange(replica, List.of(starts, jobs)),
                        work -> new Thread(work).start()))
                .toList()
                .stream()
                .flatMap(answer -> answer.join().stream())
                .toList();

        assertThat(grants.stream()
                        .mapToInt(grant -> grant instanceof Grant.ToRun run ? run.most() : 0)
                        .sum())
                .isBetween(3, 5);
        List<Long> places = grants.stream()
                .flatMap(grant -> grant instanceof Grant.ToStart block
                        ? IntStream.range(0, block.count()).mapToObj(i -> block.firstAt() + i * block.spacing())
                        : Stream.empty())
                .sorted()
                .toList();
        assertThat(places).hasSize(24);
        assertThat(IntStream.range(1, 24)).allMatch(i -> places.get(i) - places.get(i - 1) >= 1_000_000);
    }
}
