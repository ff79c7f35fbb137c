package io.github.prioritypubsub.bench;

import io.github.prioritypubsub.internal.broker.redis.RedisTestBroker;
import io.github.prioritypubsub.testing.Json;
import io.github.prioritypubsub.testing.PostgresBroker;
import io.github.prioritypubsub.testing.PostgresServer;
import io.github.prioritypubsub.testing.SqliteBroker;
import io.github.prioritypubsub.testing.TestBroker;
import io.github.prioritypubsub.testing.TestQueue;
import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Tenants that share one queue: how soon a small one is reached, their shares, and what many of them cost. */
final class TenantsBench {
    private static final int BACKLOG = 100_000;
    private static final int NEWCOMERS = 20;
    private static final int TENANTS = 10_000;
    private static final int JOBS_EACH = 2;
    private static final int WEIGHED_STARTS = 6_400;
    private static final List<String> NAMES = List.of("gold", "silver", "plain");
    private static final Map<String, Integer> WEIGHTS = Map.of("gold", 5, "silver", 2, "plain", 1);
    private static final Map<String, Object> KEY = Map.of("key", Load.TENANT_KEY);
    private static final String SECONDS = "Seconds from the daemon's start";
    private static final String RATE = "Messages/s";
    private static final String MANY = "10,000 tenants";
    private static final String PLAIN = "Without tenants";

    private final Plan plan;

    private TenantsBench(Plan plan) {
        this.plan = plan;
    }

    static void run(Plan plan) throws Exception {
        TenantsBench bench = new TenantsBench(plan);
        if (plan.wants("crowd")) {
            bench.crowd();
        }
        if (plan.wants("weights")) {
            bench.weights();
        }
        if (plan.wants("tenants")) {
            bench.manyTenants();
        }
    }

    private void crowd() throws Exception {
        int backlog = plan.size(BACKLOG);
        Report report = new Report("A small tenant behind %,d jobs of another".formatted(backlog));
        String starts = "Its place among the next starts, worst of " + plan.size(NEWCOMERS);
        report.add("SQLite", starts, worstPlaceOnTheStore(backlog));
        // Jobs of a second, so that the small tenant cannot be reached by running the backlog.
        Load load = Load.slow(backlog + 1).withJob(Duration.ofSeconds(1));
        try (SqsRig rig = new SqsRig(plan)) {
            TestQueue jobs = rig.newQueue();
            rig.fill(jobs, load, 0, backlog);
            reachTheLast(
                    report, "SQS", load, rig.plain().route(jobs), rig.plain().route(rig.newQueue()));
        }
        try (TestBroker redis = RedisTestBroker.start()) {
            TestQueue jobs = redis.newQueue("bench");
            load.publish(jobs, 0, backlog, number -> "noisy");
            reachTheLast(report, "Redis", load, jobs, redis.newQueue("excess"));
        }
        report.atMost("Its place on the store", report.median("SQLite", starts), Load.CONCURRENCY);
        report.atMost("Seconds on SQS, with overflow", report.median("SQS", SECONDS), 60);
        report.atMost("Seconds on Redis, with overflow", report.median("Redis", SECONDS), 60);
        report.print();
    }

    private double worstPlaceOnTheStore(int backlog) throws IOException {
        Load load = Load.slow(backlog + plan.size(NEWCOMERS));
        try (TestBroker store = SqliteBroker.start()) {
            TestQueue jobs = store.newQueue("bench");
            load.publish(jobs, 0, backlog, number -> "noisy");
            try (Run run = new Run(daemon(store, jobs.with("tenants", KEY)), load)) {
                run.reach(backlog / 50);
                long worst = 0;
                for (int small = backlog; small < load.messages(); small++) {
                    load.publish(jobs, small, small + 1, number -> "small-" + number);
                    long published = System.nanoTime();
                    worst = Math.max(worst, run.recorder().arrivedBetween(published, run.awaitArrivalOf(small)));
                    run.reach(run.recorder().arrived() + load.concurrency());
                }
                return (double) worst;
            }
        }
    }

