package io.github.prioritypubsub.e2e;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/** Forwards one loopback port to another, and can cut or delay what passes. */
public final class TcpProxy implements AutoCloseable {
    private final int upstreamPort;
    private final ServerSocket listener = new ServerSocket(0, 1024, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Set<Socket> sockets = new HashSet<>();
    private boolean cut;
    private volatile Duration delay = Duration.ZERO;

    public TcpProxy(int upstreamPort) throws IOException {
        this.upstreamPort = upstreamPort;
        threads.execute(this::accept);
    }

    public int port() {
        return listener.getLocalPort();
    }

    /** Closes every connection, and each new one until {@link #restore}. */
    synchronized void cut() {
        cut = true;
        List.copyOf(sockets).forEach(this::drop);
    }

    /** Holds each piece of data, in both directions, until {@link #restore}. */
    public void delay(Duration each) {
        delay = each;
    }

    synchronized void restore() {
        cut = false;
        delay = Duration.ZERO;
    }

    @Override
    public void close() throws IOException {
        listener.close();
        cut();
        threads.shutdownNow();
    }

    private void accept() {
        while (!listener.isClosed()) {
            try {
                link(listener.accept());
            } catch (IOException closedOrUpstreamDown) {
                // The loop's condition tells which.
            }
        }
    }

    private synchronized void link(Socket caller) throws IOException {
        if (cut) {
            caller.close();
            return;
        }
        Socket server;
        try {
            server = new Socket(InetAddress.getLoopbackAddress(), upstreamPort);
        } catch (IOException e) {
            caller.close();
            throw e;
        }
        sockets.addAll(List.of(caller, server));
        threads.execute(() -> copy(caller, server));
        threads.execute(() -> copy(server, caller));
    }

    private void copy(Socket from, Socket to) {
        byte[] buffer = new byte[64 * 1024];
        try {
            to.setTcpNoDelay(true);
            InputStream in = from.getInputStream();
            for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
                TimeUnit.NANOSECONDS.sleep(delay.toNanos());
                to.getOutputStream().write(buffer, 0, count);
            }
        } catch (IOException | InterruptedException ended) {
            // Cut, or one side hung up.
        } finally {
            drop(from);
            drop(to);
        }
    }

    private synchronized void drop(Socket socket) {
        sockets.remove(socket);
        try {
            socket.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
