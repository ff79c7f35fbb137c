package io.github.prioritypubsub.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLContext;

/**
 * Runs the daemon on one message from a stand-in for SQS, so that the JVM can record the classes of a start in its
 * start-up cache. Run by the launcher and by the image's build, and talks only to itself. The whole cache counts in
 * every daemon's memory, so the other brokers and the server are left out.
 */
final class Rehearsal {
    private static final String CONFIG = """
            {"poller": {"concurrency": 2},
             "queues": {"type": "aws_sqs", "config": [
               {"name": "sqs", "region": "us-east-1", "endpoint": "https://127.0.0.1:%d", "visibility_timeout": 30}]},
             "processor": {"type": "http", "config": {"subscriber_url": "http://127.0.0.1:%d", "timeout": "10s"}}}
            """;

    private static final String MESSAGES = """
            {"Messages": [{"MessageId": "1", "ReceiptHandle": "1", "Body": "{}",
              "Attributes": {"ApproximateReceiveCount": "1", "SentTimestamp": "1", "ApproximateFirstReceiveTimestamp": "1"},
              "MessageAttributes": {"tenant": {"DataType": "String", "StringValue": "1"}}}]}
            """;

    /** The key is made for this run, and guards nothing. */
    private static final String PASSWORD = "rehearsal";

    private final CountDownLatch acked = new CountDownLatch(1);

    private Rehearsal() {}

    public static void main(String[] args) throws IOException, InterruptedException, NoSuchAlgorithmException {
        System.setProperty("aws.accessKeyId", "rehearsal");
        System.setProperty("aws.secretAccessKey", "rehearsal");
        System.setProperty("aws.disableEc2Metadata", "true");
        System.setProperty("http.nonProxyHosts", "127.0.0.1");
        Path directory = Files.createTempDirectory("rehearsal");
        directory.toFile().deleteOnExit();
        presentAndTrustNewKey(temporary(directory, "keys.p12"));
        System.exit(new Rehearsal().run(temporary(directory, "config.json")) ? 0 : 1);
    }

    private static Path temporary(Path directory, String name) {
        Path file = directory.resolve(name);
        file.toFile().deleteOnExit();
        return file;
    }

    private static void presentAndTrustNewKey(Path keys) throws IOException, InterruptedException {
        List<String> keytool = new ArrayList<>();
        keytool.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
        keytool.addAll(List.of("-genkeypair", "-keyalg", "RSA", "-keysize", "2048", "-dname", "CN=rehearsal"));
        keytool.addAll(List.of("-ext", "san=ip:127.0.0.1", "-storepass", PASSWORD, "-keystore", keys.toString()));
        new ProcessBuilder(keytool).inheritIO().start().waitFor();
        for (String store : List.of("javax.net.ssl.keyStore", "javax.net.ssl.trustStore")) {
            System.setProperty(store, keys.toString());
            System.setProperty(store + "Password", PASSWORD);
        }
    }

    private boolean run(Path config) throws IOException, InterruptedException, NoSuchAlgorithmException {
        InetSocketAddress anyPort = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        HttpsServer sqs = HttpsServer.create(anyPort, 0);
        sqs.setHttpsConfigurator(new HttpsConfigurator(SSLContext.getDefault()));
        Files.writeString(config, CONFIG.formatted(serve(sqs), serve(HttpServer.create(anyPort, 0))));
        new Thread(() -> Main.main(new String[] {"--config", config.toString()})).start();
        // Generous, because a small share of a busy CPU makes a start take tens of seconds.
        return acked.await(2, TimeUnit.MINUTES);
    }

    /** Returns the port. */
    private int serve(HttpServer server) {
        server.createContext("/", this::answer);
        server.start();
        return server.getAddress().getPort();
    }

    private void answer(HttpExchange exchange) throws IOException {
        String action = String.valueOf(exchange.getRequestHeaders().getFirst("X-Amz-Target"));
        String reply = switch (action) {
            case "AmazonSQS.GetQueueUrl" -> "{\"QueueUrl\": \"https://127.0.0.1/0/sqs\"}";
            case "AmazonSQS.GetQueueAttributes" -> "{\"Attributes\": {\"VisibilityTimeout\": \"30\"}}";
            case "AmazonSQS.ReceiveMessage" -> MESSAGES;
            default -> "{\"Successful\": [{\"Id\": \"0\"}]}";
        };
        exchange.getRequestBody().readAllBytes();
        exchange.sendResponseHeaders(200, reply.length());
        exchange.getResponseBody().write(reply.getBytes(UTF_8));
        exchange.close();
        if (action.equals("AmazonSQS.DeleteMessageBatch")) {
            acked.countDown();
        }
    }
}
