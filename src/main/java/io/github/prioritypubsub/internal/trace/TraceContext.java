package io.github.prioritypubsub.internal.trace;

import static java.util.Objects.requireNonNull;

import io.github.prioritypubsub.internal.queue.Outgoing;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A publisher's {@code traceparent}, {@code tracestate} and {@code baggage}, which travel as attributes. */
public record TraceContext(Map<String, String> fields) {
    private static final String PARENT = "traceparent";
    private static final String STATE = "tracestate";
    private static final List<String> NAMES = List.of(PARENT, STATE, "baggage");
    private static final Map<String, Pattern> FORMS = Map.of(
            PARENT,
            Pattern.compile("(?!ff)[0-9a-f]{2}-(?!0{32})[0-9a-f]{32}-(?!0{16})[0-9a-f]{16}-[0-9a-f]{2}"),
            STATE,
            Pattern.compile("(?=[ -~]{3,512}\\z)[a-z0-9][a-z0-9_*/@-]*+=.+"),
            "baggage",
            Pattern.compile("(?=[ -~]{2,1024}\\z)[\\w!#$%&'*+.^`|~-]++ *+=.*"));
    private static final TraceContext NONE = new TraceContext(Map.of());

    private static final Map<String, Integer> MOST_ATTRIBUTES = Map.of("aws_sqs", 10, "gcp_pubsub", 100);

    /** The fields that have the W3C form, from whatever holds them under their lower-case names. */
    public static TraceContext read(Function<String, @Nullable String> carrier) {
        Map<String, String> fields = new LinkedHashMap<>();
        for (String name : NAMES) {
            String value = carrier.apply(name);
            if (value != null
                    && requireNonNull(FORMS.get(name)).matcher(value).matches()
                    && (!name.equals(STATE) || fields.containsKey(PARENT))) {
                fields.put(name, value);
            }
        }
        return fields.isEmpty() ? NONE : new TraceContext(fields);
    }

    /** From {@code TRACEPARENT}, {@code TRACESTATE} and {@code BAGGAGE}. */
    public static TraceContext ofEnvironment(Map<String, String> environment) {
        return read(name -> environment.get(name.toUpperCase(Locale.ROOT)));
    }

    /** Adds the fields that a message lacks and its broker has room for: a trace must not get a message refused. */
    Outgoing addTo(Outgoing message, String broker) {
        if (fields.isEmpty()) {
            return message;
        }
        int most = MOST_ATTRIBUTES.getOrDefault(broker, Integer.MAX_VALUE);
        boolean hasOwnTrace = message.attributes().containsKey(PARENT);
        Map<String, String> attributes = new LinkedHashMap<>(message.attributes());
        fields.forEach((name, value) -> {
            if (attributes.size() < most && !(hasOwnTrace && name.equals(STATE))) {
                attributes.putIfAbsent(name, value);
            }
        });
        return message.withAttributes(attributes);
    }
}
