package io.github.prioritypubsub.internal.processor;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.github.prioritypubsub.testing.Ports;
import io.github.prioritypubsub.testing.Wait;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A loopback server that answers with whatever bytes a test likes. */
final class RawServer implements AutoCloseable {
    static final String OK = "HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n";

    private static final Pattern LENGTH = Pattern.compile("Content-Length: (\\d+)");

    private final ServerSocket server;
    private final List<Socket> connections = new CopyOnWriteArrayList<>();
    private final AtomicInteger requests = new AtomicInteger();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Future<?> acceptor;

    /** Called once each request, counted from 1, has been read. */
    interface Script {
        void answer(int request, Socket socket) throws Exception;
    }

    RawServer(Script script) throws IOException {
        server = new ServerSocket(Ports.free(), 200, InetAddress.getLoopbackAddress());
        acceptor = threads.submit(() -> {
            while (true) {
                Socket socket = server.accept();
                connections.add(socket);
                threads.execute(() -> serve(socket, script));
            }
        });
    }

    static RawServer answering(String reply) throws IOException {
        return new RawServer((request, socket) -> write(socket, reply));
    }

    static RawServer answeringAndClosing(String reply) throws IOException {
        return new RawServer((request, socket) -> {
            write(socket, reply);
            socket.close();
        });
    }

    static void write(Socket socket, String text) throws IOException {
        socket.getOutputStream().write(text.getBytes(ISO_8859_1));
    }

    String url() {
        return "http://127.0.0.1:" + server.getLocalPort() + "/jobs";
    }

    int requests() {
        return requests.get();
    }

    int connections() {
        return connections.size();
    }

    void stopListening() throws IOException {
        server.close();
        Wait.await().until(acceptor::isDone);
    }

    void dropConnections() throws IOException {
        for (Socket socket : connections) {
            if (!socket.isClosed()) {
                // Unlike close, takes effect at once while another thread reads.
                socket.shutdownOutput();
                socket.close();
            }
        }
    }

    @Override
    public void close() throws IOException {
        stopListening();
        for (Socket socket : connections) {
            socket.close();
        }
        threads.shutdownNow();
    }

    private void serve(Socket socket, Script script) {
        try {
            while (true) {
                readRequest(socket.getInputStream());
                script.answer(requests.incrementAndGet(), socket);
            }
        } catch (Exception ended) {
            // Either side closing is how every connection ends.
        }
    }

    private static void readRequest(InputStream in) throws IOException {
        StringBuilder head = new StringBuilder();
        while (head.indexOf("\r\n\r\n", Math.max(0, head.length() - 4)) < 0) {
            int next = in.read();
            if (next < 0) {
                throw new EOFException();
            }
            head.append((char) next);
        }
        Matcher length = LENGTH.matcher(head);
        in.skipNBytes(length.find() ? Long.parseLong(length.group(1)) : 0);
    }
}
