package io.github.prioritypubsub.internal.engine.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.prioritypubsub.api.Message;
import io.github.prioritypubsub.api.Outcome;
import io.github.prioritypubsub.internal.engine.EngineSettings;
import io.github.prioritypubsub.internal.engine.Lineup;
import io.github.prioritypubsub.internal.engine.PausesEverywhere;
import io.github.prioritypubsub.internal.engine.Pipeline;
import io.github.prioritypubsub.internal.engine.QueuePolicy;
import io.github.prioritypubsub.internal.engine.RetryPolicy;
import io.github.prioritypubsub.internal.job.JobResult;
import io.github.prioritypubsub.internal.job.JobRunner;
import io.github.prioritypubsub.internal.job.JobShape;
import io.github.prioritypubsub.internal.job.Subscriber;
import io.github.prioritypubsub.internal.memory.VirtualThreads;
import io.github.prioritypubsub.internal.poller.StrictPoller;
import io.github.prioritypubsub.internal.queue.BackgroundThreads;
import io.github.prioritypubsub.internal.queue.Delivery;
import io.github.prioritypubsub.internal.queue.Limits;
import io.github.prioritypubsub.internal.queue.ReceiveRequest;
import io.github.prioritypubsub.internal.queue.Release;
import io.github.prioritypubsub.internal.queue.Result;
import io.github.prioritypubsub.internal.queue.Source;
import io.github.prioritypubsub.testing.Wait;
import java.time.Duration;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The engine on real threads, with a queue in memory. */
class EngineTest {
    private final List<String> events = new CopyOnWriteArrayList<>();
    private final Deque<Delivery> waiting = new ConcurrentLinkedDeque<>();
    private final AtomicInteger waitingReceives = new AtomicInteger();
    private Engine engine;

    private final Source source = new Source() {
        @Override
        public Limits open() {
            Duration lease = Duration.ofMinutes(10);
            return new Limits(
                    new Limits.Polling(Duration.ofMinutes(5), Duration.ofMillis(50)),
                    new Limits.Batching(10, 10, false),
                    new Limits.Leasing(lease, lease, lease),
                    new Limits.Receives(Limits.Receives.UNLIMITED, false));
        }

        @Override
        public List<Delivery> receive(ReceiveRequest request) {
            List<Delivery> batch = Stream.generate(waiting::poll)
                    .limit(request.max())
                    .filter(Objects::nonNull)
                    .toList();
            if (batch.isEmpty()) {
                CompletableFuture<Void> unwanted = new CompletableFuture<>();
                request.unwanted().onCancel(() -> unwanted.complete(null));
                waitingReceives.incrementAndGet();
                unwanted.join();
                waitingReceives.decrementAndGet();
            }
            return batch;
        }

        @Override
        public List<Result> ack(List<Delivery> deliveries) {
            return note("ack", deliveries.size());
        }

        @Override
        public List<Result> discard(List<Delivery> deliveries) {
            return note("discard", deliveries.size());
        }

        @Override
        public List<Result> renew(List<Delivery> deliveries) {
            return note("renew", deliveries.size());
        }

        @Override
        public List<Result> release(List<Release> releases) {
            return note("release", releases.size());
        }

        @Override
        public void close() {
            events.add("close");
        }
    };

    @Test
    void aJobThatOutlastsTheDrainIsCancelledBeforeItsMessageIsReleased() throws InterruptedException {
        start(1, 2, BackgroundThreads.named("worker"), (messages, cancellation) -> {
            CompletableFuture<Void> closed = new CompletableFuture<>();
            cancellation.onCancel(() -> {
                events.add("request closed");
                closed.complete(null);
            });
            events.add("started");
            closed.join();
            return CompletableFuture.completedFuture(JobResult.of(Outcome.done()));
        });
        Wait.await().until(() -> events.contains("started"));
        engine.stop();
        engine.await();

        assertThat(events).containsExactly("started", "request closed", "release", "close");
    }

    @Test
    void aPluginThatIgnoresItsInterruptDoesNotHoldUpTheEnd() throws InterruptedException {
        CompletableFuture<Void> freed = new CompletableFuture<>();
        start(1, 1, BackgroundThreads.named("worker"), JobRunner.of(message -> {
            events.add("started");
            freed.join();
            return Outcome.done();
        }));
        Wait.await().until(() -> events.contains("started"));
        engine.stop();
        engine.await();
        freed.complete(null);

        assertThat(events).containsExactly("started", "release", "close");
    }

