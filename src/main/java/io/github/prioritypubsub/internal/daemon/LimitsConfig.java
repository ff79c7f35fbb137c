package io.github.prioritypubsub.internal.daemon;

import io.github.prioritypubsub.internal.config.Section;
import io.github.prioritypubsub.internal.config.Spelling;
import io.github.prioritypubsub.internal.config.Value;
import io.github.prioritypubsub.internal.sharing.SharedCap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The top-level {@code limits}, by name. */
record LimitsConfig(Map<String, List<SharedCap>> byName) {
    private static final String KEY = "limits";

    /** One exchange with the store renews them all. */
    private static final int MOST_LIMITS = 50;

    private static final int LONGEST_NAME = 64;

    static LimitsConfig read(Section root) {
        Optional<Value> written = root.optional(KEY);
        Map<String, Value> entries =
                written.map(value -> value.map(entry -> entry)).orElse(Map.of());
        if (entries.size() > MOST_LIMITS) {
            throw written.orElseThrow()
                    .error("expected at most " + MOST_LIMITS + " limits, but found " + entries.size());
        }
        if (!entries.isEmpty() && root.optional("store").isEmpty()) {
            throw written.orElseThrow().error(Config.NEEDS_STORE);
        }
        Map<String, List<SharedCap>> byName = new LinkedHashMap<>();
        entries.forEach((name, entry) -> byName.put(name, caps(name, entry)));
        return new LimitsConfig(byName);
    }

    /** The caps of the limits that a queue's entry names. */
    List<SharedCap> namedBy(Section entry) {
        return entry.optional(KEY).map(names -> names.list(this::named)).orElse(List.of()).stream()
                .flatMap(List::stream)
                .distinct()
                .toList();
    }

    private List<SharedCap> named(Value value) {
        String name = value.name();
        List<SharedCap> caps = byName.get(name);
        if (caps == null) {
            throw value.error("the top-level \"limits\" has no " + Value.quoted(name)
                    + Spelling.nearest(name, byName.keySet())
                            .map(best -> "; did you mean \"" + best + "\"?")
                            .orElse("; add it there"));
        }
        return caps;
    }

    private static List<SharedCap> caps(String name, Value entry) {
        if (!name.matches("[\\w.-]{1," + LONGEST_NAME + "}")) {
            throw entry.error(
                    "a limit's name is up to " + LONGEST_NAME + " letters, digits, dots, hyphens and underscores");
        }
        List<SharedCap> caps = entry.object(section -> Stream.concat(
                        section
                                .optional("max_concurrency")
                                .map(value -> new SharedCap(
                                        name,
                                        SharedCap.Measure.MAX_CONCURRENCY,
                                        value.integer(1, PollerConfig.MAX_CONCURRENCY)))
                                .stream(),
                        section
                                .optional("rate_limit")
                                .map(value ->
                                        new SharedCap(name, SharedCap.Measure.RATE_LIMIT, PolicyReader.amount(value)))
                                .stream())
                .toList());
        if (caps.isEmpty()) {
            throw entry.error("limits nothing; give it \"rate_limit\", \"max_concurrency\" or both");
        }
        return caps;
    }
}
