package io.github.prioritypubsub.internal.broker.pubsub;

import com.google.pubsub.v1.PullRequest;
import io.github.prioritypubsub.internal.queue.BrokerException;
import io.github.prioritypubsub.internal.queue.Cancellation;
import io.github.prioritypubsub.internal.queue.ReceiveRequest;
import io.github.prioritypubsub.internal.queue.ReceiveRoom;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.ClientStreamTracer;
import io.grpc.Context;
import io.grpc.ForwardingClientCall.SimpleForwardingClientCall;
import io.grpc.ForwardingClientCallListener.SimpleForwardingClientCallListener;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One pull. Pub/Sub can send only the first {@link #WINDOW} bytes of the reply until the pull gets one of the {@link
 * ReplyTurns}, so a smaller reply needs no turn. A blocking call runs its listener and its marshaller on the caller's
 * thread, so both may wait.
 */
final class PullCall implements ClientInterceptor {
    /** What Pub/Sub may send on one call before any of it is asked for. */
    static final int WINDOW = 256 << 10;

    /**
     * The deadline that Google's own client uses. It is long so that Pub/Sub ends an idle pull first: a message that is
     * handed to a pull just as we give up stays hidden.
     */
    static final Duration DEADLINE = Duration.ofSeconds(60);

    /** A pull waits this long even if the caller is in a hurry. Otherwise a slow pull would look empty. */
    private static final Duration LEAST_PATIENCE = Duration.ofSeconds(3);

    /** If no message follows the reply's headers within this time, the pull is still idle. */
    private static final Duration MESSAGE_FOLLOWS = Duration.ofSeconds(1);

    private final PubSubConnection connection;
    private final ReplyTurns turns;
    private final ReceiveRoom room;
    private final Cancellation unwanted;
    private final Duration patience;
    private final PullReply reply;
    private final Context.CancellableContext context = Context.ROOT.withCancellation();
    private final CompletableFuture<Boolean> givenUp = new CompletableFuture<>();
    private @Nullable CompletableFuture<Void> turn;
    private volatile boolean answered;

    PullCall(PubSubConnection connection, ReplyTurns turns, ReceiveRequest request, Duration patience) {
        this.connection = connection;
        this.turns = turns;
        this.room = request.room();
        this.unwanted = request.unwanted();
        this.patience = Collections.max(List.of(patience, LEAST_PATIENCE));
        this.reply = new PullReply(room);
    }

    /** The reply is empty if the pull timed out, or became unwanted, before Pub/Sub began to answer. */
    PullReply run(PullRequest request) {
        Context outer = context.attach();
        var unused = givenUp.thenRun(this::cancelIfIdle);
        Cancellation.Registration onUnwanted = unwanted.onCancel(() -> givenUp.complete(true));
        try {
            connection.call(Rpc.PULL.readBy(reply), request.getSubscription(), request, DEADLINE, this);
        } catch (BrokerException e) {
            boolean idle = context.isCancelled() || (!answered && PubSubErrors.is(Status.Code.DEADLINE_EXCEEDED, e));
            if (!idle) {
                throw e;
            }
            if (!connection.connected() && !unwanted.cancelled()) {
                throw PubSubErrors.silent(connection.endpoint());
            }
        } finally {
            onUnwanted.close();
            givenUp.complete(false); // Ends its timers, which would keep the reply in memory.
            leaveTurn();
            context.detachAndCancel(outer, null);
        }
        return reply;
    }

    @Override
    public <Q, R> ClientCall<Q, R> interceptCall(MethodDescriptor<Q, R> method, CallOptions options, Channel next) {
        stillIdle(); // This may be a second try, after the connection broke in the middle of a reply.
        // Without a connection, give up sooner, so that a dead server does not look like an empty subscription.
        Duration wait =
                connection.connected() ? patience : Collections.min(List.of(patience, PubSubConnection.CALL_TIMEOUT));
        var unused = givenUp.completeOnTimeout(true, wait.toNanos(), TimeUnit.NANOSECONDS);
        WireEvents wire = new WireEvents();
        CallOptions traced = options.withStreamTracerFactory(new ClientStreamTracer.Factory() {
            @Override
            public ClientStreamTracer newClientStreamTracer(ClientStreamTracer.StreamInfo info, Metadata headers) {
                return wire;
            }
        });
        return new HeldBack<>(next.newCall(method, traced), wire);
    }

    /** A reply that has begun is read to its end, since its messages are leased. */
    private void cancelIfIdle() {
        if (!answered) {
            context.cancel(null);
        }
    }

    private void stillIdle() {
        leaveTurn();
        answered = false;
        if (givenUp.isDone()) {
            cancelIfIdle();
        }
    }

    private void leaveTurn() {
        if (turn != null) {
            turns.leave(turn);
            turn = null;
        }
    }

    /** The transport reports these on its own thread, before the call's listener hears of them. */
    private static final class WireEvents extends ClientStreamTracer {
        final CompletableFuture<Boolean> messageBegun = new CompletableFuture<>();
        final CompletableFuture<Void> ended = new CompletableFuture<>();

        @Override
        public void inboundMessage(int position) {
            messageBegun.complete(true);
        }

        @Override
        public void inboundTrailers(Metadata trailers) {
            ended.complete(null);
        }

        @Override
        public void streamClosed(Status status) {
            ended.complete(null);
        }
    }

    /** Keeps the stub from asking for the reply until the reply may be read. */
    private final class HeldBack<Q, R> extends SimpleForwardingClientCall<Q, R> {
        private final WireEvents wire;
        private int asked;

        HeldBack(ClientCall<Q, R> call, WireEvents wire) {
            super(call);
            this.wire = wire;
        }

        @Override
        public void start(Listener<R> listener, Metadata headers) {
            super.start(
                    new SimpleForwardingClientCallListener<>(listener) {
                        @Override
                        public void onHeaders(Metadata received) {
                            super.onHeaders(received);
                            readInTurn();
                        }

                        @Override
                        public void onClose(Status status, Metadata trailers) {
                            // Messages that were read are leased, whatever became of the call afterwards.
                            super.onClose(reply.wasRead() ? Status.OK : status, trailers);
                        }
                    },
                    headers);
        }

        @Override
        public void request(int messages) {
            asked += messages;
        }

        private void readInTurn() {
            answered = true;
            CompletableFuture<Void> joined = turns.join();
            turn = joined;
            if (!joined.isDone()) {
                // The room times leases from the first reservation. Start that clock now, since the leases are running.
                room.reserve(0);
            }
            CompletableFuture.anyOf(joined, wire.ended).join();
            super.request(asked);
            if (wire.ended.isDone()) {
                leaveTurn();
            } else if (!wire.messageBegun
                    .completeOnTimeout(false, MESSAGE_FOLLOWS.toNanos(), TimeUnit.NANOSECONDS)
                    .join()) {
                stillIdle();
            }
        }
    }
}
