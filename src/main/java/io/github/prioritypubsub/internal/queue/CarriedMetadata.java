package io.github.prioritypubsub.internal.queue;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.prioritypubsub.api.Message;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Takes a message's metadata, attribute types and group through a queue that has no fields for them, in an attribute
 * that no subscriber sees. Its value is a URL query, with a prefix on each name. This is a stored format.
 */
public final class CarriedMetadata {
    private static final String CARRIER = "priority_pubsub_carried";

    /** Holds the fields that do not fit in {@link #CARRIER}. A broker that limits a value's size loses only these. */
    private static final String OVERFLOW = CARRIER + "_more";

    /** Pub/Sub's limit on a value. */
    private static final int CARRIER_BYTES = 1024;

    private static final String METADATA = "m.";
    private static final String TYPE = "t.";
    private static final String GROUP = "group";

    /**
     * Keys that describe one delivery, or name a sender that the broker has verified. They are not written, and are
     * ignored on reading, since any producer can forge the attribute.
     */
    private static final Set<String> NOT_CARRIED = Set.of(
            "sequence_number",
            "stream_sequence",
            "subscription",
            "first_received_at",
            "dead_letter_queue_source_arn",
            "undecodable",
            "sender_id",
            "user_id");

    /** Keys that describe how the copy was sent, and so are dropped when the original is restored. */
    private static final Set<String> OF_THE_COPY =
            Set.of("subject", "exchange", "routing_key", "message_deduplication_id", "timestamp", "delivery_mode");

    private static final List<String> MOST_NEEDED =
            List.of(Metadata.ORIGINAL_ID, Metadata.CONTENT_TYPE, Metadata.CONTENT_ENCODING, Metadata.FAIR_GROUP);

    private CarriedMetadata() {}

    /** The notes for {@link Publisher#forward}; none if there is nothing to carry. */
    public static Map<String, String> notes(Message message) {
        Map<String, String> fields = new LinkedHashMap<>();
        Map<String, String> metadata = new TreeMap<>(message.metadata());
        Optional.ofNullable(metadata.get("user_id")).ifPresent(user -> metadata.putIfAbsent("original_user_id", user));
        metadata.keySet().removeAll(NOT_CARRIED);
        MOST_NEEDED.stream()
                .filter(metadata::containsKey)
                .forEach(key -> fields.put(METADATA + key, metadata.get(key)));
        message.group().ifPresent(group -> fields.put(GROUP, group));
        new TreeMap<>(message.attributeTypes()).forEach((name, type) -> fields.put(TYPE + name, type));
        metadata.forEach((key, value) -> fields.put(METADATA + key, value));

        StringJoiner first = new StringJoiner("&");
        StringJoiner rest = new StringJoiner("&");
        fields.forEach((name, value) -> {
            String field = URLEncoder.encode(name, UTF_8) + "=" + URLEncoder.encode(value, UTF_8);
            (first.length() + field.length() < CARRIER_BYTES ? first : rest).add(field);
        });
        Map<String, String> notes = new LinkedHashMap<>();
        notes.put(CARRIER, first.toString());
        notes.put(OVERFLOW, rest.toString());
        notes.values().removeIf(String::isEmpty);
        return notes;
    }

    /** The message, with {@code id} as its first id unless it already has an earlier one. */
    public static Message withOriginalId(Message message, String id) {
        Map<String, String> metadata = new HashMap<>(message.metadata());
        if (!id.isEmpty()) {
            metadata.putIfAbsent(Metadata.ORIGINAL_ID, id);
        }
        return message.toBuilder().metadata(metadata).build();
    }

    /** A received message as its subscriber should see it. It keeps the group that its present queue orders it by. */
    public static Message restore(Message stored) {
        Map<String, String> attributes = stored.attributes();
        return attributes.containsKey(CARRIER) || attributes.containsKey(OVERFLOW)
                ? restoreCopy(stored).toBuilder()
                        .group(stored.group().orElse(null))
                        .build()
                : stored;
    }

    /** The original of a message that is known to be a copy, with its original group. */
    static Message restoreCopy(Message stored) {
        Map<String, String> attributes = new HashMap<>(stored.attributes());
        Map<String, String> fields = new HashMap<>();
        read(attributes.remove(CARRIER), fields);
        read(attributes.remove(OVERFLOW), fields);
        Map<String, String> metadata = new HashMap<>(stored.metadata());
        metadata.keySet().removeAll(OF_THE_COPY);
        Map<String, String> types = new HashMap<>(stored.attributeTypes());
        fields.forEach((name, value) -> {
            String key = name.substring(name.indexOf('.') + 1);
            if (name.startsWith(METADATA) && key.matches("[a-z0-9_]+") && !NOT_CARRIED.contains(key)) {
                metadata.put(key, value);
            } else if (name.startsWith(TYPE) && attributes.containsKey(key)) {
                types.put(key, value);
            }
        });
        return stored.toBuilder()
                .attributes(attributes)
                .attributeTypes(types)
                .metadata(metadata)
                .group(fields.getOrDefault(GROUP, stored.group().orElse(null)))
                .build();
    }

    private static void read(@Nullable String query, Map<String, String> fields) {
        if (query == null) {
            return;
        }
        for (String field : query.split("&", -1)) {
            String[] parts = field.split("=", 2);
            try {
                if (parts.length == 2) {
                    fields.put(URLDecoder.decode(parts[0], UTF_8), URLDecoder.decode(parts[1], UTF_8));
                }
            } catch (IllegalArgumentException foreign) {
                // Some other program wrote it. That is no reason to hold back the message.
            }
        }
    }
}
