package io.github.prioritypubsub.internal.processor.transport;

import io.github.prioritypubsub.internal.config.Durations;
import io.github.prioritypubsub.internal.processor.transport.NoReply.Circumstance;
import io.github.prioritypubsub.internal.queue.Cancellation;
import io.github.prioritypubsub.internal.tls.TlsFiles;
import java.io.IOException;
import java.net.ProtocolException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.security.Security;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import javax.net.ssl.SSLHandshakeException;
import okhttp3.HttpUrl;
import org.jspecify.annotations.Nullable;

/** Carries requests to one origin, and decides what is resent, which redirects are followed and what a failure means. */
public final class Transport implements AutoCloseable {
    private static final int MOST_REDIRECTS = 10;
    private static final Duration LONGEST_IDLE = Duration.ofMinutes(1);

    /** How long a server that asked for a client certificate gets to refuse it. */
    private static final Duration VERDICT_WAIT = Duration.ofSeconds(1);

    /**
     * A connection that was closed or refused before the request fails within one round trip. One that lasts longer
     * may have started the work.
     */
    private static final Duration AT_ONCE = Duration.ofMillis(500);

    /** Whose certificates are taken when {@code ca_file} is set. */
    public enum Trust {
        ONLY_CA_FILE,
        ALSO_PUBLIC
    }

    /** Makes the request for the first URL and for each redirect, since a signature covers the URL. */
    public interface RequestMaker {
        OutgoingRequest at(HttpUrl url) throws NoReply;
    }

    private final HttpConnections pool = new HttpConnections(LONGEST_IDLE);
    private final @Nullable FollowedTls followedTls;
    private final Duration timeout;
    private final Set<Integer> finalCodes;
    private volatile boolean closed;

    /** A status in {@code finalCodes} is never followed as a redirect. */
    public Transport(HttpUrl origin, TlsFiles tls, Trust trust, Duration timeout, Set<Integer> finalCodes) {
        followedTls = origin.isHttps() ? new FollowedTls(tls, trust) : null;
        this.timeout = timeout;
        this.finalCodes = finalCodes;
        // A name lookup needs the JVM's security file, and the JVM never tries again if no descriptor was free for it.
        var unused = Security.getProperty("networkaddress.cache.ttl");
    }

    public static boolean sameOrigin(HttpUrl one, HttpUrl other) {
        return one.scheme().equals(other.scheme()) && one.host().equals(other.host()) && one.port() == other.port();
    }

    /**
     * Sends a request, and follows 307 and 308 within its origin, all within the one timeout.
     *
     * @param wanted is given a reply without its body
     */
    public Reply send(HttpUrl url, RequestMaker maker, Function<Reply, BodyWanted> wanted, Cancellation cancellation)
            throws NoReply {
        OutgoingRequest request = maker.at(url);
        Trip trip = new Trip(wanted, cancellation);
        for (int redirects = 0; ; redirects++) {
            Reply reply = trip.exchange(request, false);
            HttpUrl next = redirects < MOST_REDIRECTS ? redirect(request.url(), reply) : null;
            if (next == null) {
                return reply;
            }
            request = maker.at(next);
        }
    }

    /** Connects as a request would, with the TLS handshake, and sends nothing. */
    public void connect(HttpUrl url) throws NoReply {
        ClientTls tls = tls();
        long startedAt = System.nanoTime();
        try {
            tryConnection(url, tls);
        } catch (IOException e) {
            throw notSent(e, tls, startedAt);
        }
    }

    /** Also ends the requests in progress. */
    @Override
    public void close() {
        closed = true;
        pool.close();
    }

    private @Nullable ClientTls tls() {
        return followedTls == null ? null : followedTls.current();
    }

    /**
     * Under TLS 1.3 the client finishes its handshake before the server has judged its certificate, so a refusal shows
     * only as the connection ending.
     */
    private void tryConnection(HttpUrl url, @Nullable ClientTls tls) throws IOException {
        HttpConnection connection = pool.takeNew(tls);
        Alarm timer = Alarm.after(Dialler.TIMEOUT.plus(VERDICT_WAIT), connection::abort);
        try (timer) {
            connection.connect(url);
            if (tls != null && tls.askedForCertificate() && !connection.staysOpen(VERDICT_WAIT)) {
                throw new ClientTls.HungUp();
            }
            connection.retire();
        } catch (IOException e) {
            throw timer.rang() ? new SocketTimeoutException("timeout") : e;
        } finally {
            pool.discard(connection);
        }
    }

    private @Nullable HttpUrl redirect(HttpUrl from, Reply reply) {
        if ((reply.status() != 307 && reply.status() != 308) || finalCodes.contains(reply.status())) {
            return null;
        }
        String location = reply.headers().get("Location");
        HttpUrl to = location == null ? null : from.resolve(location);
        return to != null && sameOrigin(from, to) ? to : null;
    }

