package io.github.prioritypubsub.internal.server.metrics;

import static java.util.Objects.requireNonNullElse;

import io.github.prioritypubsub.internal.engine.EngineStatus.Counts;
import io.github.prioritypubsub.internal.engine.step.QueueState;
import io.github.prioritypubsub.internal.server.diagnosis.Problem;
import io.github.prioritypubsub.internal.server.status.Status;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Shows the figures and diagnoses of one {@link Status} for each scrape. Not safe for several threads. */
final class EngineMeters {
    private final MeterRegistry registry;
    private final Map<String, Double> oldestJobs = new HashMap<>();
    private final Map<String, QueueMeters> queues = new HashMap<>();
    private int slots;

    EngineMeters(MeterRegistry registry) {
        this.registry = registry;
    }

    /** Adds the series of queues that are new, and removes those of queues that have gone. */
    void show(Status status) {
        slots = status.concurrency();
        if (queues.isEmpty()) {
            Gauge.builder("priority.pubsub.slots", () -> slots)
                    .description("The most requests in flight")
                    .register(registry);
        }
        oldestJobs.clear();
        status.jobs().forEach(job -> oldestJobs.merge(job.queue(), job.ageSeconds(), Math::max));
        Map<String, QueueMeters> gone = new HashMap<>(queues);
        for (Status.QueueReport queue : status.queues()) {
            gone.remove(queue.name());
            queues.computeIfAbsent(queue.name(), name -> new QueueMeters(queue).register()).queue = queue;
        }
        queues.keySet().removeAll(gone.keySet());
        gone.values().forEach(queue -> queue.meters.forEach(registry::remove));
    }

    private static double orNaN(@Nullable Number value) {
        return value == null ? Double.NaN : value.doubleValue();
    }

    private final class QueueMeters {
        private final List<Meter> meters = new ArrayList<>();
        private Status.QueueReport queue;

        QueueMeters(Status.QueueReport queue) {
            this.queue = queue;
        }

        QueueMeters register() {
            counter("received", "Messages taken from the broker", Counts::received);
            counter("started", "Attempts begun", Counts::started);
            counter("released", "Messages released untried", Counts::released);
            counter("lost.leases", "Leases lost, whose messages may be delivered twice", Counts::lostLeases);
            counter("moved", "Messages moved to the overflow queue", Counts::moved);
            counter("preempted", "Jobs cancelled for a higher queue", Counts::preempted);
            outcome("done", Counts::done);
            outcome("retried", Counts::retried);
            outcome("dead_lettered", Counts::deadLettered);
            outcome("dropped", Counts::dropped);
            gauge("busy.slots", "Slots that the queue holds", Status.QueueReport::running);
            gauge("buffered.messages", "Messages that wait here for a slot", queue -> queue.buffered());
            gauge(
                    "oversized.messages",
                    "Messages kept at the broker because they do not fit in memory",
                    queue -> queue.oversized().size());
            gauge(
                    "last.reply.status",
                    "The HTTP status of the last attempt, or 0 if it got no reply",
                    queue -> queue.lastReplyStatus());
            gauge(
                    "last.good.poll.age.seconds",
                    "Time since the broker last answered a receive",
                    queue -> orNaN(queue.lastGoodPollSeconds()));
            gauge(
                    "oldest.job.age.seconds",
                    "Age of the oldest attempt in flight",
                    queue -> oldestJobs.getOrDefault(queue.name(), 0.0));
            for (QueueState state : QueueState.values()) {
                gauge(
                        "queue.state",
                        "1 for the state that the queue is in",
                        Tags.of("state", state.word()),
                        queue -> queue.state().equals(state.word()) ? 1 : 0);
            }
            registerWaiting();
            registerDiagnosis();
            return this;
        }

        private void registerWaiting() {
            gauge(
                    "backlog.messages",
                    "Messages ready at the broker, for all replicas",
                    queue -> orNaN(queue.backlog()));
            gauge(
                    "backoff.messages",
                    "Messages that this replica released for a retry that is still to come",
                    Status.QueueReport::inBackoff);
            gauge(
                    "oldest.wait.seconds",
                    "How long the oldest message that could start has waited",
                    queue -> requireNonNullElse(queue.oldestWaitSeconds(), 0.0));
        }

        private void registerDiagnosis() {
            gauge("queue.late", "1 while the queue has work that is late", queue -> queue.late() ? 1 : 0);
            for (Problem problem : Problem.values()) {
                gauge(
                        "queue.problem",
                        "1 for the problem that the queue is diagnosed with",
                        Tags.of("problem", problem.word()),
                        queue -> queue.diagnosis().problem().equals(problem.word()) ? 1 : 0);
            }
        }

        private void outcome(String outcome, ToLongFunction<Counts> count) {
            counter("outcomes", "Ends of attempts that the broker confirmed", Tags.of("outcome", outcome), count);
        }

        private void counter(String name, String help, ToLongFunction<Counts> count) {
            counter(name, help, Tags.empty(), count);
        }

        private void counter(String name, String help, Tags tags, ToLongFunction<Counts> count) {
            meters.add(FunctionCounter.builder(
                            "priority.pubsub." + name, this, self -> (double) count.applyAsLong(self.queue.counts()))
                    .description(help)
                    .tags(tags.and("queue", queue.name()))
                    .register(registry));
        }

        private void gauge(String name, String help, ToDoubleFunction<Status.QueueReport> value) {
            gauge(name, help, Tags.empty(), value);
        }

        private void gauge(String name, String help, Tags tags, ToDoubleFunction<Status.QueueReport> value) {
            meters.add(Gauge.builder("priority.pubsub." + name, () -> value.applyAsDouble(queue))
                    .description(help)
                    .tags(tags.and("queue", queue.name()))
                    .register(registry));
        }
    }
}
