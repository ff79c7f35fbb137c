package io.github.prioritypubsub.internal.server;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import io.javalin.http.Context;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Objects;

/** JSON in and out. */
public final class JsonBodies {
    private static final int MAX_DEPTH = 64;

    /** A tree takes many times the bytes of its text, so the body limit alone would not bound it. */
    private static final int MAX_TOKENS = 100_000;

    private static final ObjectMapper MAPPER = new ObjectMapper(JsonFactory.builder()
                    .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
                    .disable(StreamWriteFeature.AUTO_CLOSE_TARGET, StreamWriteFeature.FLUSH_PASSED_TO_STREAM)
                    .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxNestingDepth(MAX_DEPTH)
                            .maxTokenCount(MAX_TOKENS)
                            .build())
                    .build())
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE);

    private JsonBodies() {}

    /** The request's body as a tree; a missing node if it is empty. */
    public static JsonNode read(Context context) throws IOException {
        byte[] body = RequestBodies.read(context);
        RequestMemory.of(context).take(JsonCost.of(body, MAX_TOKENS));
        try {
            return MAPPER.readTree(body);
        } catch (StreamConstraintsException e) {
            throw ApiException.invalid("the JSON is past a limit: " + MAX_DEPTH + " levels, " + MAX_TOKENS
                    + " tokens, or a key's or number's length");
        } catch (JsonProcessingException e) {
            JsonLocation at = Objects.requireNonNullElse(e.getLocation(), JsonLocation.NA);
            throw ApiException.invalid("the body is not valid JSON, or repeats a key, at line " + at.getLineNr()
                    + ", column " + at.getColumnNr());
        }
    }

    /** Like {@link #reply} with 200, but keeps no copy of a large value. Returns false if the client has gone. */
    public static boolean stream(Context context, Object value) {
        Transfer transfer = Transfer.begin(context);
        try (transfer) {
            return write(context, value);
        }
    }

    /**
     * Like {@link #stream}, for a value that is charged to its request. A small one needs no {@link Transfer}, so it is
     * never refused.
     */
    public static boolean streamCharged(Context context, Object value) {
        return RequestMemory.of(context).isSmall() ? write(context, value) : stream(context, value);
    }

    private static boolean write(Context context, Object value) {
        context.contentType("application/json");
        try {
            MAPPER.writeValue(context.res().getOutputStream(), value);
            return true;
        } catch (IOException gone) {
            return false;
        }
    }

    /** Answers with maps, lists and records, the last with their components in snake case. */
    public static void reply(Context context, int status, Object value) {
        try {
            context.status(status).contentType("application/json").result(MAPPER.writeValueAsBytes(value));
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }
}
