package io.github.prioritypubsub.internal.processor.transport;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.SocketException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSocket;
import okhttp3.HttpUrl;
import okhttp3.internal.tls.OkHostnameVerifier;
import org.apache.hc.core5.io.Closer;
import org.jspecify.annotations.Nullable;

/** Opens one socket to a server. Any thread can hang up, before, during or after that. */
final class Dialler {
    static final Duration TIMEOUT = Duration.ofSeconds(5);

    /** A host's addresses share the timeout, but each gets at least this. */
    private static final Duration SHORTEST_TRY = Duration.ofSeconds(1);

    /** Beneath TLS, so that closing it never blocks. */
    private @Nullable Socket raw;

    private boolean hungUp;

    /** {@code tls} is null for a plain server. */
    Socket dial(HttpUrl url, @Nullable ClientTls tls) throws IOException {
        Socket socket = connect(InetAddress.getAllByName(url.host()), url.port());
        return tls == null ? socket : secure(socket, url, tls);
    }

    /** Closes the socket without blocking. */
    synchronized void hangUp() {
        hungUp = true;
        Closer.closeQuietly(raw);
    }

    private Socket connect(InetAddress[] addresses, int port) throws IOException {
        int millisEach = (int) Math.max(SHORTEST_TRY.toMillis(), TIMEOUT.toMillis() / addresses.length);
        IOException first = null;
        for (InetAddress address : addresses) {
            Socket socket = newSocket();
            try {
                // Or the end of a request that takes several writes waits 40 ms for a delayed ACK.
                socket.setTcpNoDelay(true);
                socket.connect(new InetSocketAddress(address, port), millisEach);
                return socket;
            } catch (IOException e) {
                Closer.closeQuietly(socket);
                first = first == null ? e : first;
            }
        }
        throw requireNonNull(first);
    }

    private synchronized Socket newSocket() throws SocketException {
        if (hungUp) {
            throw new SocketException("Socket closed");
        }
        raw = new Socket(Proxy.NO_PROXY);
        return raw;
    }

    private static Socket secure(Socket socket, HttpUrl url, ClientTls tls) throws IOException {
        SSLSocket secured = (SSLSocket) tls.sockets().createSocket(socket, url.host(), url.port(), true);
        SSLParameters parameters = secured.getSSLParameters();
        parameters.setApplicationProtocols(new String[] {"http/1.1"});
        secured.setSSLParameters(parameters);
        secured.startHandshake();
        checkName(url.host(), (X509Certificate) secured.getSession().getPeerCertificates()[0]);
        return secured;
    }

    /**
     * The JDK's check refuses a name with an underscore, as Docker Compose makes them. Apache's accepts a common name,
     * and a wildcard that matches any short name.
     */
    private static void checkName(String host, X509Certificate certificate) throws SSLPeerUnverifiedException {
        if (!OkHostnameVerifier.INSTANCE.verify(host, certificate)) {
            throw new SSLPeerUnverifiedException(host + " is not among the certificate's subject alternative names "
                    + OkHostnameVerifier.INSTANCE.allSubjectAltNames(certificate));
        }
    }
}
