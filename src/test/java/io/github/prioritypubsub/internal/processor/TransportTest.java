package io.github.prioritypubsub.internal.processor;

import static io.github.prioritypubsub.internal.processor.RawServer.OK;
import static io.github.prioritypubsub.internal.processor.RawServer.write;
import static io.github.prioritypubsub.internal.processor.Samples.JOB;
import static io.github.prioritypubsub.internal.processor.Samples.deliver;
import static io.github.prioritypubsub.internal.processor.Samples.outcome;
import static io.github.prioritypubsub.internal.processor.Samples.processor;
import static io.github.prioritypubsub.internal.processor.Samples.result;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.prioritypubsub.api.Message;
import io.github.prioritypubsub.api.Outcome;
import io.github.prioritypubsub.internal.job.JobResult;
import io.github.prioritypubsub.internal.queue.Cancellation;
import io.github.prioritypubsub.testing.Ports;
import io.github.prioritypubsub.testing.Wait;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What happens when connections and replies misbehave. */
class TransportTest {
    private static final String CHUNKED = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n";

    @Test
    void aRefusedConnectionIsUnavailable() {
        assertThat(deliver(JOB, "http://user:hunter2@127.0.0.1:" + Ports.free() + "/?key=hunter2"))
                .isEqualTo(new Outcome.Unavailable("cannot connect: Connection refused"));
    }

    @Test
    void aNewConnectionThatDiesIsAFailedAttemptAndNotResent() throws IOException {
        try (RawServer server = new RawServer((request, socket) -> socket.close())) {
            assertThat(result(JOB, server.url()))
                    .isEqualTo(new JobResult(
                            Outcome.retry("the connection was lost before the reply"), JobResult.NO_STATUS, "", true));
            assertThat(server.requests()).isEqualTo(1);
        }
    }

    @ParameterizedTest
    @CsvSource({"2, Done", "3, Retry"})
    void aRequestThatDiesOnAReusedConnectionIsResentOnceOnANewOne(int lastToDie, String outcome) throws IOException {
        try (RawServer server = new RawServer((request, socket) -> {
                    if (request > 1 && request <= lastToDie) {
                        socket.close();
                    } else {
                        write(socket, OK);
                    }
                });
                HttpProcessor processor = processor(server.url())) {
            assertThat(outcome(processor, JOB)).isEqualTo(Outcome.done());
            assertThat(outcome(processor, JOB).getClass().getSimpleName()).isEqualTo(outcome);
            assertThat(server.requests()).isEqualTo(3);
            assertThat(server.connections()).isEqualTo(2);
        }
    }

    @Test
    void aReusedConnectionThatIsCutDuringTheJobIsAFailedAttemptAndNotResent() throws IOException {
        try (RawServer server = new RawServer((request, socket) -> {
                    if (request == 2) {
                        // The work, until a proxy finds the connection idle.
                        Thread.sleep(700);
                        socket.close();
                    } else {
                        write(socket, OK);
                    }
                });
                HttpProcessor processor = processor(server.url())) {
            outcome(processor, JOB);
            assertThat(Samples.run(processor, JOB).connectionLost()).isTrue();
            assertThat(server.requests()).isEqualTo(2);
        }
    }

    @Test
    void oneByteOfReplyPreventsTheResend() throws IOException {
        try (RawServer server = new RawServer((request, socket) -> {
                    write(socket, request == 1 ? OK : "H");
                    if (request > 1) {
                        socket.close();
                    }
                });
                HttpProcessor processor = processor(server.url())) {
            outcome(processor, JOB);
            assertThat(outcome(processor, JOB)).isInstanceOf(Outcome.Retry.class);
            assertThat(server.requests()).isEqualTo(2);
        }
    }

    @Test
    void aMessageThatKillsTheSubscriberSpendsAnAttempt() throws IOException {
        AtomicReference<RawServer> self = new AtomicReference<>();
        try (RawServer server = new RawServer((request, socket) -> {
                    if (request == 1) {
                        write(socket, OK);
                    } else {
                        self.get().stopListening();
                        socket.close();
                    }
                });
                HttpProcessor processor = processor(server.url())) {
            self.set(server);
            outcome(processor, JOB);
            assertThat(outcome(processor, JOB)).isInstanceOf(Outcome.Retry.class);
            assertThat(outcome(processor, JOB)).isInstanceOf(Outcome.Unavailable.class);
        }
    }

