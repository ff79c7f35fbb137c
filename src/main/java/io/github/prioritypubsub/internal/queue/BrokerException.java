package io.github.prioritypubsub.internal.queue;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** A failed broker call. Its message is shown to people: it says what to do, and holds no secret or message body. */
public class BrokerException extends RuntimeException {
    private final Kind kind;

    public enum Kind {
        /** The broker is away, slow or throttling. Waiting may help. */
        UNAVAILABLE,
        /** Credentials are missing or lack a right. The daemon keeps trying, since both can change under it. */
        DENIED,
        /** The queue does not exist. Fails start-up. */
        MISSING,
        /** The broker cannot do what was asked, or the request is past its limits. Fails start-up. */
        REFUSED,
        /** The queue is at its {@code max_length}, or the disk is full. */
        FULL
    }

    public BrokerException(Kind kind, String message) {
        this(kind, message, null);
    }

    public BrokerException(Kind kind, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.kind = kind;
    }

    /** For people: a broker's message as it is, and any other failure with its class. */
    public static String describe(Throwable failure) {
        return failure instanceof BrokerException known ? known.getMessage() : failure.toString();
    }

    public Kind kind() {
        return kind;
    }

    @Override
    public String getMessage() {
        return requireNonNull(super.getMessage());
    }
}
