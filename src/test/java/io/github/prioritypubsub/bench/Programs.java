package io.github.prioritypubsub.bench;

import io.github.prioritypubsub.testing.Json;
import io.github.prioritypubsub.testing.LoopbackTls;
import io.github.prioritypubsub.testing.Product;
import io.github.prioritypubsub.testing.TestQueue;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * The command lines of the contenders.
 *
 * @param home holds {@code bin/priority-pubsub} with its jar, as installed, and takes the runs' configs and logs
 * @param peers where scripts/bench built the peers
 */
record Programs(Path home, Path peers) {
    static final String OURS = "priority-pubsub";

    /** A program that drains queues into the subscriber at the given address. */
    interface Contender {
        ProcessBuilder command(Load load, URI subscriber);

        /** The daemon as in a container of that size, though nothing enforces it. */
        default Contender within(int limitMib) {
            return with("-XX:MaxRAM=" + limitMib + "m");
        }

        default Contender with(String javaOptions) {
            return (load, subscriber) -> withJavaOptions(command(load, subscriber), javaOptions);
        }
    }

    /** The daemon, with the launcher's flags and every setting at its default but the concurrency. */
    Contender daemon(List<TestQueue> queues, Map<String, Object> sections) {
        return daemon(queues, sections, "simple");
    }

    Contender daemon(List<TestQueue> queues, Map<String, Object> sections, String poller) {
        return (load, subscriber) -> {
            Map<String, Object> config = Json.with(
                    sections,
                    "poller",
                    Map.of("type", poller, "concurrency", load.concurrency()),
                    "queues",
                    Map.of("config", queues.stream().map(TestQueue::entry).toList()),
                    "processor",
                    Map.of("type", "http", "config", Map.of("subscriber_url", subscriber.toString())));
            return launch(config);
        };
    }

    ProcessBuilder launch(Map<String, Object> config) {
        return command(
                home.resolve("bin/priority-pubsub").toString(),
                "-config",
                Product.write(home, config).toString());
    }

    Contender daemon(TestQueue... queues) {
        return daemon(List.of(queues), Map.of());
    }

    /** The daemon with a server and a store alone. {@code javaOptions} follow the user's. */
    ProcessBuilder queueServer(int port, Map<String, Object> sections, String javaOptions) {
        return withJavaOptions(
                launch(Json.with(sections, "server", Map.of("listen", "127.0.0.1:" + port))), javaOptions);
    }

    private static ProcessBuilder withJavaOptions(ProcessBuilder builder, String javaOptions) {
        builder.environment().merge("JAVA_OPTS", javaOptions, (users, ours) -> users + " " + ours);
        return builder;
    }

    /** It takes {@code held} messages at a time, and keeps those beyond the concurrency waiting. */
    Contender sqsConsumer(TestQueue queue, int held) {
        return peer(
                sqs(queue, held), "node", peers.resolve("sqs-consumer/main.mjs").toString());
    }

    Contender spring(TestQueue queue, int held) {
        return javaPeer("spring", "SpringPeer", sqs(queue, held));
    }

    Contender dbScheduler(String jdbcUrl) {
        return javaPeer("db-scheduler", "DbSchedulerPeer", Map.of("JDBC_URL", jdbcUrl));
    }

    private Contender javaPeer(String directory, String mainClass, Map<String, String> environment) {
        Path project = peers.resolve(directory);
        String classPath = project.resolve("target/classes") + ":" + project.resolve("target/dependency/*");
        String options = "@" + peers.resolve("jvm.options");
        return (load, subscriber) -> {
            // Only the optimising compiler uses the CPU's AES instructions, which large messages need over TLS.
            String compiler = "-XX:TieredStopAtLevel=" + (load.smallBytes() > Load.SMALL ? 4 : 1);
            return peer(environment, Product.JAVA, options, compiler, "-cp", classPath, "peer." + mainClass)
                    .command(load, subscriber);
        };
    }

    private Contender peer(Map<String, String> environment, String... words) {
        return (load, subscriber) -> {
            ProcessBuilder builder = command(words);
            builder.environment().remove("JAVA_OPTS");
            builder.environment().putAll(environment);
            builder.environment().put("SUBSCRIBER_URL", subscriber.toString());
            builder.environment().put("CONCURRENCY", Integer.toString(load.concurrency()));
            return builder;
        };
    }

    private static Map<String, String> sqs(TestQueue queue, int held) {
        return Map.of(
                "AWS_ENDPOINT_URL",
                (String) queue.entry().get("endpoint"),
                "QUEUE",
                queue.name(),
                "HELD",
                Integer.toString(held));
    }

    /** In the tests' environment: dummy credentials, and loopback endpoints whose certificate is trusted. */
    private ProcessBuilder command(String... words) {
        ProcessBuilder builder = Product.java(home, List.of()).command(words);
        builder.environment().putAll(LoopbackTls.trustingEnvironment(home));
        return builder;
    }
}
