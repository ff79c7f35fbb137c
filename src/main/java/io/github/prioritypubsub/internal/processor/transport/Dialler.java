package io.github.prioritypubsub.internal.processor.transport;

import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import okhttp3.HttpUrl;
import org.apache.hc.core5.io.Closer;
import org.jspecify.annotations.Nullable;

/** Opens one socket to a server. Any thread can hang up, before, during or after that. */
final class Dialler {
    static final Duration TIMEOUT = Duration.ofSeconds(5);

    /** How long a silent address is tried while others wait. It doubles with each silence, for a distant server. */
    private static final long FIRST_TURN_MILLIS = 250;

    private static final long LONGEST_TURN_MILLIS = 1000;

    /** Beneath TLS, so that closing it never blocks. */
    private @Nullable Socket raw;

    private boolean hungUp;

    /** {@code tls} is null for a plain server. */
    Socket dial(HttpUrl url, @Nullable ClientTls tls) throws IOException {
        List<InetSocketAddress> addresses = Stream.of(InetAddress.getAllByName(url.host()))
                .map(address -> new InetSocketAddress(address, url.port()))
                .toList();
        return dial(addresses, url, tls);
    }

    /** The addresses take turns until the timeout. One that fails drops out, and one that is silent goes to the back. */
    Socket dial(List<InetSocketAddress> addresses, HttpUrl url, @Nullable ClientTls tls) throws IOException {
        long deadline = System.nanoTime() + TIMEOUT.toNanos();
        Deque<InetSocketAddress> waiting = new ArrayDeque<>(addresses);
        long turnMillis = FIRST_TURN_MILLIS;
        IOException reported = null;
        for (InetSocketAddress address = waiting.remove(); ; address = takeNext(waiting, address)) {
            long millisLeft = Math.max(1, TimeUnit.NANOSECONDS.toMillis(deadline - System.nanoTime()));
            Socket socket = newSocket();
            try {
                // Or the end of a request that takes several writes waits 40 ms for a delayed ACK.
                socket.setTcpNoDelay(true);
                socket.connect(address, (int) (waiting.isEmpty() ? millisLeft : Math.min(turnMillis, millisLeft)));
                return tls == null ? socket : secure(socket, url, tls);
            } catch (IOException e) {
                Closer.closeQuietly(socket);
                // A failed handshake says more than another address that could not be reached.
                reported = reported == null || e instanceof SSLException ? e : reported;
                if (waiting.isEmpty() || System.nanoTime() - deadline >= 0) {
                    throw reported;
                }
                if (e instanceof SocketTimeoutException) {
                    waiting.add(address);
                    turnMillis = Math.min(2 * turnMillis, LONGEST_TURN_MILLIS);
                }
            }
        }
    }

    /** Closes the socket without blocking. */
    synchronized void hangUp() {
        hungUp = true;
        Closer.closeQuietly(raw);
    }

    /** IPv4 and IPv6 alternate, since a network that drops one address often drops all of its kind. */
    private static InetSocketAddress takeNext(Deque<InetSocketAddress> waiting, InetSocketAddress failed) {
        InetSocketAddress next = waiting.stream()
                .filter(address -> isIpv6(address) != isIpv6(failed))
                .findFirst()
                .orElse(waiting.getFirst());
        waiting.remove(next);
        return next;
    }

    private static boolean isIpv6(InetSocketAddress address) {
        return address.getAddress() instanceof Inet6Address;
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
        HostNames.check(url.host(), secured.getSession());
        return secured;
    }
}
