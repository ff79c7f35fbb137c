package io.github.prioritypubsub.internal.config;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One JSON object of a config. Keys match in any letter case, and {@code null} counts as absent. Any key that its
 * reader does not ask for is refused as unknown, so a reader must ask for all of its keys every time. A section may lie
 * {@linkplain Value#over over} a base, which supplies the keys that it lacks.
 */
public final class Section {
    private final JsonNode node;
    private final String path;
    private final Map<String, String> environment;
    private final Map<String, String> spellings = new LinkedHashMap<>();
    private final Set<String> asked = new LinkedHashSet<>();
    private final Map<String, Object> effective = new LinkedHashMap<>();
    private @Nullable Section base;

    Section(JsonNode node, String path, Map<String, String> environment, @Nullable Section base) {
        this.node = node;
        this.path = path;
        this.environment = environment;
        this.base = base;
        node.fieldNames().forEachRemaining(key -> {
            String earlier = spellings.put(Spelling.fold(key), key);
            if (earlier != null) {
                throw error(Value.quoted(earlier) + " and " + Value.quoted(key) + " are the same key; keep one");
            }
        });
    }

    /** Reads a whole document. {@code effective} gets the settings as understood, for {@link EffectiveSettings}. */
    public static <T> T read(
            JsonNode root, Map<String, String> environment, Consumer<Object> effective, Function<Section, T> reader) {
        return new Value(root, "", environment, effective).object(reader);
    }

    /** Reads some keys of a document, and does not look at the others. */
    public static <T> T readPart(JsonNode root, Map<String, String> environment, Function<Section, T> reader) {
        return reader.apply(new Value(root, "", environment, value -> {}).section());
    }

    /** The value under {@code key} or one of its aliases, of which at most one may be present. */
    public Optional<Value> optional(String key, String... aliases) {
        List<String> names = Stream.concat(Stream.of(key), Stream.of(aliases)).toList();
        asked.addAll(names);
        Consumer<Object> shown = value -> effective.put(key, value);
        Optional<Value> inherited = base == null ? Optional.empty() : base.own(names, shown);
        return own(names, shown)
                .map(value -> inherited.map(value::over).orElse(value))
                .or(() -> inherited);
    }

    public Value required(String key) {
        return optional(key).orElseThrow(() -> {
            List<String> unread = new ArrayList<>(keysOtherThan(asked));
            if (base != null) {
                unread.addAll(base.keysOtherThan(asked));
            }
            return error("the key \"" + key + "\" is missing"
                    + Spelling.nearest(key, unread)
                            .map(near -> "; is " + Value.quoted(near) + " a misspelling of it?")
                            .orElse(""));
        });
    }

    /** The value under {@code key}, or {@code fallback} read as if the file held it, so that it shows as effective. */
    public Value or(String key, Object fallback) {
        return optional(key).orElseGet(() -> fallback(key, fallback.toString()));
    }

    /** The object under {@code key}, or an empty one, so that its defaults show as effective. */
    public Value orEmpty(String key) {
        return optional(key).orElseGet(() -> absent(key, JsonNodeFactory.instance.objectNode()));
    }

    /** The key {@code type}, where empty text also means the default. Nothing is inherited from another type. */
    public String type(String fallback, Collection<String> valid) {
        Function<Optional<Value>, String> read =
                written -> written.filter(value -> !value.text().isBlank())
                        .orElseGet(() -> fallback("type", fallback))
                        .oneOf(valid);
        String type = read.apply(optional("type"));
        if (base != null && !read.apply(base.optional("type")).equals(type)) {
            base = null;
        }
        effective.put("type", type);
        return type;
    }

    /** A duration for which zero also means the default, as in the Go program's files. */
    public Duration durationOrDefault(String key, Duration fallback, Duration min, Duration max, String... aliases) {
        return optional(key, aliases)
                .filter(value -> !value.duration().isZero())
                .orElseGet(() -> fallback(key, Durations.format(fallback)))
                .duration(min, max);
    }

    /** A variable of the environment that the config is read in. */
    public Optional<String> environment(String name) {
        return Optional.ofNullable(environment.get(name)).filter(value -> !value.isEmpty());
    }

    public ConfigException error(String problem) {
        return ConfigException.at(path, problem);
    }

    Map<String, Object> effective() {
        return effective;
    }

    /** Runs by itself after a reader returns. Call it earlier if a mistyped key would cause a misleading error. */
    public void refuseUnknownKeys() {
        refuseKeysOtherThan(asked);
        if (base != null) {
            base.refuseKeysOtherThan(asked);
        }
    }

    private void refuseKeysOtherThan(Set<String> valid) {
        List<String> unknown = keysOtherThan(valid);
        if (!unknown.isEmpty()) {
            String key = unknown.get(0);
            throw error("unknown key " + Value.quoted(key) + "; " + Spelling.hint(key, valid));
        }
    }

    private List<String> keysOtherThan(Set<String> valid) {
        Map<String, String> others = new LinkedHashMap<>(spellings);
        valid.forEach(key -> others.remove(Spelling.fold(key)));
        return List.copyOf(others.values());
    }

    private Optional<Value> own(List<String> names, Consumer<Object> shown) {
        List<String> present = names.stream()
                .map(name -> spellings.get(Spelling.fold(name)))
                .filter(written -> written != null && node.hasNonNull(written))
                .toList();
        if (present.size() > 1) {
            throw error(String.join(" and ", present) + " mean the same; keep one");
        }
        return present.stream()
                .findFirst()
                .map(written -> new Value(node.get(written), pathOf(written), environment, shown));
    }

    private Value fallback(String key, String text) {
        return absent(key, JsonNodeFactory.instance.textNode(text));
    }

    private Value absent(String key, JsonNode standIn) {
        return new Value(standIn, pathOf(key), environment, value -> effective.put(key, value));
    }

    private String pathOf(String key) {
        return path.isEmpty() ? key : path + "." + key;
    }
}
