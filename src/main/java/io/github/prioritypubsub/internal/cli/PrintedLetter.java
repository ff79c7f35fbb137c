package io.github.prioritypubsub.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import io.github.prioritypubsub.api.Message;
import io.github.prioritypubsub.internal.config.Wording;
import io.github.prioritypubsub.internal.deadletter.ListedLetter;
import io.github.prioritypubsub.internal.queue.DeadLetter;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A dead letter as {@code dead-letters list} prints it. {@code bodyBase64} has the exact bytes. {@code body} is the same
 * as text, and is decoded only while it is printed, to save memory.
 */
@JsonPropertyOrder({"id", "attempts", "reason", "attributes", "body", "body_base64"})
@SuppressWarnings("ArrayRecordComponent") // Bodies are large, and are never compared.
record PrintedLetter(
        String id,
        int attempts,
        String reason,
        Map<String, String> attributes,
        byte[] bodyBase64,
        String key,
        String reply,
        @Nullable String deadAt) {
    private static final int PREVIEW = 60;

    static PrintedLetter of(ListedLetter listed) {
        DeadLetter letter = listed.letter();
        return new PrintedLetter(
                listed.id(),
                letter.attempts(),
                letter.reason(),
                new TreeMap<>(letter.message().attributes()),
                letter.message().body(),
                listed.key(),
                letter.reply(),
                Objects.toString(letter.at(), null));
    }

    @JsonProperty
    String body() {
        return new String(bodyBase64, UTF_8);
    }

    static void printTable(List<PrintedLetter> letters, Console console) {
        console.table(
                List.of("ID", "ATTEMPTS", "REASON", "BODY", "DEAD AT", "REPLY"),
                letters.stream()
                        .map(letter -> Arrays.<@Nullable Object>asList(
                                letter.id(),
                                letter.attempts(),
                                letter.reason(),
                                preview(letter.body()),
                                letter.deadAt(),
                                letter.reply().isEmpty() ? null : preview(letter.reply())))
                        .toList());
    }

    /** Enough of a message for its preview, at up to four bytes a character. */
    static Message abridged(Message message) {
        return Message.builder(
                        message.id(), Arrays.copyOf(message.body(), Math.min(message.body().length, 4 * (PREVIEW + 1))))
                .build();
    }

    private static String preview(String text) {
        return Wording.cut(text, PREVIEW, "...");
    }
}
