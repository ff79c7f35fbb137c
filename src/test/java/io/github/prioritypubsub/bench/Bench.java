package io.github.prioritypubsub.bench;

import java.nio.file.Path;
import java.time.Duration;

/** Runs one part of scripts/bench. Arguments: {@code HOME PEERS PART[/SCENARIO] ROUNDS SOAK_MINUTES SMOKE ALONE}. */
public final class Bench {
    private Bench() {}

    public static void main(String[] args) {
        String[] name = (args[2] + "/").split("/", -1);
        Plan plan = new Plan(
                new Programs(Path.of(args[0]), Path.of(args[1])),
                name[1],
                Integer.parseInt(args[3]),
                Duration.ofMinutes(Integer.parseInt(args[4])),
                Boolean.parseBoolean(args[5]),
                Boolean.parseBoolean(args[6]));
        // Test servers have threads that would outlive a failure, and contenders would outlive a signal.
        Runtime.getRuntime()
                .addShutdownHook(
                        new Thread(() -> ProcessHandle.current().children().forEach(ProcessHandle::destroy)));
        try {
            switch (name[0]) {
                case "peers" -> PeersBench.run(plan);
                case "sqs" -> SqsBench.run(plan);
                case "priority" -> PriorityBench.run(plan);
                case "brokers" -> BrokersBench.run(plan);
                case "store" -> {
                    StoreBench.run(plan);
                    StoreDrainBench.run(plan);
                }
                case "scheduling" -> {
                    TenantsBench.run(plan);
                    DeadlineBench.run(plan);
                    PreemptionBench.run(plan);
                }
                case "http" -> HttpBench.run(plan);
                case "memory" -> MemoryBench.run(plan);
                case "idle" -> EmptyQueuesBench.run(plan);
                case "async" -> AsyncBench.run(plan);
                case "batch" -> BatchBench.run(plan);
                case "soak" -> Soak.run(plan);
                default -> throw new IllegalArgumentException("no such part: " + name[0]);
            }
        } catch (Exception | AssertionError e) {
            e.printStackTrace();
            System.exit(1);
        }
        System.exit(0);
    }
}
