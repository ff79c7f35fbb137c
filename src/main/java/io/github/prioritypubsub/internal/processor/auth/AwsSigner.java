package io.github.prioritypubsub.internal.processor.auth;

import io.github.prioritypubsub.internal.processor.transport.Body;
import io.github.prioritypubsub.internal.processor.transport.HttpUrls;
import io.github.prioritypubsub.internal.processor.transport.NoReply;
import io.github.prioritypubsub.internal.processor.transport.OutgoingRequest;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import okhttp3.HttpUrl;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;
import software.amazon.awssdk.profiles.ProfileFileSupplier;

/** Signature Version 4, with the credentials of AWS's default chain, which caches and refreshes them itself. */
final class AwsSigner implements Authenticator {
    private final AuthSettings.AwsSigV4 settings;
    private final AwsV4HttpSigner signer = AwsV4HttpSigner.create();
    private final DefaultCredentialsProvider chain = DefaultCredentialsProvider.builder()
            // Unlike the default, this one follows ~/.aws as it changes.
            .profileFile(ProfileFileSupplier.defaultSupplier())
            .build();

    AwsSigner(AuthSettings.AwsSigV4 settings) {
        this.settings = settings;
    }

    @Override
    public Map<String, String> headersFor(OutgoingRequest request) throws NoReply {
        AwsCredentials credentials = credentials();
        SdkHttpRequest unsigned = unsigned(request);
        Body body = Objects.requireNonNullElseGet(request.body(), () -> Body.of(new byte[0]));
        SdkHttpRequest signed = signer.sign(signing -> signing.identity(credentials)
                        .request(unsigned)
                        .payload(body::open)
                        .putProperty(
                                AwsV4HttpSigner.SERVICE_SIGNING_NAME,
                                settings.service().current())
                        .putProperty(
                                AwsV4HttpSigner.REGION_NAME, settings.region().current()))
                .request();
        Map<String, String> headers = new HashMap<>();
        signed.forEachHeader((name, values) -> headers.put(name, values.get(0)));
        return headers;
    }

    @Override
    public void close() {
        chain.close();
    }

    /** Has only the headers that AWS wants signed, since a proxy may change others. */
    private static SdkHttpRequest unsigned(OutgoingRequest request) {
        HttpUrl url = request.url();
        SdkHttpRequest.Builder unsigned = SdkHttpRequest.builder()
                .method(SdkHttpMethod.fromValue(request.method()))
                .protocol(url.scheme())
                .host(HttpUrls.writtenHost(url))
                .port(url.port())
                .encodedPath(url.encodedPath());
        for (int i = 0; i < url.querySize(); i++) {
            unsigned.appendRawQueryParameter(url.queryParameterName(i), url.queryParameterValue(i));
        }
        for (String name : request.headers().names()) {
            String lower = name.toLowerCase(Locale.ROOT);
            if (lower.equals("host") || lower.equals("content-type") || lower.startsWith("x-amz-")) {
                unsigned.putHeader(name, request.headers().values(name));
            }
        }
        return unsigned.build();
    }

    private AwsCredentials credentials() throws NoReply {
        try {
            return chain.resolveCredentials();
        } catch (RuntimeException e) {
            // The chain's own message is a screen of providers that were never set up.
            throw NoReply.notSent(
                    "cannot get AWS credentials to sign with; give the workload a role, or set AWS_PROFILE or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, and try them with: aws sts get-caller-identity",
                    e);
        }
    }
}
