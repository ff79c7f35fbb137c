package io.github.prioritypubsub.internal.daemon;

import io.github.prioritypubsub.api.Poller;
import io.github.prioritypubsub.internal.config.Section;
import io.github.prioritypubsub.internal.config.Spelling;
import io.github.prioritypubsub.internal.config.Value;
import io.github.prioritypubsub.internal.engine.EngineSettings;
import io.github.prioritypubsub.internal.poller.DeadlinePoller;
import io.github.prioritypubsub.internal.poller.StrictPoller;
import io.github.prioritypubsub.internal.poller.WeightedPoller;
import java.util.Optional;

/** The {@code poller} section. */
public record PollerConfig(String type, boolean builtIn, ComponentFactory<Poller> choice, EngineSettings engine) {
    public static final String SIMPLE = "simple";
    static final int MAX_CONCURRENCY = 10_000;
    static final String WEIGHTED = "weighted";
    static final String DEADLINE = "deadline";

    static PollerConfig read(Section root) {
        Optional<Integer> topLevel = root.optional("poll_concurrency").map(value -> value.integer(1, MAX_CONCURRENCY));
        return root.orEmpty("poller").object(section -> {
            Plugins<Poller> plugins = Plugins.of(Poller.Factory.class, section);
            // A plug-in named deadline may be older than the built-in poller, so it wins.
            boolean taken = plugins.namesAfter().stream().map(Spelling::fold).anyMatch(DEADLINE::equals);
            String type = section.type(
                    SIMPLE,
                    taken ? plugins.namesAfter(SIMPLE, WEIGHTED) : plugins.namesAfter(SIMPLE, WEIGHTED, DEADLINE));
            Optional<ComponentFactory<Poller>> own = switch (type) {
                case SIMPLE -> Optional.of(clients -> new StrictPoller());
                case WEIGHTED -> Optional.of(clients -> new WeightedPoller());
                case DEADLINE -> taken ? Optional.empty() : Optional.of(clients -> new DeadlinePoller());
                default -> Optional.empty();
            };
            return new PollerConfig(
                    type, own.isPresent(), own.orElseGet(() -> plugins.read(type)), engine(section, topLevel));
        });
    }

    boolean is(String builtInType) {
        return builtIn && type.equals(builtInType);
    }

    private static EngineSettings engine(Section section, Optional<Integer> topLevel) {
        Value written = section.or("concurrency", topLevel.orElse(1));
        int concurrency = written.integer(1, MAX_CONCURRENCY);
        if (topLevel.isPresent() && topLevel.get() != concurrency) {
            throw written.error("contradicts poll_concurrency, which means the same; keep one");
        }
        return new EngineSettings(
                concurrency,
                section.optional("prefetch")
                        .map(value -> value.integer(0, Integer.MAX_VALUE))
                        .orElse(EngineSettings.AUTOMATIC),
                section.or("drain_timeout", "25s").duration());
    }
}
