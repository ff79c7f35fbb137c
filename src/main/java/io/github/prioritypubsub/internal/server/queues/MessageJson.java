package io.github.prioritypubsub.internal.server.queues;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonSerializable;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.jsontype.TypeSerializer;
import io.github.prioritypubsub.api.Message;
import io.github.prioritypubsub.internal.deadletter.ListedLetter;
import io.github.prioritypubsub.internal.queue.DeadLetter;
import io.github.prioritypubsub.internal.queue.Utf8;
import io.github.prioritypubsub.internal.store.LeasedMessage;
import io.github.prioritypubsub.internal.store.StoredMessage;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A message in a reply. Its bytes go out as {@code body} if they are UTF-8, and otherwise as {@code body_base64}. */
final class MessageJson extends JsonSerializable.Base {
    private final Map<String, Object> fields = new LinkedHashMap<>();
    private final byte[] body;

    private MessageJson(String id, int attempts, Map<String, String> headers, byte[] body) {
        fields.put("id", id);
        fields.put("attempts", attempts);
        fields.put("headers", headers);
        this.body = body;
    }

    static MessageJson of(LeasedMessage lease) {
        StoredMessage message = lease.message();
        return new MessageJson(Long.toString(message.id()), message.attempts(), message.headers(), message.body())
                .with("priority", message.priority())
                .with("group", message.group())
                .with("published_at", message.publishedAt().toString())
                .with("lease", lease.token());
    }

    static MessageJson of(ListedLetter listed) {
        DeadLetter letter = listed.letter();
        Message message = letter.message();
        return new MessageJson(listed.id(), letter.attempts(), message.attributes(), message.body())
                .with("key", listed.key())
                .with("reason", letter.reason())
                .with("reply", letter.reply().isEmpty() ? null : letter.reply())
                .with("dead_at", Objects.toString(letter.at(), null));
    }

    @Override
    public void serialize(JsonGenerator json, SerializerProvider provider) throws IOException {
        json.writeStartObject();
        for (Map.Entry<String, Object> field : fields.entrySet()) {
            provider.defaultSerializeField(field.getKey(), field.getValue(), json);
        }
        if (Utf8.isValid(body)) {
            json.writeFieldName("body");
            json.writeUTF8String(body, 0, body.length);
        } else {
            json.writeBinaryField("body_base64", body);
        }
        json.writeEndObject();
    }

    @Override
    public void serializeWithType(JsonGenerator json, SerializerProvider provider, TypeSerializer types)
            throws IOException {
        serialize(json, provider);
    }

    private MessageJson with(String key, @Nullable Object value) {
        if (value != null) {
            fields.put(key, value);
        }
        return this;
    }
}
