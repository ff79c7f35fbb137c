package io.github.prioritypubsub.internal.broker.nats;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.prioritypubsub.internal.broker.selfhosted.BrokerServer;
import io.github.prioritypubsub.internal.broker.selfhosted.OwnHeaders;
import io.github.prioritypubsub.internal.broker.selfhosted.ReceiveClock;
import io.github.prioritypubsub.internal.broker.selfhosted.Reservation;
import io.github.prioritypubsub.internal.queue.BrokerException;
import io.nats.client.Connection;
import io.nats.client.Message;
import io.nats.client.Subscription;
import io.nats.client.api.ConsumerConfiguration;
import io.nats.client.support.Status;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Sizes and makes pulls. It speaks the protocol itself, since jnats either prefetches or waits for a full batch.
 *
 * <p>A pull's count follows the size of recent messages, and its max_bytes is only a backstop that never refuses the
 * first message. NATS 2.9 mishandles a redelivery that max_bytes refuses: it counts a delivery, holds the message for a
 * whole lease, and sends another one twice.
 */
final class NatsPuller {
    private static final int NO_MESSAGES = 404;
    private static final int PULL_ENDED = 408;
    private static final String BYTES_REACHED = "Message Size Exceeds MaxBytes";
    private static final Duration SHORTEST_PULL = Duration.ofMillis(50);
    private static final Duration USUAL_PULL = Duration.ofSeconds(1);

    /** Keeps the empty queues of one connection to about a hundred pulls a second. */
    private static final Duration LENGTH_PER_OPEN_PULL = Duration.ofMillis(10);

    /**
     * No shorter, since NATS 2.9 never answers a pull that expires while it loads a message. No longer, since the pull
     * may hold memory for a backlog that another replica has taken.
     */
    private static final Duration PULL_ON_BACKLOG = Duration.ofSeconds(1);

    /** A pull that stays silent this long has found the backlog gone, and leaves its share of the wire to others. */
    private static final Duration SHARE_KEPT = Duration.ofMillis(100);

    /** The server ends a pull at once while other pulls cover all that it has, and asking again at once would spin. */
    private static final long PAUSE_MILLIS = 5;

    /** How long past its expiry a pull may stay unanswered. A pull on a deleted consumer always does. */
    private static final Duration PULL_PATIENCE = Duration.ofSeconds(5);

    private static final long USUAL_MAX_BYTES = 4 << 20;

    /** Covers the subjects, which max_bytes counts too. */
    private static final long MESSAGE_OVERHEAD = 512;

    private final NatsStream stream;

    /** Null until it is known, and again after a failed pull, which may mean that it is gone. */
    private volatile @Nullable ConsumerConfiguration consumer;

    private volatile long recentSize = MESSAGE_OVERHEAD;
    private volatile boolean backlog;

    record PullAnswer(List<Message> messages, boolean hasMore) {}

    NatsPuller(NatsStream stream) {
        this.stream = stream;
    }

    /** The size of a message that the {@link BodyGate} turned away; otherwise 0. */
    static long unreadSize(Message message) {
        String size = message.hasHeaders() ? message.getHeaders().getFirst(OwnHeaders.UNREAD) : null;
        return size == null ? 0 : Long.parseLong(size);
    }

    ConsumerConfiguration ensureConsumer() {
        ConsumerConfiguration found = new NatsConsumer(stream).ensure();
        consumer = found;
        return found;
    }

    /** Reserves beforehand only where there is a backlog, so that waiting on an empty queue holds nothing. */
    PullAnswer pull(int max, ReceiveClock clock, Reservation memory) {
        ConsumerConfiguration known = consumer;
        ConsumerConfiguration limits = known == null ? ensureConsumer() : known;
        boolean onBacklog = backlog;
        long size = recentSize;
        long maxBytes = Math.max(USUAL_MAX_BYTES, stream.call(Connection::getMaxPayload) + 8 * MESSAGE_OVERHEAD);
        long available = memory.available();
        long fitting = Math.min(maxBytes, Math.max(Reservation.SMALL_BATCH, available)) / size;
        int count = (int) Math.max(1, Math.min(fitting, within(max, limits.getMaxBatch())));
        if (onBacklog && count * size > Math.min(Reservation.SMALL_BATCH, available)) {
            memory.growTo(Math.min(count * size, memory.largest()));
            if (clock.over(true)) {
                return new PullAnswer(List.of(), true);
            }
        }
        Duration most = limits.getMaxExpires();
        Duration length = onBacklog ? PULL_ON_BACKLOG : idleLength(clock.left());
        long expires = within(Math.max(SHORTEST_PULL.toNanos(), length.toNanos()), most == null ? 0 : most.toNanos());
        // A consumer's own max_bytes refuses a pull that asks for more, but not one that names none.
        boolean namesBytes = count > 1 && within(maxBytes, limits.getMaxBytes()) == maxBytes;
        Pull pull = new Pull(
                count,
                namesBytes ? maxBytes : 0,
                Duration.ofNanos(expires),
                new BodyGate.Pass(stream.name(), memory.room(), memory.held(), limits.getMaxDeliver() <= 0));
        int permits = onBacklog ? (int) Math.min(maxBytes, NatsClient.MOST_BYTES_ASKED) : 0;
        List<Message> messages = stream.call(connection -> pull.runWith(connection, permits));
        boolean hasMore = learn(pull, messages, memory.largest());
        backlog = hasMore;
        return new PullAnswer(messages, hasMore);
    }

