package io.github.prioritypubsub.internal.daemon;

import io.github.prioritypubsub.internal.engine.runtime.Engine;
import io.github.prioritypubsub.internal.queue.Clients;
import io.github.prioritypubsub.internal.server.Reloads;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Every {@link DaemonPart}. A new one is one more line here. */
final class DaemonParts {
    private DaemonParts() {}

    /**
     * @param first the first config; a reload can change all of it but {@code store}, {@code server} and whether there
     *     are queues
     * @param clients open until the daemon has stopped
     * @param engine empty for a queue server, and until the engine has started
     */
    static List<DaemonPart> of(Config first, Clients clients, Supplier<Optional<Engine>> engine, Reloads reloads) {
        List<DaemonPart> parts = new ArrayList<>();
        Coordination coordination = new Coordination(first, clients, engine);
        parts.add(coordination);
        if (first.server().isPresent()) {
            parts.addAll(Endpoints.parts(first, clients, engine, reloads, coordination));
        }
        return parts;
    }
}
