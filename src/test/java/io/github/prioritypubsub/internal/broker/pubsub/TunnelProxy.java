package io.github.prioritypubsub.internal.broker.pubsub;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** An HTTPS proxy on loopback. Whatever a tunnel is asked for, it leads to one loopback port. */
final class TunnelProxy implements AutoCloseable {
    private final int upstreamPort;
    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<String> requestLines = new CopyOnWriteArrayList<>();

    TunnelProxy(int upstreamPort) throws IOException {
        this.upstreamPort = upstreamPort;
        threads.execute(this::accept);
    }

    int port() {
        return listener.getLocalPort();
    }

    List<String> requestLines() {
        return requestLines;
    }

    @Override
    public void close() throws IOException {
        listener.close();
        threads.shutdownNow();
    }

    private void accept() {
        try {
            while (true) {
                Socket caller = listener.accept();
                threads.execute(() -> tunnel(caller));
            }
        } catch (IOException closed) {
            // The test is over.
        }
    }

    private void tunnel(Socket caller) {
        try (caller;
                Socket server = new Socket(InetAddress.getLoopbackAddress(), upstreamPort)) {
            // The caller waits for the answer, so the reader cannot take bytes of the tunnel.
            List<String> head = new BufferedReader(new InputStreamReader(caller.getInputStream(), US_ASCII))
                    .lines()
                    .takeWhile(line -> !line.isEmpty())
                    .toList();
            requestLines.add(head.get(0));
            caller.getOutputStream().write("HTTP/1.1 200 OK\r\n\r\n".getBytes(US_ASCII));
            var unused = threads.submit(() -> server.getInputStream().transferTo(caller.getOutputStream()));
            caller.getInputStream().transferTo(server.getOutputStream());
        } catch (IOException hungUp) {
            // Either side may close first.
        }
    }
}