    @Test
    void aFatalMessageWithNoDeadLetterTargetIsDiscardedRatherThanAcknowledged() throws InterruptedException {
        start(1, 1, BackgroundThreads.named("worker"), JobRunner.of(message -> Outcome.fatal("422")));
        Wait.await().until(() -> !events.isEmpty());
        engine.stop();
        engine.await();

        assertThat(events).containsExactly("discard", "close");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aPauseEndsTheOpenReceiveSoThatOtherReplicasGetTheNextMessage(boolean everywhere) throws InterruptedException {
        start(0, 1, BackgroundThreads.named("worker"), JobRunner.of(message -> Outcome.done()));
        Wait.await().until(() -> engine.status().queues().get(0).reason().equals("waiting for messages"));
        String queue = engine.status().queues().get(0).name();

        for (boolean paused : List.of(true, false, true)) {
            if (everywhere) {
                engine.setPausesEverywhere(new PausesEverywhere(paused ? Set.of(queue) : Set.of(), any -> false));
            } else {
                engine.setPaused(queue, paused);
            }
            Wait.await().until(() -> waitingReceives.get() == (paused ? 0 : 1));
        }
        engine.stop();
        engine.await();
    }

    @Test
    void aHostThatAllowsFewThreadsLowersTheConcurrencyAndEverythingRuns() throws InterruptedException {
        AtomicInteger made = new AtomicInteger();
        ThreadFactory sixThreads = task -> {
            if (made.incrementAndGet() > 6) {
                throw new OutOfMemoryError("unable to create native thread");
            }
            return BackgroundThreads.named("worker").newThread(task);
        };
        CompletableFuture<Void> freed = new CompletableFuture<>();
        start(200, 50, sixThreads, JobRunner.of(message -> {
            freed.join();
            return Outcome.done();
        }));
        Wait.await()
                .untilAsserted(() ->
                        assertThat(engine.status().queues().get(0).reason()).contains("no more threads"));
        freed.complete(null);
        Wait.await().until(() -> Collections.frequency(events, "ack") == 200);
        engine.stop();
        engine.await();
    }

    @Test
    @EnabledForJreRange(minVersion = 24)
    void manySlotsTakeFewOfTheSystemsThreads() throws InterruptedException {
        AtomicInteger made = new AtomicInteger();
        ThreadFactory counting = task -> {
            made.incrementAndGet();
            return BackgroundThreads.named("worker").newThread(task);
        };
        CompletableFuture<Void> freed = new CompletableFuture<>();
        AtomicInteger running = new AtomicInteger();
        start(1000, 1000, counting, JobRunner.of(message -> {
            running.incrementAndGet();
            freed.join();
            return Outcome.done();
        }));
        Wait.await().until(() -> running.get() == 1000);
        freed.complete(null);
        Wait.await().until(() -> Collections.frequency(events, "ack") == 1000);
        engine.stop();
        engine.await();

        assertThat(made).hasValue(VirtualThreads.AFTER);
    }

    private void start(int messages, int concurrency, ThreadFactory threads, JobRunner runner) {
        IntStream.range(0, messages)
                .forEach(i -> waiting.add(
                        new Delivery(Message.builder("m" + i, new byte[0]).build(), i, 1)));
        Pipeline pipeline = new Pipeline(
                "q",
                "memory",
                "memory",
                source,
                QueuePolicy.DEFAULT,
                message -> message,
                new Subscriber(
                        "app", new Subscriber.Sharing("app", "app"), runner, Optional::empty, false, JobShape.SINGLE),
                RetryPolicy.DEFAULT,
                null,
                null);
        EngineSettings settings = new EngineSettings(concurrency, EngineSettings.AUTOMATIC, Duration.ZERO);
        engine = new Engine(
                new Lineup(settings, new StrictPoller(), List.of(pipeline)),
                List.of(),
                bids -> List.of(),
                new WorkerThreads(threads));
        engine.begin();
    }

    private List<Result> note(String operation, int count) {
        events.addAll(Collections.nCopies(count, operation));
        return Collections.nCopies(count, Result.OK);
    }
}
