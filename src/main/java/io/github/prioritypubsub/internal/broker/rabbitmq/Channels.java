package io.github.prioritypubsub.internal.broker.rabbitmq;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ShutdownSignalException;
import io.github.prioritypubsub.internal.broker.selfhosted.BrokerServer;
import io.github.prioritypubsub.internal.broker.selfhosted.SelfHostedSettings;
import io.github.prioritypubsub.internal.queue.BackgroundThreads;
import io.github.prioritypubsub.internal.queue.BrokerException;
import io.github.prioritypubsub.internal.queue.BrokerException.Kind;
import java.io.IOException;
import java.time.Duration;
import java.util.Deque;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.LongPredicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One user's channels on a connection, each lent to one call at a time. */
final class Channels implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Channels.class);

    /** Well below the number of channels that hosted servers allow a connection. */
    private static final int MOST_SET_ASIDE = 32;

    private final AmqpConnection connection;
    private final BooleanSupplier leave;
    private final AmqpFailures failures;
    private final Set<Channel> opened = ConcurrentHashMap.newKeySet();
    private final Deque<Channel> idle = new ConcurrentLinkedDeque<>();
    private final Set<Channel> setAside = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean closed = new AtomicBoolean();

    interface ChannelCall<R> {
        R on(Channel channel) throws IOException, InterruptedException, TimeoutException;
    }

    /** On a connection of its own. */
    Channels(BrokerServer server, Duration silence) {
        this(new AmqpConnection(server, silence), () -> true);
    }

    /** {@code leave} is called on closing, and returns whether the connection has no user left. */
    Channels(AmqpConnection connection, BooleanSupplier leave) {
        this.connection = connection;
        this.leave = leave;
        this.failures = new AmqpFailures(connection.server());
    }

    /** A channel whose call failed is closed, since what it is still to receive is unknown. */
    <R> R call(SelfHostedSettings queue, ChannelCall<R> call) {
        return call(queue, call, true);
    }

    /** Gives the call a new channel, which is then the caller's to close. No other lease ends with it. */
    <R> R callAlone(SelfHostedSettings queue, ChannelCall<R> call) {
        return call(queue, call, false);
    }

    /** Makes a call that the server may well turn down, and returns its answer if it does. */
    Optional<AMQP.Channel.Close> objection(SelfHostedSettings queue, ChannelCall<?> call) {
        return callAlone(queue, channel -> {
            try {
                call.on(channel);
                abort(channel);
                return Optional.empty();
            } catch (IOException e) {
                if (AmqpFailures.closeReason(e) instanceof AMQP.Channel.Close close
                        && (close.getReplyCode() == AMQP.PRECONDITION_FAILED
                                || close.getReplyCode() == AMQP.ACCESS_REFUSED)) {
                    return Optional.of(close);
                }
                throw e;
            }
        });
    }

    /** The same call, during which its channel reads the bodies whose sizes {@code admits} accepts. */
    <R> ChannelCall<R> admitting(LongPredicate admits, ChannelCall<R> call) {
        return channel -> {
            connection.gate().open(channel.getChannelNumber(), admits);
            try {
                return call.on(channel);
            } finally {
                connection.gate().close(channel.getChannelNumber(), admits);
            }
        };
    }

    /** Lends a channel no more after the current call, so that no later lease ends when it is closed. */
    void setAside(Channel channel) {
        setAside.removeIf(earlier -> !earlier.isOpen());
        if (setAside.size() < MOST_SET_ASIDE) {
            setAside.add(channel);
        }
    }

    /** Empty if the queue that the call names does not exist. */
    <R> Optional<R> ifPresent(SelfHostedSettings queue, ChannelCall<R> call) {
        try {
            return Optional.of(call(queue, call));
        } catch (BrokerException e) {
            if (e.kind() == Kind.MISSING) {
                return Optional.empty();
            }
            throw e;
        }
    }

    void checkNotBlocked() {
        connection.checkNotBlocked();
    }

    /** Frees every delivery that is still unacknowledged on these channels. */
    @Override
    public void close() {
        if (closed.getAndSet(true)) {
            return;
        }
        if (leave.getAsBoolean()) {
            connection.close();
        } else {
            // Each waits for the server, which may be silent. The last user's close confirms the acks of them all.
            BackgroundThreads.start("rabbitmq-close", () -> opened.forEach(Channels::abort));
        }
    }

    static void abort(Channel channel) {
        try {
            channel.abort();
        } catch (IOException e) {
            LOG.debug("Could not close a channel", e);
        }
    }

    private <R> R call(SelfHostedSettings queue, ChannelCall<R> call, boolean pooled) {
        Channel borrowed = null;
        try {
            borrowed = borrow(queue, pooled);
            R result = call.on(borrowed);
            if (pooled && !setAside.contains(borrowed)) {
                idle.push(borrowed);
            }
            borrowed = null;
            return result;
        } catch (IOException | TimeoutException | ShutdownSignalException e) {
            throw failures.ofCall(e, queue);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw connection.server().unreachable(e);
        } finally {
            if (borrowed != null) {
                abort(borrowed);
            }
        }
    }

    private Channel borrow(SelfHostedSettings queue, boolean pooled) throws IOException, InterruptedException {
        Connection open = connection.get();
        checkNotBlocked();
        for (Channel channel = pooled ? idle.poll() : null; channel != null; channel = idle.poll()) {
            if (channel.isOpen()) {
                return channel;
            }
        }
        Channel made = open.openChannel().orElseThrow(() -> new IOException("the connection has no channel left"));
        opened.add(made);
        made.addShutdownListener(signal -> {
            opened.remove(made);
            reportTimeout(signal, queue);
        });
        if (closed.get()) {
            abort(made);
            throw new IOException("the client is closed");
        }
        return made;
    }

    /** No call is open when the server does this, so none would tell why its leases were lost. */
    private static void reportTimeout(ShutdownSignalException signal, SelfHostedSettings queue) {
        if (signal.getReason() instanceof AMQP.Channel.Close close
                && close.getReplyText().contains("delivery acknowledgement")) {
            LOG.warn(
                    "RabbitMQ took back messages of {}, since one was held for longer than its consumer_timeout;"
                            + " their jobs will run again. Raise consumer_timeout on the server",
                    queue.name());
        }
    }
}
