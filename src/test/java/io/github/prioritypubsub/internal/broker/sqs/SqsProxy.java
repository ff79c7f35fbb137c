package io.github.prioritypubsub.internal.broker.sqs;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.prioritypubsub.testing.Json;
import io.github.prioritypubsub.testing.LoopbackTls;
import io.github.prioritypubsub.testing.Roughness;
import io.github.prioritypubsub.testing.TestQueue;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ServerSocketFactory;
import javax.net.ssl.SSLServerSocket;

/**
 * Stands between the product and an SQS server, to delay, count, record, roughen and fail calls. Like the real SQS, it
 * goes on serving a long poll whose caller has gone. It copies bytes between sockets, so that benchmarks lose little
 * CPU to it.
 */
public final class SqsProxy implements AutoCloseable {
    private static final Pattern QUEUE = Pattern.compile("\"Queue(?:Url|Name)\":\"(?:[^\"]*/)?([^\"/]+)\"");

    private static final Pattern BATCH = Pattern.compile("\"MaxNumberOfMessages\":(\\d+)");

    /** ElasticMQ closes a connection that is idle for a minute. */
    private static final long STALE_NANOS = TimeUnit.SECONDS.toNanos(30);

    private final URI upstream;
    private final ServerSocket listener;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private final Map<List<String>, LongAdder> counts = new ConcurrentHashMap<>();
    private final List<Call> calls = Collections.synchronizedList(new ArrayList<>());
    private volatile boolean recording;
    private volatile Function<Call, Duration> delay = call -> Duration.ZERO;
    private volatile Function<Call, Answer> answers = call -> null;
    private volatile Function<String, Roughness> roughness = queue -> null;

    /**
     * One request.
     *
     * @param action such as {@code ReceiveMessage}, {@code DeleteMessageBatch} or {@code ChangeMessageVisibilityBatch}
     * @param queue the queue's name
     * @param nanos its arrival by {@link System#nanoTime()}
     */
    public record Call(String action, String queue, String authorization, String body, long nanos) {
        public JsonNode json() {
            return Json.parse(body);
        }
    }

    /** A reply given in place of the server's. */
    public record Answer(int status, String json) {
        public static final Answer UNAVAILABLE = error(503, "ServiceUnavailable");
        public static final Answer DENIED = error(403, "AccessDenied");

        public static Answer error(int status, String code) {
            return new Answer(
                    status,
                    Json.write(Json.object("__type", "com.amazonaws.sqs#" + code, "message", "from the proxy")));
        }

        private byte[] bytes() {
            return ("HTTP/1.1 " + status + " Chosen\r\nContent-Type: application/x-amz-json-1.0\r\nContent-Length: "
                            + json.getBytes(UTF_8).length + "\r\n\r\n" + json)
                    .getBytes(UTF_8);
        }
    }

    /** One HTTP request or reply, whose body starts at {@code head.length()}. */
    @SuppressWarnings("ArrayRecordComponent")
    private record Frame(String head, byte[] bytes) {
        String body() {
            return new String(bytes, head.length(), bytes.length - head.length(), UTF_8);
        }
    }

    public SqsProxy(SqsTestBroker broker) {
        this(broker, ServerSocketFactory.getDefault());
    }