    private void reachTheLast(Report report, String row, Load load, TestQueue jobs, TestQueue excess)
            throws IOException {
        int last = load.messages() - 1;
        load.publish(jobs, last, last + 1, number -> "small");
        TestQueue shared = jobs.with("tenants", Json.with(KEY, "overflow", excess.name()));
        try (Run run = new Run(plan.programs().daemon(shared, excess), load)) {
            report.add(row, SECONDS, run.secondsTo(run.awaitArrivalOf(last)));
            report.add(row, "Jobs started by then", run.recorder().arrived());
            report.add(row, "The daemon's CPU, s", run.usage().cpu().toMillis() / 1e3);
        }
    }

    /** Each tenant's whole backlog lies behind the next lighter one's, which is the worst order for the weights. */
    private void weights() throws IOException {
        int counted = plan.size(WEIGHED_STARTS);
        int each = counted + 10 * Load.CONCURRENCY;
        Load load = Load.slow(each * NAMES.size());
        Report report = new Report("Three backlogged tenants on SQLite, over %,d starts".formatted(counted));
        String error = "Off its share by, %";
        try (TestBroker store = SqliteBroker.start()) {
            TestQueue jobs = store.newQueue("bench");
            load.publish(jobs, 0, load.messages(), number -> NAMES.get(NAMES.size() - 1 - number / each));
            try (Run run = new Run(daemon(store, jobs.with("tenants", Json.with(KEY, "weights", WEIGHTS))), load)) {
                run.reach(counted + load.concurrency());
                Recorder recorder = run.recorder();
                Map<Integer, Long> starts = IntStream.range(0, load.messages())
                        .filter(number -> recorder.arrivalOf(number) != 0)
                        .boxed()
                        .sorted(Comparator.comparingLong(recorder::arrivalOf))
                        .limit(counted)
                        .collect(Collectors.groupingBy(
                                number -> NAMES.size() - 1 - number / each, Collectors.counting()));
                double total =
                        WEIGHTS.values().stream().mapToInt(weight -> weight).sum();
                for (String name : NAMES) {
                    String row = "Weight " + WEIGHTS.get(name);
                    double share = (double) starts.getOrDefault(NAMES.indexOf(name), 0L) / counted;
                    report.add(row, "Starts, %", 100 * share);
                    report.add(row, error, 100 * Math.abs(share * total / WEIGHTS.get(name) - 1));
                }
            }
        }
        report.atMost("Furthest off its share, %", report.largest(error), 10);
        report.print();
    }

    private void manyTenants() throws Exception {
        try (TestBroker sqlite = SqliteBroker.start()) {
            manyTenants("SQLite", sqlite, () -> {});
        }
        try (PostgresServer server = PostgresServer.start();
                TestBroker postgres = PostgresBroker.on(server)) {
            manyTenants("PostgreSQL", postgres, server::tidy);
        }
    }

    private void manyTenants(String name, TestBroker store, Plan.Trial tidy) throws Exception {
        int tenants = plan.size(TENANTS);
        Load load = Load.instant(tenants * JOBS_EACH);
        Report report = new Report("Draining " + name + " with instant jobs");
        Function<String, Plan.Trial> drain = row -> () -> {
            TestQueue jobs = store.newQueue("bench");
            load.publish(jobs, 0, load.messages(), number -> "tenant-" + number / JOBS_EACH);
            tidy.run();
            try (Run run = new Run(daemon(store, row.equals(MANY) ? jobs.with("tenants", KEY) : jobs), load)) {
                report.add(row, RATE, run.secondHalf().rate());
                Run.awaitEmpty(jobs::stats);
            }
        };
        plan.interleave(List.of(drain.apply(PLAIN), drain.apply(MANY)));
        report.atLeast("Share of the plain rate", report.ratio(MANY, PLAIN, RATE), 0.8);
        report.print();
    }

    private Programs.Contender daemon(TestBroker store, TestQueue queue) {
        return plan.programs().daemon(List.of(queue), store.sections());
    }
}
