package io.github.prioritypubsub.internal.engine.runtime;

import static java.util.Objects.requireNonNull;

import io.github.prioritypubsub.internal.engine.Command;
import io.github.prioritypubsub.internal.engine.Pipeline;
import io.github.prioritypubsub.internal.engine.Scheduler;
import io.github.prioritypubsub.internal.engine.TenantPolicy;
import io.github.prioritypubsub.internal.engine.ledger.SettleCall;
import io.github.prioritypubsub.internal.engine.step.Step;
import io.github.prioritypubsub.internal.memory.MemoryBudget;
import io.github.prioritypubsub.internal.queue.BrokerException;
import io.github.prioritypubsub.internal.queue.Cancellation;
import io.github.prioritypubsub.internal.queue.DeadLetter;
import io.github.prioritypubsub.internal.queue.Delivery;
import io.github.prioritypubsub.internal.queue.Limits;
import io.github.prioritypubsub.internal.queue.ReceiveRequest;
import io.github.prioritypubsub.internal.queue.Result;
import io.github.prioritypubsub.internal.queue.TenantRound;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/**
 * Makes the broker calls that the scheduler asks for. Each method blocks, and returns the report of what happened, which
 * must run under the engine's lock.
 */
final class BrokerCalls {
    private final Scheduler scheduler;
    private final Observers observers;
    private final MemoryBudget budget;
    private final LongSupplier clock;
    private final Map<Integer, Cancellation> receivesByLane = new ConcurrentHashMap<>();

    /** When each thread's open call began. */
    private final Map<Thread, Long> openSince = new ConcurrentHashMap<>();

    private final Set<ChargedRoom> openRooms = ConcurrentHashMap.newKeySet();

    BrokerCalls(Scheduler scheduler, Observers observers, MemoryBudget budget, LongSupplier clock) {
        this.scheduler = scheduler;
        this.observers = observers;
        this.budget = budget;
        this.clock = clock;
    }

    Consumer<Step> open(Command.Open open) {
        try {
            Limits limits = call(open.pipeline(), "open", open.pipeline().source()::open);
            return step -> scheduler.opened(open, limits);
        } catch (BrokerException e) {
            return step -> scheduler.openFailed(open, e, step);
        }
    }

    /** {@code reportNow} takes the reports that come before the receive has ended. */
    Consumer<Step> receive(Command.Receive receive, Consumer<Consumer<Step>> reportNow) {
        ChargedRoom room = new ChargedRoom(budget, clock);
        openRooms.add(room);
        ReceiveRequest request = new ReceiveRequest(
                receive.asked().max(),
                receive.asked().longPoll(),
                room,
                unwanted(receive.lane()),
                () -> reportNow.accept(step -> scheduler.passingOver(receive, step)),
                tenantRound(receive));
        try {
            List<Delivery> deliveries = call(
                    receive.pipeline(),
                    "receive",
                    () -> receive.pipeline().source().receive(request));
            Instant wallClock = Instant.now();
            return step -> {
                scheduler.received(receive, deliveries, room.arrivedAt(step.now()), wallClock, step);
                free(room);
            };
        } catch (BrokerException e) {
            free(room);
            return step -> scheduler.receiveFailed(receive, e, step);
        }
    }

    Consumer<Step> settle(Command.Settle settle) {
        Pipeline pipeline = settle.pipeline();
        SettleCall asked = settle.call();
        try {
            List<Result> results = switch (asked.verb()) {
                case ACK -> call(pipeline, "ack", () -> pipeline.source().ack(asked.deliveries()));
                case DISCARD -> call(pipeline, "ack", () -> pipeline.source().discard(asked.deliveries()));
                case RENEW -> call(pipeline, "renew", () -> pipeline.source().renew(asked.deliveries()));
                case RELEASE ->
                    call(pipeline, "release", () -> pipeline.source().release(asked.releases()));
            };
            return step -> scheduler.settled(settle, results, step);
        } catch (BrokerException e) {
            return step -> scheduler.settleFailed(settle, e, step);
        }
    }

    Consumer<Step> writeDeadLetter(Command.WriteDeadLetter write) {
        DeadLetter letter = DeadLetter.of(write.message(), write.reason(), write.replyStart(), Instant.now());
        try {
            call(write.pipeline(), "dead_letter", () -> {
                requireNonNull(write.pipeline().deadLetters()).write(write.delivery(), letter);
                return letter;
            });
            return step -> scheduler.deadLettered(write, null, step);
        } catch (BrokerException e) {
            return step -> scheduler.deadLettered(write, e, step);
        }
    }

    Consumer<Step> move(Command.Move move) {
        try {
            Map<Integer, String> refused = call(
                    move.pipeline(),
                    "move",
                    () -> requireNonNull(move.pipeline().overflow()).write(move.messages()));
            return step -> scheduler.moved(move, refused, step);
        } catch (BrokerException e) {
            return step -> scheduler.moveFailed(move, e, step);
        }
    }

    void cancelReceives(int lane) {
        Cancellation open = receivesByLane.remove(lane);
        if (open != null) {
            open.cancel();
        }
    }

    void stopReceiving(int lane) {
        unwanted(lane).cancel();
    }

    void close(Command.Close close) {
        receivesByLane.remove(close.lane());
        close.pipeline().source().close();
    }

    /** Frees the memory of the answers that will never be reported, for the other engines of this process. */
    void freeRooms() {
        openRooms.forEach(this::free);
    }

    /** How long the oldest open call has taken so far. */
    long longestOpen() {
        long now = clock.getAsLong();
        return openSince.values().stream().mapToLong(since -> now - since).max().orElse(0);
    }

    private void free(ChargedRoom room) {
        openRooms.remove(room);
        room.close();
    }

    private Cancellation unwanted(int lane) {
        return receivesByLane.computeIfAbsent(lane, id -> new Cancellation());
    }

    private <T> T call(Pipeline pipeline, String operation, Supplier<T> call) {
        long start = clock.getAsLong();
        openSince.put(Thread.currentThread(), start);
        BrokerException failure = null;
        try {
            return call.get();
        } catch (RuntimeException e) {
            failure = e instanceof BrokerException known
                    ? known
                    : new BrokerException(BrokerException.Kind.UNAVAILABLE, Unexpected.describe(e), e);
            throw failure;
        } finally {
            openSince.remove(Thread.currentThread());
            observers.called(pipeline, operation, Duration.ofNanos(clock.getAsLong() - start), failure);
        }
    }

    private static TenantRound tenantRound(Command.Receive receive) {
        TenantPolicy tenants = receive.pipeline().policy().tenants();
        return tenants == null
                ? TenantRound.NONE
                : new TenantRound(
                        tenants.key(),
                        tenants.weights(),
                        receive.asked().fullTenants(),
                        receive.asked().scout());
    }
}
