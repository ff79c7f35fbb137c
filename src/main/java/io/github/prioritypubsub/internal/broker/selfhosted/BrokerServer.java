package io.github.prioritypubsub.internal.broker.selfhosted;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.prioritypubsub.internal.config.Section;
import io.github.prioritypubsub.internal.config.Urls;
import io.github.prioritypubsub.internal.config.Value;
import io.github.prioritypubsub.internal.queue.BrokerException;
import io.github.prioritypubsub.internal.tls.TlsFileException;
import io.github.prioritypubsub.internal.tls.TlsFiles;
import java.net.ConnectException;
import java.net.SocketException;
import java.net.URLDecoder;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * Where a broker is and how to log in. Client libraries get the parts and never the URL, which they would quote in
 * their errors.
 *
 * @param path decoded, without its first slash
 * @param user empty if none
 * @param password empty if none
 */
public record BrokerServer(
        String scheme,
        boolean tls,
        String host,
        int port,
        String path,
        String user,
        String password,
        TlsFiles tlsFiles) {
    public static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(5);
    public static final Duration CALL_TIMEOUT = Duration.ofSeconds(15);

    /** The login runs to the last '@', so that a password may be pasted with its punctuation. */
    private static final Pattern URL = Pattern.compile("(?<scheme>\\w+)://(?:(?<user>[^:]*)(?::(?<password>.*))?@)?"
            + "(?<host>[\\w.-]+|\\[[0-9A-Fa-f:.]+])(?::(?<port>\\d{1,5}))?(?:/(?<path>[^?#@]*))?");

    /** The TLS alerts with which servers answer a client certificate that is absent or wrong. */
    private static final Pattern CLIENT_REJECTED =
            Pattern.compile("Received fatal alert: (\\w*certificate\\w*|unknown_ca|handshake_failure|access_denied)");

    static BrokerServer read(Section entry, Schemes schemes) {
        Value value = entry.required("url");
        String url = value.url();
        Matcher parts = URL.matcher(url);
        if (url.indexOf("://") != url.lastIndexOf("://") || !parts.matches()) {
            throw value.error("expected one URL of the form " + schemes.plain()
                    + "://[USER:PASSWORD@]HOST[:PORT], with no query");
        }
        String scheme = parts.group("scheme").toLowerCase(Locale.ROOT);
        boolean tls = scheme.equals(schemes.tls());
        if (!tls && !scheme.equals(schemes.plain())) {
            throw value.error("expected a URL that starts with " + schemes.plain() + ":// or " + schemes.tls() + "://");
        }
        int defaultPort = tls ? schemes.tlsPort() : schemes.plainPort();
        int port = parts.group("port") == null ? defaultPort : Integer.parseInt(parts.group("port"));
        if (port < 1 || port > 65_535) {
            throw value.error("expected a port from 1 to 65535");
        }
        String path = decoded(parts.group("path"), value);
        if (!schemes.path().matcher(path).matches()) {
            throw value.error("expected " + schemes.pathHint() + " after the port");
        }
        for (String key : TlsFiles.KEYS) {
            Optional<Value> file = entry.optional(key);
            if (file.isPresent() && !tls) {
                throw file.get().error("has no effect without TLS; start the url with " + schemes.tls() + "://");
            }
        }
        return new BrokerServer(
                scheme,
                tls,
                parts.group("host").toLowerCase(Locale.ROOT),
                port,
                path,
                decoded(parts.group("user"), value),
                decoded(parts.group("password"), value),
                TlsFiles.read(entry));
    }

    /**
     * Verifies the server's certificate and host name, whatever the client library does. Reads the files anew, so call
     * it for each connection, which then has a renewed certificate.
     */
    public SSLContext sslContext() {
        if (host.contains("_")) {
            throw new BrokerException(
                    BrokerException.Kind.DENIED,
                    "Java verifies no certificate for a host name with _ in it, so " + this
                            + " cannot be trusted; give the server another name");
        }
        try {
            return tlsFiles.load().context();
        } catch (TlsFileException e) {
            throw new BrokerException(BrokerException.Kind.DENIED, e.key() + " of " + this + ": " + e.getMessage());
        }
    }

    /** Explains a connection that could not be made or kept. */
    public BrokerException unreachable(Throwable failure) {
        Throwable root = failure;
        boolean untrusted = false;
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            untrusted |= cause instanceof CertificateException;
            root = cause;
        }
        String detail =
                redact(Objects.toString(root.getMessage(), root.getClass().getSimpleName()));
        if (untrusted) {
            return new BrokerException(
                    BrokerException.Kind.DENIED,
                    "the certificate of " + this + " is not trusted (" + detail + "); check that it is for this host"
                            + " name, and set ca_file if a private authority signed it");
        }
        if (root instanceof SSLException && CLIENT_REJECTED.matcher(detail).find()) {
            return new BrokerException(
                    BrokerException.Kind.DENIED, this + " turned this client away (" + detail + "); " + clientHint());
        }
        String hint = "";
        if (root instanceof SSLException) {
            hint = "; check that the port speaks TLS";
        } else if (tls && root instanceof SocketException && !(root instanceof ConnectException)) {
            // A server that rejects the client closes at once, and the reset can overtake its reason.
            hint = "; if every connection ends so, " + clientHint();
        } else if (root instanceof UnknownHostException) {
            hint = "; check the host name";
        }
        return new BrokerException(BrokerException.Kind.UNAVAILABLE, "cannot reach " + this + ": " + detail + hint);
    }

    public BrokerException denied(String answer) {
        return denied(answer, "the login in url");
    }

    public BrokerException denied(String answer, String login) {
        return new BrokerException(
                BrokerException.Kind.DENIED,
                this + " refused access (" + redact(answer) + "); check " + login + ", and its rights");
    }

    /** Takes the login out of what a server or a library says. */
    public String redact(String text) {
        String redacted = text;
        for (String secret : List.of(password, user)) {
            if (!secret.isEmpty()) {
                redacted = redacted.replaceAll("(?<!\\w)" + Pattern.quote(secret) + "(?!\\w)", Urls.MASK);
            }
        }
        return redacted;
    }

    /** Without the login. */
    @Override
    public String toString() {
        return scheme + "://" + host + ":" + port;
    }

    private String clientHint() {
        return tlsFiles.certFile() == null
                ? "set cert_file and key_file if it wants a client certificate"
                : "check that cert_file has not expired, and that the server trusts its authority";
    }

    private static String decoded(@Nullable String part, Value url) {
        try {
            return part == null ? "" : URLDecoder.decode(part.replace("+", "%2B"), UTF_8);
        } catch (IllegalArgumentException e) {
            throw url.error("holds a % that starts no escape; write it as %25");
        }
    }
}
