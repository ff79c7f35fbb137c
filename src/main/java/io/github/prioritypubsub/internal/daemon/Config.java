package io.github.prioritypubsub.internal.daemon;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.prioritypubsub.api.Processor;
import io.github.prioritypubsub.internal.broker.builtin.BuiltinBroker;
import io.github.prioritypubsub.internal.config.ConfigException;
import io.github.prioritypubsub.internal.config.ConfigFile;
import io.github.prioritypubsub.internal.config.EffectiveSettings;
import io.github.prioritypubsub.internal.config.Section;
import io.github.prioritypubsub.internal.deadletter.RestoringSource;
import io.github.prioritypubsub.internal.engine.Pipeline;
import io.github.prioritypubsub.internal.job.Subscriber;
import io.github.prioritypubsub.internal.queue.Clients;
import io.github.prioritypubsub.internal.queue.QueueAddress;
import io.github.prioritypubsub.internal.schedule.Schedule;
import io.github.prioritypubsub.internal.server.ServerSettings;
import io.github.prioritypubsub.internal.store.StoreUrl;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A checked config. Reading one does no I/O beyond its file, and loads no broker's client library.
 *
 * @param origin its file, for errors; empty if it came from text
 * @param queues in priority order; empty for a queue server
 * @param namesStore false if {@code store} is left to its default
 */
public record Config(
        String origin,
        PollerConfig poller,
        List<QueueConfig> queues,
        List<Schedule> schedules,
        StoreUrl store,
        boolean namesStore,
        Optional<ServerSettings> server,
        EffectiveSettings settings) {

    static final String NEEDS_STORE =
            "replicas share these through a store, and there is none; add \"store\": {\"url\":"
                    + " \"postgres://USER:PASSWORD@HOST:PORT/DATABASE\"}, or a sqlite: URL if all are on one host";

    /** Any fault is a {@link ConfigException} that starts with the name of the file. */
    public static Config load(Path file, Map<String, String> environment) {
        try {
            return read(file.toString(), ConfigFile.read(file), environment);
        } catch (ConfigException e) {
            throw ConfigException.at(file.toString(), e.getMessage());
        }
    }

    /** The {@code server} section of a file, whatever faults its other sections have. */
    public static Optional<ServerSettings> loadServer(Path file, Map<String, String> environment) {
        try {
            return Section.readPart(ConfigFile.read(file), environment, root -> server(root));
        } catch (ConfigException e) {
            throw ConfigException.at(file.toString(), e.getMessage());
        }
    }

    public static Config parse(String json, Map<String, String> environment) {
        return read("", ConfigFile.parseJson(json.getBytes(UTF_8)), environment);
    }

    private static Config read(String origin, JsonNode json, Map<String, String> environment) {
        EffectiveSettings settings = new EffectiveSettings();
        return Section.read(json, environment, settings, root -> {
            root.optional("$schema");
            PollerConfig poller = PollerConfig.read(root);
            Optional<StoreUrl> named = root.optional("store").map(value -> value.object(StoreUrl::read));
            StoreUrl store = named.orElse(StoreUrl.DEFAULT);
            List<QueueConfig> queues = QueueList.read(root, new Brokers(store), poller);
            List<Schedule> schedules = root.optional("schedules")
                    .map(value -> SchedulesConfig.read(value, queues, named.isPresent()))
                    .orElse(List.of());
            Optional<ServerSettings> server = server(root);
            root.refuseUnknownKeys();
            if (queues.isEmpty() && server.isEmpty()) {
                throw root.error("nothing to run: add \"queues\", or \"server\" for a queue server");
            }
            AsyncRules.check(root, queues, server.isPresent());
            return new Config(origin, poller, queues, schedules, store, named.isPresent(), server, settings);
        });
    }

    private static Optional<ServerSettings> server(Section root) {
        return root.optional("server").flatMap(value -> value.object(ServerSettings::read));
    }

    /** The settings as understood, with defaults filled in and secrets masked. */
    public Object effective() {
        return settings.masked();
    }

    /** This config, with {@code processor} doing the work of every queue that has no processor section. */
    public Config withProcessor(Processor processor) {
        ProcessorConfig given = (clients, hasDeadLetterTarget) -> Subscriber.of("the processor", processor);
        return new Config(
                origin,
                poller,
                queues.stream().map(queue -> queue.orProcessor(given)).toList(),
                schedules,
                store,
                namesStore,
                server,
                settings);
    }

    /** Whether the daemon sends heartbeats to the store. If not, it opens the store only when a request needs it. */
    public boolean usesStore() {
        return namesStore
                || addresses().values().stream()
                        .anyMatch(address -> address.type().equals(BuiltinBroker.TYPE));
    }

    /** The queues in priority order, then the dead-letter targets that are not among them, by label. */
    public Map<String, QueueAddress> addresses() {
        Map<String, QueueAddress> addresses = new LinkedHashMap<>();
        queues.forEach(queue -> addresses.put(queue.label(), queue.address()));
        queues.stream()
                .flatMap(queue -> queue.deadLetter().stream())
                .forEach(target -> addresses.putIfAbsent(target.label(), target.address()));
        return addresses;
    }

    /**
     * Makes the pipelines for a command that runs no engine, and connects to nothing. Whoever opens a pipeline's source
     * must close it.
     *
     * @throws ConfigException if a queue has no processor, or a plug-in refuses its settings
     */
    public List<Pipeline> wire(Clients clients) {
        try {
            // Only to find out whether a plug-in takes its settings.
            var unused = poller.choice().create(clients);
            return queues.stream()
                    .map(queue -> queue.pipeline(
                            this, new RestoringSource(queue.address().source(clients)), clients))
                    .toList();
        } catch (ConfigException e) {
            throw ConfigException.at(origin, e.getMessage());
        }
    }
}