    @Test
    void aSubscriberThatLeftWhileIdleCostsNoAttempt() throws IOException {
        try (RawServer server = RawServer.answering(OK);
                HttpProcessor processor = processor(server.url())) {
            outcome(processor, JOB);
            long replied = System.nanoTime();
            server.stopListening();
            server.dropConnections();
            Wait.await()
                    .until(() ->
                            System.nanoTime() - replied > Duration.ofMillis(20).toNanos());
            assertThat(outcome(processor, JOB)).isInstanceOf(Outcome.Unavailable.class);
        }
    }

    @Test
    void keepsAConnectionForEverySlot() throws Exception {
        int slots = 30;
        CyclicBarrier allArrived = new CyclicBarrier(slots);
        ExecutorService threads = Executors.newFixedThreadPool(slots);
        try (RawServer server = new RawServer((request, socket) -> {
                    allArrived.await();
                    write(socket, OK);
                });
                HttpProcessor processor = processor(server.url())) {
            Callable<Outcome> job = () -> outcome(processor, JOB);
            for (int round = 0; round < 3; round++) {
                for (Future<Outcome> outcome : threads.invokeAll(Collections.nCopies(slots, job))) {
                    assertThat(outcome.get()).isEqualTo(Outcome.done());
                }
            }
            assertThat(server.connections()).isEqualTo(slots);
        } finally {
            threads.shutdownNow();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "408 Timeout, Retry-After: 0, Retry",
        "503 Busy, Retry-After: 0, Busy",
        "503 Busy, Retry-After: 99999999999999999999999, Busy",
        "407 Proxy, Proxy-Authenticate: Basic, Retry",
        "401 Who, WWW-Authenticate: Basic, Retry",
        "421 Misdirected, A: b, Retry"
    })
    void noStatusMakesTheClientRepeatOrThrow(String status, String header, String outcome) throws IOException {
        try (RawServer server =
                RawServer.answering("HTTP/1.1 " + status + "\r\n" + header + "\r\nContent-Length: 0\r\n\r\n")) {
            assertThat(deliver(JOB, server.url()).toString())
                    .startsWith(outcome + "[reason=HTTP " + status.substring(0, 3));
            assertThat(server.requests()).isEqualTo(1);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "HTTP/1.1 204 No Content\r\nContent-Length: 2\r\n\r\nok",
                "HTTP/1.1 103 Early Hints\r\n\r\n" + OK,
                "HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nContent-Length: 8\r\n\r\nnot gzip",
                "HTTP/1.1 200 OK\r\nContent-Length: 1000\r\n\r\nnever finished",
                "HTTP/1.1 200\nContent-Length: 0\n\n",
                "HTTP/1.0 200 OK\r\n\r\n",
                "HTTP/1.1 200 OK\r\nContent-Length: 2\r\nContent-Length: 2\r\n\r\nok",
                "HTTP/1.1 200 OK\r\nContent-Length: two\r\n\r\nok",
                "HTTP/1.1 200 OK\r\nTransfer-Encoding: identity\r\nContent-Length: 2\r\n\r\nok",
                "HTTP/1.1 200 OK\r\nno colon\r\nA name: \u00e9\r\n: none\r\nEmpty:\r\nContent-Length: 0\r\n\r\n",
                CHUNKED + "-1\r\n",
                CHUNKED + "-1\r\nok",
                CHUNKED + "not a size\r\n"
            })
    void theStatusAloneDecides(String reply) throws IOException {
        try (RawServer server = RawServer.answering(reply)) {
            assertThat(deliver(JOB, server.url())).isEqualTo(Outcome.done());
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok",
                "HTTP/1.1 204 No Content\r\n\r\n",
                "HTTP/1.1 500 Failed\r\nContent-Length: 2\r\n\r\nno",
                "HTTP/1.0 200 OK\r\nConnection: keep-alive\r\nContent-Length: 0\r\n\r\n",
                OK + OK,
                OK + "more than it stated",
                "HTTP/1.1 204 No Content\r\n\r\nnull",
                CHUNKED + "2\r\nok\r\n0\r\nTrailer: a\r\n\r\n"
            })
    void aWholeReplyLeavesNothingBehindForTheNextRequest(String reply) throws IOException {
        try (RawServer server = new RawServer((request, socket) ->
                        write(socket, request == 1 ? reply : "HTTP/1.1 418 Second\r\nContent-Length: 0\r\n\r\n"));
                HttpProcessor processor = processor(server.url())) {
            outcome(processor, JOB);

            assertThat(outcome(processor, JOB)).isEqualTo(Outcome.retry("HTTP 418"));
            assertThat(server.requests()).isEqualTo(2);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"HTTP/1.1 2", "HTTP/1.1 200", "HTTP/1.1 200 OK\r\n", "HTTP/1.1 200 OK\r\nX-Amz-Func"})
    void aReplyThatIsCutOffInItsHeadersIsALostConnection(String reply) throws IOException {
        try (RawServer server = RawServer.answeringAndClosing(reply)) {
            assertThat(result(JOB, server.url()).connectionLost()).isTrue();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"00", "-1\r\n"})
    void aBodyWithACutOffOrNegativeChunkSizeIsNotTakenForEmpty(String size) throws IOException {
        try (RawServer server = RawServer.answeringAndClosing(CHUNKED + size)) {
            assertThat(deliver(JOB, server.url(), "protocol", "dapr")).isInstanceOf(Outcome.Retry.class);
        }
    }

