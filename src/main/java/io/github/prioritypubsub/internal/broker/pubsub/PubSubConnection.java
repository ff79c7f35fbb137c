package io.github.prioritypubsub.internal.broker.pubsub;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.auth.ServiceAccountSigner;
import com.google.auth.oauth2.GoogleCredentials;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientInterceptor;
import io.grpc.ClientInterceptors;
import io.grpc.ConnectivityState;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.auth.MoreCallCredentials;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.MetadataUtils;
import java.io.IOException;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One gRPC connection to Pub/Sub, with Application Default Credentials unless it is to an emulator. */
final class PubSubConnection implements AutoCloseable {
    /** The deadline of a call that neither waits for messages nor carries them. */
    static final Duration CALL_TIMEOUT = Duration.ofSeconds(10);

    private static final String SCOPE = "https://www.googleapis.com/auth/pubsub";
    private static final Metadata.Key<String> ROUTING =
            Metadata.Key.of("x-goog-request-params", Metadata.ASCII_STRING_MARSHALLER);

    private final Endpoint endpoint;
    private final @Nullable GoogleCredentials credentials;
    private final CallOptions options;
    private final ManagedChannel channel;

    PubSubConnection(Endpoint endpoint) {
        this(endpoint, endpoint.emulator() ? null : defaultCredentials());
    }

    private PubSubConnection(Endpoint endpoint, @Nullable GoogleCredentials credentials) {
        this.endpoint = endpoint;
        this.credentials = credentials;
        options = credentials == null
                ? CallOptions.DEFAULT
                : CallOptions.DEFAULT.withCallCredentials(MoreCallCredentials.from(credentials));
        // gRPC's default limits are too small for a 10 MB message, and for the errors of a large acknowledgement.
        NettyChannelBuilder builder = NettyChannelBuilder.forAddress(endpoint.host(), endpoint.port())
                .flowControlWindow(PullCall.WINDOW)
                .maxInboundMessageSize(20 << 20)
                .maxInboundMetadataSize(4 << 20)
                .disableServiceConfigLookUp()
                .userAgent("priority-pubsub");
        // Without pings, a dead connection looks like an empty subscription. Emulators refuse pings.
        channel = (endpoint.emulator() ? builder.usePlaintext() : builder.keepAliveTime(30, TimeUnit.SECONDS)).build();
    }

    <Q, R> R call(Rpc<Q, R> rpc, String resource, Q request) {
        return call(rpc, resource, request, CALL_TIMEOUT);
    }

    <Q, R> R call(Rpc<Q, R> rpc, String resource, Q request, Duration timeout, ClientInterceptor... interceptors) {
        Metadata headers = new Metadata();
        headers.put(ROUTING, rpc.routingKey() + "=" + URLEncoder.encode(resource, UTF_8));
        Channel routed = ClientInterceptors.intercept(
                ClientInterceptors.intercept(channel, interceptors),
                MetadataUtils.newAttachHeadersInterceptor(headers));
        CallOptions timed = options.withDeadlineAfter(timeout.toNanos(), TimeUnit.NANOSECONDS);
        for (boolean repeat = false; ; repeat = true) {
            forgetFailedConnection();
            try {
                return ClientCalls.blockingUnaryCall(routed, rpc.method(), timed, request);
            } catch (StatusRuntimeException e) {
                // One repeat hides the routine closing of a connection. Longer trouble is the caller's to report.
                if (repeat || e.getStatus().getCode() != Status.Code.UNAVAILABLE) {
                    throw PubSubErrors.translate(e, rpc, resource, endpoint);
                }
            }
        }
    }

    /** A second connection to the same endpoint. It shares the credentials, so one token serves both. */
    PubSubConnection another() {
        return new PubSubConnection(endpoint, credentials);
    }

    Endpoint endpoint() {
        return endpoint;
    }

    boolean connected() {
        return channel.getState(false) == ConnectivityState.READY;
    }

    String identity() {
        if (credentials == null) {
            return "emulator at " + endpoint + ", in plain text and with no credentials";
        }
        try {
            if (credentials instanceof ServiceAccountSigner account) {
                return "identity " + account.getAccount();
            }
        } catch (RuntimeException e) {
            return "the machine's service account (the metadata server did not tell which)";
        }
        return "Application Default Credentials (" + credentials.getClass().getSimpleName() + ")";
    }

    @Override
    public void close() {
        channel.shutdownNow();
    }

    /** gRPC would fail calls for up to two minutes before it reconnects. The caller has its own backoff. */
    private void forgetFailedConnection() {
        if (!connected() && settledState() == ConnectivityState.TRANSIENT_FAILURE) {
            channel.enterIdle();
            // A call made before that takes effect would get the old failure.
            settledState();
        }
    }

    /**
     * Waits for gRPC to finish its pending changes, and returns the channel's state. gRPC makes them in order on other
     * threads, and it fails calls before the state shows a failure.
     */
    private ConnectivityState settledState() {
        if (!channel.isShutdown()) {
            CompletableFuture<Boolean> done = new CompletableFuture<>();
            // The channel is not in this state, so the callback only waits for its turn.
            channel.notifyWhenStateChanged(ConnectivityState.SHUTDOWN, () -> done.complete(true));
            done.completeOnTimeout(false, CALL_TIMEOUT.toSeconds(), TimeUnit.SECONDS)
                    .join();
        }
        return channel.getState(false);
    }

    private static GoogleCredentials defaultCredentials() {
        try {
            return GoogleCredentials.getApplicationDefault().createScoped(SCOPE);
        } catch (IOException | IllegalArgumentException e) {
            throw PubSubErrors.noCredentials();
        }
    }
}