    /**
     * Ending a pull early could strand a message, so shutdown waits for it. A receive therefore makes several short
     * pulls, and lengthens them only when many are open. The last one takes all the time that is left.
     */
    private Duration idleLength(Duration left) {
        Duration crowded =
                LENGTH_PER_OPEN_PULL.multipliedBy(stream.client().gate().openPulls());
        Duration length = Collections.max(List.of(USUAL_PULL, crowded));
        return left.compareTo(length.multipliedBy(3).dividedBy(2)) < 0 ? left : length;
    }

    /** Returns whether the server has more. */
    private boolean learn(Pull pull, List<Message> messages, long largest) {
        long biggest = messages.isEmpty() && pull.cutShort ? pull.maxBytes : 0;
        boolean putBack = false;
        for (Message message : messages) {
            long unread = unreadSize(message);
            putBack |= unread > 0 && unread <= largest;
            biggest = Math.max(biggest, unread > largest ? 0 : Math.max(unread, message.getData().length));
        }
        if (!messages.isEmpty() || pull.cutShort) {
            recentSize = Math.max(biggest + MESSAGE_OVERHEAD, recentSize / 2);
        }
        return putBack || pull.cutShort || (!messages.isEmpty() && backlog(pull, messages));
    }

    /** The server's pending count leaves out redeliveries. A full batch of them is the only sign that more wait. */
    private static boolean backlog(Pull pull, List<Message> messages) {
        Message last = messages.get(messages.size() - 1);
        return last.metaData().pendingCount() > 0
                || (last.metaData().deliveredCount() > 1 && (pull.cutShort || messages.size() == pull.count));
    }

    /** A limit of zero or less is none. */
    private static long within(long wanted, long limit) {
        return limit > 0 ? Math.min(wanted, limit) : wanted;
    }

    private final class Pull {
        private final int count;
        private final long maxBytes;
        private final Duration expires;
        private final BodyGate.Pass pass;
        private final List<Message> messages = new ArrayList<>();

        /** Whether the next message was over what remained of maxBytes. */
        private boolean cutShort;

        private int heldPermits;

        Pull(int count, long maxBytes, Duration expires, BodyGate.Pass pass) {
            this.count = count;
            this.maxBytes = maxBytes;
            this.expires = expires;
            this.pass = pass;
        }

        List<Message> runWith(Connection connection, int permits) throws IOException, InterruptedException {
            Semaphore bytesAsked = stream.client().bytesAsked();
            if (permits > 0
                    && !bytesAsked.tryAcquire(permits, BrokerServer.CALL_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)) {
                throw new IOException("earlier pulls are still open");
            }
            heldPermits = permits;
            BodyGate gate = stream.client().gate();
            gate.open(pass);
            try {
                run(connection);
            } catch (IOException | IllegalStateException | BrokerException e) {
                consumer = null;
                if (messages.isEmpty()) {
                    throw e;
                }
            } finally {
                gate.close(
                        pass,
                        messages.stream().mapToLong(one -> one.getData().length).sum());
                releasePermits();
            }
            if (messages.isEmpty()) {
                Thread.sleep(PAUSE_MILLIS);
            }
            return messages;
        }

        /** With both no_wait and expires, the server waits for a first message and ends the pull when it has no more. */
        private void run(Connection connection) throws IOException, InterruptedException {
            Subscription inbox = connection.subscribe(connection.createInbox());
            try {
                inbox.setPendingLimits(0, 0);
                String request = "{\"batch\":" + count + ",\"max_bytes\":" + maxBytes + ",\"no_wait\":true,\"expires\":"
                        + expires.toNanos() + "}";
                connection.publish(
                        "$JS.API.CONSUMER.MSG.NEXT." + stream.name() + "." + NatsStream.CONSUMER,
                        inbox.getSubject(),
                        request.getBytes(UTF_8));
                while (messages.size() < count) {
                    Message next = next(inbox);
                    if (next == null) {
                        throw new IOException("timed out");
                    } else if (next.isStatusMessage()) {
                        end(next.getStatus());
                        return;
                    }
                    messages.add(next);
                }
            } finally {
                unsubscribe(inbox);
            }
        }

        private @Nullable Message next(Subscription inbox) throws InterruptedException {
            if (messages.isEmpty() && heldPermits > 0) {
                Message first = inbox.nextMessage(SHARE_KEPT);
                if (first != null) {
                    return first;
                }
                releasePermits();
            }
            return inbox.nextMessage(expires.plus(PULL_PATIENCE));
        }

        private void releasePermits() {
            stream.client().bytesAsked().release(heldPermits);
            heldPermits = 0;
        }

        private void end(Status status) throws IOException {
            cutShort = BYTES_REACHED.equals(status.getMessage());
            if (status.getCode() == Status.CONFLICT_CODE && !cutShort) {
                throw new BrokerException(
                        BrokerException.Kind.UNAVAILABLE,
                        stream.settings().server() + " ended a pull on " + stream.name() + ": " + status.getMessage()
                                + "; if this lasts, check the limits of its consumer " + NatsStream.CONSUMER);
            }
            if (!cutShort && status.getCode() != NO_MESSAGES && status.getCode() != PULL_ENDED) {
                throw new IOException(status.getMessage());
            }
        }
    }

    private static void unsubscribe(Subscription inbox) {
        try {
            inbox.unsubscribe();
        } catch (IllegalStateException closed) {
            // It ended with its connection.
        }
    }
}