    @Test
    void aBodyOfNoStatedLengthEndsWithTheConnection() throws IOException {
        try (RawServer server = RawServer.answeringAndClosing("HTTP/1.1 200 OK\r\n\r\n{\"status\":\"DROP\"}")) {
            assertThat(deliver(JOB, server.url(), "protocol", "dapr")).isInstanceOf(Outcome.Fatal.class);
        }
    }

    @Test
    void aRefusalThatComesBeforeTheBodyWasReadCounts() throws IOException {
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            Future<?> refusing = CompletableFuture.runAsync(
                    () -> {
                        try (Socket socket = server.accept()) {
                            socket.getInputStream().read();
                            write(socket, "HTTP/1.1 413 Too Large\r\nContent-Length: 0\r\n\r\n");
                        } catch (IOException e) {
                            throw new UncheckedIOException(e);
                        }
                    },
                    task -> new Thread(task).start());
            Message large = JOB.toBuilder().body(new byte[32 << 20]).build();

            assertThat(deliver(large, "http://127.0.0.1:" + server.getLocalPort()))
                    .isEqualTo(Outcome.retry("HTTP 413"));
            assertThat(refusing).succeedsWithin(Wait.LIMIT);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"private words", "HTTP/1.1 000 private words"})
    void aReplyThatIsNotHttpIsRetriedAndNotQuoted(String line) throws IOException {
        try (RawServer server = RawServer.answering(line + "\r\n\r\n")) {
            assertThat(deliver(JOB, server.url())).isEqualTo(Outcome.retry("the reply is not valid HTTP"));
        }
    }

    static Stream<String[]> endlessReplies() {
        return Stream.of(
                new String[] {"plain", "HTTP/1.1 200 OK\r\n\r\n", "x", "Done"},
                new String[] {"plain", CHUNKED + "1;", "x", "Done"},
                new String[] {"plain", "HTTP/1.1 200 OK\r\n", "A: b\r\n", "Retry"},
                new String[] {"plain", "", "HTTP/1.1 102 Processing\r\n\r\n", "Retry"},
                new String[] {"dapr", CHUNKED + "1;", "x", "Retry"},
                new String[] {"dapr", "HTTP/1.1 200 OK\r\n\r\n{\"a\":", "[", "Retry"},
                new String[] {"dapr", "HTTP/1.1 200 OK\r\n\r\n<html>", "x", "Done"});
    }

    @ParameterizedTest
    @MethodSource("endlessReplies")
    void anEndlessReplyIsCutShort(String protocol, String start, String repeated, String outcome) throws IOException {
        String block = repeated.repeat(8192);
        AtomicLong written = new AtomicLong();
        long bound = 64L << 20;
        try (RawServer server = new RawServer((request, socket) -> {
            write(socket, start);
            while (written.addAndGet(block.length()) < bound) {
                write(socket, block);
            }
            socket.close();
        })) {
            assertThat(deliver(JOB, server.url(), "protocol", protocol).toString())
                    .startsWith(outcome);
            assertThat(written.get()).isLessThan(bound);
        }
    }

    @Test
    void theTimeoutCoversADrippingReply() throws IOException {
        try (RawServer server = new RawServer((request, socket) -> {
            write(socket, "HTTP/1.1 200 OK\r\nA: ");
            while (true) {
                write(socket, "b");
                Thread.sleep(20);
            }
        })) {
            assertThat(deliver(JOB, server.url(), "timeout", "1.5s"))
                    .isEqualTo(Outcome.retry("timeout: no reply within 1.5s"));
        }
    }

    @Test
    void aFailingReplyGivesItsStatusAndTheStartOfItsBodyWithoutWaitingForTheRest() throws IOException {
        String body = "no such\r\n\torder\0, key-hunter2 " + "x".repeat(300);
        try (RawServer server = RawServer.answering("HTTP/1.1 500 A\r\nContent-Length: 9999\r\n\r\n" + body)) {
            JobResult result = result(JOB, server.url(), "timeout", "1h", "headers", Map.of("K", "key-hunter2"));
            assertThat(result.outcome()).isEqualTo(Outcome.retry("HTTP 500"));
            assertThat(result.status()).isEqualTo(500);
            assertThat(result.replyStart()).startsWith("no such order?, *** xx").hasSize(200);
            assertThat(result.connectionLost()).isFalse();
        }
    }

    @Test
    void aCancelledJobClosesItsConnectionAndIsNotResent() throws Exception {
        Cancellation cancellation = new Cancellation();
        CountDownLatch ended = new CountDownLatch(1);
        try (RawServer server = new RawServer((request, socket) -> {
                    if (request == 1) {
                        write(socket, OK);
                    } else {
                        cancellation.cancel();
                        try {
                            socket.getInputStream().readAllBytes();
                        } finally {
                            ended.countDown();
                        }
                    }
                });
                HttpProcessor processor = processor(server.url(), "timeout", "1h")) {
            outcome(processor, JOB);
            assertThat(processor.start(List.of(JOB), cancellation).join())
                    .isEqualTo(JobResult.of(Outcome.retry("cancelled")));
            Wait.await().until(() -> ended.getCount() == 0);
            assertThat(server.requests()).isEqualTo(2);
        }
    }

    @Test
    void anInterruptedJobIsNotResent() throws IOException {
        Thread worker = Thread.currentThread();
        try (RawServer server = new RawServer((request, socket) -> {
                    if (request == 2) {
                        worker.interrupt();
                        socket.close();
                    } else {
                        write(socket, OK);
                    }
                });
                HttpProcessor processor = processor(server.url())) {
            outcome(processor, JOB);
            Outcome outcome = outcome(processor, JOB);

            assertThat(Thread.interrupted()).isTrue();
            assertThat(outcome).isEqualTo(Outcome.retry("cancelled"));
            assertThat(server.requests()).isEqualTo(2);
        }
    }

    @Test
    void closingCancelsRequestsAndSendsNoMore() throws Exception {
        try (RawServer server = new RawServer((request, socket) -> write(socket, request == 1 ? OK : ""))) {
            HttpProcessor processor = processor(server.url(), "timeout", "1h");
            outcome(processor, JOB);
            Future<Outcome> outcome = CompletableFuture.supplyAsync(() -> outcome(processor, JOB));
            Wait.await().until(() -> server.requests() == 2);
            processor.close();
            assertThat(outcome.get(Wait.LIMIT.toSeconds(), TimeUnit.SECONDS)).isEqualTo(Outcome.retry("cancelled"));
            assertThat(outcome(processor, JOB)).isInstanceOf(Outcome.Unavailable.class);
            assertThat(server.requests()).isEqualTo(2);
        }
    }
}