    private static NoReply notSent(IOException failure, @Nullable ClientTls tls, long startedAt) {
        Optional<String> advice = tls == null ? Optional.empty() : tls.advice(failure, startedAt);
        return NoReply.notSent(
                "cannot connect: " + describe(failure)
                        + advice.map("; "::concat).orElse(""),
                failure);
    }

    private static String describe(IOException failure) {
        if (failure instanceof UnknownHostException) {
            return "unknown host";
        }
        return Objects.requireNonNullElse(failure.getMessage(), failure.toString())
                .replaceAll("\\s+", " ");
    }

    /** The requests made for one message. */
    private final class Trip {
        private final long startedAt = System.nanoTime();
        private final @Nullable ClientTls tls = tls();
        private final Function<Reply, BodyWanted> wanted;
        private final Cancellation cancellation;
        private boolean mayHaveArrived;

        Trip(Function<Reply, BodyWanted> wanted, Cancellation cancellation) {
            this.wanted = wanted;
            this.cancellation = cancellation;
        }

        Reply exchange(OutgoingRequest request, boolean onNewConnection) throws NoReply {
            if (cancelled()) {
                throw unfinished("cancelled", false);
            }
            Exchange exchange = new Exchange(pool, onNewConnection ? pool.takeNew(tls) : pool.take(tls));
            Alarm timer = Alarm.after(timeout.minusNanos(System.nanoTime() - startedAt), exchange::cancel);
            Cancellation.Registration registration = cancellation.onCancel(exchange::cancel);
            try (timer;
                    registration;
                    exchange) {
                Reply head = exchange.send(request);
                if (tls != null) {
                    tls.noteAnswered();
                }
                return wanted.apply(head).read(head, exchange);
            } catch (IOException failure) {
                // An interrupt closes a virtual thread's socket, and can come before the cancellation does.
                if (cancelled() || Thread.currentThread().isInterrupted()) {
                    throw unfinished("cancelled", exchange.sent());
                }
                if (timer.rang()) {
                    throw unfinished(
                            "timeout: no " + (exchange.sent() ? "reply" : "connection") + " within "
                                    + Durations.format(timeout),
                            exchange.sent());
                }
                if (!exchange.reused() || !diedAtOnce(exchange, failure)) {
                    throw explain(request, exchange, failure);
                }
            } finally {
                mayHaveArrived |= exchange.sent();
            }
            // The server closed that connection while it was idle, and most likely the others too.
            pool.closeIdle();
            return exchange(request, true);
        }

        private boolean cancelled() {
            return closed || cancellation.cancelled();
        }

        private static boolean diedAtOnce(Exchange exchange, IOException failure) {
            return !(failure instanceof ProtocolException)
                    && !exchange.replyBegan()
                    && exchange.sinceSent().compareTo(AT_ONCE) < 0;
        }

        private NoReply unfinished(String reason, boolean sent) {
            return new NoReply(mayHaveArrived || sent ? Circumstance.UNANSWERED : Circumstance.NOT_SENT, reason);
        }

        /** Never in HttpCore's words about a reply, which quote it. */
        private NoReply explain(OutgoingRequest request, Exchange exchange, IOException failure) {
            Optional<NoReply> unseen = exchange.sent()
                    ? certificateRefusal(request, exchange, failure)
                    : Optional.of(notSent(failure, tls, startedAt));
            if (unseen.isPresent()) {
                return mayHaveArrived
                        ? new NoReply(
                                Circumstance.CONNECTION_LOST,
                                "the connection was lost, then " + unseen.get().reason())
                        : unseen.get();
            }
            return failure instanceof ProtocolException
                    ? new NoReply(Circumstance.UNANSWERED, "the reply is not valid HTTP")
                    : new NoReply(Circumstance.CONNECTION_LOST, "the connection was lost before the reply");
        }

        /**
         * Under TLS 1.3 a client certificate is refused after the request was written. Unless an alert says so, that
         * looks like a crash, and a connection without a request tells the two apart. A proxy whose application has
         * crashed hangs up too, so the doubt goes to the certificate only until it has been accepted once.
         */
        private Optional<NoReply> certificateRefusal(OutgoingRequest request, Exchange exchange, IOException failure) {
            if (tls == null || !tls.askedForCertificate() || exchange.reused()) {
                return Optional.empty();
            }
            if (failure instanceof SSLHandshakeException) {
                return Optional.of(notSent(failure, tls, startedAt));
            }
            if (tls.everAnswered() || !diedAtOnce(exchange, failure)) {
                return Optional.empty();
            }
            long triedAt = System.nanoTime();
            try {
                tryConnection(request.url(), tls);
                return Optional.empty();
            } catch (IOException again) {
                return tls.advice(again, triedAt).map(advice -> notSent(again, tls, triedAt));
            }
        }
    }
}
