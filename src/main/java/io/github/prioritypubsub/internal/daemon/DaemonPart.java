package io.github.prioritypubsub.internal.daemon;

import io.github.prioritypubsub.internal.engine.runtime.Engine;
import io.github.prioritypubsub.internal.engine.runtime.Observer;
import io.github.prioritypubsub.internal.queue.Clients;
import io.github.prioritypubsub.internal.server.Router;
import java.util.List;

/** Something that runs beside the engine for as long as the daemon does. {@link DaemonParts} lists them all. */
interface DaemonPart extends AutoCloseable {
    /**
     * Applies a config: the first before the server listens, and each later one after the engine has it. A reload
     * cannot be undone by then, so this must neither fail nor wait for a broker.
     *
     * @param clients closed soon after the next call, which must therefore replace whatever was made with them
     */
    default void follow(Config config, Clients clients) {}

    /** Called once, after the first {@link #follow}. It must include routes that only a later config may need. */
    default List<Router.Routes> routes() {
        return List.of();
    }

    /** Asked once, before the engine starts. */
    default List<Observer> observers() {
        return List.of();
    }

    /** The engine is about to start. */
    default void prepare(Engine engine) {}

    /** The server listens, and the engine runs if there is one. */
    default void start() {}

    /** A shutdown has begun, and jobs are draining. It may be called more than once, and must not block. */
    default void stop() {}

    /** The engine and the server have ended, or start-up has failed. */
    @Override
    default void close() {}
}
