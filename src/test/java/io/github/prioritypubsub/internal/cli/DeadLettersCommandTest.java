package io.github.prioritypubsub.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.prioritypubsub.api.Message;
import io.github.prioritypubsub.contract.Reader;
import io.github.prioritypubsub.internal.queue.DeadLetter;
import io.github.prioritypubsub.internal.queue.DeadLetterSink;
import io.github.prioritypubsub.internal.queue.Delivery;
import io.github.prioritypubsub.internal.queue.KeepsDeadLetters;
import io.github.prioritypubsub.internal.queue.Outgoing;
import io.github.prioritypubsub.internal.queue.QueueStats;
import io.github.prioritypubsub.testing.Json;
import io.github.prioritypubsub.testing.Product;
import io.github.prioritypubsub.testing.SqliteBroker;
import io.github.prioritypubsub.testing.TestBroker;
import io.github.prioritypubsub.testing.TestQueue;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The command, in this JVM, on a SQLite store. */
class DeadLettersCommandTest {
    @AutoClose
    private static final TestBroker BROKER = SqliteBroker.start();

    private final TestQueue queue = BROKER.newQueue("q");

    @TempDir
    Path directory;

    @Test
    void aLetterKeepsTheStartOfTheReplyAndItsTimeInItsQueueAndInATarget() {
        Instant before = Instant.now().minusSeconds(1);
        queue.publish("kept");
        kill(1, "no such\naccount " + "x".repeat(999));
        TestQueue target = BROKER.newQueue("dead");
        Message message = Message.builder("9", new byte[1]).queue("q").build();
        DeadLetterSink.to(target.address().publisher(target.clients()))
                .write(
                        new Delivery(message, "", 1),
                        DeadLetter.of(message, "HTTP 422", "no such\naccount " + "x".repeat(999), Instant.now()));

        for (TestQueue entry : List.of(queue, queue.with("dead_letter", target.name()))) {
            JsonNode letter = run(entry, "list", "--json").json().get(0);
            assertThat(letter.get("reason").asText()).isEqualTo("HTTP 422");
            assertThat(letter.get("reply").asText())
                    .startsWith("no such account x")
                    .hasSize(300);
            assertThat(Instant.parse(letter.get("dead_at").asText())).isBetween(before, Instant.now());
            assertThat(letter.get("attributes")).isEmpty();
            assertThat(run(entry, "list", "--reason", "SUCH acc").result()).contains("no such account");
        }
    }

    @Test
    void theJsonOfAListingHasEveryByteAndNothingThatDrivesATerminal() {
        queue.publish("a\u202E\u009B😀");
        kill(1, "");

        Cli listed = run(queue, "list", "--json");

        assertThat(listed.out()).doesNotContain("\u202E", "\u009B").endsWith("]\n");
        assertThat(listed.json().get(0).fieldNames())
                .toIterable()
                .startsWith("id", "attempts", "reason", "attributes", "body", "body_base64");
        assertThat(listed.json().at("/0/body").asText()).isEqualTo("a\u202E\u009B😀");
        assertThat(listed.json().at("/0/body_base64").asText()).isEqualTo("YeKArsKb8J+YgA==");
    }

    @Test
    void aPreviewEndsOnAWholeCharacter() {
        String shown = "x".repeat(59) + "😀";
        queue.publish(shown + "more");
        kill(1, "");

        assertThat(run(queue, "list").result()).contains(shown + "...");
    }

    @Test
    void filtersChooseTheLettersThatMeetThemAll() {
        TestQueue target = BROKER.newQueue("dead");
        TestQueue entry = queue.with("dead_letter", target.name());
        target.publish(List.of(
                noted("old", "acme", "HTTP 422", Instant.now().minusSeconds(7200)),
                noted("gone", "acme", "HTTP 410", Instant.now()),
                noted("theirs", "other", "HTTP 422", Instant.now()),
                noted("wanted", "acme", "HTTP 422", Instant.now())));

        assertThat(run(entry, "redrive", "--where", "tenant=acme", "--reason", "422", "--since", "1h", "--limit", "1")
                        .result())
                .isEqualTo("Returned 1 dead letter to q\n");

        try (Reader reader = new Reader(queue)) {
            assertThat(reader.take().message().text()).isEqualTo("wanted");
        }
        assertThat(run(entry, "list", "--id", "old", "--id", "theirs", "--limit", "2", "--json")
                        .json()
                        .findValuesAsText("body"))
                .containsExactly("old", "theirs");
    }

