package io.github.prioritypubsub.internal.broker.sqs;

import io.github.prioritypubsub.internal.queue.BackgroundThreads;
import io.github.prioritypubsub.internal.queue.BrokerException;
import java.net.URI;
import java.time.Duration;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.client.config.ClientOverrideConfiguration;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.http.apache5.Apache5HttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.regions.providers.DefaultAwsRegionProviderChain;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.SqsClientBuilder;
import software.amazon.awssdk.services.sts.StsClient;

/** The SDK's client for one region and endpoint. The client's region, not a queue's URL, decides where calls go. */
final class SqsConnection implements AutoCloseable {
    /** The deadline of a call that neither waits for messages nor carries them. */
    static final Duration CALL_TIMEOUT = Duration.ofSeconds(10);

    /**
     * Connections open on demand and the engine bounds its calls, so the pool need not. A pool that could run out would
     * let long polls starve renewals.
     */
    private static final int MAX_CONNECTIONS = 65_536;

    /** One repeat hides a stale pooled connection or a stray 500. Longer trouble is the caller's to see and report. */
    private static final int ATTEMPTS = 2;

    private final DefaultCredentialsProvider chain;
    private final Region region;
    private final boolean ownEndpoint;
    private final SqsClient client;
    private final ScheduledThreadPoolExecutor deadlines =
            new ScheduledThreadPoolExecutor(1, BackgroundThreads.named("sqs-deadlines"));
    private final Uploads uploads = new Uploads(Runtime.getRuntime().maxMemory());

    SqsConnection(SqsAddress.Service service) {
        region = service.region() == null ? defaultRegion() : Region.of(service.region());
        URI endpoint = service.endpoint() == null ? endpointThatTheSdkCannotRead() : service.endpoint();
        ownEndpoint = endpoint != null;
        // Refreshing in the background keeps a slow STS from stalling renewals.
        chain = DefaultCredentialsProvider.builder()
                .asyncCredentialUpdateEnabled(true)
                .build();
        // The SDK's own timer has five threads, and wakes one for the deadline of each call that has long ended.
        deadlines.setRemoveOnCancelPolicy(true);
        ClientOverrideConfiguration.Builder settings = ClientOverrideConfiguration.builder()
                .scheduledExecutorService(deadlines)
                .apiCallTimeout(CALL_TIMEOUT)
                .retryStrategy(AwsRetryStrategy.standardRetryStrategy().toBuilder()
                        .maxAttempts(ATTEMPTS)
                        .build())
                .addExecutionInterceptor(ReplyCharge.INTERCEPTOR);
        if (endpoint != null && endpoint.getHost() == null) {
            UnderscoreHost host = new UnderscoreHost(endpoint);
            settings.addExecutionInterceptor(host);
            endpoint = host.standIn();
        }
        SqsClientBuilder builder = SqsClient.builder()
                .region(region)
                .credentialsProvider(this::credentials)
                // TLS guards the bytes. With MD5 checks on, one odd message fails the whole receive it came in.
                .checksumValidationEnabled(false)
                .httpClientBuilder(Apache5HttpClient.builder()
                        .maxConnections(MAX_CONNECTIONS)
                        .connectionTimeout(Duration.ofSeconds(3))
                        .socketTimeout(Duration.ofSeconds(60))
                        .tcpKeepAlive(true))
                .overrideConfiguration(settings.build());
        if (endpoint != null) {
            builder.endpointOverride(endpoint);
        }
        client = builder.build();
    }

    SqsClient client() {
        return client;
    }

    Uploads uploads() {
        return uploads;
    }

    /** Who the calls are made as. STS is asked only where SQS is AWS's own, so that an emulator's keys stay local. */
    String identity() {
        String keyId = credentials().accessKeyId();
        String key = "access key id ending in " + keyId.substring(Math.max(0, keyId.length() - 4));
        if (ownEndpoint || System.getenv("AWS_ENDPOINT_URL_SQS") != null) {
            return key;
        }
        try (StsClient sts = StsClient.builder()
                .region(region)
                .credentialsProvider(this::credentials)
                .overrideConfiguration(settings -> settings.apiCallTimeout(CALL_TIMEOUT))
                .build()) {
            return "identity " + sts.getCallerIdentity().arn() + ", " + key;
        } catch (SdkException e) {
            return key + " (STS did not tell whose)";
        }
    }

    @Override
    public void close() {
        client.close();
        chain.close();
        deadlines.shutdownNow();
    }

    private AwsCredentials credentials() {
        try {
            return chain.resolveCredentials();
        } catch (RuntimeException e) {
            throw SqsErrors.noCredentials(e);
        }
    }

    /** The environment's endpoint, if it needs {@link UnderscoreHost}. The SDK finds any other by itself. */
    private static @Nullable URI endpointThatTheSdkCannotRead() {
        return Stream.of("AWS_ENDPOINT_URL_SQS", "AWS_ENDPOINT_URL")
                .map(System::getenv)
                .filter(url -> url != null && !url.isBlank())
                .findFirst()
                .flatMap(url -> QueueId.httpUrl(url.strip()))
                .filter(url -> url.getHost() == null)
                .orElse(null);
    }

    private static Region defaultRegion() {
        try {
            return new DefaultAwsRegionProviderChain().getRegion();
        } catch (SdkClientException e) {
            throw new BrokerException(
                    BrokerException.Kind.REFUSED,
                    "no AWS region is set; set \"region\" on the queue or AWS_REGION, or name the queue by its URL or ARN",
                    e);
        }
    }
}
