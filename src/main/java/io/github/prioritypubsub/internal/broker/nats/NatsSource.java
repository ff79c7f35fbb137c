package io.github.prioritypubsub.internal.broker.nats;

import io.github.prioritypubsub.api.Message;
import io.github.prioritypubsub.internal.broker.nats.NatsLeases.AckMessage;
import io.github.prioritypubsub.internal.broker.nats.NatsLeases.NatsReceipt;
import io.github.prioritypubsub.internal.broker.selfhosted.Decoder;
import io.github.prioritypubsub.internal.broker.selfhosted.OwnHeaders;
import io.github.prioritypubsub.internal.broker.selfhosted.ReceiveClock;
import io.github.prioritypubsub.internal.broker.selfhosted.Reservation;
import io.github.prioritypubsub.internal.broker.selfhosted.SelfHostedSettings;
import io.github.prioritypubsub.internal.queue.Delivery;
import io.github.prioritypubsub.internal.queue.Limits;
import io.github.prioritypubsub.internal.queue.ReceiveRequest;
import io.github.prioritypubsub.internal.queue.Release;
import io.github.prioritypubsub.internal.queue.Result;
import io.github.prioritypubsub.internal.queue.Source;
import io.nats.client.impl.Headers;
import io.nats.client.impl.NatsJetStreamMetaData;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Leases messages through the stream's durable pull consumer. */
final class NatsSource implements Source {
    /** A delayed message that comes back this early is delivered, since clocks differ. */
    private static final long CLOCK_SLACK_MILLIS = 1000;

    private static final int MOST_PUT_BACK = 10_000;

    private final SelfHostedSettings settings;
    private final NatsPuller puller;
    private final NatsLeases leases;
    private final Decoder decoder;

    /** How often a message, by its sequence, went back unread for lack of room. NATS counts those as deliveries. */
    private final Map<Long, Integer> putBack = Collections.synchronizedMap(new LinkedHashMap<>() {
        @Override
        protected boolean removeEldestEntry(Map.Entry<Long, Integer> eldest) {
            return size() > MOST_PUT_BACK;
        }
    });

    NatsSource(NatsStream stream) {
        this.settings = stream.settings();
        this.puller = new NatsPuller(stream);
        this.leases = new NatsLeases(stream);
        this.decoder = new Decoder(settings);
    }

    @Override
    public Limits open() {
        long maxDeliver = puller.ensureConsumer().getMaxDeliver();
        return settings.limits(
                new Limits.Receives(maxDeliver > 0 ? (int) maxDeliver : Limits.Receives.UNLIMITED, true));
    }

    @Override
    public List<Delivery> receive(ReceiveRequest request) {
        ReceiveClock clock = new ReceiveClock(request, settings.lease());
        Reservation memory = new Reservation(request.room());
        while (true) {
            NatsPuller.PullAnswer answer = puller.pull(request.max(), clock, memory);
            List<Delivery> deliveries = decode(answer.messages(), memory.largest());
            if (!deliveries.isEmpty() || clock.over(answer.hasMore(), memory)) {
                return deliveries;
            }
            if (answer.hasMore() && !answer.messages().isEmpty()) {
                request.passingOver().run();
            }
        }
    }

    @Override
    public List<Result> ack(List<Delivery> deliveries) {
        return leases.send(
                deliveries.stream().map(delivery -> receipt(delivery).ack()).toList());
    }

    @Override
    public List<Result> renew(List<Delivery> deliveries) {
        return leases.send(
                deliveries.stream().map(delivery -> receipt(delivery).renewal()).toList());
    }

    @Override
    public List<Result> release(List<Release> releases) {
        return leases.send(releases.stream()
                .map(release -> receipt(release.delivery()).release(release.delay()))
                .toList());
    }

    @Override
    public void close() {}

    private static NatsReceipt receipt(Delivery delivery) {
        return delivery.receipt(NatsReceipt.class);
    }

    private List<Delivery> decode(List<io.nats.client.Message> messages, long largest) {
        List<Delivery> deliveries = new ArrayList<>();
        List<AckMessage> passedOver = new ArrayList<>();
        for (io.nats.client.Message message : messages) {
            NatsReceipt receipt = new NatsReceipt(message.getReplyTo());
            long sequence = message.metaData().streamSequence();
            long counted = message.metaData().deliveredCount() - putBack.getOrDefault(sequence, 0);
            int count = (int) Math.max(1, Math.min(counted, Integer.MAX_VALUE));
            long unread = NatsPuller.unreadSize(message);
            if (unread > largest) {
                deliveries.add(Delivery.oversized(Long.toString(sequence), receipt, count, unread));
            } else if (unread > 0) {
                // Waiting for room with the lease in hand would let it run out.
                putBack.merge(sequence, 1, Integer::sum);
                passedOver.add(receipt.release(Duration.ZERO));
            } else {
                Message stored = stored(message);
                Optional<Long> due = OwnHeaders.number(stored.attributes(), OwnHeaders.DUE);
                long early =
                        due.map(millis -> millis - System.currentTimeMillis()).orElse(0L);
                // A delayed message is put off once even if it is due, so that every replica knows what to subtract.
                if (due.isPresent() && (count == 1 || early > CLOCK_SLACK_MILLIS)) {
                    long delay = Math.max(0, Math.min(early, SelfHostedSettings.LONGEST_DELAY.toMillis()));
                    passedOver.add(receipt.release(Duration.ofMillis(delay)));
                } else {
                    decoder.decode(
                                    stored,
                                    stored.publishedAt().orElse(null),
                                    receipt,
                                    due.isPresent() ? count - 1 : count)
                            .ifPresentOrElse(deliveries::add, () -> passedOver.add(receipt.ack()));
                }
            }
        }
        if (!passedOver.isEmpty()) {
            // Any that fail come back when their lease lapses.
            leases.send(passedOver);
        }
        return deliveries;
    }

    private static Message stored(io.nats.client.Message message) {
        NatsJetStreamMetaData position = message.metaData();
        Headers headers = message.getHeaders();
        String sequence = Long.toString(position.streamSequence());
        String id = headers == null ? null : headers.getFirst(NatsHeaders.MESSAGE_ID);
        Map<String, String> metadata = NatsHeaders.metadata(headers);
        metadata.put(Subjects.METADATA_KEY, message.getSubject());
        metadata.put("stream_sequence", sequence);
        return Message.builder(id == null || id.isEmpty() ? sequence : id, message.getData())
                .attributes(NatsHeaders.read(headers))
                .attributeTypes(NatsHeaders.types(headers))
                .metadata(metadata)
                .publishedAt(position.timestamp().toInstant())
                .build();
    }
}
