package io.github.prioritypubsub.bench;

import io.github.prioritypubsub.e2e.MixedSizes;
import io.github.prioritypubsub.internal.broker.pubsub.PubSubTestBroker;
import io.github.prioritypubsub.internal.broker.redis.RedisTestBroker;
import io.github.prioritypubsub.internal.broker.sqs.SqsProxy;
import io.github.prioritypubsub.internal.broker.sqs.SqsTestBroker;
import io.github.prioritypubsub.testing.TestBroker;
import io.github.prioritypubsub.testing.TestQueue;
import io.github.prioritypubsub.testing.Usage;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What 1,000 empty queues cost on each back end, and how soon a message starts that comes to one of them. */
final class EmptyQueuesBench {
    private static final String CORE = "% of a core";
    private static final int QUEUES = 1000;
    private static final int PROBES = 15;
    private static final Duration SETTLING = Duration.ofSeconds(5);

    /** A whole number of long polls on every back end, since the queues start theirs together. */
    private static final Duration WINDOW = Duration.ofSeconds(10);

    private final Plan plan;
    private final Report report;

    private EmptyQueuesBench(Plan plan) {
        this.plan = plan;
        report = new Report("%,d empty queues".formatted(plan.size(QUEUES)));
    }

    static void run(Plan plan) throws Exception {
        EmptyQueuesBench bench = new EmptyQueuesBench(plan);
        for (MixedSizes backEnd : MixedSizes.values()) {
            String name = backEnd.name().toLowerCase(Locale.ROOT);
            if (plan.wants(name)) {
                try (TestBroker broker = backEnd.start()) {
                    bench.measure(name, broker);
                }
            }
        }
        bench.report.print();
    }

    private void measure(String name, TestBroker broker) throws Exception {
        List<TestQueue> queues = IntStream.range(0, plan.size(QUEUES))
                .mapToObj(i -> broker.newQueue("empty"))
                .toList();
        if (broker instanceof SqsTestBroker sqs) {
            try (SqsProxy proxy = new SqsProxy(sqs)) {
                measure(name, broker, queues.stream().map(proxy::route).toList(), proxy::count);
            }
        } else if (broker instanceof PubSubTestBroker pubsub) {
            measure(name, broker, queues, pubsub.server()::count);
        } else {
            measure(name, broker, queues, broker instanceof RedisTestBroker redis ? redis::commands : null);
        }
        report.atMost(name + ", " + CORE, report.median(name, CORE), 5);
    }

    private void measure(String name, TestBroker broker, List<TestQueue> queues, @Nullable LongSupplier calls)
            throws Exception {
        Load load = Load.instant(1 + PROBES);
        plan.interleave(List.of(() -> {
            try (Run run = new Run(plan.programs().daemon(queues, broker.sections()), load)) {
                // The lowest queue starts nothing until all others are known to be empty.
                load.publish(queues.get(queues.size() - 1), PROBES, PROBES + 1);
                run.reach(1);
                TimeUnit.NANOSECONDS.sleep(SETTLING.toNanos());
                watch(name, run.usage(), calls);
                probe(name, run, load, queues);
                // Or the next round would be handed what this one has not acknowledged yet.
                TimeUnit.SECONDS.sleep(1);
            }
        }));
    }

    private void watch(String name, Usage usage, @Nullable LongSupplier calls) throws Exception {
        long callsBefore = calls == null ? 0 : calls.getAsLong();
        double writesBefore = usage.writes();
        Duration cpuBefore = usage.cpu();
        TimeUnit.NANOSECONDS.sleep(WINDOW.toNanos());
        double seconds = (double) WINDOW.toSeconds();
        report.add(name, CORE, (double) usage.cpu().minus(cpuBefore).toMillis() / 10 / seconds);
        report.add(name, "Threads", usage.threads());
        report.add(name, "Sockets", usage.sockets());
        report.add(name, "RSS, MiB", usage.rssMib());
        report.add(name, "System writes/s", (usage.writes() - writesBefore) / seconds);
        if (calls != null) {
            report.add(name, "Broker calls/s", (double) (calls.getAsLong() - callsBefore) / seconds);
        }
    }

    /** Publishes to one queue after another, each of which has had no message before. */
    private void probe(String name, Run run, Load load, List<TestQueue> queues) {
        double[] millis = new double[PROBES];
        for (int i = 0; i < PROBES; i++) {
            long sent = System.nanoTime();
            load.publish(queues.get(i * queues.size() / PROBES), i, i + 1);
            millis[i] = (double) (run.awaitArrivalOf(i) - sent) / 1e6;
        }
        Arrays.sort(millis);
        report.add(name, "Publish to start, median ms", millis[PROBES / 2]);
        report.add(name, "Slowest, ms", millis[PROBES - 1]);
    }
}
