package io.github.prioritypubsub.internal.cli;

import io.github.prioritypubsub.internal.config.ConfigFile;
import io.github.prioritypubsub.internal.daemon.Config;
import io.github.prioritypubsub.internal.daemon.Daemon;
import io.github.prioritypubsub.internal.queue.Clients;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Option;

/** Runs the daemon, with the options that only it takes. */
final class DaemonOptions {
    private static final Duration IDLE_CHECK = Duration.ofMillis(100);

    @Option(names = "--watch", description = "Reload the config whenever its file changes.")
    private boolean watch;

    @Option(
            names = "--exit-when-empty",
            arity = "0..1",
            fallbackValue = "5s",
            paramLabel = "DURATION",
            description = "Exit once there has been no work for this long (5s).")
    private @Nullable Duration exitAfter;

    @Option(names = "--log-deliveries", description = "Log one line for each attempt.")
    private boolean logDeliveries;

    boolean anyGiven() {
        return watch || exitAfter != null || logDeliveries;
    }

    /** Returns once the daemon has stopped. */
    void run(Path file, Map<String, String> environment) throws InterruptedException {
        ScheduledExecutorService chores = Executors.newScheduledThreadPool(2, task -> new Thread(task, "chores"));
        try (Clients clients = new Clients()) {
            Signals.run(
                    () -> start(file, environment, clients, chores),
                    daemon -> daemon.reloads().reload());
        } finally {
            chores.shutdownNow();
        }
    }

    private Daemon start(Path file, Map<String, String> environment, Clients clients, ScheduledExecutorService chores) {
        // Made before the config is loaded, so that a change during start-up is not missed.
        ConfigWatch changes = watch ? new ConfigWatch(file) : null;
        Config config = Config.load(file, environment);
        Duration idleLimit = exitAfter;
        if (idleLimit != null && config.queues().isEmpty()) {
            throw new UsageException("--exit-when-empty needs queues to drain, and " + file + " lists none");
        }
        Daemon daemon = Daemon.start(
                config,
                clients,
                () -> {
                    ConfigFile.refusePipe(file);
                    return Config.load(file, environment);
                },
                logDeliveries ? List.of(new DeliveryLog()) : List.of());
        if (changes != null) {
            repeat(chores, ConfigWatch.LOOK_EVERY, () -> {
                if (changes.settledOnChange()) {
                    daemon.reloads().reload();
                }
            });
        }
        if (idleLimit != null) {
            repeat(chores, IDLE_CHECK, () -> {
                // Strictly greater: a busy daemon reports an idle time of zero, and the limit may be zero too.
                if (daemon.idleFor().compareTo(idleLimit) > 0 && !daemon.stopping()) {
                    LoggerFactory.getLogger(DaemonOptions.class).info("The queues are empty, so the daemon exits");
                    daemon.stop();
                }
            });
        }
        return daemon;
    }

    private static void repeat(ScheduledExecutorService chores, Duration every, Runnable chore) {
        var unused = chores.scheduleWithFixedDelay(chore, every.toMillis(), every.toMillis(), TimeUnit.MILLISECONDS);
    }
}
