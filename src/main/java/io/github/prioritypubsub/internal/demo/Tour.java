package io.github.prioritypubsub.internal.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.prioritypubsub.internal.config.Wording;
import io.github.prioritypubsub.internal.daemon.Config;
import io.github.prioritypubsub.internal.daemon.QueueConfig;
import io.github.prioritypubsub.internal.queue.Clients;
import io.github.prioritypubsub.internal.queue.Outgoing;
import io.github.prioritypubsub.internal.queue.QueueStats;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The demo's story: what is published when, and what the terminal says about it. */
final class Tour {
    private static final int BACKLOG = 10;
    private static final int BEFORE_URGENT = 3;
    private static final List<String> URGENT =
            List.of("page-on-call", SampleSubscriber.FAILS_ONCE, SampleSubscriber.INVALID);
    private static final Duration LOOK_AGAIN = Duration.ofMillis(50);
    private static final String LINE = "  %-7s %-15s %s";
    private static final int LONGEST_BODY_SHOWN = 40;

    private final QueueConfig urgent;
    private final QueueConfig bulk;
    private final Clients clients;
    private final Consumer<String> out;
    private final AtomicInteger deliveries = new AtomicInteger();
    private final AtomicInteger done = new AtomicInteger();

    Tour(Config config, Clients clients, Consumer<String> out) {
        urgent = config.queues().get(0);
        bulk = config.queues().get(1);
        this.clients = clients;
        this.out = out;
    }

    void fillBacklog() {
        publish(
                bulk,
                IntStream.rangeClosed(1, BACKLOG).mapToObj(i -> "report-" + i).toList());
    }

    void introduce(String dashboard) {
        out.accept(
                "The daemon drains two queues, urgent above bulk, into a sample HTTP application, one message at a time.");
        out.accept("Its dashboard is at " + dashboard);
        out.accept("");
        out.accept("Published " + BACKLOG + " messages to bulk.");
    }

    /** Hears each request while the subscriber works on it. */
    void delivered(SampleSubscriber.HandledJob job) {
        String outcome = switch (job.status()) {
            case SampleSubscriber.OK -> job.attempt() == 1 ? "done" : "done on attempt " + job.attempt();
            case SampleSubscriber.FATAL -> "fatal, so it becomes a dead letter";
            default -> "failed, so it retries after a backoff";
        };
        String body = Wording.cut(job.body(), LONGEST_BODY_SHOWN, "");
        out.accept(LINE.formatted(job.queue(), body, "HTTP " + job.status() + "  " + outcome));
        if (job.status() == SampleSubscriber.OK) {
            done.incrementAndGet();
        }
        if (deliveries.incrementAndGet() == BEFORE_URGENT) {
            publish(urgent, URGENT);
            out.accept("Published " + URGENT.size() + " to urgent. They overtake the " + (BACKLOG - BEFORE_URGENT)
                    + " that wait in bulk.");
        }
    }

    /** Returns once both queues are drained. */
    void finish(String command) {
        // Bulk first: until its backlog is gone, the urgent messages may be yet to come.
        while (!isDrained(bulk) || !isDrained(urgent)) {
            LockSupport.parkNanos(LOOK_AGAIN.toNanos());
        }
        out.accept("");
        out.accept("Drained: " + done + " done, " + stats(urgent).dead() + " kept as a dead letter.");
        out.accept("");
        out.accept("To use your own application, set subscriber_url in a config.json (the README has one), then:");
        out.accept("  " + command + "                        # runs the daemon");
        out.accept("  " + command + " publish urgent hello   # from another terminal");
    }

    private boolean isDrained(QueueConfig queue) {
        QueueStats stats = stats(queue);
        return Stream.of(stats.ready(), stats.leased(), stats.delayed()).allMatch(Long.valueOf(0)::equals);
    }

    private QueueStats stats(QueueConfig queue) {
        return queue.address().admin(clients).stats();
    }

    private void publish(QueueConfig queue, List<String> bodies) {
        queue.address()
                .publisher(clients)
                .publish(bodies.stream()
                        .map(body -> Outgoing.of(body.getBytes(UTF_8)))
                        .toList());
    }
}
