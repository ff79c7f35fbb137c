package io.github.prioritypubsub.internal.broker.sqs;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import io.github.prioritypubsub.internal.queue.BackgroundThreads;
import io.github.prioritypubsub.internal.queue.BrokerException;
import io.github.prioritypubsub.internal.queue.ReceiveRoom;
import io.github.prioritypubsub.internal.queue.RecentSizes;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttribute;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;

/** Makes room for the reply to one receive, after its headers have arrived and before the SDK reads its body. */
final class ReplyCharge {
    static final ExecutionAttribute<ReplyCharge> ATTRIBUTE = new ExecutionAttribute<>(ReplyCharge.class.getName());

    /** Applies the charge that a request carries as {@link #ATTRIBUTE}. */
    static final ExecutionInterceptor INTERCEPTOR = new ExecutionInterceptor() {
        @Override
        public Optional<InputStream> modifyHttpResponseContent(
                Context.ModifyHttpResponse context, ExecutionAttributes attributes) {
            ReplyCharge charge = attributes.getAttribute(ATTRIBUTE);
            if (charge == null || !context.httpResponse().isSuccessful()) {
                return context.responseBody();
            }
            OptionalLong length = context.httpResponse().firstMatchingHeader("Content-Length").stream()
                    .mapToLong(Long::parseLong)
                    .findFirst();
            return context.responseBody().map(body -> charge.admit(body, length));
        }
    };

    private static final JsonFactory JSON = new JsonFactory();

    private final ReceiveRoom room;
    private final long most;
    private final long giveUpNanos;
    private final List<String> turnedAway = new ArrayList<>();
    private long reserved;

    /** {@code patience} is how long from now room may be waited for. It must end well before the call's deadline. */
    ReplyCharge(ReceiveRoom room, int messages, Duration patience) {
        this.room = room;
        this.giveUpNanos = System.nanoTime() + patience.toNanos();
        this.most = (long) messages * Sendable.MAX_SIZE;
    }

    /** The receipt handles in a reply for which no room came. Its messages are hidden until they are released. */
    List<String> turnedAway() {
        return turnedAway;
    }

    private InputStream admit(InputStream body, OptionalLong length) {
        if (length.isPresent()) {
            // JSON's escapes can make a reply longer than its messages.
            return admit(body, Math.min(length.getAsLong(), most));
        }
        // A proxy may send the reply in chunks. Unless it soon ends, it is taken to be as large as it can be.
        try {
            InputStream buffered = new BufferedInputStream(body);
            buffered.mark(RecentSizes.SMALL_REPLY + 1);
            int start = buffered.readNBytes(RecentSizes.SMALL_REPLY + 1).length;
            buffered.reset();
            return admit(buffered, start > RecentSizes.SMALL_REPLY ? most : start);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private InputStream admit(InputStream body, long bytes) {
        // The SDK repeats a call whose reply broke off, and what was reserved for that reply is still held.
        if (bytes > Math.max(reserved, RecentSizes.SMALL_REPLY)) {
            try {
                reserve(bytes - reserved);
                reserved = bytes;
            } catch (BrokerException noRoom) {
                readHandles(body, noRoom);
                throw noRoom;
            }
        }
        return body;
    }

    /**
     * At its deadline the SDK drops the connection, and with it the handles that could release the messages. So a wait
     * is made on another thread, and given up before that.
     */
    private void reserve(long bytes) {
        if (bytes <= room.free()) {
            room.reserve(bytes);
            return;
        }
        FutureTask<Void> granted = new FutureTask<>(() -> room.reserve(bytes), null);
        BackgroundThreads.start("sqs-reply-room", granted);
        try {
            granted.get(giveUpNanos - System.nanoTime(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw noRoom(bytes, e);
        } catch (ExecutionException | TimeoutException e) {
            throw e.getCause() instanceof BrokerException refusal ? refusal : noRoom(bytes, e);
        } finally {
            granted.cancel(true);
        }
    }

    private static BrokerException noRoom(long bytes, Exception cause) {
        return new BrokerException(
                BrokerException.Kind.UNAVAILABLE,
                "a reply of " + bytes
                        + " bytes from SQS found no room in memory in time, and its messages were released;"
                        + " give the daemon more memory, or lower poller.concurrency",
                cause);
    }

    /** Jackson passes over a string that nobody asks for without keeping it. */
    private void readHandles(InputStream body, BrokerException noRoom) {
        try (JsonParser parser = JSON.createParser(body)) {
            while (parser.nextToken() != null) {
                if (parser.currentToken().isScalarValue() && "ReceiptHandle".equals(parser.currentName())) {
                    turnedAway.add(parser.getText());
                }
            }
        } catch (IOException e) {
            noRoom.addSuppressed(e);
        }
    }
}
