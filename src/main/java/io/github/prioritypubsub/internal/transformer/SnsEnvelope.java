package io.github.prioritypubsub.internal.transformer;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import io.github.prioritypubsub.api.Message;
import io.github.prioritypubsub.api.Transformer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/**
 * The {@code dapr_aws} transformer: takes the message, its attributes and its metadata out of an SNS notification. Any other body
 * passes unchanged, since raw delivery sends such bodies to the same queues.
 */
public final class SnsEnvelope implements Transformer {
    // Streams, because a tree can take many times the memory of its text.
    private static final JsonFactory JSON = JsonFactory.builder()
            .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
            .disable(JsonFactory.Feature.FAIL_ON_SYMBOL_HASH_OVERFLOW)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(Integer.MAX_VALUE)
                    .build())
            .build();

    /** The fields that become metadata, and their keys there. */
    private static final Map<String, String> METADATA = Map.of(
            "MessageId", "message_id",
            "TopicArn", "topic_arn",
            "Subject", "subject",
            "Timestamp", "timestamp",
            "SequenceNumber", "sequence_number");

    /** A signature is of no use without its envelope, and whoever has the URL can end the subscription. */
    private static final Set<String> LEFT_OUT =
            Set.of("Signature", "SignatureVersion", "SigningCertURL", "UnsubscribeURL");

    @Override
    public Message transform(Message message) {
        Notification notification = new Notification(message);
        try (JsonParser parser = JSON.createParser(message.body())) {
            if (!notification.read(parser)) {
                return message;
            }
        } catch (IOException notJson) {
            return message;
        }
        // Built after the parser is closed, so that its copy of the body can be freed first.
        return message.toBuilder()
                .body(notification.body.toByteArray())
                .attributes(notification.attributes)
                .attributeTypes(notification.types)
                .metadata(notification.metadata)
                .build();
    }

    /** The contents of an envelope, laid over the attributes and metadata of the message that carried it. */
    private static final class Notification {
        final Map<String, String> attributes;
        final Map<String, String> types;
        final Map<String, String> metadata;
        final int longest;
        ByteArrayOutputStream body = new ByteArrayOutputStream(0);

        Notification(Message message) {
            attributes = new HashMap<>(message.attributes());
            types = new HashMap<>(message.attributeTypes());
            metadata = new HashMap<>(message.metadata());
            longest = message.body().length;
        }

        /** An application's own JSON may have a {@code Message} too, and must not lose its other fields. */
        boolean read(JsonParser parser) throws IOException {
            if (parser.nextToken() != JsonToken.START_OBJECT) {
                return false;
            }
            boolean hasMessage = false;
            boolean saysNotification = false;
            boolean hasForeignField = false;
            for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
                JsonToken value = parser.nextToken();
                boolean isText = value == JsonToken.VALUE_STRING;
                if (key.equals("Message") && isText) {
                    hasMessage = true;
                    readBody(parser);
                } else if (key.equals("Type") && isText && parser.getText().equals("Notification")) {
                    saysNotification = true;
                } else if (key.equals("MessageAttributes") && value == JsonToken.START_OBJECT) {
                    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                        lift(name, parser, attributes, types);
                    }
                } else if (METADATA.containsKey(key) && value.isScalarValue()) {
                    if (value != JsonToken.VALUE_NULL) {
                        metadata.put(METADATA.get(key), parser.getText());
                    }
                } else {
                    boolean noAttributes = key.equals("MessageAttributes") && value == JsonToken.VALUE_NULL;
                    hasForeignField |= !noAttributes && !LEFT_OUT.contains(key);
                    parser.skipChildren();
                }
            }
            return hasMessage && (saysNotification || !hasForeignField) && parser.nextToken() == null;
        }

        /** Through a writer, since a string would be two more copies. */
        private void readBody(JsonParser parser) throws IOException {
            body = new ByteArrayOutputStream(longest);
            try (Writer text = new OutputStreamWriter(body, UTF_8)) {
                parser.getText(text);
            }
        }
    }

    /** Reads one {@code {"Type": ..., "Value": ...}}, and skips anything of another shape. */
    private static void lift(String name, JsonParser parser, Map<String, String> attributes, Map<String, String> types)
            throws IOException {
        if (parser.nextToken() != JsonToken.START_OBJECT) {
            parser.skipChildren();
            return;
        }
        String type = null;
        String value = null;
        for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
            parser.nextToken();
            if (key.equals("Type")) {
                type = parser.getValueAsString();
            } else if (key.equals("Value")) {
                value = parser.getValueAsString();
            }
            parser.skipChildren();
        }
        if (value != null) {
            attributes.put(name, value);
            if (type == null || type.equals("String")) {
                types.remove(name);
            } else {
                types.put(name, type);
            }
        }
    }
}
