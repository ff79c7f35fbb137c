package io.github.prioritypubsub.internal.processor.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.abort;

import io.github.prioritypubsub.testing.Ports;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import mockwebserver3.MockWebServer;
import okhttp3.HttpUrl;
import okhttp3.tls.HandshakeCertificates;
import okhttp3.tls.HeldCertificate;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class DiallerTest {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
    private static final HttpUrl URL = HttpUrl.get("https://jobs.test");

    private final List<AutoCloseable> opened = new ArrayList<>();

    @AfterEach
    void close() throws Exception {
        for (AutoCloseable each : opened) {
            each.close();
        }
    }

    @Test
    void theEndOfARequestIsSentWithoutWaitingForAnAck() throws IOException {
        assertThat(dial(listening()).getTcpNoDelay()).isTrue();
    }

    @Test
    void aSilentAddressDelaysTheNextOnlyBriefly() throws IOException {
        InetSocketAddress silent = silent();
        InetSocketAddress working = listening();
        long start = System.nanoTime();

        assertThat(dial(silent, refusing(), working).getRemoteSocketAddress()).isEqualTo(working);
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(Duration.ofMillis(1500));
    }

    @Test
    void addressesThatAllRefuseFailTheDial() {
        assertThatThrownBy(() -> dial(refusing(), refusing())).isInstanceOf(ConnectException.class);
    }

    @Test
    void aFailedHandshakeMovesOnToTheNextAddress() throws IOException {
        HeldCertificate right = certificate("jobs.test");
        HeldCertificate wrong = certificate("other.test");
        ClientTls tls = new ClientTls(
                new HandshakeCertificates.Builder()
                        .addTrustedCertificate(right.certificate())
                        .addTrustedCertificate(wrong.certificate())
                        .build()
                        .trustManager(),
                null);
        InetSocketAddress working = presenting(right);
        InetSocketAddress misnamed = presenting(wrong);

        try (Socket socket = new Dialler().dial(List.of(misnamed, working), URL, tls)) {
            assertThat(socket.getRemoteSocketAddress()).isEqualTo(working);
        }
        assertThatThrownBy(() -> new Dialler().dial(List.of(refusing(), misnamed), URL, tls))
                .hasMessageContaining("other.test");
    }

    private Socket dial(InetSocketAddress... addresses) throws IOException {
        return keep(new Dialler().dial(List.of(addresses), URL, null));
    }

    private static InetSocketAddress refusing() {
        return new InetSocketAddress(LOOPBACK, Ports.free());
    }

    private InetSocketAddress listening() throws IOException {
        return new InetSocketAddress(
                LOOPBACK, keep(new ServerSocket(0, 1, LOOPBACK)).getLocalPort());
    }

    /** A listener whose backlog is full drops what comes next. */
    private InetSocketAddress silent() throws IOException {
        InetSocketAddress address = listening();
        try {
            for (int i = 0; i < 20; i++) {
                keep(new Socket()).connect(address, 200);
            }
        } catch (SocketTimeoutException full) {
            return address;
        }
        return abort("this system's backlog does not fill");
    }

    private InetSocketAddress presenting(HeldCertificate certificate) throws IOException {
        MockWebServer server = keep(new MockWebServer());
        server.useHttps(new HandshakeCertificates.Builder()
                .heldCertificate(certificate)
                .build()
                .sslSocketFactory());
        server.start(LOOPBACK, 0);
        return new InetSocketAddress(LOOPBACK, server.getPort());
    }

    private static HeldCertificate certificate(String host) {
        return new HeldCertificate.Builder().addSubjectAlternativeName(host).build();
    }

    private <T extends AutoCloseable> T keep(T resource) {
        opened.add(resource);
        return resource;
    }
}
