package io.github.prioritypubsub.internal.broker.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import io.github.prioritypubsub.api.Message;
import io.github.prioritypubsub.internal.queue.Utf8;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The fields of a stream entry. Redis takes any bytes as a name or a value, and lets a name repeat. */
final class EntryFields {
    private static final JsonFactory JSON = new JsonFactory();

    private final Map<String, byte[]> values = new LinkedHashMap<>();

    /** Counts what is written, and keeps it if there is a buffer. */
    private static final class JsonSink extends OutputStream {
        private final @Nullable ByteBuffer buffer;
        private long count;

        JsonSink(@Nullable ByteBuffer buffer) {
            this.buffer = buffer;
        }

        @Override
        public void write(int one) {
            write(new byte[] {(byte) one}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) {
            count += length;
            if (buffer != null) {
                buffer.put(bytes, offset, length);
            }
        }
    }

    /** A repeated name goes to its last value, as in most clients. Earlier values get NAME.1, NAME.2 and so on. */
    EntryFields(List<RespReply> namesAndValues) {
        Map<String, Integer> last = new HashMap<>();
        String[] names = new String[namesAndValues.size() / 2];
        for (int i = 0; i < names.length; i++) {
            names[i] = Utf8.name(namesAndValues.get(2 * i).bytes());
            last.put(names[i], i);
        }
        Map<String, Integer> repeats = new HashMap<>();
        for (int i = 0; i < names.length; i++) {
            String name = names[i];
            while (last.getOrDefault(name, i) != i) {
                name = names[i] + "." + repeats.merge(names[i], 1, Integer::sum);
            }
            values.put(name, namesAndValues.get(2 * i + 1).bytes());
        }
    }

    byte @Nullable [] remove(String name) {
        return values.remove(name);
    }

    /** A value that is not UTF-8 is given in base64, with the type Binary. */
    Message.Builder asAttributesOf(Message.Builder message) {
        Map<String, String> attributes = new HashMap<>();
        Map<String, String> types = new HashMap<>();
        values.forEach((name, value) -> {
            if (Utf8.isValid(value)) {
                attributes.put(name, new String(value, UTF_8));
            } else {
                attributes.put(name, Base64.getEncoder().encodeToString(value));
                types.put(name, Utf8.BINARY);
            }
        });
        return message.attributes(attributes).attributeTypes(types);
    }

    /** Escapes can make the JSON six times as long as the fields. */
    long jsonLength() {
        return writeJson(new JsonSink(null));
    }

    /** An object of strings, where a value that is not UTF-8 is <code>{"base64": "..."}</code>. */
    byte[] asJson(long jsonLength) {
        ByteBuffer buffer = ByteBuffer.allocate(Math.toIntExact(jsonLength));
        writeJson(new JsonSink(buffer));
        return buffer.array();
    }

    private long writeJson(JsonSink sink) {
        try (JsonGenerator json = JSON.createGenerator(sink)) {
            json.writeStartObject();
            for (Map.Entry<String, byte[]> field : values.entrySet()) {
                byte[] value = field.getValue();
                json.writeFieldName(field.getKey());
                if (Utf8.isValid(value)) {
                    json.writeUTF8String(value, 0, value.length);
                } else {
                    json.writeStartObject();
                    json.writeBinaryField("base64", value);
                    json.writeEndObject();
                }
            }
            json.writeEndObject();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return sink.count;
    }
}
