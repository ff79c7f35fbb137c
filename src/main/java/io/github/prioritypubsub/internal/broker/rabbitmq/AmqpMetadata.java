package io.github.prioritypubsub.internal.broker.rabbitmq;

import com.rabbitmq.client.AMQP.BasicProperties;
import io.github.prioritypubsub.internal.broker.selfhosted.OwnHeaders;
import io.github.prioritypubsub.internal.queue.Metadata;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a delivery's properties and envelope as metadata, and writes metadata back. A copy cannot have some of it in
 * its own fields, such as the first routing key or another user's id, and carries that in a header.
 */
final class AmqpMetadata {
    static final String EXCHANGE = "exchange";
    static final String ROUTING_KEY = "routing_key";

    /** A table of metadata. Its name is a stored format. */
    private static final String CARRIED = OwnHeaders.PREFIX + "amqp";

    /** RabbitMQ vouches for it. Any producer can write the header, so a copy carries it under another name. */
    private static final String USER_ID = "user_id";

    private static final String ORIGINAL_USER_ID = "original_user_id";
    private static final String EXPIRATION = "expiration";
    private static final String CC = "cc";
    private static final String PRIORITY = "priority";
    private static final String TIMESTAMP = "timestamp";
    private static final String DELIVERY_MODE = "delivery_mode";

    private static final Set<String> LOST_BY_ANY_COPY = Set.of(EXCHANGE, ROUTING_KEY, ORIGINAL_USER_ID, EXPIRATION, CC);

    private static final Pattern KEY = Pattern.compile("[a-z0-9_]+");

    private static final List<TextProperty> TEXT_PROPERTIES = List.of(
            new TextProperty(
                    Metadata.CONTENT_TYPE, BasicProperties::getContentType, BasicProperties.Builder::contentType),
            new TextProperty(
                    Metadata.CONTENT_ENCODING,
                    BasicProperties::getContentEncoding,
                    BasicProperties.Builder::contentEncoding),
            new TextProperty(
                    "correlation_id", BasicProperties::getCorrelationId, BasicProperties.Builder::correlationId),
            new TextProperty("reply_to", BasicProperties::getReplyTo, BasicProperties.Builder::replyTo),
            new TextProperty("type", BasicProperties::getType, BasicProperties.Builder::type),
            new TextProperty("app_id", BasicProperties::getAppId, BasicProperties.Builder::appId),
            new TextProperty("cluster_id", BasicProperties::getClusterId, BasicProperties.Builder::clusterId));

    private record TextProperty(
            String key,
            Function<BasicProperties, @Nullable String> read,
            BiConsumer<BasicProperties.Builder, String> write) {}

    private AmqpMetadata() {}

    static Map<String, String> of(AmqpDelivery arrival) {
        Map<String, String> metadata = new HashMap<>();
        BasicProperties properties = arrival.properties();
        Map<String, Object> headers = arrival.headers();
        TEXT_PROPERTIES.forEach(
                property -> put(metadata, property.key(), property.read().apply(properties)));
        put(metadata, EXCHANGE, arrival.envelope().getExchange());
        put(metadata, ROUTING_KEY, arrival.envelope().getRoutingKey());
        put(metadata, USER_ID, properties.getUserId());
        put(metadata, EXPIRATION, properties.getExpiration());
        put(metadata, CC, headers.get("CC"));
        put(metadata, PRIORITY, properties.getPriority());
        put(metadata, TIMESTAMP, properties.getTimestamp());
        put(metadata, DELIVERY_MODE, properties.getDeliveryMode());
        put(metadata, AmqpHeaders.TYPES, AmqpHeaders.types(headers));
        metadata.putAll(carried(arrival));
        DeathHistory.headers(headers).forEach((name, value) -> put(metadata, name.replace('-', '_'), value));
        // Empty values tell nothing. A copy carries one only to override its own exchange or routing key.
        metadata.values().removeIf(String::isEmpty);
        return metadata;
    }

    /** Adds to the {@code headers} of a copy that keeps the arrival's other properties. */
    static void carry(AmqpDelivery arrival, Map<String, Object> headers) {
        Map<String, String> carried = carried(arrival);
        carried.putAll(lostByCopy(of(arrival)));
        headers.put(CARRIED, carried);
    }

    /** For a dead letter or a redrive. That is a new message, which is persistent, has its own time and never expires. */
    static void restore(Map<String, String> metadata, BasicProperties.Builder properties, Map<String, Object> headers) {
        Map<String, String> carried = new HashMap<>();
        for (TextProperty property : TEXT_PROPERTIES) {
            String value = metadata.get(property.key());
            if (value != null && AmqpHeaders.isShort(value)) {
                property.write().accept(properties, value);
            } else if (value != null) {
                carried.put(property.key(), value);
            }
        }
        // Another broker's priority or timestamp may mean something else.
        if (metadata.containsKey(ROUTING_KEY) || metadata.containsKey(EXCHANGE)) {
            carried.putAll(lostByCopy(metadata));
            Stream.of(TIMESTAMP, DELIVERY_MODE).forEach(key -> carried.put(key, metadata.getOrDefault(key, "")));
            OwnHeaders.number(metadata, PRIORITY)
                    .filter(priority -> priority <= 255)
                    .ifPresent(priority -> properties.priority(priority.intValue()));
        }
        if (!carried.isEmpty()) {
            headers.put(CARRIED, carried);
        }
    }

    private static Map<String, String> lostByCopy(Map<String, String> metadata) {
        Map<String, String> lost = new HashMap<>(Map.of(ROUTING_KEY, ""));
        metadata.forEach((key, value) -> {
            if (LOST_BY_ANY_COPY.contains(key)
                    || DeathHistory.HEADER.matcher(key.replace('_', '-')).matches()) {
                lost.put(key, value);
            }
        });
        put(lost, ORIGINAL_USER_ID, metadata.get(USER_ID));
        return lost;
    }

    private static Map<String, String> carried(AmqpDelivery arrival) {
        Map<String, String> carried = new HashMap<>();
        if (arrival.headers().get(CARRIED) instanceof Map<?, ?> table) {
            table.forEach((key, value) -> carried.put(key.toString(), FieldValues.text(value)));
        }
        carried.keySet()
                .removeIf(key -> key.equals(USER_ID) || !KEY.matcher(key).matches());
        return carried;
    }

    private static void put(Map<String, String> metadata, String key, @Nullable Object value) {
        if (value != null) {
            metadata.put(key, FieldValues.text(value));
        }
    }
}