    @Test
    void aPurgeAsksFirstAndDeletesOnlyTheChosenLetters() {
        queue.publish("a", "b", "c", "alive");
        kill(3, "");
        String second = run(queue, "list", "--json").json().at("/1/id").asText();

        assertThat(run(queue, "purge").err()).contains("Delete all dead letters of q?", "nothing was changed");
        assertThat(run(queue, "purge", "--dry-run").result()).isEqualTo("Would delete 3 dead letters of q\n");
        assertThat(run(queue, "purge", "--id", second, "-y", "--json").json())
                .isEqualTo(Json.parse("{\"queue\": \"q\", \"count\": 1, \"dry_run\": false}"));
        Cli again = run(queue, "purge", "--id", second, "-y");
        assertThat(again.status()).isOne();
        assertThat(again.err()).contains("no dead letter with the id");
        assertThat(run(queue, "list", "--id", second).result()).isEqualTo("q has no dead letters that match\n");
        assertThat(run(queue, "list", "--json").json().findValuesAsText("body")).containsExactly("a", "c");

        assertThat(run(queue, "purge", "-y").result()).isEqualTo("Deleted 2 dead letters of q\n");
        assertThat(queue.stats()).isEqualTo(new QueueStats(1L, 0L, 0L, 0L, 0L));
    }

    @ParameterizedTest
    @ValueSource(strings = {"--where=tenant", "--where==x", "--reason=", "--since=soon", "--limit=0"})
    void aFaultyFilterDeletesNothing(String option) {
        queue.publish("a");
        kill(1, "");

        Cli refused = run(queue, "purge", "-y", option);

        assertThat(refused.status()).isEqualTo(2);
        assertThat(refused.err()).contains(option.substring(0, option.indexOf('=')));
        assertThat(queue.stats().dead()).isOne();
    }

    @Test
    void aRedriveIntoAQueueThatFillsSaysHowManyMoved() {
        queue.fill("m", 3);
        kill(3, "");
        new Reader(queue.with("max_length", 2)).close();

        Cli redrive = run(queue, "redrive");

        assertThat(redrive.status()).isOne();
        assertThat(redrive.out()).isEqualTo("Returned 2 dead letters to q\n");
        assertThat(redrive.err()).contains("partial", "is full");
    }

    @Test
    void aDryRunThatAnOrderedGroupHoldsUpSaysAtLeast() {
        TestQueue target = BROKER.newQueue("dead");
        target.publish(Collections.nCopies(35, Outgoing.of(new byte[1]).withGroup("one")));

        Cli counted = run(queue.with("dead_letter", target.name()), "redrive", "--dry-run");

        assertThat(counted.status()).isOne();
        assertThat(counted.out()).startsWith("Would return at least 1 ");
        assertThat(counted.err()).contains("keeps groups in order");
    }

    @Test
    @Tag("slow")
    void aListingOfWholeLettersEndsAt16MiBAndSaysSo() {
        queue.publish(Collections.nCopies(
                18, Outgoing.of(new byte[1]).withAttributes(Map.of("k", "v".repeat(1_000_000)))));
        kill(18, "");

        Cli whole = run(queue, "list", "--json");

        assertThat(whole.status()).isOne();
        assertThat(Json.parse(whole.out())).hasSize(17);
        assertThat(whole.err()).contains("partial", "16 MiB");
        assertThat(run(queue, "list").result().lines().skip(1)).hasSize(18);
    }

    private static Outgoing noted(String id, String tenant, String reason, Instant at) {
        return Outgoing.of(id.getBytes(UTF_8))
                .withAttributes(Map.of(
                        "tenant",
                        tenant,
                        "dead_letter_id",
                        id,
                        "dead_letter_reason",
                        reason,
                        "dead_letter_at",
                        at.toString()));
    }

    private void kill(int count, String reply) {
        DeadLetterSink sink = ((KeepsDeadLetters) queue.address()).deadLetterSink(queue.clients());
        try (Reader reader = new Reader(queue)) {
            reader.take(count)
                    .forEach(delivery ->
                            sink.write(delivery, DeadLetter.of(delivery.message(), "HTTP 422", reply, Instant.now())));
        }
    }

    private Cli run(TestQueue entry, String command, String... options) {
        Path config = Product.write(
                directory,
                Json.with(
                        BROKER.sections(),
                        "queues",
                        Json.object("config", List.of(entry.with("label", "q").entry()))));
        return Cli.run(
                config,
                Stream.concat(Stream.of("dead-letters", command, "q"), Stream.of(options))
                        .toArray(String[]::new));
    }
}
