package io.github.prioritypubsub.internal.processor;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.prioritypubsub.internal.config.Followed;
import io.github.prioritypubsub.internal.config.Section;
import io.github.prioritypubsub.internal.config.Urls;
import io.github.prioritypubsub.internal.config.Value;
import io.github.prioritypubsub.internal.job.JobShape;
import io.github.prioritypubsub.internal.processor.auth.AuthSettings;
import io.github.prioritypubsub.internal.processor.auth.WebhookSigner;
import io.github.prioritypubsub.internal.processor.transport.HttpUrls;
import io.github.prioritypubsub.internal.processor.transport.Transport;
import io.github.prioritypubsub.internal.tls.TlsFiles;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import okhttp3.Credentials;
import okhttp3.HttpUrl;
import org.jspecify.annotations.Nullable;

/**
 * The {@code processor.config} section.
 *
 * @param headers sent with every request; the values are secret
 */
public record HttpSettings(
        HttpUrl url,
        String method,
        Duration timeout,
        Set<Integer> fatalCodes,
        String contentType,
        Map<String, Followed<String>> headers,
        @Nullable HttpUrl healthUrl,
        String protocol,
        boolean hasBreaker,
        TlsFiles tls,
        Optional<AuthSettings> auth,
        WebhookSigner signer,
        Optional<AsyncSettings> async,
        Optional<BatchSettings> batch) {
    private static final List<String> METHODS = List.of("POST", "PUT", "PATCH", "DELETE", "GET");
    public static final Duration DEFAULT_TIMEOUT = Duration.ofMinutes(2);

    private static final Duration LONGEST_TIMEOUT = Duration.ofDays(24);

    private static final Pattern HEADER_NAME = Pattern.compile("[A-Za-z0-9!#$%&'*+.^_`|~-]+");
    private static final Pattern HEADER_VALUE = Pattern.compile("[\\t -~]*");
    private static final Set<String> FRAMING_HEADERS =
            Set.of("accept-encoding", "connection", "content-length", "expect", "transfer-encoding", "upgrade");

    public static HttpSettings read(Section section) {
        HttpUrl url = HttpUrls.read(section.required("subscriber_url"));
        String protocol = section.or("protocol", "plain").oneOf(Protocol.NAMES);
        // As in the Go program's files, empty text means the default.
        Value method = section.or("method", "POST");
        String defaultType = switch (protocol) {
            case "sqsd" -> "application/json";
            case "cloudevents" -> ContentType.AUTO;
            default -> "text/plain";
        };
        Value type = section.or("content_type", defaultType);
        Optional<Value> async = section.optional("async");
        Optional<Value> batch = section.optional("batch");
        HttpSettings settings = new HttpSettings(
                url,
                method.text().isBlank() ? "POST" : method.oneOf(METHODS),
                section.durationOrDefault("timeout", DEFAULT_TIMEOUT, Duration.ofMillis(1), LONGEST_TIMEOUT),
                section.optional("fatal_codes")
                        .map(codes -> Set.copyOf(codes.list(code -> code.integer(100, 599))))
                        .orElse(Set.of()),
                type.text().isBlank() ? defaultType : contentType(type),
                section.optional("headers").map(HttpSettings::headers).orElse(Map.of()),
                section.optional("health_url")
                        .filter(value -> !value.url().isEmpty())
                        .map(HttpUrls::read)
                        .orElse(null),
                protocol,
                section.or("breaker", true).flag(),
                section.optional("tls")
                        .map(value -> value.object(TlsFiles::read))
                        .orElse(TlsFiles.NONE),
                section.optional("auth").map(value -> value.object(auth -> AuthSettings.read(auth, url))),
                section.optional("signing_secret").map(WebhookSigner::read).orElse(WebhookSigner.NONE),
                async.map(value -> value.object(AsyncSettings::read)),
                batch.map(value -> value.object(BatchSettings::read)));
        settings.refuseContradictions(section);
        async.ifPresent(settings::refuseForAsync);
        batch.ifPresent(settings::refuseForBatch);
        return settings;
    }

    /** The subscriber's URL without its secrets. */
    public String name() {
        return Urls.masked(url.toString());
    }

    public JobShape shape() {
        return batch.map(each -> new JobShape(each.max(), each.fillTime(), true))
                .orElse(async.isPresent() ? JobShape.ASYNC : JobShape.SINGLE);
    }

    @Override
    public String toString() {
        return "HttpSettings[" + method + " " + name() + ", " + protocol + "]";
    }

    /** The configured headers, and a login in {@code target} as basic authentication. */
    Map<String, String> headersFor(HttpUrl target) {
        Map<String, String> all = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        if (Transport.sameOrigin(url, target)) {
            headers.forEach((name, value) -> all.put(name, value.current()));
        }
        if (HttpUrls.hasLogin(target)) {
            all.putIfAbsent("Authorization", Credentials.basic(target.username(), target.password(), UTF_8));
        }
        return all;
    }

    private void refuseContradictions(Section section) {
        if (auth.isPresent() && headersFor(url).containsKey("Authorization")) {
            throw section.required("auth")
                    .error(
                            "sets the Authorization header, and so does \"headers\" or a login in subscriber_url; keep one");
        }
        boolean secureTokenUrl = auth.orElse(null) instanceof AuthSettings.OAuth2 oauth2
                && oauth2.tokenUrl().isHttps();
        if (!tls.equals(TlsFiles.NONE)
                && !url.isHttps()
                && !secureTokenUrl
                && (healthUrl == null || !healthUrl.isHttps())) {
            throw section.required("tls")
                    .error("would not be used, since subscriber_url starts with http://; write https://, or remove it");
        }
    }

    private void refuseForAsync(Value written) {
        if (batch.isPresent()) {
            throw written.error("cannot be combined with \"batch\", since a callback ends one message; keep one");
        }
        if (fatalCodes.contains(AsyncJob.ACCEPTED)) {
            throw written.error("takes 202 to mean accepted; remove it from fatal_codes");
        }
        if (headersFor(url).containsKey(AsyncJob.URL_HEADER)) {
            throw written.error("sets the header " + AsyncJob.URL_HEADER + "; remove it from \"headers\"");
        }
    }

    private void refuseForBatch(Value written) {
        if (BatchFormat.of(protocol).isEmpty()) {
            throw written.error(
                    "the protocol " + protocol + " has no form for batches; use plain or dapr, or remove it");
        }
        if (method.equals("GET")) {
            throw written.error("needs a body, which most servers drop from a GET; set \"method\" to POST");
        }
    }

    private static String contentType(Value value) {
        String type = headerValue(value, value.text());
        return type.equalsIgnoreCase(ContentType.AUTO) ? ContentType.AUTO : type;
    }

    private static Map<String, Followed<String>> headers(Value object) {
        // Names first: an error about a value quotes its name.
        Map<String, Value> values = object.map(value -> value);
        Set<String> seen = new HashSet<>();
        for (String name : values.keySet()) {
            String lower = name.toLowerCase(Locale.ROOT);
            if (!HEADER_NAME.matcher(name).matches()) {
                // Not quoted: a whole "Name: value" line may have been written as the key.
                throw object.error("the name of header " + (seen.size() + 1)
                        + " is empty or holds a space, a colon or another character that HTTP forbids");
            }
            if (FRAMING_HEADERS.contains(lower)) {
                throw object.error(name + " is set by the daemon; remove it");
            }
            if (!seen.add(lower)) {
                throw object.error(name + " is given twice, in different letter case; keep one");
            }
        }
        return Map.copyOf(object.map(header -> header.followed(value -> headerValue(value, value.secret()))));
    }

    private static String headerValue(Value value, String text) {
        String stripped = text.strip();
        if (!HEADER_VALUE.matcher(stripped).matches()) {
            throw value.error("a header's value must be printable ASCII on one line");
        }
        return stripped;
    }
}
