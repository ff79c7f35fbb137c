package io.github.prioritypubsub.internal.broker.nats;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.github.prioritypubsub.internal.broker.selfhosted.OwnHeaders;
import io.nats.client.impl.Headers;
import java.io.IOException;
import java.util.Base64;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Carries any attributes in NATS headers, which take only trimmed ASCII and whose {@code Nats-} names are commands. */
final class NatsHeaders {
    static final String MESSAGE_ID = "Nats-Msg-Id";

    private static final Pattern COMMAND = Pattern.compile("(?is)Nats-.*");
    private static final Pattern METADATA = Pattern.compile("(?i)Nats-[\\w-]+|Content-(Type|Encoding)");
    private static final Pattern NAME = Pattern.compile("[!-~&&[^:]]+");
    private static final Pattern VALUE = Pattern.compile("[ -~]+");
    private static final ObjectMapper JSON = new ObjectMapper();

    private NatsHeaders() {}

    static Headers write(Map<String, String> attributes) {
        Headers headers = new Headers();
        Map<String, String> awkward = new HashMap<>();
        attributes.forEach((name, value) -> {
            if (fits(name, value) && !COMMAND.matcher(name).matches()) {
                headers.put(name, value);
            } else {
                awkward.put(name, value);
            }
        });
        return awkward.isEmpty() ? headers : headers.put(OwnHeaders.PACKED, pack(awkward));
    }

    static Map<String, String> read(@Nullable Headers headers) {
        Map<String, String> attributes = new HashMap<>();
        if (headers != null) {
            headers.forEach((name, values) -> {
                if (name.equals(OwnHeaders.PACKED)) {
                    values.forEach(packed -> attributes.putAll(unpack(packed)));
                } else if (!COMMAND.matcher(name).matches()) {
                    attributes.put(name, String.join(", ", values));
                }
            });
        }
        return attributes;
    }

    /** The types of the attributes that {@link HeaderRepair} had to put in base64. */
    static Map<String, String> types(@Nullable Headers headers) {
        String packed = headers == null ? null : headers.getFirst(OwnHeaders.BINARY);
        return packed == null ? Map.of() : unpack(packed);
    }

    /** The {@code Nats-} headers, and Content-Type and Content-Encoding. Only those two are attributes as well. */
    static Map<String, String> metadata(@Nullable Headers headers) {
        Map<String, String> metadata = new HashMap<>();
        if (headers != null) {
            headers.forEach((name, values) -> {
                if (METADATA.matcher(name).matches()) {
                    metadata.put(name.toLowerCase(Locale.ROOT).replace('-', '_'), String.join(", ", values));
                }
            });
        }
        return metadata;
    }

    static boolean fits(String name, String value) {
        return NAME.matcher(name).matches()
                && VALUE.matcher(value).matches()
                && value.strip().equals(value);
    }

    /** The value of {@link OwnHeaders#PACKED}. */
    static String pack(Map<String, String> attributes) {
        return Base64.getEncoder()
                .encodeToString(JSON.valueToTree(attributes).toString().getBytes(UTF_8));
    }

    /** Nonsense from some other producer must not keep its message from being delivered. */
    private static Map<String, String> unpack(String packed) {
        try {
            return JSON.readTree(Base64.getDecoder().decode(packed))
                    .propertyStream()
                    .collect(Collectors.toMap(
                            Map.Entry::getKey, header -> header.getValue().asText()));
        } catch (IOException | IllegalArgumentException e) {
            return Map.of();
        }
    }
}
