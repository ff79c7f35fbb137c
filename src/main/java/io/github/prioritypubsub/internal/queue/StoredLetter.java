package io.github.prioritypubsub.internal.queue;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.prioritypubsub.api.Message;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;

/**
 * A dead letter that a scan has found. Each action works only during the visit, and returns false if another reader
 * took the letter first.
 *
 * @param key the same in every scan, and shared only by letters that are alike in every byte. An id would not do, since
 *     a producer may repeat one or give none.
 * @param redrive returns it to its queue with a fresh attempt count, and only then removes it
 */
public record StoredLetter(String key, DeadLetter letter, BooleanSupplier redrive, BooleanSupplier delete) {
    /** Sixteen hexadecimal digits that stand for a message's content and for {@code origin}, such as its id. */
    public static String keyOf(String origin, Message message) {
        MessageDigest digest = sha256();
        List<String> texts = new ArrayList<>(
                List.of(origin, message.publishedAt().map(Instant::toString).orElse("")));
        new TreeMap<>(message.attributes()).forEach((name, value) -> Collections.addAll(texts, name, value));
        texts.forEach(text -> digest.update((text.length() + ":" + text).getBytes(UTF_8)));
        return HexFormat.of().formatHex(digest.digest(message.body()), 0, 8);
    }

    private static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
