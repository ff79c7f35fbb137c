package io.github.prioritypubsub.internal.demo;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.github.prioritypubsub.internal.daemon.Config;
import io.github.prioritypubsub.internal.daemon.Daemon;
import io.github.prioritypubsub.internal.queue.BackgroundThreads;
import io.github.prioritypubsub.internal.queue.Clients;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Owns the scratch directory, the sample subscriber and the daemon's connections while a {@link Tour} runs. */
public final class Demo implements AutoCloseable {
    private static final String CONFIG = """
            {
              "store": {"url": %s},
              "server": {"listen": "127.0.0.1:%s"},
              "queues": {"type": "builtin", "config": [{"name": "urgent"}, {"name": "bulk"}]},
              "poller": {"concurrency": 1},
              "retry": {"initial_delay": "600ms"},
              "processor": {"type": "http", "config": {"subscriber_url": "%s", "fatal_codes": [422]}}
            }
            """;

    private final String command;
    private final Consumer<String> out;
    private final Clients clients = new Clients();
    private final SampleSubscriber subscriber = new SampleSubscriber();
    private final Path directory = Files.createTempDirectory("priority-pubsub-demo");
    private final Path configFile = directory.resolve("config.json");
    private final Config config;
    private final Flow flow;
    private volatile @Nullable RuntimeException failure;

    /** {@code command} is how the hints spell this program. */
    public Demo(String command, Consumer<String> out) throws IOException {
        this.command = command;
        this.out = out;
        writeConfig(0);
        config = Config.load(configFile, Map.of());
        flow = new Flow(config, clients);
    }

    /** Returns the running daemon. With {@code once}, it stops by itself when the tour is over. */
    public Daemon start(boolean once) {
        Tour tour = new Tour(config, clients, out);
        tour.fillBacklog();
        Daemon daemon = Daemon.start(config, clients);
        // With the port that the server took, commands such as status find the daemon through this file.
        writeConfig(URI.create(dashboard(daemon)).getPort());
        tour.introduce(dashboard(daemon));
        subscriber.start(tour::delivered);
        BackgroundThreads.start("demo", () -> finishTour(tour, daemon, once));
        return daemon;
    }

    private void finishTour(Tour tour, Daemon daemon, boolean once) {
        try {
            tour.finish(command);
            if (!once) {
                out.accept("");
                out.accept("The demo keeps a light flow going until Ctrl-C. Watch it at " + dashboard(daemon));
                out.accept("Send it a message of your own from another terminal:");
                out.accept("  " + command + " publish urgent hello --config " + configFile);
                flow.run();
            }
        } catch (RuntimeException e) {
            failure = e;
        }
        daemon.stop();
    }

    private static String dashboard(Daemon daemon) {
        return daemon.server().orElseThrow().url() + "/";
    }

    private void writeConfig(int port) {
        String store = JsonNodeFactory.instance
                .textNode("sqlite:" + directory.resolve("demo.db"))
                .toString();
        try {
            Files.writeString(configFile, CONFIG.formatted(store, port, subscriber.url()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Throws whatever ended the tour early. */
    public void checkTour() {
        RuntimeException early = failure;
        if (early != null) {
            throw early;
        }
    }

    @Override
    public void close() throws IOException {
        flow.close();
        subscriber.close();
        clients.close();
        try (Stream<Path> files = Files.list(directory)) {
            for (Path file : files.toList()) {
                Files.delete(file);
            }
        }
        Files.delete(directory);
    }
}
