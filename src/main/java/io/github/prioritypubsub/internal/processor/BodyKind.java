package io.github.prioritypubsub.internal.processor;

import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import io.github.prioritypubsub.internal.queue.Utf8;

/** What a message's bytes are. Found by reading them as a stream, so that a large body is not copied. */
enum BodyKind {
    BINARY("application/octet-stream"),
    TEXT("text/plain"),
    JSON("application/json"),
    /** A JSON object with the members that make it a structured CloudEvent. */
    CLOUD_EVENT("application/json");

    private final String contentType;

    BodyKind(String contentType) {
        this.contentType = contentType;
    }

    static BodyKind of(byte[] body) {
        if (!Utf8.isValid(body)) {
            return BINARY;
        }
        try {
            return JsonText.stringMembers(body, EventAttributes.REQUIRED)
                    .map(found -> found.containsAll(EventAttributes.REQUIRED) ? CLOUD_EVENT : JSON)
                    .orElse(TEXT);
        } catch (StreamConstraintsException tooDeepForParsers) {
            return TEXT;
        }
    }

    String contentType() {
        return contentType;
    }
}
