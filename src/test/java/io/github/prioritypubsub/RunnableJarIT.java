package io.github.prioritypubsub;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.prioritypubsub.testing.Product;
import io.github.prioritypubsub.testing.TestSubscriber;
import io.github.prioritypubsub.testing.TestSubscriber.Reply;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import mockwebserver3.MockResponse;
import mockwebserver3.MockWebServer;
import mockwebserver3.RecordedRequest;
import okhttp3.tls.HandshakeCertificates;
import okhttp3.tls.HeldCertificate;
import org.conscrypt.Conscrypt;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.sqlite.JDBC;

/** The runnable jar leaves out parts of its libraries. It must stay small, and keep all that is needed. */
class RunnableJarIT {
    @AutoClose
    private final ZipFile jar = new ZipFile(Product.JAR.toFile());

    RunnableJarIT() throws IOException {}

    @Test
    void itHasAtMost70Megabytes() throws IOException {
        assertThat(Files.size(Product.JAR)).isLessThanOrEqualTo(70_000_000);
    }

    @Test
    void itsServiceFilesNameOnlyClassesThatItHas() throws IOException {
        List<String> files = names(jar, "META-INF/services/.+");
        assertThat(files).contains("META-INF/services/io.grpc.NameResolverProvider");
        for (String file : files) {
            String providers = new String(jar.getInputStream(jar.getEntry(file)).readAllBytes(), UTF_8);
            assertThat(providers
                            .lines()
                            .map(line -> line.replaceFirst("#.*", "").strip())
                            .filter(name -> !name.isEmpty() && jar.getEntry(name.replace('.', '/') + ".class") == null))
                    .as(file)
                    .isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(classes = {JDBC.class, NettyChannelBuilder.class, Conscrypt.class})
    void itHasTheNativeCodeOfEveryPlatformThatALibraryShips(Class<?> ofLibrary) throws Exception {
        String nativeCode = ".+\\.(so|dll|dylib|jnilib)";
        Path library = Path.of(
                ofLibrary.getProtectionDomain().getCodeSource().getLocation().toURI());
        try (ZipFile whole = new ZipFile(library.toFile())) {
            assertThat(names(whole, nativeCode)).hasSizeGreaterThanOrEqualTo(5).isSubsetOf(names(jar, nativeCode));
        }
    }

    /** One request that needs two trimmed libraries: Nimbus for the token, and Bouncy Castle for the key. */
    @Test
    void itSendsWithAnOAuthTokenAndAPkcs1Key(@TempDir Path home) throws Exception {
        HeldCertificate certificate = new HeldCertificate.Builder()
                .rsa2048()
                .addSubjectAlternativeName("127.0.0.1")
                .build();
        String pem = Files.writeString(
                        home.resolve("both.pem"), certificate.certificatePem() + certificate.privateKeyPkcs1Pem())
                .toString();
        Reply token = new Reply(200, Map.of("Content-Type", "application/json"), """
                {"access_token": "made-up-token", "token_type": "Bearer", "expires_in": 3600}""");
        try (TestSubscriber oauth = TestSubscriber.start(request -> token);
                MockWebServer subscriber = new MockWebServer()) {
            subscriber.useHttps(new HandshakeCertificates.Builder()
                    .heldCertificate(certificate)
                    .addTrustedCertificate(certificate.certificate())
                    .build()
                    .sslSocketFactory());
            subscriber.requireClientAuth();
            subscriber.enqueue(new MockResponse.Builder().build());
            subscriber.start(InetAddress.getLoopbackAddress(), 0);
            Path config = Files.writeString(
                    home.resolve("config.yaml"), """
                    store: {url: "memory:"}
                    queues: {type: builtin, config: [{name: jobs}]}
                    processor:
                      type: http
                      config:
                        subscriber_url: https://127.0.0.1:%d/jobs
                        tls: {ca_file: %s, cert_file: %2$s, key_file: %2$s}
                        auth: {type: oauth2, token_url: "%s", client_id: daemon, client_secret: made-up}
                    """.formatted(subscriber.getPort(), pem, oauth.url()));

            Product send = Product.run(home, "send", "--config", config.toString());

            assertThat(subscriber.getRequestCount()).as(send.out() + send.log()).isOne();
            RecordedRequest request = subscriber.takeRequest();
            assertThat(request.getHeaders().get("Authorization")).isEqualTo("Bearer made-up-token");
        }
    }

    private static List<String> names(ZipFile zip, String pattern) {
        return zip.stream()
                .map(ZipEntry::getName)
                .filter(name -> name.matches(pattern))
                .toList();
    }
}
