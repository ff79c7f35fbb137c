package io.github.prioritypubsub.internal.broker.pubsub;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.WireFormat;
import com.google.pubsub.v1.PullResponse;
import io.github.prioritypubsub.internal.queue.BrokerException;
import io.github.prioritypubsub.internal.queue.ReceiveRoom;
import io.github.prioritypubsub.internal.queue.RecentSizes;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads the reply to one pull from gRPC's buffers onto the heap. It reserves room for each message first, and skips the
 * body and attributes of a message that gets no room.
 */
final class PullReply implements MethodDescriptor.Marshaller<PullReply> {
    private final ReceiveRoom room;
    private final List<PulledMessage> messages = new ArrayList<>();
    private final List<String> turnedAway = new ArrayList<>();
    private @Nullable BrokerException noRoom;
    private long bytesRead;
    private long reserved;
    private boolean wasRead;

    PullReply(ReceiveRoom room) {
        this.room = room;
    }

    boolean wasRead() {
        return wasRead;
    }

    List<PulledMessage> messages() {
        return messages;
    }

    /** The ack ids of the first message that got no room in time, and of all after it. */
    List<String> turnedAway() {
        return turnedAway;
    }

    @Nullable
    BrokerException noRoom() {
        return noRoom;
    }

    @Override
    public PullReply parse(InputStream stream) {
        CodedInputStream in = CodedInputStream.newInstance(stream);
        try {
            for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
                if (WireFormat.getTagFieldNumber(tag) == PullResponse.RECEIVED_MESSAGES_FIELD_NUMBER) {
                    readMessage(in);
                } else {
                    in.skipField(tag);
                }
            }
        } catch (IOException e) {
            throw Status.INTERNAL
                    .withDescription("malformed reply")
                    .withCause(e)
                    .asRuntimeException();
        }
        wasRead = true;
        return this;
    }

    @Override
    public InputStream stream(PullReply reply) {
        throw new UnsupportedOperationException("only a server writes replies");
    }

    private void readMessage(CodedInputStream in) throws IOException {
        int size = in.readRawVarint32();
        int outer = in.pushLimit(size);
        if (noRoom == null && size > room.largest()) {
            messages.add(PulledMessage.withoutContent(in, size));
        } else if (noRoom == null && admit(size)) {
            messages.add(PulledMessage.whole(in));
        } else {
            turnedAway.add(PulledMessage.withoutContent(in, size).ackId());
        }
        in.popLimit(outer);
    }

    private boolean admit(int size) {
        bytesRead += size;
        try {
            if (bytesRead > RecentSizes.SMALL_REPLY) {
                room.reserve(bytesRead - reserved);
                reserved = bytesRead;
            }
            return true;
        } catch (BrokerException e) {
            noRoom = e;
            return false;
        }
    }
}
