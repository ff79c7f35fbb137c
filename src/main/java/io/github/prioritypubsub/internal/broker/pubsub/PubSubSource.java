package io.github.prioritypubsub.internal.broker.pubsub;

import com.google.pubsub.v1.AcknowledgeRequest;
import com.google.pubsub.v1.ModifyAckDeadlineRequest;
import com.google.pubsub.v1.PullRequest;
import com.google.pubsub.v1.Subscription;
import io.github.prioritypubsub.internal.queue.BrokerException;
import io.github.prioritypubsub.internal.queue.Clients;
import io.github.prioritypubsub.internal.queue.Delivery;
import io.github.prioritypubsub.internal.queue.Limits;
import io.github.prioritypubsub.internal.queue.ReceiveRequest;
import io.github.prioritypubsub.internal.queue.RecentSizes;
import io.github.prioritypubsub.internal.queue.Release;
import io.github.prioritypubsub.internal.queue.Result;
import io.github.prioritypubsub.internal.queue.Source;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Leases messages with single pulls. A streaming pull would take more than the scheduler asks for. */
final class PubSubSource implements Source {
    /** A pull leases for the subscription's own deadline. Its owner can change that at any time, but not below this. */
    static final Duration SHORTEST_DEADLINE = Duration.ofSeconds(10);

    /** Keys of a message's metadata. It has the ordering key only if the subscription ignores order. */
    static final String SUBSCRIPTION = "subscription";

    static final String ORDERING_KEY = "ordering_key";

    private static final Logger LOG = LoggerFactory.getLogger(PubSubSource.class);
    private static final Duration GRACE = Duration.ofSeconds(1);

    private static final int RECEIVE_BATCH = 100;

    /** An ack id has a few hundred bytes, and a request may have 512 KiB. */
    private static final int SETTLE_BATCH = 500;

    /** A pull can come back empty despite a backlog. This many quick empty answers after a message are not believed. */
    private static final int DOUBTS = 2;

    private final PubSubQueue queue;

    /** Pulls get their own connection. A connection carries few calls at once, so idle pulls would hold up renewals. */
    private final Clients own = new Clients();

    private final AtomicInteger doubts = new AtomicInteger(DOUBTS);
    private final RecentSizes sizes = new RecentSizes();
    private volatile boolean ordered;

    PubSubSource(PubSubQueue queue) {
        this.queue = queue;
    }

    @Override
    public Limits open() {
        // Asking over the pulls' connection also opens it, so that the first pull is not slow.
        Optional<Subscription> settings = PubSubQueue.ifAllowed(() -> queue.settings(pulls()));
        Optional<String> notPullable = settings.flatMap(SubscriptionSettings::notPullable);
        if (notPullable.isPresent()) {
            throw new BrokerException(BrokerException.Kind.REFUSED, queue.subscription() + " " + notPullable.get());
        }
        // Ordering keys arrive even where they are ignored. If the settings cannot be read, keeping order is safer.
        ordered = settings.map(Subscription::getEnableMessageOrdering).orElse(true);
        Duration lease = Duration.ofSeconds(PubSubQueue.seconds(queue.address().lease()));
        return new Limits(
                new Limits.Polling(PullCall.DEADLINE, GRACE),
                new Limits.Batching(RECEIVE_BATCH, SETTLE_BATCH, true),
                new Limits.Leasing(
                        Collections.min(List.of(lease, SHORTEST_DEADLINE)), lease, PubSubBroker.LONGEST_DEADLINE),
                new Limits.Receives(
                        settings.map(SubscriptionSettings::receiveLimit).orElse(Limits.Receives.UNKNOWN), true));
    }

    @Override
    public List<Delivery> receive(ReceiveRequest request) {
        long start = System.nanoTime();
        Duration waited = Duration.ZERO;
        List<Delivery> received;
        Duration took;
        do {
            received = pull(request, request.longPoll().minus(waited));
            took = Duration.ofNanos(System.nanoTime() - start).minus(waited);
            waited = waited.plus(took);
        } while (received.isEmpty() && !request.unwanted().cancelled() && pullsAgain(took, waited, request.longPoll()));
        if (!received.isEmpty()) {
            doubts.set(DOUBTS);
        }
        sizes.note(received);
        return received;
    }

