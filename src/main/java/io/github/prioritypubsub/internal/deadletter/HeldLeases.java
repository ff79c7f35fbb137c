package io.github.prioritypubsub.internal.deadletter;

import io.github.prioritypubsub.api.Message;
import io.github.prioritypubsub.internal.queue.BrokerException;
import io.github.prioritypubsub.internal.queue.Delivery;
import io.github.prioritypubsub.internal.queue.LeaseKeeper;
import io.github.prioritypubsub.internal.queue.Limits;
import io.github.prioritypubsub.internal.queue.Release;
import io.github.prioritypubsub.internal.queue.Result;
import io.github.prioritypubsub.internal.queue.Source;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The leases of one scan, without their messages. They are renewed until they are acknowledged, or released at the end. */
final class HeldLeases implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(HeldLeases.class);

    /** SQS renews ten leases a call, and a large target has tens of thousands. */
    private static final int RENEWING_THREADS = 8;

    private static final byte[] NO_BODY = {};

    private final String queue;
    private final Source source;
    private final Limits limits;
    private final LeaseKeeper<Bundle> keeper = new LeaseKeeper<>("dead-letter-leases", RENEWING_THREADS, Bundle::renew);
    private @Nullable Bundle filling;

    /** One lease. */
    static final class Hold {
        private final Bundle bundle;
        private final Delivery receipt;

        private Hold(Bundle bundle, Delivery receipt) {
            this.bundle = bundle;
            this.receipt = receipt;
        }

        /** False once a renewal has found it lost. */
        boolean isLeased() {
            return bundle.has(receipt);
        }

        Result ack() {
            return bundle.ack(receipt);
        }
    }

    HeldLeases(String queue, Source source, Limits limits) {
        this.queue = queue;
        this.source = source;
        this.limits = limits;
    }

    Hold hold(Delivery delivery) {
        Delivery receipt = new Delivery(
                Message.builder(delivery.message().id(), NO_BODY).build(), delivery.receipt(), delivery.receiveCount());
        if (filling == null || !filling.add(receipt)) {
            filling = new Bundle();
            filling.add(receipt);
            keeper.keep(
                    filling,
                    Collections.min(
                            List.of(limits.leasing().first(), limits.leasing().length())));
        }
        return new Hold(filling, receipt);
    }

    @Override
    public void close() {
        keeper.stop(Bundle::release);
    }

    /** As many leases as one call settles. Its lock keeps calls on one lease from overlapping. */
    private final class Bundle {
        private final List<Delivery> receipts = new ArrayList<>();

        synchronized boolean add(Delivery receipt) {
            return receipts.size() < limits.batching().settle() && receipts.add(receipt);
        }

        synchronized boolean has(Delivery receipt) {
            return receipts.contains(receipt);
        }

        synchronized Result ack(Delivery receipt) {
            Result result = source.ack(List.of(receipt)).get(0);
            if (result != Result.RETRYABLE) {
                receipts.remove(receipt);
            }
            return result;
        }

        synchronized void renew() {
            settle("renew", source::renew, Result.LOST::equals);
        }

        /** Tries twice, since a release may fail for some entries only. */
        synchronized void release() {
            for (int tries = 0; tries < 2; tries++) {
                settle(
                        "release",
                        batch -> source.release(
                                batch.stream().map(Release::untried).toList()),
                        result -> result != Result.RETRYABLE);
            }
            receipts.clear();
        }

        private void settle(String operation, Function<List<Delivery>, List<Result>> call, Predicate<Result> ended) {
            if (receipts.isEmpty()) {
                return;
            }
            try {
                Iterator<Result> results = call.apply(List.copyOf(receipts)).iterator();
                receipts.removeIf(receipt -> ended.test(results.next()));
            } catch (BrokerException e) {
                LOG.warn(
                        "Could not {} messages of {}; they reappear when their leases end: {}",
                        operation,
                        queue,
                        e.getMessage());
            }
        }
    }
}
