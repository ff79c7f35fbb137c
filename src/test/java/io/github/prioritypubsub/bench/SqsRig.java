package io.github.prioritypubsub.bench;

import io.github.prioritypubsub.internal.broker.sqs.SqsProxy;
import io.github.prioritypubsub.internal.broker.sqs.SqsTestBroker;
import io.github.prioritypubsub.testing.Roughness;
import io.github.prioritypubsub.testing.TestQueue;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** ElasticMQ behind a proxy that delays and counts the contenders' calls. The rig's own calls go around the proxy. */
final class SqsRig implements AutoCloseable {
    private static final int LOADERS = 4;
    private static final int WARM_UP_PASSES = 5;
    private static final int PASS_MESSAGES = 30_000;

    private final Plan plan;
    private final SqsTestBroker broker = SqsTestBroker.start();
    private final SqsProxy plain = newProxy();
    private final SqsProxy proxy = SqsProxy.overTls(broker).delay(Load.ROUND_TRIP);
    private final SqsProxy rough =
            SqsProxy.overTls(broker).rough(Roughness.usual(1).roundTrip(Load.ROUND_TRIP));
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private boolean warm;

    SqsRig(Plan plan) {
        this.plan = plan;
    }

    /** Speaks TLS, as SQS does. Only contenders trust it. */
    SqsProxy proxy() {
        return proxy;
    }

    /** The same without TLS. */
    SqsProxy plain() {
        return plain;
    }

    /** Speaks TLS, answers with 1 to 10 messages or now and then with none, and varies its delay. */
    SqsProxy rough() {
        return rough;
    }

    /** One that counts on its own. The caller closes it. */
    SqsProxy newProxy() {
        return new SqsProxy(broker).delay(Load.ROUND_TRIP);
    }

    TestQueue newQueue() {
        return broker.newQueue("bench");
    }

    /** That many empty queues and then {@code last}, all through the proxy. */
    List<TestQueue> below(int emptyQueues, TestQueue last) {
        return Stream.concat(Stream.generate(() -> proxy.route(newQueue())).limit(emptyQueues), Stream.of(last))
                .toList();
    }

    /** Lets the JIT compile the broker, the proxy and the subscriber, so that no contender pays for it. */
    void warm() throws Exception {
        for (int pass = 0; !warm && pass < (plan.smoke() ? 1 : WARM_UP_PASSES); pass++) {
            Report.progress("warming the rig: %,.0f messages/s".formatted(ceiling()));
        }
        warm = true;
    }

    /**
     * Has a contender drain a new queue until every message is delivered and deleted.
     *
     * @return the SQS calls that it made for each message
     */
    double drain(Load load, Function<TestQueue, Programs.Contender> contender, Run.Observation observation)
            throws Exception {
        return drain(proxy, load, contender, observation);
    }

    double drain(
            SqsProxy through, Load load, Function<TestQueue, Programs.Contender> contender, Run.Observation observation)
            throws Exception {
        TestQueue queue = newQueue();
        fill(queue, load, 0, load.messages());
        long before = through.count();
        try (Run run = new Run(contender.apply(through.route(queue)), load)) {
            observation.of(run);
            run.finish();
            Run.awaitEmpty(queue::stats);
            return (double) (through.count() - before) / load.messages();
        } finally {
            purge(queue);
        }
    }

    /** Messages a second that the rig passes with instant jobs to a client that does next to nothing. */
    double ceiling() throws Exception {
        Load load = Load.instant(plan.size(PASS_MESSAGES));
        TestQueue queue = newQueue();
        fill(queue, load, 0, load.messages());
        try (Recorder recorder = new Recorder(load)) {
            long start = System.nanoTime();
            inParallel(load.concurrency(), () -> relay(plain.route(queue), recorder.url()));
            double rate = 1e9 * load.messages() / (double) (System.nanoTime() - start);
            if (recorder.arrived() < load.messages()) {
                throw new IllegalStateException("the rig's own client lost messages");
            }
            return rate;
        } finally {
            purge(queue);
        }
    }

    /** Publishes the messages numbered {@code from} to just below {@code to}, roughly in order. */
    void fill(TestQueue queue, Load load, int from, int to) throws Exception {
        int firstLarge = Math.max(from, Math.min(to, load.firstLarge()));
        send(queue, load, from, firstLarge, Math.min(RawSqs.BATCH, Load.LARGE / 2 / load.smallBytes()));
        send(queue, load, firstLarge, to, 1);
    }

    /** Frees the memory that ElasticMQ keeps for deleted messages. */
    void purge(TestQueue queue) throws IOException {
        try (RawSqs sqs = new RawSqs(queue)) {
            sqs.purge();
        }
    }

    @Override
    public void close() {
        threads.shutdownNow();
        List.of(plain, proxy, rough).forEach(SqsProxy::close);
        broker.close();
    }

    private void send(TestQueue queue, Load load, int from, int to, int batch) throws Exception {
        AtomicInteger next = new AtomicInteger(from);
        inParallel(LOADERS, () -> {
            try (RawSqs sqs = new RawSqs(queue)) {
                for (int first = next.getAndAdd(batch); first < to; first = next.getAndAdd(batch)) {
                    sqs.send(IntStream.range(first, Math.min(to, first + batch))
                            .mapToObj(load::body)
                            .toList());
                }
            }
        });
    }

    private static void relay(TestQueue queue, URI subscriber) throws IOException {
        try (RawSqs sqs = new RawSqs(queue);
                Wire wire = new Wire(new Socket(subscriber.getHost(), subscriber.getPort()))) {
            for (List<RawSqs.Received> batch = sqs.receive(); !batch.isEmpty(); batch = sqs.receive()) {
                for (RawSqs.Received message : batch) {
                    wire.post("", message.body());
                }
                sqs.ack(batch);
            }
        }
    }

    private void inParallel(int copies, Plan.Trial work) throws Exception {
        Callable<Void> task = () -> {
            work.run();
            return null;
        };
        for (Future<Void> done : threads.invokeAll(Collections.nCopies(copies, task))) {
            done.get();
        }
    }
}