    @Override
    public List<Result> ack(List<Delivery> deliveries) {
        List<String> ids = ackIds(deliveries);
        return settle(
                Rpc.ACKNOWLEDGE,
                AcknowledgeRequest.newBuilder()
                        .setSubscription(queue.subscription())
                        .addAllAckIds(ids)
                        .build(),
                ids);
    }

    @Override
    public List<Result> renew(List<Delivery> deliveries) {
        return hide(ackIds(deliveries), PubSubQueue.seconds(queue.address().lease()));
    }

    /** Pub/Sub has no delayed nack: a delay is a deadline that is left to lapse. A call sets one deadline. */
    @Override
    public List<Result> release(List<Release> releases) {
        Map<Integer, List<Integer>> positionsByDelay = IntStream.range(0, releases.size())
                .boxed()
                .collect(Collectors.groupingBy(
                        i -> PubSubQueue.seconds(releases.get(i).delay())));
        Result[] results = new Result[releases.size()];
        Arrays.fill(results, Result.RETRYABLE);
        try {
            positionsByDelay.forEach((seconds, positions) -> {
                List<Result> answers = hide(
                        ackIds(positions.stream()
                                .map(i -> releases.get(i).delivery())
                                .toList()),
                        seconds);
                IntStream.range(0, positions.size()).forEach(i -> results[positions.get(i)] = answers.get(i));
            });
        } catch (BrokerException e) {
            if (Stream.of(results).allMatch(Result.RETRYABLE::equals)) {
                throw e;
            }
        }
        return List.of(results);
    }

    @Override
    public void close() {
        own.close();
    }

    private PubSubConnection pulls() {
        return own.shared(
                PubSubConnection.class,
                queue.address().endpoint(),
                () -> queue.connection().another());
    }

    /**
     * Whether to pull again after an empty answer. Pub/Sub ends an idle pull after about 20 seconds, so a long poll takes
     * several. None starts in the second half of a long poll, since it would probably have to be cancelled.
     */
    private boolean pullsAgain(Duration took, Duration waited, Duration longPoll) {
        return took.compareTo(GRACE) < 0
                ? doubts.getAndUpdate(left -> Math.max(0, left - 1)) > 0
                : waited.compareTo(longPoll.dividedBy(2)) < 0;
    }

    private List<Delivery> pull(ReceiveRequest request, Duration patience) {
        PullRequest call = PullRequest.newBuilder()
                .setSubscription(queue.subscription())
                .setMaxMessages(sizes.countFor(request))
                .build();
        PullReply reply = new PullCall(pulls(), queue.replyTurns(), request, patience).run(call);
        BrokerException noRoom = reply.noRoom();
        if (noRoom != null) {
            releaseQuietly(reply.turnedAway());
            if (reply.messages().isEmpty()) {
                throw noRoom;
            }
        }
        return reply.messages().stream()
                .map(pulled -> pulled.delivery(queue.subscription(), ordered))
                .toList();
    }

    private void releaseQuietly(List<String> ackIds) {
        try {
            hide(ackIds, 0);
        } catch (BrokerException e) {
            LOG.debug("Could not release {} messages; they return at their deadline", ackIds.size(), e);
        }
    }

    private List<Result> hide(List<String> ids, int seconds) {
        return settle(
                Rpc.MODIFY_ACK_DEADLINE,
                ModifyAckDeadlineRequest.newBuilder()
                        .setSubscription(queue.subscription())
                        .addAllAckIds(ids)
                        .setAckDeadlineSeconds(seconds)
                        .build(),
                ids);
    }

    /** An exactly-once subscription fails the whole call if some ids fail, and names those. The others succeeded. */
    private <Q> List<Result> settle(Rpc<Q, ?> rpc, Q request, List<String> ids) {
        try {
            if (!ids.isEmpty()) {
                queue.connection().call(rpc, queue.subscription(), request);
            }
            return Collections.nCopies(ids.size(), Result.OK);
        } catch (BrokerException e) {
            Map<String, String> failures = PubSubErrors.details(e);
            if (ids.stream().noneMatch(failures::containsKey)) {
                throw e;
            }
            return ids.stream().map(id -> resultOf(failures.get(id))).toList();
        }
    }

    private static Result resultOf(@Nullable String failure) {
        if (failure == null) {
            return Result.OK;
        }
        return failure.startsWith("TRANSIENT_") ? Result.RETRYABLE : Result.LOST;
    }

    private static List<String> ackIds(List<Delivery> deliveries) {
        return deliveries.stream()
                .map(delivery -> delivery.receipt(String.class))
                .toList();
    }
}
