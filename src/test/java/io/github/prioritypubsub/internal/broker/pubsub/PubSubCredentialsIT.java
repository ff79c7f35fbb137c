package io.github.prioritypubsub.internal.broker.pubsub;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import com.google.protobuf.Empty;
import com.google.pubsub.v1.PubsubMessage;
import com.google.pubsub.v1.PullResponse;
import com.google.pubsub.v1.Subscription;
import io.github.prioritypubsub.testing.Json;
import io.github.prioritypubsub.testing.Product;
import io.github.prioritypubsub.testing.TestSubscriber;
import io.github.prioritypubsub.testing.TestSubscriber.Reply;
import io.github.prioritypubsub.testing.Wait;
import io.grpc.TlsServerCredentials;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import mockwebserver3.MockResponse;
import mockwebserver3.MockWebServer;
import okhttp3.tls.HandshakeCertificates;
import okhttp3.tls.HeldCertificate;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The packaged jar's way to the real service: TLS and Application Default Credentials. Its JVM resolves names from a
 * file that holds one made-up host, on loopback, so it can reach nothing else.
 */
class PubSubCredentialsIT {
    private static final String HOST = "pubsub.test";
    private static final String PASSWORD = "unused";

    /** With the fields of every kind of token service. */
    private static final String TOKEN = """
            {"access_token": "made-up-token", "expires_in": 3600, "token_type": "Bearer", "issued_token_type": "token",
             "accessToken": "made-up-token", "expireTime": "2100-01-01T00:00:00Z"}""";

    private final HeldCertificate certificate = new HeldCertificate.Builder()
            .rsa2048()
            .addSubjectAlternativeName(HOST)
            .build();

    @AutoClose
    private final PubSubServer server = new PubSubServer(TlsServerCredentials.create(
            new ByteArrayInputStream(certificate.certificatePem().getBytes(UTF_8)),
            new ByteArrayInputStream(certificate.privateKeyPkcs8Pem().getBytes(UTF_8))));

    /** Stands for each of Google's token services, and for its metadata server. */
    @AutoClose
    private final TestSubscriber oauth = TestSubscriber.start(
            request -> new Reply(200, Map.of("Content-Type", "application/json", "Metadata-Flavor", "Google"), TOKEN));

    @AutoClose
    private final TestSubscriber subscriber = TestSubscriber.start(request -> Reply.OK);

    @TempDir
    private Path home;

    PubSubCredentialsIT() throws IOException {
        server.record().hook(call -> switch (call.method()) {
            case "GetSubscription" -> Subscription.getDefaultInstance();
            case "Pull" -> server.count("Pull", "jobs") == 1 ? oneMessage() : PullResponse.getDefaultInstance();
            default -> Empty.getDefaultInstance();
        });
    }

    @Test
    void aMissingKeyFileIsReportedAndOnceItIsThereItsTokenAuthorizesCallsOverNativeTls() throws Exception {
        try (Product daemon = Product.start(command("-Xlog:class+load:file=classes.log"))) {
            daemon.awaitLog("GOOGLE_APPLICATION_CREDENTIALS does not name a readable credentials file");
            writeCredentials(serviceAccount());
            assertDrainsWithTheToken(daemon);
        }
        assertThat(oauth.requests()).as("pulls and acks share a token").hasSize(1);
        // Under the quick compiler alone, the JDK's cipher would cost many times the CPU.
        assertThat(Files.readString(home.resolve("classes.log")))
                .contains("ssl.OpenSslEngine ")
                .doesNotContain("GaloisCounterMode$GCMDecrypt");
    }

    @Test
    @Tag("slow")
    void callsGoThroughTheJvmsHttpsProxy() throws Exception {
        writeCredentials(serviceAccount());
        try (TunnelProxy proxy = new TunnelProxy(server.port());
                Product daemon =
                        Product.start(command("-Dhttps.proxyHost=127.0.0.1", "-Dhttps.proxyPort=" + proxy.port()))) {
            assertDrainsWithTheToken(daemon);
            assertThat(proxy.requestLines()).containsOnly("CONNECT " + HOST + ":" + server.port() + " HTTP/1.1");
        }
    }

    @Test
    @Tag("slow")
    void aUsersLoginCanImpersonateAServiceAccount() throws Exception {
        writeCredentials(Json.object(
                "type",
                "impersonated_service_account",
                "service_account_impersonation_url",
                oauth.url() + "/worker@example.test:generateAccessToken",
                "source_credentials",
                Json.object(
                        "type", "authorized_user",
                        "client_id", "1",
                        "client_secret", "made-up",
                        "refresh_token", "made-up",
                        "token_uri", oauth.url())));
        try (Product daemon = Product.start(command())) {
            assertDrainsWithTheToken(daemon);
        }
        assertThat(oauth.bodies().get(0)).contains("grant_type=refresh_token");
    }

