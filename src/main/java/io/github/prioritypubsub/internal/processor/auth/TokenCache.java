package io.github.prioritypubsub.internal.processor.auth;

import static java.util.Objects.requireNonNull;

import io.github.prioritypubsub.internal.config.Durations;
import io.github.prioritypubsub.internal.processor.transport.NoReply;
import io.github.prioritypubsub.internal.processor.transport.OutgoingRequest;
import io.github.prioritypubsub.internal.queue.BackgroundThreads;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.LongSupplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps one bearer token for all requests. Late in its life it is replaced in the background, so that no request waits,
 * and a short outage of the token service goes unnoticed.
 */
final class TokenCache implements Authenticator {
    private static final Logger LOG = LoggerFactory.getLogger(TokenCache.class);
    private static final String HEADER = "Authorization";
    private static final Pattern FITS_A_HEADER = Pattern.compile("[!-~]+");
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(10);
    private static final Duration LONGEST_LIFE = Duration.ofDays(1);
    private static final long PAUSE_AFTER_FAILURE = Duration.ofSeconds(1).toNanos();

    /** A subscriber that refuses every token must not cost a new one for each message. */
    private static final long PAUSE_AFTER_REFUSAL = Duration.ofSeconds(10).toNanos();

    private final TokenSource source;
    private final LongSupplier nanoTime;
    private @Nullable CachedToken cached;

    /** In progress or failed; null after a success. */
    private @Nullable CompletableFuture<CachedToken> fetch;

    private long fetchFailedAt;
    private boolean failing;

    /** When a 401 last cost a token, if no request has been let in since. */
    private @Nullable Long refusedAt;

    private record CachedToken(Map<String, String> headers, long refreshAt, long expiresAt) {}

    TokenCache(TokenSource source, LongSupplier nanoTime) {
        this.source = source;
        this.nanoTime = nanoTime;
    }

    @Override
    public Map<String, String> headersFor(OutgoingRequest request) throws NoReply {
        try {
            return token().get(LONGEST_WAIT.toSeconds(), TimeUnit.SECONDS).headers();
        } catch (ExecutionException e) {
            throw (NoReply) requireNonNull(e.getCause());
        } catch (TimeoutException e) {
            throw new NoReply(
                    NoReply.Circumstance.NOT_SENT,
                    "cannot get a token: no answer within " + Durations.format(LONGEST_WAIT));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new NoReply(NoReply.Circumstance.NOT_SENT, "cancelled");
        }
    }

    @Override
    public synchronized boolean renewsAfter(int status, Map<String, String> sent) {
        if (status != 401) {
            refusedAt = null;
            return false;
        }
        if (cached == null || !cached.headers().equals(sent)) {
            // Another request was refused first.
            return true;
        }
        long now = nanoTime.getAsLong();
        if (refusedAt != null && now - refusedAt < PAUSE_AFTER_REFUSAL) {
            return false;
        }
        refusedAt = now;
        cached = null;
        return true;
    }

    @Override
    public void close() {
        source.close();
    }

    private synchronized CompletableFuture<CachedToken> token() {
        long now = nanoTime.getAsLong();
        boolean due = cached == null || now - cached.refreshAt() >= 0;
        if (due && (fetch == null || (fetch.isDone() && now - fetchFailedAt >= PAUSE_AFTER_FAILURE))) {
            CompletableFuture<CachedToken> started = new CompletableFuture<>();
            BackgroundThreads.start("token", () -> fetchInto(started, now));
            fetch = started;
        }
        return cached != null && now - cached.expiresAt() < 0
                ? CompletableFuture.completedFuture(cached)
                : requireNonNull(fetch);
    }

    private void fetchInto(CompletableFuture<CachedToken> result, long startedAt) {
        try {
            succeed(result, cachedFrom(source.fetch(), startedAt));
        } catch (NoReply e) {
            fail(result, e);
        } catch (RuntimeException | Error e) {
            // Its message is left out, since it may quote the token service's reply.
            fail(result, NoReply.notSent("cannot get a token: " + e.getClass().getName(), e));
        }
    }

    private static CachedToken cachedFrom(TokenSource.BearerToken token, long startedAt) throws NoReply {
        if (!FITS_A_HEADER.matcher(token.value()).matches()) {
            throw new NoReply(
                    NoReply.Circumstance.NOT_SENT, "cannot get a token: the one issued is not printable ASCII");
        }
        // A clock that is off can make a new token look expired.
        long life = Collections.max(
                        List.of(Duration.ofSeconds(1), Collections.min(List.of(token.lifetime(), LONGEST_LIFE))))
                .toNanos();
        return new CachedToken(
                Map.of(HEADER, "Bearer " + token.value()),
                startedAt + life - Math.min(life / 4, Duration.ofMinutes(5).toNanos()),
                startedAt + life - Math.min(life / 10, Duration.ofSeconds(10).toNanos()));
    }

    private synchronized void succeed(CompletableFuture<CachedToken> result, CachedToken token) {
        cached = token;
        fetch = null;
        failing = false;
        result.complete(token);
    }

    private synchronized void fail(CompletableFuture<CachedToken> result, NoReply failure) {
        fetchFailedAt = nanoTime.getAsLong();
        if (!failing && cached != null && fetchFailedAt - cached.expiresAt() < 0) {
            LOG.warn("Using the subscriber's token until it expires: {}", failure.reason());
        }
        failing = true;
        result.completeExceptionally(failure);
    }
}
