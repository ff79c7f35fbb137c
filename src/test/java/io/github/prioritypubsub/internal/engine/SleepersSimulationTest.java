package io.github.prioritypubsub.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.prioritypubsub.api.Outcome;
import io.github.prioritypubsub.api.Poller;
import io.github.prioritypubsub.internal.engine.step.Cause;
import io.github.prioritypubsub.internal.poller.DeadlinePoller;
import io.github.prioritypubsub.internal.poller.SparsePoller;
import io.github.prioritypubsub.internal.poller.StrictPoller;
import io.github.prioritypubsub.internal.poller.TimedQueue;
import io.github.prioritypubsub.internal.poller.WeightedPoller;
import java.time.Duration;
import java.util.ArrayList;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Idle queues are left out of the steps, and nobody can tell. Times are virtual. */
class SleepersSimulationTest {
    private final Simulation simulation = new Simulation(1);

    /** Counts the lanes in each step: with no limits, the poller is shown all that the step touches. */
    private static final class CountingPoller implements SparsePoller {
        private final SparsePoller poller;
        private IntSummaryStatistics shown = new IntSummaryStatistics();

        CountingPoller(SparsePoller poller) {
            this.poller = poller;
        }

        @Override
        public List<Queue> rank(List<Queue> queues) {
            shown.accept(queues.size());
            return poller.rank(queues);
        }

        @Override
        public boolean keepsBehindHigher(TimedQueue queue) {
            return poller.keepsBehindHigher(queue);
        }

        void reset() {
            shown = new IntSummaryStatistics();
        }
    }

    static Stream<SparsePoller> pollers() {
        return Stream.of(new StrictPoller(), new WeightedPoller(), new DeadlinePoller());
    }

    static LongStream seeds() {
        return LongStream.rangeClosed(1, 8);
    }

    @ParameterizedTest
    @MethodSource("pollers")
    void aStepDoesNotTouchTheEmptyQueuesAboveABusyOne(SparsePoller poller) {
        addEmptyQueues("hi", 100);
        simulation.queue("busy", 3000);

        assertThat(lanesInEachStep(poller).getAverage()).isBetween(1.0, 1.2);
    }

    @ParameterizedTest
    @MethodSource("pollers")
    void aStepDoesNotTouchTheEmptyQueuesBelowABusyOne(SparsePoller poller) {
        simulation.queue("busy", 3000);
        addEmptyQueues("lo", 100);

        assertThat(lanesInEachStep(poller).getAverage()).isBetween(1.0, 1.2);
    }

    @Test
    void underStrictOrderNoStepAtAllTouchesTheQueuesBehindABacklog() {
        simulation.queue("busy", 3000);
        addEmptyQueues("lo", 100);

        assertThat(lanesInEachStep(new StrictPoller()).getMax()).isEqualTo(1);
    }

    @Test
    void theEndOfOneLongPollTouchesOnlyItsOwnQueue() {
        addEmptyQueues("q", 200);

        IntSummaryStatistics lanes = lanesInEachStep(new StrictPoller());

        assertThat(lanes.getMax()).isEqualTo(1);
        assertThat(lanes.getSum()).as("two polls of each queue").isEqualTo(400);
    }

    @Test
    void aPlugInPollerIsShownEveryQueue() {
        IntSummaryStatistics shown = new IntSummaryStatistics();
        simulation.poller = () -> queues -> {
            shown.accept(queues.size());
            return queues;
        };
        addEmptyQueues("hi", 3);
        simulation.queue("busy", 100);
        addEmptyQueues("lo", 3);
        simulation.start();
        simulation.drain();

        assertThat(shown.getMin()).isEqualTo(7);
    }

    @Test
    void statusGivesASleepingQueueItsPresentReason() {
        simulation.concurrency = 4;
        SimQueue hi = simulation.queue("hi", 0);
        SimQueue busy = simulation.queue("busy", 0);
        SimQueue lo = simulation.queue("lo", 0);
        Replica replica = simulation.start();
        simulation.time.runFor(3000);
        assertThat(replica.status(lo).reason()).isEqualTo("waiting for messages");

        busy.publish(1000);
        simulation.time.runFor(1000);
        assertThat(replica.status(hi).cause()).isEqualTo(Cause.SLOTS_BUSY);
        assertThat(replica.status(lo).reason()).isEqualTo("held behind busy, which has work");

        replica.setPaused(hi, true);
        assertThat(replica.status(hi).cause()).isEqualTo(Cause.PAUSED);
    }

    /** No lane sleeps under a plug-in poller, so one that keeps the config's order shows what should happen. */
    @ParameterizedTest
    @MethodSource("seeds")
    void sleepChangesNoStartNoCallAndNoStatus(long seed) {
        List<String> asleep = historyUnder(new StrictPoller(), seed);
        List<String> awake = historyUnder(queues -> queues, seed);

        for (int i = 0; i < awake.size(); i++) {
            assertThat(asleep.get(i)).isEqualTo(awake.get(i));
        }
    }

    private static List<String> historyUnder(Poller poller, long seed) {
        Random random = new Random(seed);
        Simulation run = new Simulation(seed);
        run.poller = () -> poller;
        run.concurrency = 4 + random.nextInt(8);
        run.answer = message -> message.id().endsWith("77") && message.attempt() == 1
                ? new Outcome.Busy("429", Duration.ZERO)
                : Outcome.done();
        for (int i = 0; i < 8; i++) {
            SimQueue queue = run.queue("q" + i, 0);
            switch (random.nextInt(8)) {
                case 0 -> queue.maxWait = Duration.ofSeconds(2);
                case 1 -> queue.reserved = 1;
                case 2 -> queue.maxConcurrency = 2;
                case 3 -> queue.preemptible = true;
                default -> {}
            }
        }
        Replica replica = run.start();
        List<String> history = new ArrayList<>();
        for (int round = 0; round < 40; round++) {
            run.time.runFor(1 + random.nextInt(2000));
            replica.status().queues().forEach(queue -> history.add(queue.name() + ": " + queue.reason()));
            run.queues.forEach(queue -> history.add(queue.name + ": " + queue.receiveCalls + " receives"));
            run.queues.get(random.nextInt(8)).publish(random.nextInt(4) == 0 ? 200 : 1);
        }
        run.jobs.forEach(job -> history.add(job.message.id() + " at " + job.startedAt));
        return history;
    }

    private void addEmptyQueues(String prefix, int count) {
        IntStream.range(0, count).forEach(i -> simulation.queue(prefix + i, 0));
    }

    /** Over ten seconds, once every queue has been looked at. */
    private IntSummaryStatistics lanesInEachStep(SparsePoller poller) {
        CountingPoller counting = new CountingPoller(poller);
        simulation.poller = () -> counting;
        simulation.concurrency = 8;
        simulation.start();
        simulation.time.runFor(4000);
        counting.reset();
        simulation.time.runFor(10_000);
        return counting.shown;
    }
}
