package io.github.prioritypubsub.internal.queue;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The rules for {@link Outgoing#idempotencyKey} that all brokers share. */
public final class IdempotencyKeys {
    private static final Pattern FORM = Pattern.compile("[!-~]{1,255}");

    private IdempotencyKeys() {}

    /** Returns a key that a user gave, or refuses it. */
    public static String checked(String key) {
        if (!FORM.matcher(key).matches()) {
            throw new BrokerException(
                    BrokerException.Kind.REFUSED,
                    "an idempotency key has 1 to 255 ASCII letters, digits and punctuation marks, and no space");
        }
        return key;
    }

    /**
     * The key for one message of a batch that was sent under {@code key}. It holds a space, so it cannot equal a user's
     * key.
     */
    public static @Nullable String ofPart(@Nullable String key, long position) {
        return key == null ? null : key + " " + position;
    }

    /** For a broker that takes the key as the message's id. */
    public static String asUuid(String key) {
        return UUID.nameUUIDFromBytes(key.getBytes(UTF_8)).toString();
    }

    /** Why a key is refused by {@code what}. */
    public static String unsupported(String what) {
        return what + " cannot drop a repeated publish, so it takes no idempotency key; publish without one, or to a"
                + " builtin, SQS FIFO or NATS queue";
    }
}
