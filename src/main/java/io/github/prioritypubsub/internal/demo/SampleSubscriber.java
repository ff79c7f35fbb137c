package io.github.prioritypubsub.internal.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** Stands in for the user's application. It takes a moment over each message, and fails two of them. */
final class SampleSubscriber implements AutoCloseable {
    static final String FAILS_ONCE = "charge-card";
    static final String INVALID = "invalid-order";

    static final int OK = 200;
    static final int FATAL = 422;
    private static final int FAILED = 500;

    /** Slow enough to follow by eye. */
    private static final Duration WORK = Duration.ofMillis(200);

    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);

    /** One request, and the status that it is about to get. */
    record HandledJob(String queue, String body, int attempt, int status) {}

    SampleSubscriber() throws IOException {}

    String url() {
        return "http://localhost:" + server.getAddress().getPort() + "/jobs";
    }

    void start(Consumer<HandledJob> listener) {
        server.createContext("/jobs", exchange -> serve(exchange, listener));
        server.start();
    }

    private static void serve(HttpExchange exchange, Consumer<HandledJob> listener) throws IOException {
        try (exchange) {
            String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
            int attempt = Integer.parseInt(exchange.getRequestHeaders().getFirst("X-Attempt"));
            int status = switch (body) {
                case INVALID -> FATAL;
                case FAILS_ONCE -> attempt == 1 ? FAILED : OK;
                default -> OK;
            };
            if (!exchange.getRequestHeaders().containsKey("X-Attr-" + Flow.MARK)) {
                listener.accept(
                        new HandledJob(exchange.getRequestHeaders().getFirst("X-Queue"), body, attempt, status));
            }
            LockSupport.parkNanos(WORK.toNanos());
            exchange.sendResponseHeaders(status, -1);
        }
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