    private SqsProxy(SqsTestBroker broker, ServerSocketFactory listeners) {
        upstream = broker.endpoint();
        try {
            listener = listeners.createServerSocket(0, 1024, InetAddress.getLoopbackAddress());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        threads.execute(this::accept);
    }

    /** Callers must trust {@link LoopbackTls}. */
    public static SqsProxy overTls(SqsTestBroker broker) {
        return new SqsProxy(broker, LoopbackTls.serverSockets());
    }

    public String endpoint() {
        return (listener instanceof SSLServerSocket ? "https" : "http") + "://127.0.0.1:" + listener.getLocalPort();
    }

    /** The same queue, reached through this proxy. Use the original for the test's own calls, to keep them uncounted. */
    public TestQueue route(TestQueue queue) {
        return queue.with("endpoint", endpoint());
    }

    /** Holds every call for this long before passing it on. */
    public SqsProxy delay(Duration each) {
        return delay(call -> each);
    }

    public SqsProxy delay(Function<Call, Duration> byCall) {
        delay = byCall;
        return this;
    }

    public SqsProxy rough(Roughness everyQueue) {
        return rough(queue -> everyQueue);
    }

    /** Makes queues rough by their names, except where {@code byQueue} returns null. */
    public SqsProxy rough(Function<String, Roughness> byQueue) {
        roughness = byQueue;
        return this;
    }

    /** Answers calls itself, except where {@code byCall} returns null. It may block, to hold a call. */
    public SqsProxy answer(Function<Call, Answer> byCall) {
        answers = byCall;
        return this;
    }

    /** Starts keeping calls for {@link #calls}. */
    public SqsProxy record() {
        recording = true;
        return this;
    }

    /** In order of arrival. */
    public List<Call> calls() {
        return List.copyOf(calls);
    }

    public List<Call> calls(String action) {
        return calls().stream().filter(call -> call.action().equals(action)).toList();
    }

    public long count() {
        return counts.values().stream().mapToLong(LongAdder::sum).sum();
    }

    public long count(String action) {
        return counts.entrySet().stream()
                .filter(entry -> entry.getKey().get(0).equals(action))
                .mapToLong(entry -> entry.getValue().sum())
                .sum();
    }

    public long count(String action, String queue) {
        return counts.getOrDefault(List.of(action, queue), new LongAdder()).sum();
    }

    @Override
    public void close() {
        try {
            listener.close();
            threads.shutdownNow();
            for (Socket socket : sockets) {
                socket.close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void accept() {
        try {
            while (true) {
                Socket caller = listener.accept();
                threads.execute(() -> serve(caller));
            }
        } catch (IOException | java.util.concurrent.RejectedExecutionException closed) {
            // The proxy was closed.
        }
    }

    private void serve(Socket socket) {
        try (Link caller = new Link(socket)) {
            while (true) {
                Frame request = caller.read();
                try (Link server = new Link(new Socket(upstream.getHost(), upstream.getPort()))) {
                    do {
                        caller.write(reply(request, server));
                        request = caller.read();
                    } while (System.nanoTime() - server.lastRead < STALE_NANOS);
                    caller.unread = request;
                }
            }
        } catch (IOException | InterruptedException ended) {
            // One side hung up, or the proxy was closed.
        }
    }

    private byte[] reply(Frame request, Link server) throws IOException, InterruptedException {
        String body = request.body();
        String target = header(request.head(), "X-Amz-Target");
        Matcher queue = QUEUE.matcher(body);
        Call call = new Call(
                target.substring(target.indexOf('.') + 1),
                queue.find() ? queue.group(1) : "",
                header(request.head(), "Authorization"),
                body,
                System.nanoTime());
        if (recording) {
            calls.add(call);
        }
        counts.computeIfAbsent(List.of(call.action(), call.queue()), key -> new LongAdder())
                .increment();
        TimeUnit.NANOSECONDS.sleep(delay.apply(call).toNanos());
        Answer answer = answers.apply(call);
        if (answer != null) {
            return answer.bytes();
        }
        Roughness rough = roughness.apply(call.queue());
        if (rough == null) {
            return server.exchange(request).bytes();
        }
        rough.travel();
        byte[] reply = call.action().equals("ReceiveMessage")
                ? receive(call.queue(), request, server, rough)
                : server.exchange(request).bytes();
        rough.travel();
        return reply;
    }

    private static byte[] receive(String queue, Frame request, Link server, Roughness rough) throws IOException {
        Matcher asked = BATCH.matcher(new String(request.bytes(), ISO_8859_1));
        boolean stated = asked.find();
        int allowance = rough.allowance(queue, stated ? Integer.parseInt(asked.group(1)) : 1);
        if (allowance == 0) {
            return new Answer(200, "{}").bytes();
        }
        if (stated) {
            // Padded, so that the Content-Length stays right. ElasticMQ checks no signature.
            byte[] digits = (allowance + " ").getBytes(ISO_8859_1);
            System.arraycopy(
                    digits, 0, request.bytes(), asked.start(1), asked.group(1).length());
        }
        Frame reply = server.exchange(request);
        rough.leased(queue, Json.parse(reply.body()).findValuesAsText("Body"));
        return reply.bytes();
    }

    private static String header(String head, String name) {
        for (int at = head.indexOf('\n') + 1; at < head.length(); at = head.indexOf('\n', at) + 1) {
            if (head.regionMatches(true, at, name, 0, name.length()) && head.charAt(at + name.length()) == ':') {
                return head.substring(at + name.length() + 1, head.indexOf('\r', at))
                        .strip();
            }
        }
        return "";
    }

    /** One connection. Both sides always state a Content-Length. */
    private final class Link implements AutoCloseable {
        private static final int BLANK_LINE = 0x0d0a0d0a;

        private final Socket socket;
        private final InputStream in;
        private long lastRead = System.nanoTime();
        private Frame unread;

        Link(Socket socket) throws IOException {
            this.socket = socket;
            sockets.add(socket);
            socket.setTcpNoDelay(true);
            in = new BufferedInputStream(socket.getInputStream(), 32 * 1024);
        }

        Frame read() throws IOException {
            if (unread != null) {
                Frame frame = unread;
                unread = null;
                return frame;
            }
            ByteArrayOutputStream head = new ByteArrayOutputStream(1024);
            for (int lastFour = 0; lastFour != BLANK_LINE; ) {
                int next = in.read();
                if (next < 0) {
                    throw new EOFException();
                }
                head.write(next);
                lastFour = (lastFour << 8) | next;
            }
            String text = head.toString(ISO_8859_1);
            int length = Integer.parseInt("0" + header(text, "Content-Length"));
            byte[] bytes = Arrays.copyOf(head.toByteArray(), head.size() + length);
            if (in.readNBytes(bytes, head.size(), length) < length) {
                throw new EOFException();
            }
            lastRead = System.nanoTime();
            return new Frame(text, bytes);
        }

        Frame exchange(Frame request) throws IOException {
            write(request.bytes());
            return read();
        }

        void write(byte[] bytes) throws IOException {
            socket.getOutputStream().write(bytes);
        }

        @Override
        public void close() throws IOException {
            sockets.remove(socket);
            socket.close();
        }
    }
}
