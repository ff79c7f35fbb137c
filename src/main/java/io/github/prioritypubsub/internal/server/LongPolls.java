package io.github.prioritypubsub.internal.server;

import io.github.prioritypubsub.internal.memory.MemoryBudget;
import io.github.prioritypubsub.internal.store.LeasedMessage;
import io.github.prioritypubsub.internal.store.Settlement;
import io.github.prioritypubsub.internal.store.Store;
import io.github.prioritypubsub.internal.store.StoredQueue;
import io.javalin.http.Context;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Receives for HTTP clients. What cannot be handed to its client is released at once, with no attempt counted. */
public final class LongPolls {
    public static final Duration LONGEST_WAIT = Duration.ofSeconds(60);

    private static final Logger LOG = LoggerFactory.getLogger(LongPolls.class);

    /** About what a waiting request holds. */
    private static final int BYTES_PER_POLL = 16 << 10;

    /** This many receives may wait without a charge to the memory budget, and so even when it is full. */
    private static final int UNCHARGED = 128;

    static final int MOST_BY_HEAP = (int) Math.min(50_000, Runtime.getRuntime().maxMemory() / (40 << 10));

    /** How long a message that is too large for this process stays out of the others' way. */
    private static final Duration OVERSIZED_DELAY = Duration.ofMinutes(1);

    private final long mostWaiting;

    private final AtomicInteger waiting = new AtomicInteger();
    private final TopicTraffic traffic;

    /** {@code lease} is null for the queue's own length. */
    public record PollRequest(
            StoredQueue queue,
            Store store,
            int max,
            Duration longPoll,
            @Nullable Duration lease) {}

    /** Beside an engine, waiting receives take no more than a quarter of the memory budget. */
    public LongPolls(TopicTraffic traffic, boolean besideEngine) {
        this.traffic = traffic;
        long byMemory = besideEngine ? UNCHARGED + MemoryBudget.PROCESS.capacity() / 4 / BYTES_PER_POLL : MOST_BY_HEAP;
        // Leaves some connections free, so that health checks get through while receives are refused.
        int byConnections = Server.MAX_CONNECTIONS - Math.min(1000, Server.MAX_CONNECTIONS / 4);
        mostWaiting = Math.min(byMemory, Math.min(MOST_BY_HEAP, byConnections));
    }

    /** Answers with the JSON that {@code shape} makes of the leases. The request's body must have been read. */
    public CompletableFuture<?> answer(Context context, PollRequest poll, Function<List<LeasedMessage>, Object> shape) {
        RequestMemory memory = RequestMemory.of(context);
        Caller caller = new Caller(context);
        MemoryBudget budget = context.appData(ServerMemory.KEY).budget;
        MemoryBudget.Charge charge = budget.open();
        int place = waiting.incrementAndGet();
        boolean charged = place > UNCHARGED;
        if (place > mostWaiting || (charged && !charge.tryAdd(BYTES_PER_POLL))) {
            waiting.decrementAndGet();
            throw ApiException.unavailable(
                    "too many receives are waiting; try again shortly, or raise the heap and ulimit -n");
        }
        report(poll, (topic, subscriber) -> traffic.waiting(topic, subscriber, 1));
        long deadline = System.nanoTime() + poll.longPoll().toNanos();
        return receive(poll, deadline, memory, wait -> caller.watch(wait, () -> charged && budget.contended()))
                .whenCompleteAsync(
                        (leases, failure) -> {
                            waiting.decrementAndGet();
                            charge.close();
                            report(poll, (topic, subscriber) -> traffic.waiting(topic, subscriber, -1));
                            boolean present = caller.beginAnswer(context);
                            if (failure == null) {
                                deliver(context, poll, leases, present, shape);
                            }
                        },
                        Replies.request(context).getComponents().getExecutor());
    }

    /** Yields nothing if {@code watch} cancels the wait, and never a message that was too large to read. */
    private static CompletableFuture<List<LeasedMessage>> receive(
            PollRequest poll, long deadline, RequestMemory memory, Consumer<CompletableFuture<?>> watch) {
        Duration wait = Duration.ofNanos(Math.max(0, deadline - System.nanoTime()));
        CompletableFuture<List<LeasedMessage>> receive =
                poll.store().receiving().receive(poll.queue().name(), poll.max(), wait, poll.lease(), memory);
        watch.accept(receive);
        return receive.exceptionallyCompose(failure -> failure instanceof CancellationException
                        ? CompletableFuture.completedFuture(List.of())
                        : CompletableFuture.failedFuture(failure))
                .thenCompose(leases -> {
                    List<LeasedMessage> read = withoutOversized(poll, leases);
                    return read.isEmpty() && !leases.isEmpty()
                            ? receive(poll, deadline, memory, watch)
                            : CompletableFuture.completedFuture(read);
                });
    }

    private static List<LeasedMessage> withoutOversized(PollRequest poll, List<LeasedMessage> leases) {
        for (LeasedMessage lease : leases) {
            if (lease.oversize() > 0) {
                LOG.warn(
                        "Queue {}: message {} of {} bytes is kept, since handing it out needs a heap of {} MiB",
                        poll.queue().name(),
                        lease.message().id(),
                        lease.oversize(),
                        RequestMemory.heapFor(RequestMemory.COPIES * lease.oversize()));
                release(poll, List.of(lease), OVERSIZED_DELAY);
            }
        }
        return leases.stream().filter(lease -> lease.oversize() == 0).toList();
    }

    private void deliver(
            Context context,
            PollRequest poll,
            List<LeasedMessage> leases,
            boolean present,
            Function<List<LeasedMessage>, Object> shape) {
        boolean sent = false;
        try {
            sent = JsonBodies.streamCharged(context, shape.apply(present ? leases : List.of())) && present;
        } finally {
            if (sent) {
                report(poll, (topic, subscriber) -> traffic.delivered(topic, subscriber, leases.size()));
            } else if (!leases.isEmpty()) {
                release(poll, leases, Duration.ZERO);
            }
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // If it fails, the leases run out.
    private static void release(PollRequest poll, List<LeasedMessage> leases, Duration delay) {
        poll.store()
                .settling()
                .settle(
                        poll.queue().name(),
                        leases.stream()
                                .map(lease -> Settlement.release(lease.token(), delay))
                                .toList());
    }

    private static void report(PollRequest poll, BiConsumer<String, String> event) {
        String topic = poll.queue().topic();
        String subscriber = poll.queue().subscriber();
        if (topic != null && subscriber != null) {
            event.accept(topic, subscriber);
        }
    }
}
