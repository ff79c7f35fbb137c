package io.github.prioritypubsub.bench;

import java.io.IOException;
import java.util.List;
import java.util.Map;

/** The daemon alone on SQS: what empty queues, the server and growth cost it. */
final class SqsBench {
    private static final String RATE = "Messages/s";
    private static final String CALLS = "SQS calls per message";
    private static final String CPU = "CPU ms per 1,000";
    private static final String RSS = "Peak RSS, MiB";

    private static final String ONE = "One queue";
    private static final String TWO_ABOVE = "Two empty queues above";
    private static final String NINE_ABOVE = "Nine empty queues above";
    private static final String HUNDRED = "99 empty queues above";
    private static final String NARROW = "Concurrency 8";
    private static final String WIDE = "Concurrency 640";
    private static final String SERVER = "Server on";
    private static final String BACKLOG = "Ten times the backlog";

    private static final int INSTANT_MESSAGES = 20_000;
    private static final Map<String, Object> SERVER_ON = Map.of("server", Map.of("listen", "127.0.0.1:0"));

    private final Plan plan;
    private final SqsRig rig;

    private SqsBench(Plan plan, SqsRig rig) {
        this.plan = plan;
        this.rig = rig;
    }

    static void run(Plan plan) throws Exception {
        try (SqsRig rig = new SqsRig(plan)) {
            if (plan.wants("idle")) {
                IdleBench.run(plan, rig);
            }
            rig.warm();
            if (plan.wants("slow")) {
                new SqsBench(plan, rig).slowJobs();
            }
            if (plan.wants("instant")) {
                new SqsBench(plan, rig).instantJobs();
            }
            if (plan.wants("latency")) {
                LatencyBench.run(plan, rig);
            }
            if (plan.wants("large")) {
                LargeMessageBench.run(plan, rig);
            }
            if (plan.wants("small")) {
                SmallContainerBench.run(plan, rig);
            }
        }
    }

    private void slowJobs() throws Exception {
        Report report = new Report("SQS, 50 ms jobs");
        Load load = plan.slowLoad(Load.CONCURRENCY);
        plan.interleave(List.of(
                trial(report, ONE, load, 0, Map.of()),
                trial(report, TWO_ABOVE, load, 2, Map.of()),
                trial(report, NINE_ABOVE, load, 9, Map.of()),
                trial(report, SERVER, load, 0, SERVER_ON),
                trial(report, NARROW, plan.slowLoad(8), 0, Map.of())));
        for (String name : List.of(ONE, TWO_ABOVE)) {
            report.atLeast(name + ", share of the limit", report.median(name, RATE) / load.limit(), 0.95);
            report.atMost(name + ", calls per message", report.median(name, CALLS), 0.25);
        }
        report.atMost(NARROW + ", calls per message", report.median(NARROW, CALLS), 0.6);
        judgeRates(report);
        report.print();
    }

    private void instantJobs() throws Exception {
        Report report = new Report("SQS, instant jobs");
        Load load = Load.instant(plan.size(INSTANT_MESSAGES));
        plan.interleave(List.of(
                trial(report, ONE, load, 0, Map.of()),
                trial(report, NINE_ABOVE, load, 9, Map.of()),
                trial(report, SERVER, load, 0, SERVER_ON),
                trial(report, HUNDRED, load, 99, Map.of()),
                trial(report, WIDE, load.withConcurrency(640), 0, Map.of())));
        tenfoldBacklog(report, load.messages());
        judgeRates(report);
        for (String name : List.of(HUNDRED, WIDE, BACKLOG)) {
            report.atMost(name + ", times the CPU per message of one queue", report.ratio(name, ONE, CPU), 1.5);
        }
        report.atMost(BACKLOG + ", times the peak RSS", report.ratio(BACKLOG, ONE, RSS), 1.1);
        report.print();
    }

    /** Runs once. CPU is read over the same messages as in the other cases, so that the JVM is no warmer. */
    private void tenfoldBacklog(Report report, int usual) throws Exception {
        double calls = rig.drain(Load.instant(10 * usual), plan.programs()::daemon, run -> {
            Run.Mark start = run.reach(usual / 2);
            Run.Mark stretch = run.reach(usual / 20 * 19).since(start);
            run.finish();
            add(report, BACKLOG, stretch, run);
        });
        report.add(BACKLOG, CALLS, calls);
    }

    private Plan.Trial trial(Report report, String name, Load load, int emptyQueues, Map<String, Object> sections) {
        return () -> report.add(
                name,
                CALLS,
                rig.drain(
                        load,
                        queue -> plan.programs().daemon(rig.below(emptyQueues, queue), sections),
                        run -> add(report, name, run.secondHalf(), run)));
    }

    private static void add(Report report, String name, Run.Mark stretch, Run run) throws IOException {
        report.add(name, RATE, stretch.rate());
        report.add(name, CPU, stretch.cpuMillisPerThousand());
        report.add(name, RSS, run.usage().peakRssMib());
    }

    private static void judgeRates(Report report) {
        for (String name : List.of(NINE_ABOVE, SERVER)) {
            report.atLeast(name + ", share of the one-queue rate", report.ratio(name, ONE, RATE), 0.95);
        }
    }
}
