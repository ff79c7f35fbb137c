package io.github.prioritypubsub.internal.broker.rabbitmq;

import io.github.prioritypubsub.internal.broker.selfhosted.BrokerServer;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/**
 * The connections on which sources receive. The first sources get one each, so that a large message or a broken
 * connection affects one queue. Further ones share, since each connection costs threads and heartbeats.
 */
final class ReceivingConnections implements AutoCloseable {
    static final int UNSHARED = 16;

    /** A busy source uses 16 channels, and a server allows a connection 2,047 by default. */
    private static final int MOST_SOURCES_EACH = 32;

    private final ServerAndLease target;
    private final Map<AmqpConnection, Integer> sources = new HashMap<>();

    /** Sources can share a connection if both are equal, since the lease sets its heartbeat. */
    record ServerAndLease(BrokerServer server, Duration lease) {}

    ReceivingConnections(ServerAndLease target) {
        this.target = target;
    }

    /** Channels for one source. The connection closes with the last that use it. */
    synchronized Channels open() {
        AmqpConnection connection = sources.entrySet().stream()
                .min(Map.Entry.comparingByValue())
                .filter(least -> sources.size() >= UNSHARED && least.getValue() < MOST_SOURCES_EACH)
                .map(Map.Entry::getKey)
                .orElseGet(() -> new AmqpConnection(target.server(), target.lease()));
        sources.merge(connection, 1, Integer::sum);
        return new Channels(connection, () -> leave(connection));
    }

    private synchronized boolean leave(AmqpConnection connection) {
        return sources.computeIfPresent(connection, (same, count) -> count == 1 ? null : count - 1) == null;
    }

    /** Each connection is closed by its sources. */
    @Override
    public void close() {}
}
