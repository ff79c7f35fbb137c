package io.github.prioritypubsub.internal.broker.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.prioritypubsub.api.Message;
import io.github.prioritypubsub.internal.broker.selfhosted.Decoder;
import io.github.prioritypubsub.internal.broker.selfhosted.OwnHeaders;
import io.github.prioritypubsub.internal.broker.selfhosted.ReceiveClock;
import io.github.prioritypubsub.internal.broker.selfhosted.Reservation;
import io.github.prioritypubsub.internal.queue.Cancellation;
import io.github.prioritypubsub.internal.queue.Delivery;
import io.github.prioritypubsub.internal.queue.Limits;
import io.github.prioritypubsub.internal.queue.ReceiveRequest;
import io.github.prioritypubsub.internal.queue.Release;
import io.github.prioritypubsub.internal.queue.Result;
import io.github.prioritypubsub.internal.queue.Source;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Leases entries as one consumer of the queue's group. A lease is an entry's idle time in the pending list. */
final class RedisSource implements Source {
    private static final Logger LOG = LoggerFactory.getLogger(RedisSource.class);

    private static final long SHORTEST_WAIT_MILLIS = 10;

    /** A queue that has been empty for this long waits together with the others. */
    private static final Duration IDLE_AFTER = Duration.ofSeconds(1);

    /** Redis serves nobody else while it puts a batch together. */
    private static final long MOST_BATCH_BYTES = 4 << 20;

    private static final long LONGEST_ARRAY = Integer.MAX_VALUE - 8;

    /** An id that Redis made, which starts with the time. A producer may choose others. */
    private static final Pattern TIMED_ID = Pattern.compile("(\\d{13})-\\d+");

    private final QueueScript script;
    private final Decoder decoder;
    private final String consumer = OwnHeaders.PREFIX + UUID.randomUUID();
    private final AtomicLong trimmed = new AtomicLong();
    private volatile long lastActive = System.nanoTime() - IDLE_AFTER.toNanos();

    /** While this holds, a receive waits without asking the server. */
    private volatile @Nullable IdleStream idle;

    /** The delivery count tells this lease from a later one of the same consumer. */
    record RedisReceipt(String entryId, long deliveries) {
        int count() {
            return (int) Math.min(deliveries, Integer.MAX_VALUE);
        }
    }

    /** The answer of {@code operations.receive}. The script describes its parts. */
    private record Batch(
            List<RespReply> entries,
            String lastId,
            long untilDue,
            long needs,
            long trimmed,
            boolean hasMore,
            boolean bare) {
        Batch(RespReply reply) {
            this(
                    reply.get(0).list(),
                    reply.get(1).text(),
                    reply.get(2).number(),
                    reply.get(3).number(),
                    reply.get(4).number(),
                    reply.get(5).number() == 1,
                    reply.get(6).number() == 1);
        }
    }

    RedisSource(QueueScript script) {
        this.script = script;
        this.decoder = new Decoder(script.settings());
    }

    @Override
    public Limits open() {
        StreamState stream = StreamState.of(script);
        if (!stream.deniedCommands().isEmpty()) {
            throw script.settings().server().denied(stream.denial());
        }
        if (script.run("create", script.settings().name()).number() == 1) {
            LOG.info(
                    "Created the stream {} on {}",
                    script.layout().stream(),
                    script.settings().server());
        }
        script.run("join");
        return script.settings().limits(new Limits.Receives(Limits.Receives.UNLIMITED, false));
    }

    @Override
    public List<Delivery> receive(ReceiveRequest request) {
        ReceiveClock clock = new ReceiveClock(request, script.settings().lease());
        Reservation memory = new Reservation(request.room());
        for (boolean passedOver = false; awaitChange(clock, request.unwanted()); ) {
            Batch batch = lease(request.max(), memory, clock);
            List<Delivery> deliveries = decode(batch.entries(), memory);
            if (!deliveries.isEmpty() || clock.over(batch.hasMore(), memory)) {
                reportTrimmed();
                return deliveries;
            }
            if (!batch.hasMore()) {
                foundEmpty(batch, clock);
            } else if (passedOver) {
                request.passingOver().run();
            }
            // Only a second such batch shows a backlog: with a single slot, one expired entry is a full batch.
            passedOver = batch.hasMore();
        }
        reportTrimmed();
        return List.of();
    }

    @Override
    public List<Result> ack(List<Delivery> deliveries) {
        return settle("ack", deliveries.stream().map(delivery -> leaseArguments(delivery.receipt(RedisReceipt.class))));
    }

    @Override
    public List<Result> renew(List<Delivery> deliveries) {
        return settle(
                "renew", deliveries.stream().map(delivery -> leaseArguments(delivery.receipt(RedisReceipt.class))));
    }

    @Override
    public List<Result> release(List<Release> releases) {
        List<Result> results = settle("release", releases.stream().map(release -> {
            RedisReceipt receipt = release.delivery().receipt(RedisReceipt.class);
            return List.of(
                    receipt.entryId(),
                    receipt.deliveries(),
                    release.delay().toMillis(),
                    release.failure() == null ? 0 : 1);
        }));
        wakeReceives();
        return results;
    }

    /** Leases that are still held lapse, and another consumer then removes this one from the group. */
    @Override
    public void close() {
        wakeReceives();
    }

