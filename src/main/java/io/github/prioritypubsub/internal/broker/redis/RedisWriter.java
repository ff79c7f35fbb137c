package io.github.prioritypubsub.internal.broker.redis;

import io.github.prioritypubsub.internal.broker.selfhosted.Encoded;
import io.github.prioritypubsub.internal.broker.selfhosted.OwnHeaders;
import io.github.prioritypubsub.internal.broker.selfhosted.QueueWriter;
import io.github.prioritypubsub.internal.broker.selfhosted.SelfHostedSettings;
import io.github.prioritypubsub.internal.queue.BrokerException;
import io.github.prioritypubsub.internal.queue.Utf8;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/** Adds entries to the stream, or to the sorted set that holds them until they are due. */
final class RedisWriter implements QueueWriter {
    /** Redis serves nobody else while a script runs. */
    private static final int MOST_PER_CALL = 500;

    /** A script can pass fewer than 8,000 values to a command. A delayed message with more would fail every receive. */
    private static final int MOST_HEADERS = 3900;

    private final QueueScript script;

    RedisWriter(QueueScript script) {
        this.script = script;
    }

    @Override
    public int priorityLevels() {
        return 0;
    }

    @Override
    public boolean reserves(String header) {
        return header.equals(script.layout().bodyField());
    }

    @Override
    public void checkWritable() {
        if (script.run("writable").number() == 0) {
            throw new BrokerException(
                    BrokerException.Kind.DENIED,
                    "the user may not run XADD on " + script.layout().stream() + "; grant that with ACL SETUSER");
        }
    }

    @Override
    public List<String> write(List<Encoded> messages) {
        if (messages.stream().anyMatch(message -> message.headers().size() > MOST_HEADERS)) {
            throw script.settings().refused("a message can have at most " + MOST_HEADERS + " headers");
        }
        List<String> ids = new ArrayList<>();
        for (int from = 0; from < messages.size(); from += MOST_PER_CALL) {
            ids.addAll(add(messages.subList(from, Math.min(messages.size(), from + MOST_PER_CALL))));
        }
        return ids;
    }

    private List<String> add(List<Encoded> messages) {
        SelfHostedSettings settings = script.settings();
        int maxLength = Objects.requireNonNullElse(settings.maxLength(), 0);
        List<Object> arguments = new ArrayList<>(List.of(maxLength, messages.size()));
        for (Encoded message : messages) {
            List<Object> fields = fields(message);
            // Rounded up, since zero means that it is not delayed.
            arguments.add(message.options().delay().plusNanos(999_999).toMillis());
            arguments.add(fields.size());
            arguments.addAll(fields);
        }
        List<RespReply> entryIds = script.run("publish", arguments.toArray()).list();
        if (entryIds.isEmpty()) {
            throw settings.full(maxLength);
        }
        if (messages.stream().anyMatch(Encoded::delayed)) {
            script.redis().watch().wake(script.layout().stream());
        }
        return IntStream.range(0, messages.size())
                .mapToObj(i -> settings.forge() || messages.get(i).delayed()
                        ? messages.get(i).id()
                        : entryIds.get(i).text())
                .toList();
    }

    private List<Object> fields(Encoded message) {
        List<Object> fields = new ArrayList<>(List.of(script.layout().bodyField(), message.bytes()));
        if (script.settings().forge()) {
            Collections.addAll(fields, Layout.FORGE_TIMESTAMP, Instant.now().getEpochSecond());
        } else if (message.delayed()) {
            // Also keeps equal messages apart in the sorted set.
            Collections.addAll(fields, OwnHeaders.ID, message.id());
        }
        message.headers().forEach((name, value) -> Collections.addAll(fields, name, stored(message, name, value)));
        return fields;
    }

    /** A binary attribute goes back to its bytes, unless those would be read as text and so change its value. */
    private static Object stored(Encoded message, String name, String value) {
        if (!message.options().attributeTypes().getOrDefault(name, "").startsWith(Utf8.BINARY)) {
            return value;
        }
        try {
            byte[] bytes = Base64.getDecoder().decode(value);
            return Utf8.isValid(bytes) ? value : bytes;
        } catch (IllegalArgumentException notBase64) {
            return value;
        }
    }
}
