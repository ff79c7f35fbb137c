package io.github.prioritypubsub.internal.config;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One value of a config, with the path that errors name. Numbers may be quoted, and text may read the environment and files. */
public final class Value {
    private static final int LONGEST_NUMBER = 100;
    private static final int LONGEST_QUOTED = 60;

    private final JsonNode node;
    private final String path;
    private final Map<String, String> environment;
    private final Consumer<Object> effective;
    private final @Nullable Value base;

    /** {@code effective} is told the value as understood, with any secret concealed. */
    Value(JsonNode node, String path, Map<String, String> environment, Consumer<Object> effective) {
        this(node, path, environment, effective, null);
    }

    private Value(
            JsonNode node,
            String path,
            Map<String, String> environment,
            Consumer<Object> effective,
            @Nullable Value base) {
        this.node = node;
        this.path = path;
        this.environment = environment;
        this.effective = effective;
        this.base = base;
    }

    /** This object, with {@code base} supplying the keys that it lacks. A list or a {@link #map} inherits nothing. */
    public Value over(Value base) {
        return new Value(node, path, environment, effective, base);
    }

    public String path() {
        return path;
    }

    public String text() {
        return shown(expanded("text"));
    }

    /** Text that must not be blank. */
    public String name() {
        String name = shown(expanded("text").strip());
        if (name.isEmpty()) {
            throw error("must not be empty");
        }
        return name;
    }

    /** A {@link #name()} that is short enough, and clean enough, for a header or a log line. */
    public String name(int longest) {
        String name = name();
        if (name.length() > longest || name.chars().anyMatch(Character::isISOControl)) {
            throw error("expected at most " + longest + " characters, and no control character");
        }
        return name;
    }

    /** Text that is never printed. */
    public String secret() {
        String secret = expanded("text");
        effective.accept(new EffectiveSettings.Concealed(Urls.MASK, secret));
        return secret;
    }

    /** Text that is printed without its credentials. The caller parses it. */
    public String url() {
        String url = expanded("a URL").strip();
        effective.accept(new EffectiveSettings.Concealed(Urls.masked(url), url));
        return url;
    }

    /** Text that {@code reader} reads now, and again whenever a file that it names has changed. */
    public <T> Followed<T> followed(Function<Value, T> reader) {
        String text = followedText();
        T first = reader.apply(this);
        return References.namesFile(node.asText())
                ? new Followed<>(node.asText(), silent(), reader, text, first)
                : new Followed<>(text, null, reader, text, first);
    }

    /** One of {@code valid}, in any letter case. */
    public String oneOf(Collection<String> valid) {
        String word = expanded("text").strip();
        return shown(valid.stream()
                .filter(candidate -> Spelling.fold(candidate).equals(Spelling.fold(word)))
                .findFirst()
                .orElseThrow(
                        () -> error("unknown value " + quoted(node.asText()) + "; " + Spelling.hint(word, valid))));
    }

    public boolean flag() {
        String expected = "true or false";
        String word = expanded(expected).strip();
        if (!word.equalsIgnoreCase("true") && !word.equalsIgnoreCase("false")) {
            throw mismatch(expected);
        }
        return shown(Boolean.parseBoolean(word));
    }

    public int integer(int min, int max) {
        String expected =
                "a whole number " + (max == Integer.MAX_VALUE ? "of at least " + min : "from " + min + " to " + max);
        double number = parseNumber(expected);
        if (number != Math.rint(number) || number < min || number > max) {
            throw mismatch(expected);
        }
        return shown((int) number);
    }

    /** A number from {@code min} to {@code max}. */
    public double number(double min, double max) {
        String expected = "a number from " + plain(min) + " to " + plain(max);
        double number = parseNumber(expected);
        if (number < min || number > max) {
            throw mismatch(expected);
        }
        effective.accept(new BigDecimal(plain(number)));
        return number;
    }

    public Duration duration() {
        String text = node.isNumber() && Double.isFinite(node.doubleValue())
                ? plain(node.doubleValue())
                : expanded(Durations.EXPECTED);
        Duration duration = Durations.parse(text).orElseThrow(() -> mismatch(Durations.EXPECTED));
        effective.accept(Durations.format(duration));
        return duration;
    }

    public Duration duration(Duration min, Duration max) {
        Duration duration = duration();
        if (duration.compareTo(min) < 0 || duration.compareTo(max) > 0) {
            throw mismatch("a duration from " + Durations.format(min) + " to " + Durations.format(max));
        }
        return duration;
    }

    public boolean isList() {
        return node.isArray();
    }

