package io.github.prioritypubsub.internal.broker.nats;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.prioritypubsub.internal.broker.selfhosted.BrokerServer;
import io.github.prioritypubsub.internal.broker.selfhosted.Encoded;
import io.github.prioritypubsub.internal.broker.selfhosted.OwnHeaders;
import io.github.prioritypubsub.internal.broker.selfhosted.QueueWriter;
import io.github.prioritypubsub.internal.broker.selfhosted.SelfHostedSettings;
import io.github.prioritypubsub.internal.config.Durations;
import io.nats.client.Connection;
import io.nats.client.JetStreamApiException;
import io.nats.client.api.PublishAck;
import io.nats.client.api.RetentionPolicy;
import io.nats.client.api.StorageType;
import io.nats.client.api.StreamConfiguration;
import io.nats.client.impl.Headers;
import io.nats.client.impl.NatsMessage;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Publishes to a subject of the stream. A delayed message is stored at once, and its receiver puts it off. */
final class NatsWriter implements QueueWriter {
    /** Well below the 5,000 outgoing messages at which jnats blocks. */
    private static final int MOST_UNCONFIRMED = 256;

    private static final Duration CONFIG_LIFE = Duration.ofSeconds(5);

    /** NATS takes a longer record in a file for damage. Version 2.9 confirms the message, and loses it seconds later. */
    static final int LONGEST_FILE_RECORD = 32 << 20;

    /** What a record holds beside a message's subject, headers and body. */
    private static final int RECORD_OVERHEAD = 34;

    private static final int WRONG_STREAM = 10060;

    private final NatsStream stream;
    private final SelfHostedSettings settings;
    private volatile @Nullable Known known;

    private record Known(StreamConfiguration config, long since) {}

    NatsWriter(NatsStream stream) {
        this.stream = stream;
        this.settings = stream.settings();
    }

    @Override
    public int priorityLevels() {
        return 0;
    }

    @Override
    public boolean reserves(String header) {
        return false;
    }

    @Override
    public boolean dropsRepeats() {
        return true;
    }

    @Override
    public void checkWritable() {
        // The stream turns down a message that is meant for another, once the user's right to publish has been checked.
        Headers misdirected = new Headers().put("Nats-Expected-Stream", stream.name() + "-not");
        NatsMessage probe =
                new NatsMessage(Subjects.filledIn(config().getSubjects().get(0)), null, misdirected, new byte[0]);
        stream.call(connection -> {
            try {
                return publish(connection, List.of(probe));
            } catch (JetStreamApiException e) {
                if (e.getApiErrorCode() != WRONG_STREAM) {
                    throw e;
                }
                return List.of();
            }
        });
    }

    @Override
    public List<String> write(List<Encoded> messages) {
        StreamConfiguration config = config();
        long maxPayload = stream.call(Connection::getMaxPayload);
        List<NatsMessage> prepared = messages.stream()
                .map(message -> prepare(message, config, maxPayload))
                .toList();
        new StreamCapacity(stream, config).requireRoomFor(prepared);
        List<String> ids = new ArrayList<>();
        for (int from = 0; from < prepared.size(); from += MOST_UNCONFIRMED) {
            List<NatsMessage> part = prepared.subList(from, Math.min(prepared.size(), from + MOST_UNCONFIRMED));
            ids.addAll(stream.call(connection -> publish(connection, part)));
        }
        return settings.forge() ? messages.stream().map(Encoded::id).toList() : ids;
    }

    /** Remembered briefly, which halves the round trips of a busy publisher. */
    private StreamConfiguration config() {
        Known last = known;
        if (last == null || System.nanoTime() - last.since() > CONFIG_LIFE.toNanos()) {
            last = new Known(stream.info().getConfiguration(), System.nanoTime());
            makeReady(last.config());
            known = last;
        }
        return last.config();
    }

    private void makeReady(StreamConfiguration config) {
        if (config.getSubjects().isEmpty()) {
            throw settings.refused("the stream has no subject to publish on; publish to the stream that it copies");
        }
        if (config.getSealed()) {
            throw settings.refused("the stream is sealed, and takes no more messages; use another");
        }
        if (config.getNoAck()) {
            throw settings.refused("the stream confirms no publish; turn off its no_ack");
        }
        // Such a stream confirms a message that no consumer wants, and drops it.
        if (config.getRetentionPolicy() == RetentionPolicy.Interest
                && stream.consumer().isEmpty()) {
            new NatsConsumer(stream).ensure();
        }
    }

    /** A copy keeps its subject if the stream takes it and would not transform it a second time. */
    private static String subject(Encoded message, StreamConfiguration config) {
        String own = message.metadata().get(Subjects.METADATA_KEY);
        return own != null
                        && config.getSubjectTransform() == null
                        && config.getSubjects().stream().anyMatch(pattern -> Subjects.matches(pattern, own))
                ? own
                : Subjects.filledIn(config.getSubjects().get(0));
    }

    private NatsMessage prepare(Encoded message, StreamConfiguration config, long maxPayload) {
        Duration maxAge = config.getMaxAge();
        Duration delay = message.options().delay();
        if (!maxAge.isZero() && delay.compareTo(maxAge) >= 0) {
            throw settings.refused("delay must be shorter than the stream's max_age of " + Durations.format(maxAge));
        }
        Headers headers = NatsHeaders.write(message.headers());
        if (message.delayed()) {
            headers.put(OwnHeaders.DUE, Long.toString(Instant.now().plus(delay).toEpochMilli()));
        }
        boolean keyed = message.options().idempotencyKey() != null;
        if (keyed && config.getDuplicateWindow().isZero()) {
            throw settings.refused("the stream remembers no idempotency key; give it a duplicate_window");
        }
        if (keyed || settings.forge()) {
            headers.put(NatsHeaders.MESSAGE_ID, message.id());
        }
        NatsMessage prepared = new NatsMessage(subject(message, config), null, headers, message.bytes());
        checkSize(prepared, maxPayload, "the server's max_payload");
        checkSize(prepared, config.getMaximumMessageSize(), "the stream's max_msg_size");
        if (config.getStorageType() == StorageType.File) {
            int subjectBytes = prepared.getSubject().getBytes(UTF_8).length;
            checkSize(prepared, LONGEST_FILE_RECORD - RECORD_OVERHEAD - subjectBytes, "the file storage's limit");
        }
        return prepared;
    }

    private void checkSize(NatsMessage message, long limit, String limitName) {
        if (limit > 0 && size(message) > limit) {
            throw settings.refused("a message of " + size(message) + " bytes, headers included, is over " + limitName
                    + " of " + limit);
        }
    }

    /** As max_payload counts it. */
    static long size(NatsMessage message) {
        return (long) message.getData().length
                + (message.hasHeaders() ? message.getHeaders().serializedLength() : 0);
    }

    private List<String> publish(Connection connection, List<NatsMessage> messages)
            throws IOException, JetStreamApiException, InterruptedException, ExecutionException {
        List<CompletableFuture<io.nats.client.Message>> replies = messages.stream()
                .map(message -> connection
                        .requestWithTimeout(message, BrokerServer.CALL_TIMEOUT)
                        .orTimeout(BrokerServer.CALL_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS))
                .toList();
        List<String> ids = new ArrayList<>();
        for (int i = 0; i < messages.size(); i++) {
            long sequence = new PublishAck(replies.get(i).get()).getSeqno();
            Headers headers = messages.get(i).getHeaders();
            String id = headers == null ? null : headers.getFirst(NatsHeaders.MESSAGE_ID);
            ids.add(id == null ? Long.toString(sequence) : id);
        }
        return ids;
    }
}
