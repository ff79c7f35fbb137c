package io.github.prioritypubsub.internal.broker.rabbitmq;

import com.rabbitmq.client.AuthenticationFailureException;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.DefaultSaslConfig;
import com.rabbitmq.client.SaslMechanism;
import com.rabbitmq.client.ShutdownSignalException;
import com.rabbitmq.client.impl.ForgivingExceptionHandler;
import io.github.prioritypubsub.internal.broker.selfhosted.BrokerServer;
import io.github.prioritypubsub.internal.broker.selfhosted.Reconnecting;
import io.github.prioritypubsub.internal.queue.BrokerException;
import io.github.prioritypubsub.internal.queue.BrokerException.Kind;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.TimeoutException;
import javax.net.SocketFactory;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One connection to a server, made again on the first use after it broke. */
final class AmqpConnection implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(AmqpConnection.class);

    /** Below this, RabbitMQ takes a busy client for a dead one. */
    private static final int SHORTEST_HEARTBEAT_SECONDS = 5;

    /** The most that a server can allow. A message over the client's limit would break the connection again and again. */
    private static final int LARGEST_MESSAGE = 512 << 20;

    private static final int CLOSE_MILLIS = 3000;

    private final BrokerServer server;
    private final Duration silence;
    private final Reconnecting<Connection> connection;
    private final AmqpBodyGate gate = new AmqpBodyGate();
    private volatile @Nullable String blockedBy;

    /** {@code silence} is about how long the server waits for a frozen client before it frees its deliveries. */
    AmqpConnection(BrokerServer server, Duration silence) {
        this.server = server;
        this.silence = silence;
        this.connection = new Reconnecting<>(server, this::connect, Connection::isOpen);
    }

    BrokerServer server() {
        return server;
    }

    AmqpBodyGate gate() {
        return gate;
    }

    Connection get() throws InterruptedException {
        return connection.get();
    }

    /** Fails if RabbitMQ has stopped reading this connection, on which a call would hang. */
    void checkNotBlocked() {
        String reason = blockedBy;
        if (reason != null) {
            throw new BrokerException(Kind.FULL, server + " takes no messages until an alarm clears: " + reason);
        }
    }

    /** Waits for the server's answer, which shows that it has every ack sent before. */
    @Override
    public void close() {
        connection.retire().ifPresent(last -> last.abort(CLOSE_MILLIS));
    }

    private Connection connect() {
        ConnectionFactory factory = new ConnectionFactory();
        factory.setHost(server.host());
        factory.setPort(server.port());
        factory.setVirtualHost(RabbitQueue.virtualHost(server));
        if (!server.user().isEmpty()) {
            factory.setUsername(server.user());
            factory.setPassword(server.password());
        }
        factory.setSaslConfig(this::mechanism);
        factory.setSocketFactory(new GatedSockets(
                server.tls() ? server.sslContext().getSocketFactory() : SocketFactory.getDefault(), gate));
        factory.setAutomaticRecoveryEnabled(false);
        factory.setConnectionTimeout((int) BrokerServer.CONNECT_TIMEOUT.toMillis());
        factory.setHandshakeTimeout((int) BrokerServer.CALL_TIMEOUT.toMillis());
        factory.setChannelRpcTimeout((int) BrokerServer.CALL_TIMEOUT.toMillis());
        // RabbitMQ closes a connection after two to three silent heartbeats.
        factory.setRequestedHeartbeat((int) Math.max(SHORTEST_HEARTBEAT_SECONDS, silence.toSeconds() / 3));
        factory.setMaxInboundMessageBodySize(LARGEST_MESSAGE);
        factory.setExceptionHandler(new ForgivingExceptionHandler() {
            /** The call that the failure breaks reports it. */
            @Override
            protected void log(String message, Throwable e) {
                LOG.debug("{}: {}", server, server.redact(message + ": " + e));
            }
        });
        try {
            Connection made = factory.newConnection("priority-pubsub");
            blockedBy = null;
            made.addBlockedListener(reason -> blockedBy = reason, () -> blockedBy = null);
            return made;
        } catch (AuthenticationFailureException e) {
            throw server.user().isEmpty() && server.tlsFiles().certFile() != null
                    ? server.denied("unknown user", "the user that cert_file names, or put a login in url")
                    : server.denied("wrong user or password");
        } catch (IOException | TimeoutException | ShutdownSignalException e) {
            throw new AmqpFailures(server).ofConnection(e);
        }
    }

    /** Without a login, a client certificate names the user, if the server takes it for that. */
    private SaslMechanism mechanism(String[] offered) {
        boolean byCertificate = server.user().isEmpty()
                && server.tlsFiles().certFile() != null
                && Arrays.asList(offered).contains("EXTERNAL");
        return (byCertificate ? DefaultSaslConfig.EXTERNAL : DefaultSaslConfig.PLAIN).getSaslMechanism(offered);
    }
}
