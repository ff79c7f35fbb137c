package io.github.prioritypubsub.internal.broker.sqs;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.prioritypubsub.testing.LoopbackTls;
import io.github.prioritypubsub.testing.Product;
import io.github.prioritypubsub.testing.TestQueue;
import io.github.prioritypubsub.testing.TestSubscriber;
import io.github.prioritypubsub.testing.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The packaged daemon on SQS over TLS, with the native cipher and on a platform that it is not built for. */
class SqsTlsIT {
    @AutoClose
    private static final SqsTestBroker BROKER = SqsTestBroker.start();

    @TempDir
    private Path directory;

    @ParameterizedTest
    @CsvSource({
        "-Djdk.tls.client.protocols=TLSv1.3, true",
        "-Djdk.tls.client.protocols=TLSv1.2, true",
        "-Dos.arch=riscv64, false"
    })
    void messagesOfEverySizeArriveWhole(String flag, boolean nativeCipher) throws IOException {
        List<String> bodies = List.of("a", "é".repeat(8_192), "xyz".repeat(80_000));
        TestQueue queue = BROKER.newQueue("tls");
        bodies.forEach(queue::publish);
        Set<String> arrived = ConcurrentHashMap.newKeySet();
        try (SqsProxy proxy = SqsProxy.overTls(BROKER);
                TestSubscriber subscriber = TestSubscriber.start(request -> {
                    arrived.add(request.text());
                    return TestSubscriber.Reply.OK;
                })) {
            Path config = Product.write(
                    directory,
                    Map.of(
                            "queues",
                                    Map.of("config", List.of(proxy.route(queue).entry())),
                            "processor", Map.of("type", "http", "config", Map.of("subscriber_url", subscriber.url()))));
            ProcessBuilder command = Product.command(directory, "-config", config.toString());
            command.command().addAll(1, List.of(flag, "-Xlog:class+load:file=classes.log"));
            command.environment().putAll(LoopbackTls.trustingEnvironment(directory));
            try (Product daemon = Product.start(command)) {
                Wait.await().until(() -> proxy.count("DeleteMessageBatch") > 0 && arrived.size() == bodies.size());

                assertThat(arrived.containsAll(bodies)).isTrue();
                assertThat(daemon.log()).doesNotContain("WARN", "Exception");
                assertThat(Files.readString(directory.resolve("classes.log")).contains("conscrypt.OpenSSLAeadCipher"))
                        .isEqualTo(nativeCipher);
            }
        }
    }
}
