package io.github.prioritypubsub.internal.processor.transport;

import java.io.IOException;
import java.time.Duration;
import okio.BufferedSource;
import okio.Okio;

/** How much of a reply's body is read. */
public enum BodyWanted {
    NONE,
    /** What arrives within a moment, to explain a failure. */
    START,
    /** All of it, up to 1 MiB and the request's timeout. */
    WHOLE;

    static final int LONGEST_BODY = 1 << 20;

    private static final int START_BYTES = 8192;
    private static final Duration START_WAIT = Duration.ofMillis(250);

    Reply read(Reply head, Exchange exchange) throws IOException {
        if (this == NONE) {
            return head;
        }
        BufferedSource source = Okio.buffer(Okio.source(exchange.body()));
        if (this == WHOLE) {
            return read(head, source, LONGEST_BODY);
        }
        Alarm patience = Alarm.after(START_WAIT, exchange::cancel);
        try (patience) {
            return read(head, source, START_BYTES);
        }
    }

    private static Reply read(Reply head, BufferedSource source, int most) {
        boolean whole;
        try {
            whole = !source.request(most + 1L);
        } catch (IOException unfinished) {
            whole = false;
        }
        return new Reply(
                head.status(), head.headers(), source.getBuffer().snapshot().toByteArray(), whole);
    }
}