    @Test
    @Tag("slow")
    void aWorkloadIdentityIsExchangedForAToken() throws Exception {
        // The library accepts only HTTPS for this exchange.
        try (MockWebServer exchange = new MockWebServer()) {
            exchange.useHttps(new HandshakeCertificates.Builder()
                    .heldCertificate(certificate)
                    .build()
                    .sslSocketFactory());
            exchange.enqueue(new MockResponse.Builder().body(TOKEN).build());
            exchange.start(InetAddress.getLoopbackAddress(), 0);
            Path identity = Files.writeString(home.resolve("identity"), "made-up-identity");
            writeCredentials(Json.object(
                    "type", "external_account",
                    "audience", "//iam.test/pool",
                    "subject_token_type", "urn:ietf:params:oauth:token-type:jwt",
                    "token_url", "https://" + HOST + ":" + exchange.getPort(),
                    "credential_source", Map.of("file", identity.toString())));
            try (Product daemon = Product.start(command())) {
                assertDrainsWithTheToken(daemon);
            }
            assertThat(exchange.takeRequest().getBody().utf8()).contains("subject_token=made-up-identity");
        }
    }

    @Test
    @Tag("slow")
    void anAttachedServiceAccountGetsItsTokenFromTheMetadataServer() throws Exception {
        ProcessBuilder command = command("-Duser.home=" + home);
        command.environment().keySet().removeAll(List.of("GOOGLE_APPLICATION_CREDENTIALS", "CLOUDSDK_CONFIG"));
        command.environment().put("GCE_METADATA_HOST", URI.create(oauth.url()).getAuthority());
        command.environment().put("NO_GCE_CHECK", "false");
        try (Product daemon = Product.start(command)) {
            assertDrainsWithTheToken(daemon);
        }
    }

    private void assertDrainsWithTheToken(Product daemon) {
        Wait.await()
                .untilAsserted(() -> assertThat(server.count("Acknowledge", "jobs"))
                        .as(daemon::log)
                        .isPositive());
        assertThat(subscriber.bodies()).containsExactly("job");
        assertThat(Stream.of("Pull", "Acknowledge").flatMap(method -> server.calls(method, "jobs").stream()))
                .allSatisfy(call -> assertThat(call.authorization()).isEqualTo("Bearer made-up-token"));
        assertThat(daemon.log()).doesNotContain("made-up-token", "PRIVATE KEY");
    }

    private Map<String, Object> serviceAccount() {
        return Json.object(
                "type", "service_account",
                "client_id", "1",
                "client_email", "worker@example.test",
                "private_key_id", "1",
                "private_key", certificate.privateKeyPkcs8Pem(),
                "token_uri", oauth.url());
    }

    private void writeCredentials(Map<String, Object> credentials) throws IOException {
        Files.writeString(home.resolve("key.json"), Json.write(credentials));
    }

    private static PullResponse oneMessage() {
        PullResponse.Builder response = PullResponse.newBuilder();
        response.addReceivedMessagesBuilder()
                .setAckId("a")
                .setMessage(PubsubMessage.newBuilder().setMessageId("1").setData(ByteString.copyFromUtf8("job")));
        return response.build();
    }

    private ProcessBuilder command(String... jvmFlags) throws Exception {
        KeyStore trusted = KeyStore.getInstance("PKCS12");
        trusted.load(null, null);
        trusted.setCertificateEntry(HOST, certificate.certificate());
        try (OutputStream out = Files.newOutputStream(home.resolve("trusted.p12"))) {
            trusted.store(out, PASSWORD.toCharArray());
        }
        Files.writeString(home.resolve("hosts"), "127.0.0.1 " + HOST + "\n");
        Map<String, Object> entry = Json.object(
                "type",
                "gcp_pubsub",
                "subscription_id",
                "projects/test/subscriptions/jobs",
                "endpoint",
                HOST + ":" + server.port());
        Path config = Product.write(
                home,
                Json.object("queues", Json.object("config", List.of(entry)), "processor", subscriber.processor()));
        ProcessBuilder command = Product.command(home, "-config", config.toString());
        command.command().addAll(1, List.of(jvmFlags));
        command.command()
                .addAll(
                        1,
                        List.of(
                                "-Djdk.net.hosts.file=hosts",
                                "-Djavax.net.ssl.trustStore=trusted.p12",
                                "-Djavax.net.ssl.trustStorePassword=" + PASSWORD));
        command.environment()
                .keySet()
                .removeIf(name -> name.toLowerCase(Locale.ROOT).endsWith("_proxy"));
        command.environment()
                .put("GOOGLE_APPLICATION_CREDENTIALS", home.resolve("key.json").toString());
        return command;
    }
}
