package io.github.prioritypubsub.internal.deadletter;

import io.github.prioritypubsub.api.Message;
import io.github.prioritypubsub.internal.config.Wording;
import io.github.prioritypubsub.internal.queue.BrokerException;
import io.github.prioritypubsub.internal.queue.Cancellation;
import io.github.prioritypubsub.internal.queue.Delivery;
import io.github.prioritypubsub.internal.queue.Footprint;
import io.github.prioritypubsub.internal.queue.LetterVisitor;
import io.github.prioritypubsub.internal.queue.Limits;
import io.github.prioritypubsub.internal.queue.QueueAdmin;
import io.github.prioritypubsub.internal.queue.ReceiveRequest;
import io.github.prioritypubsub.internal.queue.Result;
import io.github.prioritypubsub.internal.queue.ScanRoom;
import io.github.prioritypubsub.internal.queue.ScanRules;
import io.github.prioritypubsub.internal.queue.Source;
import io.github.prioritypubsub.internal.queue.StoredLetter;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;

/**
 * One pass over the messages of a queue. Brokers cannot peek, so each message stays leased, and so hidden, until it is
 * removed or the pass is closed. Only its receipt is kept.
 */
final class QueueScan implements AutoCloseable {
    private static final Duration WAIT = Duration.ofSeconds(1);

    /** How long the broker must be silent to end a scan that has no count to go by. A Pub/Sub pull can take seconds. */
    private static final Duration SILENCE = Duration.ofSeconds(5);

    /** How long to wait for messages that a count promises. SQS may answer with nothing despite a backlog. */
    private static final Duration PATIENCE = Duration.ofSeconds(3);

    /** Even once the count is reached, one empty answer is not believed, since SQS's count can be too low. */
    private static final Duration TWO_WAITS = WAIT.plus(WAIT.dividedBy(2));

    /** Keeps a broker that answers with nothing at once from being asked in a tight loop. */
    private static final Duration PAUSE = Duration.ofMillis(100);

    /** About the memory of a receipt, with SQS's long handles, and of the key that goes with it. */
    private static final int RECEIPT_BYTES = 1024;

    private final String queue;
    private final Source source;
    private final ScanRules rules;
    private final int largestBatch;
    private final LetterVisitor visitor;
    private final HeldLeases leases;
    private final Census census;
    private final Map<String, Integer> receiveCountByKey = new HashMap<>();
    private final Deque<Scanned> unread = new ArrayDeque<>();
    private long held;
    private long heldInGroups;
    private long unchargedBytes;

    /** The time spent in receives since one last brought the scan nearer to its end. */
    private Duration withoutProgress = Duration.ZERO;

    /** A message that is valid only until the next one is asked for. */
    record Scanned(String key, Message message, HeldLeases.Hold hold) {}

    /** {@code source} is open, and has {@code limits}. */
    QueueScan(String queue, Source source, Limits limits, QueueAdmin admin, ScanRules rules, LetterVisitor visitor) {
        this.queue = queue;
        this.source = source;
        this.rules = rules;
        this.visitor = visitor;
        largestBatch = rules.releaseRisk() == null ? limits.batching().receive() : 1;
        census = new Census(admin);
        leases = new HeldLeases(queue, source, limits);
    }

    /** Empty at the end, when the visitor has been told of any messages that were missed. */
    Optional<Scanned> next() {
        while (unread.isEmpty() && mayReceive()) {
            long start = System.nanoTime();
            withoutProgress = receive() ? Duration.ZERO : withoutProgress.plusNanos(System.nanoTime() - start);
        }
        return Optional.ofNullable(unread.poll());
    }

    /** Runs {@code first}, and then removes the message. Does neither if its lease is lost. */
    boolean remove(Scanned scanned, Runnable first) {
        String id = scanned.message().id();
        if (!scanned.hold().isLeased()) {
            visitor.missed("the lease on message " + id + " in " + queue + " was lost; try again");
            return false;
        }
        first.run();
        Result result = scanned.hold().ack();
        if ((result == Result.RETRYABLE ? scanned.hold().ack() : result) != Result.OK) {
            throw new BrokerException(
                    BrokerException.Kind.UNAVAILABLE,
                    queue + " did not confirm the removal of message " + id
                            + "; after a redrive it may be in both queues");
        }
        census.removed();
        receiveCountByKey.remove(scanned.key());
        countHeld(scanned.message(), -1);
        return true;
    }

