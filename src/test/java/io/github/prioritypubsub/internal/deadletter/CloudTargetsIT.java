package io.github.prioritypubsub.internal.deadletter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.prioritypubsub.api.Message;
import io.github.prioritypubsub.contract.Letters;
import io.github.prioritypubsub.contract.Reader;
import io.github.prioritypubsub.internal.broker.pubsub.PubSubTestBroker;
import io.github.prioritypubsub.internal.broker.sqs.SqsProxy;
import io.github.prioritypubsub.internal.broker.sqs.SqsTestBroker;
import io.github.prioritypubsub.internal.daemon.Config;
import io.github.prioritypubsub.internal.deadletter.DeadLetterTarget.SharedWith;
import io.github.prioritypubsub.internal.queue.Outgoing;
import io.github.prioritypubsub.internal.queue.Release;
import io.github.prioritypubsub.testing.Json;
import io.github.prioritypubsub.testing.Roughness;
import io.github.prioritypubsub.testing.TestQueue;
import io.github.prioritypubsub.testing.Wait;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Targets on SQS and Pub/Sub, which answer roughly and have rules of their own. */
@Execution(ExecutionMode.CONCURRENT)
class CloudTargetsIT {
    @AutoClose
    private static final SqsTestBroker SQS = SqsTestBroker.start();

    @AutoClose
    private static final PubSubTestBroker PUBSUB = PubSubTestBroker.start();

    @Test
    void theTargetOfAQueuesOwnRedrivePolicyIsReadWithoutAnotherQueuesLetters() {
        TestQueue target = SQS.newQueue("own");
        TestQueue mine = SQS.newQueueWithRedrive("mine", 1, target);
        TestQueue theirs = SQS.newQueueWithRedrive("theirs", 1, target);
        exhaust(mine, target, 1);
        exhaust(theirs, target, 2);
        String config = Json.write(Json.object("queues", Json.object("config", List.of(mine.entry()))));
        Letters letters = Letters.of(Config.parse(config, Map.of())
                .queues()
                .get(0)
                .findDeadLetters(mine.clients())
                .orElseThrow());

        assertThat(letters.list(9)).map(letter -> letter.message().text()).containsExactly(mine.name());
        assertThat(letters.redrive(LetterFilter.ALL, 9)).isOne();

        assertThat(List.of(
                        mine.stats().ready(),
                        theirs.stats().ready(),
                        target.stats().ready()))
                .containsExactly(1L, 0L, 1L);
        assertThat(TargetDeadLetters.movedByBroker("own", target.address(), target.clients()))
                .isEmpty();
    }

    @Test
    void aPurgeOfARedrivePolicysTargetSparesThatQueuesOwnWork() {
        TestQueue target = SQS.newQueue("low");
        TestQueue mine = SQS.newQueueWithRedrive("mine", 1, target);
        target.publish("work");
        exhaust(mine, target, 2);
        Letters letters = Letters.of(TargetDeadLetters.movedByBroker("mine", mine.address(), mine.clients())
                .orElseThrow());

        SweepResult result = letters.all().purge(LetterFilter.ALL, 9, () -> {});

        assertThat(result.count()).isOne();
        assertThat(result.partial().orElseThrow()).contains("1 of its messages names no queue");
        try (Reader reader = new Reader(target)) {
            assertThat(reader.take().message().text()).isEqualTo("work");
        }
    }

    @Test
    void theTargetOfASubscriptionsOwnDeadLetterPolicyIsRedrivenWithoutAnotherQueuesLetters() {
        TestQueue target = PUBSUB.newQueue("own");
        TestQueue mine = PUBSUB.newQueueWithRedrive("mine", 5, target);
        for (TestQueue queue : List.of(PUBSUB.newQueueWithRedrive("theirs", 5, target), mine)) {
            queue.publish(queue.name());
            try (Reader reader = new Reader(queue)) {
                for (int attempt = 1; attempt <= 5; attempt++) {
                    reader.release(Release.untried(reader.take()));
                }
            }
        }
        Letters letters = Letters.of(TargetDeadLetters.movedByBroker("mine", mine.address(), mine.clients())
                .orElseThrow());

        assertThat(letters.redrive(LetterFilter.ALL, 1)).isOne();

        try (Reader reader = new Reader(mine)) {
            assertThat(reader.take().message().text()).isEqualTo(mine.name());
        }
    }

