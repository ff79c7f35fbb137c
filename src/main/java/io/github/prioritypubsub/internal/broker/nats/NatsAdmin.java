package io.github.prioritypubsub.internal.broker.nats;

import io.github.prioritypubsub.internal.broker.selfhosted.SelfHostedSettings;
import io.github.prioritypubsub.internal.config.Durations;
import io.github.prioritypubsub.internal.queue.BrokerException;
import io.github.prioritypubsub.internal.queue.QueueAdmin;
import io.github.prioritypubsub.internal.queue.QueueStats;
import io.nats.client.Connection;
import io.nats.client.api.DiscardPolicy;
import io.nats.client.api.RetentionPolicy;
import io.nats.client.api.StorageType;
import io.nats.client.api.StreamConfiguration;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;

/** Manages a stream. */
final class NatsAdmin implements QueueAdmin {
    private final NatsStream stream;
    private final SelfHostedSettings settings;

    NatsAdmin(NatsStream stream) {
        this.stream = stream;
        this.settings = stream.settings();
    }

    @Override
    public boolean create() {
        try {
            stream.info();
            return false;
        } catch (BrokerException e) {
            if (e.kind() != BrokerException.Kind.MISSING) {
                throw e;
            }
        }
        stream.manage(api -> api.addStream(newStream()));
        return true;
    }

    @Override
    public void delete() {
        stream.manage(api -> api.deleteStream(stream.name()));
    }

    /** Counts the unfinished messages, since the server's own count includes the history that a stream may keep. */
    @Override
    public OptionalLong purge() {
        long ours = stream.consumer().isPresent() ? 1 : 0;
        if (stream.info().getStreamState().getConsumerCount() > ours) {
            throw settings.refused(
                    "the stream has other consumers, and NATS would purge their messages too; if that is what you want, run: nats stream purge "
                            + stream.name());
        }
        long unfinished = stream.unfinished();
        stream.manage(api -> api.purgeStream(stream.name()));
        return OptionalLong.of(unfinished);
    }

    @Override
    public QueueStats stats() {
        return stream.stats();
    }

    @Override
    public Inspection inspect() {
        StreamConfiguration config = stream.info().getConfiguration();
        List<String> facts = List.of(
                "NATS " + stream.call(connection -> connection.getServerInfo().getVersion()),
                config.getRetentionPolicy() + " stream "
                        + (config.getSubjects().isEmpty()
                                ? "that copies another"
                                : "on " + String.join(", ", config.getSubjects())),
                "durable consumer " + NatsStream.CONSUMER);
        List<String> warnings = new ArrayList<>();
        if (config.getStorageType() == StorageType.Memory) {
            warnings.add("the stream is in memory, so a restart of NATS loses its messages; use file storage");
        }
        if (config.getStorageType() == StorageType.File && largestAccepted(config) >= NatsWriter.LONGEST_FILE_RECORD) {
            warnings.add("NATS can confirm another producer's message of 32 MiB or more, and then lose it;"
                    + " set the server's max_payload or the stream's max_msg_size below that");
        }
        if (config.getDiscardPolicy() == DiscardPolicy.Old && (config.getMaxMsgs() > 0 || config.getMaxBytes() > 0)) {
            warnings.add(
                    "when full, the stream drops its oldest messages, finished or not; set its discard policy to new");
        }
        if (config.getMaxMsgsPerSubject() > 0 && !config.isDiscardNewPerSubject()) {
            warnings.add(
                    "the stream keeps only the last " + config.getMaxMsgsPerSubject()
                            + " of a subject, finished or not; remove its max_msgs_per_subject, or set discard_new_per_subject");
        }
        if (config.getAllowRollup()) {
            warnings.add(
                    "a producer can wipe unfinished messages with a Nats-Rollup header; turn off allow_rollup_hdrs");
        }
        if (config.getSealed() || config.getNoAck() || config.getSubjects().isEmpty()) {
            warnings.add("the stream is sealed, has no_ack or has no subject, so a publish, a dead letter or a redrive"
                    + " to it is refused; use another stream for those");
        }
        if (!config.getMaxAge().isZero() && !config.getMaxAge().equals(settings.ttl())) {
            warnings.add("the stream drops messages after " + Durations.format(config.getMaxAge())
                    + ", finished or not; raise its max_age if an outage may last longer");
        }
        if (config.getRetentionPolicy() == RetentionPolicy.Interest) {
            warnings.add(
                    "the stream keeps a message only for consumers that exist; start the daemon before the producers");
        }
        stream.consumer().ifPresent(consumer -> {
            new NatsConsumer(stream).requireUsable(consumer.getConsumerConfiguration());
            warnings.addAll(NatsConsumer.warnings(consumer));
        });
        return new Inspection(facts, warnings);
    }

    private long largestAccepted(StreamConfiguration config) {
        long maxPayload = stream.call(Connection::getMaxPayload);
        return config.getMaximumMessageSize() > 0 ? Math.min(maxPayload, config.getMaximumMessageSize()) : maxPayload;
    }

    private StreamConfiguration newStream() {
        StreamConfiguration.Builder config = StreamConfiguration.builder()
                .name(stream.name())
                .storageType(StorageType.File)
                .maxAge(Objects.requireNonNullElse(settings.ttl(), Duration.ZERO));
        if (settings.forge()) {
            // Forge's streams keep finished messages, so a limit would either fill for good or drop unfinished ones.
            return config.subjects(stream.name() + ".*")
                    .retentionPolicy(RetentionPolicy.Limits)
                    .build();
        }
        return config.subjects(stream.name(), stream.name() + ".>")
                .retentionPolicy(RetentionPolicy.WorkQueue)
                .discardPolicy(DiscardPolicy.New)
                .maxMessages(Objects.requireNonNullElse(settings.maxLength(), -1))
                .build();
    }
}
