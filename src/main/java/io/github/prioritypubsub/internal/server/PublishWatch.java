package io.github.prioritypubsub.internal.server;

import io.github.prioritypubsub.internal.queue.Outgoing;
import io.github.prioritypubsub.internal.trace.Publication;
import io.javalin.http.Context;
import java.util.List;

/** Wraps each publish over HTTP: it gives the messages the request's trace context, and times the call. */
public interface PublishWatch {
    /** {@code destination} is a queue's label or a topic, and {@code broker} its broker's type. */
    Publication begin(Context request, String destination, String broker, List<Outgoing> messages);
}
