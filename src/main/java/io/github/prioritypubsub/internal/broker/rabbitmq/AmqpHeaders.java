package io.github.prioritypubsub.internal.broker.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.prioritypubsub.api.Message;
import io.github.prioritypubsub.internal.broker.selfhosted.OwnHeaders;
import io.github.prioritypubsub.internal.queue.Outgoing;
import io.github.prioritypubsub.internal.queue.Utf8;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Reads AMQP's headers as attributes, and writes them back with the types that they had. */
final class AmqpHeaders {
    static final String DELIVERY_COUNT = "x-delivery-count";

    /** The metadata that holds, as a JSON object, the {@link FieldValues#type} of each header that is not text. */
    static final String TYPES = "header_types";

    /** The broker's counts, and the two that would send a copy to more queues. */
    private static final Set<String> RESERVED = Set.of(DELIVERY_COUNT, "x-acquired-count", "CC", "BCC");

    private static final int LONGEST_SHORT_STRING = 255;

    private AmqpHeaders() {}

    /** Whether AMQP can hold it as a header's name or a property. */
    static boolean isShort(String text) {
        return text.getBytes(UTF_8).length <= LONGEST_SHORT_STRING;
    }

    /** Includes the death history: RabbitMQ could see a cycle in a copy that has it, and drop the copy. */
    static boolean reserved(String name) {
        return RESERVED.contains(name) || DeathHistory.HEADER.matcher(name).matches() || !isShort(name);
    }

    static Map<String, Object> forCopy(Map<String, ?> headers) {
        Map<String, Object> copy = new HashMap<>(headers);
        copy.keySet().removeIf(AmqpHeaders::reserved);
        return copy;
    }

    static Message.Builder read(Message.Builder message, Map<String, Object> headers) {
        Map<String, String> attributes = new HashMap<>();
        Map<String, String> types = new HashMap<>();
        headers.forEach((name, value) -> {
            attributes.put(name, FieldValues.text(value));
            if (FieldValues.isBinary(value)) {
                types.put(name, Utf8.BINARY);
            }
        });
        return message.attributes(attributes).attributeTypes(types);
    }

    /** The value of {@link #TYPES}, or null if all attributes are text. */
    static @Nullable String types(Map<String, Object> headers) {
        ObjectNode types = JsonNodeFactory.instance.objectNode();
        new TreeMap<>(headers).forEach((name, value) -> {
            if (!FieldValues.isText(value) && !reserved(name) && !name.startsWith(OwnHeaders.PREFIX)) {
                types.set(name, FieldValues.type(value));
            }
        });
        return types.isEmpty() ? null : types.toString();
    }

    /** An attribute that does not fit its type, as after a transformer changed it, stays text. */
    static Map<String, Object> write(Outgoing message, Map<String, String> metadata) {
        JsonNode types = FieldValues.readTypes(metadata.get(TYPES));
        Map<String, Object> headers = forCopy(message.attributes());
        headers.replaceAll((name, text) -> {
            boolean binary = message.attributeTypes().getOrDefault(name, "").startsWith(Utf8.BINARY);
            JsonNode type = types.has(name) || !binary ? types.path(name) : FieldValues.type(new byte[0]);
            return FieldValues.parse(text.toString(), type);
        });
        return headers;
    }
}
