package io.github.prioritypubsub.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.prioritypubsub.internal.broker.nats.NatsTestBroker;
import io.github.prioritypubsub.internal.broker.pubsub.PubSubTestBroker;
import io.github.prioritypubsub.internal.broker.rabbitmq.RabbitTestBroker;
import io.github.prioritypubsub.internal.broker.redis.RedisTestBroker;
import io.github.prioritypubsub.internal.broker.sqs.SqsTestBroker;
import io.github.prioritypubsub.testing.PostgresBroker;
import io.github.prioritypubsub.testing.PostgresServer;
import io.github.prioritypubsub.testing.SqliteBroker;
import io.github.prioritypubsub.testing.TestBroker;
import io.github.prioritypubsub.testing.TestQueue;
import io.github.prioritypubsub.testing.Usage;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/**
 * A long run at a modest, fixed rate with failing jobs, on every back end. It fails if a message is lost, or if
 * anything in a daemon keeps growing. A daemon has only one store, so there are two daemons.
 */
final class Soak implements AutoCloseable {
    private static final int RATE_PER_QUEUE = 20;
    private static final int BATCH = 10;
    private static final int SAMPLES = 60;
    private static final double MOST_GROWTH = 1.1;
    private static final List<String> FLAT = List.of("Heap after a full collection, MiB", "Threads", "Sockets");
    private static final List<String> THIRDS = List.of("First third", "Second third", "Last third");

    private final String name;
    private final List<TestQueue> queues;
    private final int rate;
    private final Load load;
    private final Report report;
    private final Run run;
    private final CompletableFuture<Void> publishing;

    private Soak(Plan plan, String name, TestBroker store, TestBroker... brokers) throws IOException {
        this.name = name;
        queues = Stream.concat(Stream.of(brokers), Stream.of(store))
                .map(broker -> broker.newQueue("soak"))
                .toList();
        rate = RATE_PER_QUEUE * queues.size();
        long seconds = (plan.smoke() ? Duration.ofSeconds(20) : plan.soak()).toSeconds();
        load = Load.slow(Math.toIntExact(seconds * rate)).withFailures(0.05);
        report = new Report("Soak: %,d seconds, %d messages a second over %s, 5%% of requests failing"
                .formatted(seconds, rate, name));
        run = new Run(plan.programs().daemon(queues, store.sections()), load);
        publishing = CompletableFuture.runAsync(this::publish, task -> new Thread(task).start());
    }

    static void run(Plan plan) throws Exception {
        int samples = plan.smoke() ? THIRDS.size() : SAMPLES;
        try (TestBroker sqs = SqsTestBroker.start();
                PubSubTestBroker pubsub = PubSubTestBroker.start();
                TestBroker redis = RedisTestBroker.start();
                TestBroker rabbit = RabbitTestBroker.start();
                TestBroker nats = NatsTestBroker.start();
                TestBroker sqlite = SqliteBroker.start();
                PostgresServer database = PostgresServer.start();
                TestBroker postgres = PostgresBroker.on(database);
                Soak cloud = new Soak(plan, "SQS, Pub/Sub and SQLite", sqlite, sqs, pubsub);
                Soak selfHosted =
                        new Soak(plan, "Redis, RabbitMQ, NATS and PostgreSQL", postgres, redis, rabbit, nats)) {
            List<Soak> soaks = List.of(cloud, selfHosted);
            for (int sample = 0; sample < samples; sample++) {
                for (Soak soak : soaks) {
                    soak.sample(sample, samples);
                }
            }
            List<String> growing = new ArrayList<>();
            for (Soak soak : soaks) {
                soak.finish(pubsub);
                growing.addAll(soak.growing());
            }
            if (!plan.smoke()) {
                assertThat(growing).as("what keeps growing").isEmpty();
            }
        }
    }

    private void publish() {
        long start = System.nanoTime();
        for (int next = 0; next < load.messages(); next += BATCH) {
            LockSupport.parkNanos(start + TimeUnit.SECONDS.toNanos(next) / rate - System.nanoTime());
            load.publish(queues.get(next / BATCH % queues.size()), next, next + BATCH);
        }
    }

    private void sample(int sample, int samples) throws IOException {
        run.reach(load.messages() / (samples + 1) * (sample + 1));
        String third = THIRDS.get(THIRDS.size() * sample / samples);
        Usage usage = run.usage();
        double[] values = {usage.liveHeapMib(), usage.threads(), usage.sockets()};
        for (int i = 0; i < values.length; i++) {
            report.add(third, FLAT.get(i), values[i]);
        }
        report.add(third, "RSS, MiB", usage.rssMib());
    }

    /** Fails unless every message arrives and is acknowledged. Only its server can count a Pub/Sub queue. */
    private void finish(PubSubTestBroker pubsub) {
        publishing.join();
        run.finish();
        for (TestQueue queue : queues) {
            boolean onPubSub = queue.entry().containsKey("subscription_id");
            Run.awaitEmpty(() -> onPubSub ? pubsub.server().stats(queue) : queue.stats());
        }
        FLAT.forEach(measure -> report.atMost(measure + ", last third over first", growth(measure, 0, 2), MOST_GROWTH));
        report.print();
        System.out.printf(
                "%nAll %,d messages arrived and were acknowledged, after %,d failed requests.%n",
                load.messages(), run.recorder().failed());
    }

    /** A pool that grows once and then stays level is no leak, so a measure must also rise in both steps. */
    private List<String> growing() {
        return FLAT.stream()
                .filter(measure ->
                        growth(measure, 0, 2) > MOST_GROWTH && growth(measure, 0, 1) > 1 && growth(measure, 1, 2) > 1)
                .map(measure -> measure + " on " + name)
                .toList();
    }

    private double growth(String measure, int fromThird, int toThird) {
        return report.ratio(THIRDS.get(toThird), THIRDS.get(fromThird), measure);
    }

    @Override
    public void close() throws IOException {
        run.close();
    }
}