    public boolean isObject() {
        return node.isObject();
    }

    /** Reads an object with {@code reader}, then refuses the keys that it did not ask for. */
    public <T> T object(Function<Section, T> reader) {
        Section section = section();
        effective.accept(section.effective());
        T result = reader.apply(section);
        section.refuseUnknownKeys();
        return result;
    }

    public <T> List<T> list(Function<Value, T> reader) {
        if (!node.isArray()) {
            throw mismatch("a list in [ ]");
        }
        List<Object> shown = new ArrayList<>(Collections.nCopies(node.size(), ""));
        effective.accept(shown);
        return IntStream.range(0, node.size())
                .mapToObj(i ->
                        reader.apply(new Value(node.get(i), path + "[" + i + "]", environment, v -> shown.set(i, v))))
                .toList();
    }

    /** Reads an object whose keys the user chooses, such as header names. */
    public <T> Map<String, T> map(Function<Value, T> reader) {
        Map<String, Object> shown = shown(new LinkedHashMap<>());
        Map<String, T> result = new LinkedHashMap<>();
        for (Map.Entry<String, JsonNode> entry : requireObject().properties()) {
            String key = entry.getKey();
            result.put(
                    key,
                    reader.apply(new Value(entry.getValue(), path + "." + key, environment, v -> shown.put(key, v))));
        }
        return result;
    }

    /** An object as strings, numbers, booleans, lists and maps. Any of it may be secret, so only its keys are printed. */
    public Map<String, Object> untyped() {
        Map<String, Object> result =
                base == null ? new LinkedHashMap<>() : base.silent().untyped();
        result.putAll(silent().entries());
        Map<String, Object> keys = shown(new LinkedHashMap<>());
        result.forEach((key, value) -> keys.put(key, new EffectiveSettings.Concealed(Urls.MASK, value)));
        return result;
    }

    public ConfigException error(String problem) {
        return ConfigException.at(path, problem);
    }

    Section section() {
        return new Section(requireObject(), path, environment, base == null ? null : base.section());
    }

    private Value silent() {
        return new Value(node, path, environment, value -> {});
    }

    private Map<String, Object> entries() {
        Map<String, Object> entries = new LinkedHashMap<>();
        map(value -> value).forEach((key, value) -> {
            if (!value.node.isNull()) {
                entries.put(key, value.javaValue());
            }
        });
        return entries;
    }

    private Object javaValue() {
        return switch (node.getNodeType()) {
            case OBJECT -> entries();
            case ARRAY -> list(Value::javaValue);
            case NUMBER -> node.numberValue();
            case BOOLEAN -> node.booleanValue();
            default -> text();
        };
    }

    private JsonNode requireObject() {
        if (!node.isObject()) {
            throw error("expected an object in { }, but found " + kind());
        }
        return node;
    }

    private double parseNumber(String expected) {
        String text = expanded(expected).strip();
        if (text.length() > LONGEST_NUMBER) {
            throw mismatch(expected);
        }
        try {
            return new BigDecimal(text).doubleValue();
        } catch (NumberFormatException e) {
            throw mismatch(expected);
        }
    }

    /** The text with its references read afresh. An empty file is an error here. */
    String followedText() {
        return expanded("text", References::readFilledFile);
    }

    private String expanded(String expected) {
        return expanded(expected, References::readFile);
    }

    private String expanded(String expected, UnaryOperator<String> files) {
        if (!node.isValueNode() || node.isNull()) {
            throw mismatch(expected);
        }
        try {
            return References.expand(node.asText(), environment, files);
        } catch (ConfigException e) {
            throw error(e.getMessage());
        }
    }

    /** Quotes what the file says, never what a variable or another file holds. */
    private ConfigException mismatch(String expected) {
        return error("expected " + expected + ", but found " + (node.isValueNode() ? quoted(node.asText()) : kind()));
    }

    private String kind() {
        return switch (node.getNodeType()) {
            case OBJECT -> "an object";
            case ARRAY -> "a list";
            case STRING -> "text";
            case NUMBER -> "a number";
            default -> node.asText();
        };
    }

    private <T> T shown(T value) {
        effective.accept(value);
        return value;
    }

    private static String plain(double number) {
        return BigDecimal.valueOf(number).stripTrailingZeros().toPlainString();
    }

    /** Text as an error may show it: short, escaped, and without a URL's secrets. */
    public static String quoted(String text) {
        return JsonNodeFactory.instance
                .textNode(Wording.cut(Urls.masked(text), LONGEST_QUOTED, "..."))
                .toString();
    }
}
