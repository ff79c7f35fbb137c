package io.github.prioritypubsub.internal.broker.rabbitmq;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Method;
import com.rabbitmq.client.ShutdownSignalException;
import io.github.prioritypubsub.internal.broker.selfhosted.BrokerServer;
import io.github.prioritypubsub.internal.broker.selfhosted.SelfHostedSettings;
import io.github.prioritypubsub.internal.queue.BrokerException;
import io.github.prioritypubsub.internal.queue.BrokerException.Kind;
import org.jspecify.annotations.Nullable;

/** Explains what a server answered. */
final class AmqpFailures {
    private final BrokerServer server;

    AmqpFailures(BrokerServer server) {
        this.server = server;
    }

    static @Nullable Method closeReason(Exception failure) {
        Throwable cause = failure instanceof ShutdownSignalException ? failure : failure.getCause();
        return cause instanceof ShutdownSignalException signal ? signal.getReason() : null;
    }

    BrokerException ofCall(Exception failure, SelfHostedSettings queue) {
        if (!(closeReason(failure) instanceof AMQP.Channel.Close close)) {
            return ofConnection(failure);
        }
        String text = server.redact(close.getReplyText());
        return switch (close.getReplyCode()) {
            case AMQP.NOT_FOUND -> notFound(text, queue);
            case AMQP.ACCESS_REFUSED ->
                text.endsWith("in exclusive use")
                        ? new BrokerException(
                                Kind.DENIED,
                                "queue " + queue.name() + " has an exclusive consumer in another program, and gives"
                                        + " messages to no other; stop that consumer")
                        : server.denied(text);
            case AMQP.RESOURCE_LOCKED ->
                text.contains("exclusive access")
                        ? queue.refused(
                                "it is exclusive to the connection that declared it; declare it without exclusive")
                        : refused(text, queue);
            case AMQP.PRECONDITION_FAILED -> text.contains("timed out") ? away(text) : refused(text, queue);
            default -> away(text);
        };
    }

    BrokerException ofConnection(Exception failure) {
        if (!(closeReason(failure) instanceof AMQP.Connection.Close close)) {
            return server.unreachable(failure);
        }
        String text = server.redact(close.getReplyText());
        return switch (close.getReplyCode()) {
            case AMQP.NOT_ALLOWED -> server.denied(text);
            case AMQP.NOT_IMPLEMENTED -> new BrokerException(Kind.REFUSED, server + " answered: " + text);
            default -> away(text);
        };
    }

    /** A queue whose node is down is NOT_FOUND too, in other words. */
    private BrokerException notFound(String text, SelfHostedSettings queue) {
        if (text.contains("no queue")) {
            return queue.missing();
        }
        return text.contains("no exchange") ? refused(text, queue) : away(text);
    }

    private BrokerException refused(String answer, SelfHostedSettings queue) {
        return queue.refused(server + " answered: " + answer);
    }

    private BrokerException away(String answer) {
        return new BrokerException(Kind.UNAVAILABLE, server + " answered: " + answer);
    }
}
