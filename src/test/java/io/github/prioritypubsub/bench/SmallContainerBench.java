package io.github.prioritypubsub.bench;

import java.time.Duration;
import java.util.List;

/** The daemon on SQS where memory is scarce: large messages in 128 MiB, and many slots in 384 MiB. */
final class SmallContainerBench {
    private static final String RSS = "Peak RSS, MiB";
    private static final String LARGE = "1 MiB messages and 16 slots in 128 MiB";
    private static final String SMALL_HEAP = LARGE + ", with -Xmx40m";
    private static final String SLOTS = "5,000 slots of 5 s jobs in 384 MiB";

    private SmallContainerBench() {}

    static void run(Plan plan, SqsRig rig) throws Exception {
        Report report = new Report("SQS in a small container");
        Load large = Load.slow(plan.size(400)).withLargeFrom(0).withConcurrency(16);
        Load wide = Load.slow(plan.size(20_000)).withJob(Duration.ofSeconds(5)).withConcurrency(plan.size(5_000));
        plan.interleave(List.of(
                () -> drain(plan, rig, report, LARGE, large, "-XX:MaxRAM=128m"),
                () -> drain(plan, rig, report, SMALL_HEAP, large, "-XX:MaxRAM=128m -Xmx40m"),
                () -> drain(plan, rig, report, SLOTS, wide, "-XX:MaxRAM=384m")));
        report.atMost(LARGE + ", peak RSS", report.median(LARGE, RSS), 128);
        report.atMost(SLOTS + ", peak RSS (needs Java 24)", report.median(SLOTS, RSS), 384);
        report.print();
    }

    private static void drain(Plan plan, SqsRig rig, Report report, String name, Load load, String javaOptions)
            throws Exception {
        rig.drain(load, queue -> plan.programs().daemon(queue).with(javaOptions), run -> {
            report.add(name, "Messages/s", run.secondHalf().rate());
            report.add(name, RSS, run.usage().peakRssMib());
            report.add(name, "Most jobs at once", run.recorder().mostRunning());
        });
    }
}
