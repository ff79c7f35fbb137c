package io.github.prioritypubsub.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One message from a queue. Immutable, provided that nobody writes to the array that {@link #body()} returns. */
public final class Message {
    private final String id;
    private final String queue;
    private final byte[] body;
    private final Map<String, String> attributes;
    private final Map<String, String> attributeTypes;
    private final Map<String, String> metadata;
    private final int attempt;
    private final @Nullable String group;
    private final @Nullable Instant publishedAt;

    private Message(Builder builder) {
        id = builder.id;
        queue = builder.queue;
        body = builder.body;
        attributes = builder.attributes;
        attributeTypes = builder.attributeTypes;
        metadata = builder.metadata;
        attempt = builder.attempt;
        group = builder.group;
        publishedAt = builder.publishedAt;
    }

    /** Starts a message on its first attempt, with no attributes. The body is not copied. */
    public static Builder builder(String id, byte[] body) {
        return new Builder(id, body);
    }

    /** Starts a changed copy of this message. */
    public Builder toBuilder() {
        Builder builder = new Builder(id, body);
        builder.queue = queue;
        builder.attributes = attributes;
        builder.attributeTypes = attributeTypes;
        builder.metadata = metadata;
        builder.attempt = attempt;
        builder.group = group;
        builder.publishedAt = publishedAt;
        return builder;
    }

    /** The broker's id, the same on every attempt. */
    public String id() {
        return id;
    }

    /** The name, or label, of the queue it came from. */
    public String queue() {
        return queue;
    }

    /** The bytes as published. Not a copy: do not write to it. */
    public byte[] body() {
        return body;
    }

    /** The body read as UTF-8. */
    public String text() {
        return new String(body, UTF_8);
    }

    /** The publisher's attributes, called headers on some brokers. A binary value is in base64. */
    public Map<String, String> attributes() {
        return attributes;
    }

    /** The declared type of each attribute that is not plain text, as SQS names them: {@code Number}, {@code Binary}. */
    public Map<String, String> attributeTypes() {
        return attributeTypes;
    }

    /** The broker's own fields, which differ by broker, such as {@code content_type}, or {@code sender_id} on SQS. */
    public Map<String, String> metadata() {
        return metadata;
    }

    /** Which delivery this is, counted from 1. */
    public int attempt() {
        return attempt;
    }

    /** The ordered group it belongs to. Messages of one group run one at a time. */
    public Optional<String> group() {
        return Optional.ofNullable(group);
    }

    /** When it was published, where the broker tells. */
    public Optional<Instant> publishedAt() {
        return Optional.ofNullable(publishedAt);
    }

    /** Leaves out the body and the attributes, which may be secret. */
    @Override
    public String toString() {
        return "Message[id=" + id + ", queue=" + queue + ", attempt=" + attempt + ", " + body.length + " bytes]";
    }

    /** Each method sets what the {@link Message} method of the same name returns. */
    public static final class Builder {
        private final String id;
        private byte[] body;
        private String queue = "";
        private Map<String, String> attributes = Map.of();
        private Map<String, String> attributeTypes = Map.of();
        private Map<String, String> metadata = Map.of();
        private int attempt = 1;
        private @Nullable String group;
        private @Nullable Instant publishedAt;

        private Builder(String id, byte[] body) {
            this.id = requireNonNull(id);
            this.body = requireNonNull(body);
        }

        public Builder queue(String queue) {
            this.queue = requireNonNull(queue);
            return this;
        }

        public Builder body(byte[] body) {
            this.body = requireNonNull(body);
            return this;
        }

        public Builder attributes(Map<String, String> attributes) {
            this.attributes = Map.copyOf(attributes);
            return this;
        }

        public Builder attributeTypes(Map<String, String> attributeTypes) {
            this.attributeTypes = Map.copyOf(attributeTypes);
            return this;
        }

        public Builder metadata(Map<String, String> metadata) {
            this.metadata = Map.copyOf(metadata);
            return this;
        }

        public Builder attempt(int attempt) {
            this.attempt = attempt;
            return this;
        }

        public Builder group(@Nullable String group) {
            this.group = group;
            return this;
        }

        public Builder publishedAt(@Nullable Instant publishedAt) {
            this.publishedAt = publishedAt;
            return this;
        }

        public Message build() {
            return new Message(this);
        }
    }
}
