package io.github.prioritypubsub.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.prioritypubsub.internal.engine.ledger.HeldMessage;
import io.github.prioritypubsub.internal.engine.ledger.Ledger;
import io.github.prioritypubsub.internal.engine.step.Notice;
import io.github.prioritypubsub.internal.engine.step.QueueState;
import io.github.prioritypubsub.internal.queue.Limits;
import java.util.List;
import java.util.LongSummaryStatistics;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Running short of memory and descriptors. Times are virtual. */
class ResourceSimulationTest {
    private static final int MIB = 1 << 20;

    private final Simulation simulation = new Simulation(1);

    @BeforeEach
    void smallContainer() {
        simulation.concurrency = 16;
        simulation.memoryBytes = 60 * MIB;
    }

    @Test
    void largeMessagesRunFewerAtATimeAndStatusSaysWhy() {
        simulation.jobMillis = message -> 1000;
        SimQueue queue = simulation.queue("q", 0);
        queue.batchSize = () -> 1;
        queue.bodyBytes = 6 * MIB;
        queue.publish(30);
        Replica replica = simulation.start();
        simulation.time.runFor(2500);

        assertThat(replica.status(queue).running()).isEqualTo(3);
        assertThat(replica.status(queue).state()).isEqualTo(QueueState.NO_FREE_MEMORY);
        assertThat(replica.status(queue).reason()).contains("60 MiB");
        assertThat(simulation.notices).extracting(Notice::event).containsExactly(Notice.Event.MEMORY_FULL);
        simulation.drain();
        assertThat(simulation.jobs).hasSize(30).allMatch(job -> job.message.attempt() == 1);
        simulation.time.runFor(1000);
        assertThat(replica.heldBytes()).isZero();
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5})
    void aMixOfSizesOnSeveralQueuesDrainsWithinTheBudgetAndSpendsNoAttempt(long seed) {
        simulation.random.setSeed(seed);
        for (String name : List.of("hi", "mid", "lo")) {
            simulation.queue(name, 0).batchBytes = 20 * MIB;
        }
        Replica replica = simulation.start();
        for (int round = 0; round < 60; round++) {
            SimQueue queue = simulation.queues.get(simulation.random.nextInt(3));
            queue.bodyBytes = simulation.random.nextInt(2 << simulation.random.nextInt(24));
            queue.publish(1 + simulation.random.nextInt(queue.bodyBytes > MIB ? 4 : 50));
            for (int millis = simulation.random.nextInt(300); millis > 0; millis -= 5) {
                simulation.time.runFor(5);
                assertThat(replica.heldBytes()).isLessThanOrEqualTo(simulation.memoryBytes);
            }
        }
        simulation.drain();

        assertThat(simulation.jobs).allMatch(job -> job.message.attempt() == 1);
        assertThat(simulation.startOrder()).doesNotHaveDuplicates();
    }

    @Test
    void smallMessagesKeepTheirFullBatchesAfterALargeOne() {
        SimQueue queue = simulation.queue("q", 0);
        queue.bodyBytes = 16 * MIB;
        queue.publish(1);
        queue.bodyBytes = 100;
        queue.publish(5000);
        simulation.start();
        simulation.drain();

        assertThat(queue.receiveCalls).isLessThan(550);
    }

    @ParameterizedTest
    @CsvSource({"12,8", "30,10", "100,100"})
    void noReceiveBeginsWhilePrefetchIsAtItsCapHoweverSizesVary(int smallRun, int largeRun) {
        simulation.memoryBytes = 4096L * MIB;
        simulation.concurrency = 64;
        simulation.jobMillis = message -> 20;
        SimQueue queue = simulation.queue("q", 0);
        while (queue.published < 2000) {
            queue.bodyBytes = 1024;
            queue.publish(smallRun);
            queue.bodyBytes = MIB;
            queue.publish(largeRun);
        }
        Replica replica = simulation.start();
        Lane lane = replica.scheduler.lanes().iterator().next();

        LongSummaryStatistics prefetched = new LongSummaryStatistics();
        while (queue.published > simulation.jobs.size() + lane.buffered()) {
            int calls = queue.receiveCalls;
            if (simulation.time.runUntil(() -> queue.receiveCalls > calls, 100)) {
                prefetched.accept(lane.ledger().cost(HeldMessage.Stage.BUFFERED) / Ledger.COPIES);
            }
        }

        assertThat(prefetched.getMax()).isBetween(32L * MIB, 64L * MIB);
    }

    @Test
    void aLowQueuesBufferDoesNotKeepMemoryFromALargeUrgentBacklog() {
        simulation.concurrency = 2;
        SimQueue hi = simulation.queue("hi", 0);
        SimQueue lo = simulation.queue("lo", 0);
        lo.receiveLimit = Limits.Receives.UNKNOWN;
        lo.bodyBytes = MIB;
        lo.publish(500);
        hi.batchSize = () -> 1;
        hi.bodyBytes = 18 * MIB;
        simulation.start();
        simulation.runUntilJobs(50);
        hi.publish(20);

        assertThat(simulation.time.runUntil(() -> hi.size() == 0, 4000)).isTrue();
    }

    @Test
    void aMessageThatCanNeverFitIsHeldAndReportedWhileTheRestFlow() {
        SimQueue queue = simulation.queue("q", 3);
        queue.receiveLimit = 3;
        queue.bodyBytes = 48 * MIB;
        queue.publish(1);
        queue.bodyBytes = 0;
        queue.publish(100);
        Replica replica = simulation.start();
        simulation.time.runFor(600_000);

        assertThat(queue.size()).isEqualTo(1);
        assertThat(queue.mostReceives()).isEqualTo(1);
        assertThat(replica.heldBytes()).isLessThan(1000);
        assertThat(replica.status(queue).waiting().oversized()).singleElement().satisfies(message -> {
            assertThat(message.id()).isEqualTo("q-3");
            assertThat(message.heapBytes() / MIB).isEqualTo(312);
        });
        assertThat(simulation.notices)
                .singleElement()
                .extracting(Notice::text)
                .asString()
                .contains("q-3", "313 MiB");

        replica.stop();
        assertThat(simulation.time.runUntil(replica.scheduler::ended, 6000)).isTrue();
        assertThat(queue.visible()).isEqualTo(1);
    }

    @Test
    void aMessageThatCanNeverFitStopsItsOwnGroupOnly() {
        SimQueue queue = simulation.queue("q", 0);
        queue.publish(1, i -> "stopped");
        queue.bodyBytes = 48 * MIB;
        queue.publish(1, i -> "stopped");
        queue.bodyBytes = 0;
        queue.publish(2, i -> i == 0 ? "stopped" : "other");
        simulation.start();
        simulation.time.runFor(60_000);

        assertThat(simulation.startOrder()).containsExactly("q-0", "q-3");
    }

    @Test
    void runningOutOfDescriptorsLowersTheConcurrencyAndBlamesNoSubscriber() {
        simulation.concurrency = 300;
        simulation.descriptors = 80;
        simulation.jobMillis = message -> 200;
        SimQueue queue = simulation.queue("q", 3000);
        Replica replica = simulation.start();
        simulation.time.runFor(3000);

        assertThat(replica.status(queue).running()).isBetween(40, 80);
        assertThat(replica.status(queue).reason()).contains("ulimit -n");
        simulation.drain();
        assertThat(simulation.jobs).hasSize(3000).allMatch(job -> job.message.attempt() == 1);
        assertThat(simulation.notices).extracting(Notice::event).containsOnly(Notice.Event.HOST_LIMIT);

        simulation.descriptors = Integer.MAX_VALUE;
        simulation.time.runFor(600_000);
        queue.publish(3000);
        simulation.time.runFor(1000);
        assertThat(replica.status(queue).running()).isEqualTo(300);
    }

    @Test
    void aReserveLeavesOneSlotWhereTheHostAllowsFewerThanWereReserved() {
        simulation.queue("hi", 0).reserved = 8;
        SimQueue lo = simulation.queue("lo", 100);
        Replica replica = simulation.start();
        replica.step(step -> replica.scheduler.hostCarries(4, "raise it", step));
        simulation.runUntilJobs(50);

        assertThat(replica.status(lo).running()).isEqualTo(1);
    }
}
