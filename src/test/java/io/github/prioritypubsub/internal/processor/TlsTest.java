package io.github.prioritypubsub.internal.processor;

import static io.github.prioritypubsub.internal.processor.Samples.JOB;
import static io.github.prioritypubsub.internal.processor.Samples.outcome;
import static io.github.prioritypubsub.internal.processor.Samples.processor;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.prioritypubsub.api.Outcome;
import io.github.prioritypubsub.internal.job.JobResult;
import io.github.prioritypubsub.testing.TestSubscriber;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import mockwebserver3.MockResponse;
import mockwebserver3.MockWebServer;
import mockwebserver3.SocketEffect;
import okhttp3.tls.HandshakeCertificates;
import okhttp3.tls.HeldCertificate;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TlsTest {
    @AutoClose
    private final MockWebServer server = new MockWebServer();

    @TempDir
    private Path directory;

    private Certificates certificates;

    @BeforeEach
    void start() throws IOException {
        certificates = new Certificates(directory);
        server.useHttps(serverSockets(certificates.issue("server")));
        server.start(InetAddress.getLoopbackAddress(), 0);
    }

    @Test
    void anUntrustedCertificateMakesTheSubscriberUnavailable() {
        expectUnavailable(processor(url("127.0.0.1")), "tls.ca_file");
    }

    @Test
    void aCertificateForAnotherHostMakesItUnavailableToo() throws IOException {
        expectUnavailable(processor(url("localhost"), "tls", certificates.trusting()), "localhost");
    }

    @ParameterizedTest
    @CsvSource({"LOCALHOST., true", ", false", "127.0.0.1, false", "*, false", "local*, false"})
    void onlyAnAlternativeNameVouchesForTheHost(String alternativeName, boolean accepted) throws IOException {
        HeldCertificate.Builder certificate =
                new HeldCertificate.Builder().signedBy(certificates.authority()).commonName("localhost");
        if (alternativeName != null) {
            certificate.addSubjectAlternativeName(alternativeName);
        }
        server.useHttps(serverSockets(certificate.build()));
        try (HttpProcessor processor = processor(url("localhost"), "tls", certificates.trusting())) {
            assertThat(processor.probe().isEmpty()).isEqualTo(accepted);
        }
    }

    @Test
    void theProbeSendsNoRequest() throws IOException {
        try (HttpProcessor processor = processor(url("127.0.0.1"), "tls", certificates.trusting())) {
            assertThat(processor.probe()).isEmpty();
        }
        assertThat(server.getRequestCount()).isZero();
    }

    @Test
    void aPrivateAuthorityIsTrustedAndADeadConnectionReplaced() throws Exception {
        server.enqueue(new MockResponse.Builder().build());
        server.enqueue(new MockResponse.Builder()
                .onResponseStart(SocketEffect.ShutdownConnection.INSTANCE)
                .build());
        server.enqueue(new MockResponse.Builder().build());
        try (HttpProcessor processor = processor(url("127.0.0.1"), "tls", certificates.trusting())) {
            assertThat(outcome(processor, JOB)).isEqualTo(Outcome.done());
            assertThat(outcome(processor, JOB)).isEqualTo(Outcome.done());
        }
        assertThat(server.getRequestCount()).isEqualTo(3);
        assertThat(server.takeRequest().getBody().utf8()).isEqualTo("job");
    }

    @Test
    void withoutACaFileTheJvmsTrustStoreCounts() throws Exception {
        KeyStore store = KeyStore.getInstance("JKS");
        store.load(null, null);
        store.setCertificateEntry("test", certificates.authority().certificate());
        Path file = directory.resolve("trust.jks");
        try (OutputStream out = Files.newOutputStream(file)) {
            store.store(out, "unused".toCharArray());
        }
        String before = System.setProperty("javax.net.ssl.trustStore", file.toString());
        try (HttpProcessor processor = processor(url("127.0.0.1"))) {
            assertThat(processor.probe()).isEmpty();
        } finally {
            System.getProperties().compute("javax.net.ssl.trustStore", (name, now) -> before);
        }
    }

    @Test
    void aMissingOrRefusedClientCertificateSpendsNoAttempt() throws IOException {
        server.requireClientAuth();
        expectUnavailable(processor(url("127.0.0.1"), "tls", certificates.trusting()), "set tls.cert_file");
        Map<String, Object> stranger = certificates.presenting("client", new Certificates(directory).issue("stranger"));
        expectUnavailable(processor(url("127.0.0.1"), "tls", stranger), "refuses the client certificate");
    }

    @Test
    void aHealthUrlElsewhereDoesNotHideARefusal() throws IOException {
        server.requireClientAuth();
        try (TestSubscriber health = TestSubscriber.start(request -> TestSubscriber.Reply.OK)) {
            expectUnavailable(
                    processor(url("127.0.0.1"), "tls", certificates.trusting(), "health_url", health.url()),
                    "set tls.cert_file");
        }
    }

    @Test
    void aCrashBehindAnAcceptedCertificateSpendsAnAttempt() throws IOException {
        server.requireClientAuth();
        server.enqueue(new MockResponse.Builder()
                .onResponseStart(SocketEffect.ShutdownConnection.INSTANCE)
                .build());
        JobResult result = Samples.result(
                JOB, url("127.0.0.1"), "tls", certificates.presenting("client", certificates.issue("daemon")));
        assertThat(result.connectionLost()).isTrue();
    }

    @Test
    void aCrashBehindATcpProxyIsNotTakenForARefusedCertificate() throws IOException {
        SSLSocketFactory tls = serverSockets(certificates.issue("server"));
        try (ServerSocket proxy = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
                HttpProcessor processor = processor(
                        "https://127.0.0.1:" + proxy.getLocalPort(),
                        "tls",
                        certificates.presenting("client", certificates.issue("daemon")))) {
            Future<?> serving = CompletableFuture.runAsync(
                    () -> {
                        try {
                            try (SSLSocket first = (SSLSocket) tls.createSocket(proxy.accept(), null, true)) {
                                first.setNeedClientAuth(true);
                                first.getInputStream().read();
                            }
                            while (true) {
                                proxy.accept().close();
                            }
                        } catch (IOException closed) {
                            // The test is over.
                        }
                    },
                    task -> new Thread(task).start());
            assertThat(Samples.run(processor, JOB).connectionLost()).isTrue();
            assertThat(processor.probe().orElseThrow()).doesNotContain("certificate");
            assertThat(serving).isNotDone();
        }
    }

    @Test
    void aRenewedCertificateIsPresentedFromTheNextRequestOnAndHalfARenewalIsNot() throws Exception {
        server.requireClientAuth();
        try (HttpProcessor processor =
                processor(url("127.0.0.1"), "tls", certificates.presenting("client", certificates.issue("old")))) {
            assertThat(nameSeenFrom(processor)).isEqualTo("CN=old");
            HeldCertificate renewed = certificates.issue("renewed");
            Files.writeString(directory.resolve("client.pem"), renewed.certificatePem());
            assertThat(nameSeenFrom(processor)).isEqualTo("CN=old");
            certificates.presenting("client", renewed);
            assertThat(nameSeenFrom(processor)).isEqualTo("CN=renewed");
        }
    }

    @Test
    void tlsBesideAPlainUrlIsRefused() {
        assertThatThrownBy(() -> Samples.settings("http://127.0.0.1:9/", "tls", certificates.trusting()))
                .hasMessageStartingWith("tls: would not be used");
    }

    private SSLSocketFactory serverSockets(HeldCertificate certificate) {
        return new HandshakeCertificates.Builder()
                .heldCertificate(certificate)
                .addTrustedCertificate(certificates.authority().certificate())
                .build()
                .sslSocketFactory();
    }

    private String nameSeenFrom(HttpProcessor processor) throws InterruptedException {
        server.enqueue(new MockResponse.Builder().build());
        assertThat(outcome(processor, JOB)).isEqualTo(Outcome.done());
        return server.takeRequest().getHandshake().peerPrincipal().getName();
    }

    private static void expectUnavailable(HttpProcessor processor, String advice) {
        try (processor) {
            assertThat(outcome(processor, JOB))
                    .isInstanceOfSatisfying(
                            Outcome.Unavailable.class,
                            it -> assertThat(it.reason()).contains(advice));
            assertThat(processor.probe().orElseThrow()).contains(advice);
        }
    }

    private String url(String host) {
        return "https://" + host + ":" + server.getPort() + "/";
    }
}
