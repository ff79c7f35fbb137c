package io.github.prioritypubsub.internal.broker.pubsub;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.Timestamp;
import com.google.protobuf.WireFormat;
import com.google.pubsub.v1.PubsubMessage;
import com.google.pubsub.v1.ReceivedMessage;
import io.github.prioritypubsub.api.Message;
import io.github.prioritypubsub.internal.queue.Delivery;
import java.io.IOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One {@link ReceivedMessage}, read field by field. The generated parser would copy a body three times where this copies
 * it once, and it cannot skip a body.
 */
final class PulledMessage {
    /** Protobuf numbers the two fields of every map's entries in this way. */
    private static final int ENTRY_KEY = 1;

    private static final int ENTRY_VALUE = 2;

    private final long oversize;
    private final Map<String, String> attributes = new HashMap<>();
    private String ackId = "";
    private int deliveryAttempt;
    private String id = "";
    private byte[] body = {};
    private String orderingKey = "";
    private @Nullable Instant publishedAt;

    private PulledMessage(long oversize) {
        this.oversize = oversize;
    }

    /** Reads up to the stream's limit. */
    static PulledMessage whole(CodedInputStream in) throws IOException {
        return new PulledMessage(0).read(in, true);
    }

    /** Skips the body and attributes of a message of {@code size} bytes. */
    static PulledMessage withoutContent(CodedInputStream in, long size) throws IOException {
        return new PulledMessage(size).read(in, false);
    }

    String ackId() {
        return ackId;
    }

    /** @param ordered whether the subscription keeps each ordering key in order, which makes the key a group */
    Delivery delivery(String subscription, boolean ordered) {
        boolean keyed = !orderingKey.isEmpty();
        Message message = Message.builder(id, body)
                .attributes(attributes)
                .metadata(
                        keyed && !ordered
                                ? Map.of(
                                        PubSubSource.SUBSCRIPTION, subscription, PubSubSource.ORDERING_KEY, orderingKey)
                                : Map.of(PubSubSource.SUBSCRIPTION, subscription))
                .group(keyed && ordered ? orderingKey : null)
                .publishedAt(publishedAt)
                .build();
        return new Delivery(message, ackId, deliveryAttempt, null, oversize);
    }

    private PulledMessage read(CodedInputStream in, boolean withContent) throws IOException {
        for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
            switch (WireFormat.getTagFieldNumber(tag)) {
                case ReceivedMessage.ACK_ID_FIELD_NUMBER -> ackId = in.readString();
                case ReceivedMessage.DELIVERY_ATTEMPT_FIELD_NUMBER -> deliveryAttempt = in.readInt32();
                case ReceivedMessage.MESSAGE_FIELD_NUMBER -> readMessage(in, withContent);
                default -> in.skipField(tag);
            }
        }
        return this;
    }

    private void readMessage(CodedInputStream in, boolean withContent) throws IOException {
        int outer = in.pushLimit(in.readRawVarint32());
        for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
            int field = WireFormat.getTagFieldNumber(tag);
            if (field == PubsubMessage.MESSAGE_ID_FIELD_NUMBER) {
                id = in.readString();
            } else if (field == PubsubMessage.ORDERING_KEY_FIELD_NUMBER) {
                orderingKey = in.readString();
            } else if (field == PubsubMessage.PUBLISH_TIME_FIELD_NUMBER) {
                Timestamp time = Timestamp.parseFrom(in.readByteArray());
                publishedAt = Instant.ofEpochSecond(time.getSeconds(), time.getNanos());
            } else if (field == PubsubMessage.DATA_FIELD_NUMBER && withContent) {
                body = in.readByteArray();
            } else if (field == PubsubMessage.ATTRIBUTES_FIELD_NUMBER && withContent) {
                readAttribute(in);
            } else {
                in.skipField(tag);
            }
        }
        in.popLimit(outer);
    }

    private void readAttribute(CodedInputStream in) throws IOException {
        int outer = in.pushLimit(in.readRawVarint32());
        String name = "";
        String value = "";
        for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
            switch (WireFormat.getTagFieldNumber(tag)) {
                case ENTRY_KEY -> name = in.readString();
                case ENTRY_VALUE -> value = in.readString();
                default -> in.skipField(tag);
            }
        }
        in.popLimit(outer);
        attributes.put(name, value);
    }
}