    @Override
    public void close() {
        leases.close();
    }

    private boolean mayReceive() {
        if (rules.releaseRisk() != null && (held > 0 || census.isComplete())) {
            return stop(!census.isComplete(), "reading on in " + queue + " is not safe: " + rules.releaseRisk());
        }
        if (!visitor.room().keep(unchargedBytes)) {
            return stop(
                    !census.isComplete(),
                    "the " + Wording.counted(held, "message") + " passed over in " + queue
                            + (held == 1 ? " fills" : " fill")
                            + " the memory for reading it; redrive or purge those first, or use a larger heap");
        }
        unchargedBytes = 0;
        Duration enough = census.isComplete() ? TWO_WAITS : census.hasCount() ? PATIENCE : SILENCE;
        if (withoutProgress.compareTo(enough) < 0) {
            return true;
        }
        long unseen = census.unseen(isLook());
        if (heldInGroups > 0) {
            return stop(
                    unseen > 0 || !census.hasCount(),
                    queue + " keeps groups in order, and hands out no more of a group while its first messages stay;"
                            + " redrive or purge those to reach the rest");
        }
        return stop(
                unseen > 0,
                queue + " counts " + unseen + " more than it handed out; another reader may hold them, or its count"
                        + " lags; try again shortly");
    }

    private boolean stop(boolean early, String why) {
        if (early) {
            visitor.missed(why);
        }
        return false;
    }

    /** Returns whether the scan came nearer to its end. */
    private boolean receive() {
        ScanRoom room = visitor.room().emptied();
        // Leases no more than are wanted, but grows the batch as more messages are passed over.
        int max = (int) Math.min(largestBatch, Math.max(visitor.wanted(), held));
        List<Delivery> batch =
                source.receive(new ReceiveRequest(max, census.hasCount() ? WAIT : SILENCE, room, new Cancellation()));
        room.holdBatch(batch.stream()
                .mapToLong(delivery -> Footprint.of(delivery.message()))
                .sum());
        boolean progress = false;
        for (Delivery delivery : batch) {
            progress |= take(delivery);
        }
        if (batch.isEmpty()) {
            LockSupport.parkNanos(PAUSE.toNanos());
        }
        return progress;
    }

    private boolean take(Delivery delivery) {
        HeldLeases.Hold hold = leases.hold(delivery);
        Message message = delivery.message();
        boolean madeUp = rules.madeUpId().test(message.id());
        String key = StoredLetter.keyOf(madeUp ? "" : message.id(), message);
        if (!madeUp && isRepeat(key, delivery.receiveCount())) {
            return false;
        }
        countHeld(message, 1);
        boolean predates = census.predatesScan(message);
        census.saw(predates);
        if (delivery.oversize() > 0) {
            visitor.tooLarge(message.id(), delivery.oversize());
        } else if (predates || isLook()) {
            unread.add(new Scanned(key, message, hold));
        }
        return predates;
    }

    /**
     * Whether the message was seen before and its lease lapsed. It then has a higher receive count, which sets it apart
     * from a second message with the same content.
     */
    private boolean isRepeat(String key, int receiveCount) {
        Integer before = receiveCountByKey.put(key, receiveCount);
        return before != null && (receiveCount == 0 || receiveCount > before);
    }

    private void countHeld(Message message, int change) {
        held += change;
        heldInGroups += message.group().isPresent() ? change : 0;
        unchargedBytes += change * (RECEIPT_BYTES + (rules.receiptsKeepBodies() ? Footprint.of(message) : 0));
    }

    private boolean isLook() {
        return visitor.intent() == LetterVisitor.Intent.LOOK;
    }
}