    @Test
    void aTargetWithAReceiveLimitOfItsOwnIsEmptiedButNotLookedAt() {
        TestQueue origin = SQS.newQueue("origin");
        TestQueue target = SQS.newQueueWithRedrive("limited", 1, SQS.newQueue("beyond"));
        target.fill("m", 3);
        Letters letters = Letters.in(target, SharedWith.NONE, "jobs", origin);

        assertThatThrownBy(() -> letters.list(9)).hasMessageContaining("could cost it a dead letter");
        assertThatThrownBy(() -> letters.redrive(Letters.withIds("1"), 9)).hasMessageContaining("no filter is safe");
        assertThat(letters.redrive(LetterFilter.ALL, 1)).isOne();
        assertThat(letters.redrive(LetterFilter.ALL, 9)).isEqualTo(2);
    }

    @Test
    void aLetterThatItsQueueCannotCarryHoldsUpNoOther() {
        TestQueue origin = SQS.newQueue("origin");
        TestQueue target = PUBSUB.newQueue("binary");
        target.publish(List.of(Outgoing.of(new byte[] {0}), Outgoing.of("text".getBytes(UTF_8))));

        SweepResult result =
                Letters.in(target, SharedWith.NONE, "jobs", origin).all().redrive(LetterFilter.ALL, 1, () -> {});

        assertThat(result.count()).isOne();
        assertThat(result.partial().orElseThrow()).contains("refused 1 of them", "control characters");
    }

    @Test
    void aGroupSurvivesATargetThatKeepsNone() {
        TestQueue origin = SQS.newOrderedQueue("origin").orElseThrow();
        TestQueue target = SQS.newQueue("standard");
        Letters.write(
                target,
                Message.builder("1", "m".getBytes(UTF_8))
                        .queue("jobs")
                        .group("order-7")
                        .build(),
                "HTTP 422");

        assertThat(Letters.in(target, SharedWith.NONE, "jobs", origin).redrive(LetterFilter.ALL, 1))
                .isOne();

        try (Reader reader = new Reader(origin)) {
            assertThat(reader.take().message().group()).contains("order-7");
        }
    }

    @Test
    void shortAndFalselyEmptyAnswersLeaveAListingWhole() {
        TestQueue target = SQS.newQueue("rough");
        target.fill("m", 30);
        try (SqsProxy proxy =
                new SqsProxy(SQS).rough(new Roughness(7).batches(1, 5).falseEmpties(0.2))) {
            assertThat(Letters.in(proxy.route(target), SharedWith.NONE, "jobs", target)
                            .list(99))
                    .hasSize(30);
        }
    }

    @Test
    @Tag("slow")
    void slowPullsLeaveAListingWhole() {
        try (PubSubTestBroker slow = PubSubTestBroker.start()) {
            TestQueue target = slow.newQueue("slow");
            target.fill("m", 4);
            slow.server().rough(new Roughness(7).batches(2, 2)).hook(call -> {
                if (call.method().equals("Pull")) {
                    Thread.sleep(1500);
                }
                return null;
            });

            assertThat(Letters.in(target, SharedWith.NONE, "jobs", target).list(99))
                    .hasSize(4);
        }
    }

    /** Has SQS move one message, whose body is the queue's name, to the target. */
    private static void exhaust(TestQueue queue, TestQueue target, long thenInTarget) {
        queue.publish(queue.name());
        try (Reader reader = new Reader(queue)) {
            reader.release(Release.untried(reader.take()));
            Wait.await().until(() -> reader.poll().isEmpty() && target.stats().ready() == thenInTarget);
        }
    }
}