    /** Leases nothing until there is room for it, so that no lease runs out during that wait. */
    private Batch lease(int max, Reservation memory, ReceiveClock clock) {
        long limit = Math.max(Reservation.SMALL_BATCH, Math.min(MOST_BATCH_BYTES, memory.available()));
        long room = Math.max(memory.held(), Math.min(Reservation.SMALL_BATCH, memory.available()));
        while (true) {
            long lease = script.settings().lease().toMillis();
            Batch batch = new Batch(script.run("receive", consumer, max, lease, limit, room, memory.largest()));
            trimmed.addAndGet(batch.trimmed());
            if (batch.needs() == 0) {
                return batch;
            }
            memory.growTo(batch.needs());
            if (clock.over(true)) {
                return batch;
            }
            room = memory.held();
            limit = room;
        }
    }

    private void reportTrimmed() {
        long count = trimmed.getAndSet(0);
        if (count > 0) {
            LOG.warn(
                    "Another program trimmed or deleted unfinished entries of {}, which are lost: {}",
                    script.layout().stream(),
                    count);
        }
    }

    /** A queue that was just in use waits on its own connection, so that the shared call need not start over for it. */
    private void foundEmpty(Batch empty, ReceiveClock clock) {
        StreamWatch watch = script.redis().watch();
        long untilDue = Math.max(SHORTEST_WAIT_MILLIS, empty.untilDue());
        IdleStream found = new IdleStream(script.layout(), empty.lastId(), empty.bare(), untilDue);
        if (System.nanoTime() - lastActive < IDLE_AFTER.toNanos()) {
            watch.awaitAlone(found, waitMillis(found, clock));
        } else {
            idle = watch.handOver(found);
        }
    }

    /** Waits while the queue is known to be empty. Returns false if the receive ended first. */
    private boolean awaitChange(ReceiveClock clock, Cancellation unwanted) {
        for (IdleStream known = idle; known != null && known.holds(); known = idle) {
            if (clock.over(false)) {
                return false;
            }
            try {
                script.redis().watch().await(known, waitMillis(known, clock), unwanted);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw script.settings().server().unreachable(e);
            }
        }
        return !unwanted.cancelled();
    }

    /** At least 1, since Redis takes 0 for no limit. */
    private static long waitMillis(IdleStream idle, ReceiveClock clock) {
        return Math.max(1, Math.min(clock.left().toMillis(), idle.millisUntilDue()));
    }

    private void wakeReceives() {
        lastActive = System.nanoTime();
        script.redis().watch().wake(script.layout().stream());
    }

    private static List<?> leaseArguments(RedisReceipt receipt) {
        return List.of(receipt.entryId(), receipt.deliveries());
    }

    private List<Result> settle(String operation, Stream<List<?>> leases) {
        Object[] arguments =
                Stream.concat(Stream.of(consumer), leases.flatMap(List::stream)).toArray();
        return script.run(operation, arguments).list().stream()
                .map(held -> held.number() == 1 ? Result.OK : Result.LOST)
                .toList();
    }

    private List<Delivery> decode(List<RespReply> entries, Reservation memory) {
        List<Delivery> deliveries = new ArrayList<>();
        List<RedisReceipt> expired = new ArrayList<>();
        for (RespReply entry : entries) {
            lastActive = System.nanoTime();
            RedisReceipt receipt =
                    new RedisReceipt(entry.get(0).text(), entry.get(1).number());
            long size = entry.get(2).number();
            if (size > memory.largest()) {
                deliveries.add(oversized(receipt, size));
            } else {
                decode(receipt, new EntryFields(entry.get(3).list()), size, memory)
                        .ifPresentOrElse(deliveries::add, () -> expired.add(receipt));
            }
        }
        if (!expired.isEmpty()) {
            settle("ack", expired.stream().map(RedisSource::leaseArguments));
        }
        return deliveries;
    }

    private Optional<Delivery> decode(RedisReceipt receipt, EntryFields fields, long size, Reservation memory) {
        boolean forge = script.settings().forge();
        Matcher timed = TIMED_ID.matcher(receipt.entryId());
        Instant arrived = timed.matches() ? Instant.ofEpochMilli(Long.parseLong(timed.group(1))) : null;
        byte[] body = fields.remove(script.layout().bodyField());
        if (body != null) {
            if (forge) {
                fields.remove(Layout.FORGE_TIMESTAMP);
            }
            byte[] ownId = fields.remove(OwnHeaders.ID);
            String id = ownId == null ? receipt.entryId() : new String(ownId, UTF_8);
            Message stored = fields.asAttributesOf(Message.builder(id, body))
                    .publishedAt(arrived)
                    .build();
            return decoder.decode(stored, arrived, receipt, receipt.count());
        }
        long jsonLength = fields.jsonLength();
        if (jsonLength > Math.min(memory.largest(), LONGEST_ARRAY)) {
            return Optional.of(oversized(receipt, jsonLength));
        }
        // The room allows for the third that base64 adds, but not for escapes.
        if (jsonLength > Math.max(Reservation.SMALL_BATCH, 2 * size)) {
            memory.growTo(memory.held() + jsonLength - size);
        }
        Message stored = Message.builder(receipt.entryId(), fields.asJson(jsonLength))
                .publishedAt(arrived)
                .build();
        return forge
                ? Optional.of(Decoder.undecodable(
                        stored, receipt, receipt.count(), "not a Forge entry: it has no field \"data\""))
                : decoder.decode(stored, arrived, receipt, receipt.count());
    }

    private static Delivery oversized(RedisReceipt receipt, long size) {
        return Delivery.oversized(receipt.entryId(), receipt, receipt.count(), size);
    }
}
