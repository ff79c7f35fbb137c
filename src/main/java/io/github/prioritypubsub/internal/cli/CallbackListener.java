package io.github.prioritypubsub.internal.cli;

import io.github.prioritypubsub.internal.job.CallbackAddress;
import io.github.prioritypubsub.internal.queue.BrokerException;
import io.github.prioritypubsub.internal.queue.Clients;
import io.github.prioritypubsub.internal.server.CallbackRoutes;
import io.github.prioritypubsub.internal.server.Server;
import io.github.prioritypubsub.internal.server.ServerSettings;
import java.net.URI;
import java.util.List;

/** Takes the callbacks for the sample that {@code send} delivers, and serves nothing else. */
final class CallbackListener {
    private CallbackListener() {}

    /** Listens where the daemon would, or on a free port if that fails. It closes with {@code clients}. */
    static void start(ServerSettings configured, Clients clients, Console console) {
        String origin;
        try {
            origin = listen(configured, clients).publicUrl();
        } catch (BrokerException taken) {
            origin = directOrigin(configured, listen(configured.onFreePort(), clients));
            console.note("Cannot listen on " + configured + ", as when a daemon has it; taking callbacks at " + origin);
        }
        CallbackAddress.shared(clients).set(origin);
    }

    private static Server listen(ServerSettings settings, Clients clients) {
        return clients.shared(Server.class, settings, () -> Server.start(settings, List.of(new CallbackRoutes())));
    }

    /**
     * The origin of this listener. {@code public_url} has the daemon's port, so only its host is borrowed, and only if
     * this listener is bound to every address.
     */
    private static String directOrigin(ServerSettings configured, Server server) {
        String publicUrl = configured.publicUrl();
        if (publicUrl == null || !configured.everyAddress()) {
            return server.url();
        }
        return "http://" + publicUrl.replaceFirst("^.*://", "").replaceFirst(":\\d+$", "") + ":"
                + URI.create(server.url()).getPort();
    }
}
