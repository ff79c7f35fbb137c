package io.github.prioritypubsub.internal.broker.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.prioritypubsub.contract.Reader;
import io.github.prioritypubsub.internal.queue.Clients;
import io.github.prioritypubsub.internal.queue.Delivery;
import io.github.prioritypubsub.internal.queue.Outgoing;
import io.github.prioritypubsub.internal.queue.Release;
import io.github.prioritypubsub.internal.queue.Source;
import io.github.prioritypubsub.testing.TestQueue;
import io.github.prioritypubsub.testing.Wait;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.StreamEntryID;

/** Each test has a server of its own, since it counts the server's commands. */
class IdleStreamsIT {
    private static final int QUEUES = 20;

    /** Well above one script's time, since a receive that ends with its script does not join the watch. */
    private static final Duration BRIEF = Duration.ofMillis(25);

    @Test
    void receivesOnEmptyQueuesCostNoScriptAndNoConnectionEach() {
        try (RedisTestBroker server = RedisTestBroker.startWithoutPersistence();
                Jedis redis = server.connect()) {
            List<TestQueue> queues =
                    Stream.generate(() -> server.newQueue("idle")).limit(QUEUES).toList();
            List<Source> sources =
                    queues.stream().map(queue -> new Reader(queue).source()).toList();
            redis.configResetStat();

            for (int i = 0; i < 6; i++) {
                sources.forEach(source -> assertThat(source.receive(1, BRIEF)).isEmpty());
            }

            String stats = redis.info("all");
            // One first look at each queue, and one more in each round of the watch, however many rounds passed.
            assertThat(RedisTestBroker.count(stats, "cmdstat_evalsha:calls="))
                    .isLessThanOrEqualTo(QUEUES + RedisTestBroker.count(stats, "cmdstat_xread:calls="));
            assertThat(RedisTestBroker.count(stats, "total_connections_received:"))
                    .isLessThan(3);
            redis.xadd(queues.get(7).name(), StreamEntryID.NEW_ENTRY, Map.of("body", "plain"));
            assertThat(Reader.bodies(sources.get(7).receive(1, Wait.LIMIT))).containsExactly("plain");
        }
    }

    @Test
    void aWaitNamesTheStreamsThatHaveANewEntryWhateverItsSize() {
        try (RedisTestBroker server = RedisTestBroker.startWithoutPersistence();
                Jedis redis = server.connect()) {
            TestQueue any = server.newQueue("any");
            RedisPool pool = ((RedisQueue) any.address()).script(any.clients()).redis();
            redis.xadd("large", StreamEntryID.NEW_ENTRY, Map.of("body", "x".repeat(100_000)));
            redis.xadd("small", StreamEntryID.NEW_ENTRY, Map.of("body", ""));

            assertThat(pool.awaitEntries(Map.of("large", "0", "none", "0", "small", "0"), 1))
                    .containsExactlyInAnyOrder("large", "small");
        }
    }

    @Test
    void anotherProgramsDelayedMessageWakesItsOwnStreamOutOfTurn() {
        try (RedisTestBroker server = RedisTestBroker.startWithoutPersistence();
                Jedis redis = server.connect()) {
            TestQueue any = server.newQueue("any");
            StreamWatch watch =
                    ((RedisQueue) any.address()).script(any.clients()).redis().watch();
            List<IdleStream> streams = IntStream.range(0, 500)
                    .mapToObj(i -> new IdleStream(Layout.forge("q" + i), "0-0", true, Wait.LIMIT.toMillis()))
                    .map(watch::handOver)
                    .toList();

            redis.zadd(streams.get(498).layout().delayed(), 1, "{}");

            Wait.await().until(() -> !streams.get(498).holds());
            assertThat(List.of(streams.get(497), streams.get(499))).allMatch(IdleStream::holds);
        }
    }

    @Test
    void anIdleQueueFindsAnotherProcessesDelayedMessageAndRetry() {
        try (RedisTestBroker server = RedisTestBroker.startWithoutPersistence();
                Clients elsewhere = new Clients()) {
            TestQueue queue = server.newQueue("shared").withLease(3600);
            TestQueue theirs = new TestQueue(queue.entry(), queue.leaseKey(), queue.reader(), elsewhere);
            Reader other = new Reader(theirs);
            Reader idle = new Reader(queue);
            assertThat(idle.source().receive(1, Duration.ofMillis(300))).isEmpty();
            theirs.publish("retried");
            Delivery retried = other.take();
            assertThat(idle.source().receive(1, Duration.ofMillis(300))).isEmpty();

            other.release(new Release(retried, BRIEF, "500"));
            assertThat(Reader.bodies(idle.source().receive(1, Wait.LIMIT))).containsExactly("retried");

            Reader fresh = new Reader(queue);
            assertThat(fresh.source().receive(1, Duration.ofMillis(300))).isEmpty();
            theirs.publish(List.of(Outgoing.of("delayed".getBytes(UTF_8)).withDelay(BRIEF)));
            assertThat(Reader.bodies(fresh.source().receive(1, Wait.LIMIT))).containsExactly("delayed");
        }
    }
}
