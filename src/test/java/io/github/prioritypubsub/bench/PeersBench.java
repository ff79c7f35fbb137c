package io.github.prioritypubsub.bench;

import io.github.prioritypubsub.testing.TestQueue;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.DoubleStream;

/** The daemon beside Spring Cloud AWS and sqs-consumer, on one SQS queue over TLS. */
final class PeersBench {
    private static final String OURS = Programs.OURS;
    private static final String SPRING = "Spring Cloud AWS";
    private static final String NODE = "sqs-consumer";
    private static final String LIMITED = " with a limiter";
    private static final String PLAIN = OURS + " without TLS";
    private static final String RIG = "Rig's ceiling";

    private static final String SLOW = "50 ms jobs, messages/s";
    private static final String SLOW_CALLS = "50 ms jobs, SQS calls per message";
    private static final String SLOW_RSS = "50 ms jobs, peak RSS, MiB";
    private static final String ROUGH = "50 ms jobs in short batches, messages/s";
    private static final String FIRST = "Start to first delivery, s";
    private static final String COLD = "Instant jobs, first 20,000 from process start, messages/s";

    private static final int COLD_MESSAGES = 20_000;
    private static final Size SMALL = new Size(1, 30_000, 50_000);
    private static final List<Size> LARGER = List.of(new Size(32, 4_000, 8_000), new Size(256, 800, 1_600));

    private final Plan plan;
    private final SqsRig rig;
    private final Report report = new Report("Beside the peers");
    private final Map<String, Function<TestQueue, Programs.Contender>> contenders = new LinkedHashMap<>();

    /** Instant jobs with bodies of one size. A contender counts as warm once {@code warmFrom} have arrived. */
    private record Size(int kib, int warmFrom, int messages) {
        String rate() {
            return row("messages/s");
        }

        String cpu() {
            return row("CPU ms per 1,000");
        }

        String rss() {
            return row("peak RSS, MiB");
        }

        private String row(String measure) {
            return "Instant jobs of " + kib + " KiB, warm, " + measure;
        }
    }

    /** One measurement of the contender of that name. */
    private interface Measurement {
        void take(String contender) throws Exception;
    }

    private PeersBench(Plan plan, SqsRig rig) {
        this.plan = plan;
        this.rig = rig;
        Programs programs = plan.programs();
        contenders.put(OURS, programs::daemon);
        if (!plan.alone()) {
            contenders.put(SPRING, queue -> programs.spring(queue, Load.CONCURRENCY));
            contenders.put(NODE, queue -> programs.sqsConsumer(queue, Load.CONCURRENCY));
            contenders.put(SPRING + LIMITED, queue -> programs.spring(queue, 2 * Load.CONCURRENCY));
            contenders.put(NODE + LIMITED, queue -> programs.sqsConsumer(queue, 2 * Load.CONCURRENCY));
        }
    }

    static void run(Plan plan) throws Exception {
        try (SqsRig rig = new SqsRig(plan)) {
            new PeersBench(plan, rig).measure();
        }
    }

    private void measure() throws Exception {
        // A first start of each fills the page cache.
        for (String name : plan.alone() ? List.of(OURS) : List.of(OURS, SPRING, NODE)) {
            rig.drain(Load.instant(100), contenders.get(name), Run::finish);
        }
        rig.warm();
        if (plan.wants("slow")) {
            plan.interleave(ofEach(this::slow));
        }
        if (plan.wants("rough")) {
            plan.interleave(ofEach(this::rough));
        }
        if (plan.wants("instant")) {
            List<Plan.Trial> trials = instantTrials(SMALL);
            trials.add(() -> report.add(SMALL.rate(), RIG, rig.ceiling()));
            plan.interleave(trials);
        }
        if (plan.wants("large")) {
            for (Size size : LARGER) {
                plan.interleave(instantTrials(size));
            }
        }
        judge();
        report.print();
    }

    private List<Plan.Trial> ofEach(Measurement measurement) {
        List<Plan.Trial> trials = new ArrayList<>();
        contenders.keySet().forEach(name -> trials.add(() -> measurement.take(name)));
        return trials;
    }

    private void slow(String name) throws Exception {
        double calls = rig.drain(plan.slowLoad(Load.CONCURRENCY), contenders.get(name), run -> {
            report.add(SLOW, name, run.secondHalf().rate());
            report.add(SLOW_RSS, name, run.usage().peakRssMib());
            report.add(FIRST, name, run.secondsToFirstDelivery());
        });
        report.add(SLOW_CALLS, name, calls);
    }

    private void rough(String name) throws Exception {
        rig.drain(
                rig.rough(),
                plan.slowLoad(Load.CONCURRENCY),
                contenders.get(name),
                run -> report.add(ROUGH, name, run.secondHalf().rate()));
    }

    private List<Plan.Trial> instantTrials(Size size) {
        Load load = Load.instant(plan.size(size.messages())).withSmallBytes(size.kib() << 10);
        List<Plan.Trial> trials = ofEach(name -> rig.drain(load, contenders.get(name), run -> note(size, name, run)));
        trials.add(() -> rig.drain(rig.plain(), load, contenders.get(OURS), run -> note(size, PLAIN, run)));
        return trials;
    }

    private void note(Size size, String name, Run run) throws Exception {
        if (size.equals(SMALL)) {
            report.add(COLD, name, run.reach(plan.size(COLD_MESSAGES)).rate());
        }
        Run.Mark warm = run.steadyFrom(plan.size(size.warmFrom()));
        report.add(size.rate(), name, warm.rate());
        report.add(size.cpu(), name, warm.cpuMillisPerThousand());
        report.add(size.rss(), name, run.usage().peakRssMib());
    }

    private void judge() {
        double limit = Load.slow(0).limit();
        report.atLeast(SLOW + ", share of the limit", report.median(SLOW, OURS) / limit, 0.97);
        report.atLeast(ROUGH + ", share of the limit", report.median(ROUGH, OURS) / limit, 0.95);
        judgeRate(COLD, 1.5);
        judgeRate(SMALL.rate(), 2);
        judgeCpu(SMALL, 0.6);
        LARGER.forEach(size -> judgeCpu(size, 1));
        for (String rss : List.of(SLOW_RSS, SMALL.rss())) {
            report.atMost(rss + ", share of sqs-consumer's", over(rss, NODE), 0.9);
        }
        report.atMost(FIRST + ", share of Spring's", over(FIRST, SPRING), 0.25);
    }

    private void judgeRate(String row, double target) {
        report.atLeast(row + ", times the fastest peer", overEachPeer(row).min().orElse(Double.NaN), target);
    }

    private void judgeCpu(Size size, double target) {
        String row = size.cpu();
        report.atMost(row + ", times the cheapest peer", overEachPeer(row).max().orElse(Double.NaN), target);
        report.atMost(row + ", times that without TLS", over(row, PLAIN), 1.5);
    }

    private DoubleStream overEachPeer(String row) {
        return contenders.keySet().stream().filter(name -> !name.equals(OURS)).mapToDouble(peer -> over(row, peer));
    }

    private double over(String row, String other) {
        return report.median(row, OURS) / report.median(row, other);
    }
}
