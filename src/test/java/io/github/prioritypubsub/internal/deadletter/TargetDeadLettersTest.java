package io.github.prioritypubsub.internal.deadletter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.prioritypubsub.api.Message;
import io.github.prioritypubsub.contract.Letters;
import io.github.prioritypubsub.contract.Reader;
import io.github.prioritypubsub.internal.deadletter.DeadLetterTarget.SharedWith;
import io.github.prioritypubsub.internal.memory.MemoryBudget;
import io.github.prioritypubsub.internal.queue.DeadLetter;
import io.github.prioritypubsub.internal.queue.KeepsDeadLetters;
import io.github.prioritypubsub.internal.queue.Outgoing;
import io.github.prioritypubsub.testing.SqliteBroker;
import io.github.prioritypubsub.testing.TestBroker;
import io.github.prioritypubsub.testing.TestQueue;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The reading of a target, with the built-in store as its broker. */
class TargetDeadLettersTest {
    @AutoClose
    private static final TestBroker BROKER = SqliteBroker.start();

    private final TestQueue origin = BROKER.newQueue("origin");
    private final TestQueue target = BROKER.newQueue("dead");

    @Test
    void aLetterWithOnlyTheFirstFourNotesReadsWhole() {
        target.publish(List.of(text("old")
                .withAttributes(Map.of(
                        "k", "v",
                        "dead_letter_queue", "jobs",
                        "dead_letter_reason", "HTTP 422",
                        "dead_letter_id", "41",
                        "dead_letter_attempts", "3"))));

        DeadLetter letter = letters(SharedWith.OTHER_LETTERS).list(1).get(0);

        assertThat(letter.message().text()).isEqualTo("old");
        assertThat(letter.message().attributes()).isEqualTo(Map.of("k", "v"));
        assertThat(letter)
                .isEqualTo(new DeadLetter(
                        letter.message(),
                        "jobs",
                        "41",
                        3,
                        "HTTP 422",
                        "",
                        letter.message().publishedAt().orElseThrow()));
    }

    @Test
    void passingOverOthersLettersTakesMemoryForTheirReceiptsOnly() {
        MemoryBudget budget = new MemoryBudget(256 << 10);
        target.publish(Collections.nCopies(100, marked("other", new byte[10_000])));
        target.publish(List.of(marked("jobs", new byte[1])));

        assertThat(within(budget, SharedWith.OTHER_LETTERS).redrive(LetterFilter.ALL, 1))
                .isOne();

        assertThat(budget.used()).isZero();
        assertThat(target.stats().ready()).isEqualTo(100);
    }

    @Test
    void moreReceiptsThanFitMakeTheAnswerPartialButARedriveOfAnyNumberFits() {
        MemoryBudget budget = new MemoryBudget(256 << 10);
        target.fill("m", 400);
        Letters letters = within(budget, SharedWith.NONE);

        SweepResult counted = letters.all().count(LetterFilter.ALL, 999, () -> {});

        assertThat(counted.partial().orElseThrow()).contains("fill the memory");
        assertThat(letters.redrive(LetterFilter.ALL, 400)).isEqualTo(400);
    }

    @Test
    void aLetterThatIsTooLargeIsReportedAndTheOthersAreListed() {
        MemoryBudget budget = new MemoryBudget(256 << 10);
        List<Outgoing> messages = List.of(text("before"), Outgoing.of(new byte[100_000]), text("after"));
        target.publish(messages);
        origin.publish(messages);
        KeepsDeadLetters keeper = (KeepsDeadLetters) origin.address();
        try (Reader reader = new Reader(origin)) {
            reader.take(3)
                    .forEach(delivery -> keeper.deadLetterSink(origin.clients())
                            .write(delivery, DeadLetter.of(delivery.message(), "HTTP 422", "", Instant.now())));
        }
        Letters inPlace = new Letters(new QueueLetters(List.of(keeper.deadLetters(origin.clients())), budget));

        for (Letters letters : List.of(within(budget, SharedWith.NONE), inPlace)) {
            LetterListing listing = letters.list(LetterFilter.ALL, 9);

            assertThat(listing.letters())
                    .map(listed -> listed.letter().message().text())
                    .containsExactly("before", "after");
            assertThat(listing.partial().orElseThrow()).contains("has 100000 bytes", "a heap of 25 MiB");
        }
        assertThat(target.stats().ready()).isEqualTo(3);
    }

    @Test
    void messagesThatNameNoQueueMakeAnAnswerPartialOnlyWhereTheyCouldBeLetters() {
        target.publish("unmarked");

        assertThat(letters(SharedWith.NONE).list(1)).hasSize(1);
        assertThat(letters(SharedWith.OWN_WORK).list(1)).isEmpty();
        assertThat(letters(SharedWith.OTHER_LETTERS)
                        .list(LetterFilter.ALL, 1)
                        .partial()
                        .orElseThrow())
                .contains("1 of its messages names no queue");
    }

    @Test
    void aRedriveEndsThoughEachLetterComesBack() {
        target.fill("m", 3);

        SweepResult result = letters(SharedWith.NONE)
                .all()
                .redrive(
                        LetterFilter.ALL,
                        999,
                        () -> Letters.write(
                                target,
                                Message.builder("again", new byte[1])
                                        .queue("jobs")
                                        .build(),
                                "HTTP 422"));

        assertThat(result).isEqualTo(new SweepResult(3, Optional.empty(), Set.of()));
        assertThat(target.stats().ready()).isEqualTo(3);
    }

    @Test
    @Tag("slow")
    void lettersThatStayAreHiddenForLongerThanTheirLease() {
        target.fill("m", 2);
        AtomicBoolean first = new AtomicBoolean(true);

        SweepResult result = Letters.in(target.withLease(3), SharedWith.NONE, "jobs", origin)
                .all()
                .count(LetterFilter.ALL, 2, () -> {
                    if (!first.getAndSet(false)) {
                        try (Reader other = new Reader(target.withLease(3))) {
                            other.expectNothingFor(Duration.ofSeconds(4));
                        }
                    }
                });

        assertThat(result.count()).isEqualTo(2);
    }

    @Test
    @Tag("slow")
    void aFewLettersAreFoundBehindTenThousandOfAnotherQueue() {
        target.publish(Collections.nCopies(10_500, marked("other", new byte[1])));
        target.publish(Collections.nCopies(5, marked("jobs", new byte[1])));

        assertThat(letters(SharedWith.OTHER_LETTERS).redrive(LetterFilter.ALL, Long.MAX_VALUE))
                .isEqualTo(5);

        assertThat(List.of(origin.stats().ready(), target.stats().ready())).containsExactly(5L, 10_500L);
    }

    private Letters letters(SharedWith sharedWith) {
        return Letters.in(target, sharedWith, "jobs", origin);
    }

    private Letters within(MemoryBudget budget, SharedWith sharedWith) {
        DeadLetterTarget place = new DeadLetterTarget("dead", target.address(), sharedWith);
        return new Letters(new QueueLetters(
                List.of(new TargetDeadLetters("jobs", origin.address(), place, origin.clients())), budget));
    }

    private static Outgoing text(String body) {
        return Outgoing.of(body.getBytes(UTF_8));
    }

    private static Outgoing marked(String queue, byte[] body) {
        return Outgoing.of(body).withAttributes(Map.of("dead_letter_queue", queue));
    }
}
