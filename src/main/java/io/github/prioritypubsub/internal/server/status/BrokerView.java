package io.github.prioritypubsub.internal.server.status;

import io.github.prioritypubsub.internal.engine.EngineStatus.LaneStatus;
import io.github.prioritypubsub.internal.engine.step.Cause;
import io.github.prioritypubsub.internal.queue.Clients;
import io.github.prioritypubsub.internal.queue.MovesDeadLetters;
import io.github.prioritypubsub.internal.queue.QueueAdmin;
import io.github.prioritypubsub.internal.server.diagnosis.BrokerCount;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** What status knows of one queue from its broker. */
final class BrokerView {
    private static final Sampled.Cadence OWN_TARGET = new Sampled.Cadence(Duration.ofMinutes(5), Duration.ofDays(1));

    private final DrainedQueue queue;
    private final Sampled<RawCount> count;
    private final Sampled<Boolean> ownTarget;
    private volatile Clients clients;
    private volatile @Nullable Long emptyAt;

    private record RawCount(long ready, @Nullable Duration oldest, LaneStatus lane, long at) {}

    BrokerView(DrainedQueue queue, Clients clients, Executor calls) {
        this.queue = queue;
        this.clients = clients;
        count = new Sampled<>(calls, System::nanoTime);
        ownTarget = new Sampled<>(calls, System::nanoTime);
    }

    DrainedQueue queue() {
        return queue;
    }

    /** Each config has its own clients, and those of one that a reload replaced are closed in time. */
    void use(Clients current) {
        clients = current;
    }

    /** Starts the calls that are due, and returns. */
    void refresh(LaneStatus lane, Freshness freshness) {
        if (freshness == Freshness.LIVE || stillEmpty(lane).isEmpty()) {
            count.refresh(cadence(freshness), () -> ask(lane));
        }
        if (freshness == Freshness.LIVE
                && !queue.hasDeadLetters()
                && queue.address() instanceof MovesDeadLetters mover) {
            ownTarget.refresh(
                    OWN_TARGET, () -> Optional.of(mover.ownTarget(clients).isPresent()));
        }
    }

    /** Waits briefly for calls that have just begun. */
    void await() {
        count.await();
        ownTarget.await();
    }

    Optional<BrokerCount> count(LaneStatus lane, Freshness freshness) {
        return count.get(cadence(freshness))
                .map(this::aged)
                .or(() -> freshness == Freshness.SCRAPE ? stillEmpty(lane) : Optional.empty());
    }

    boolean hasDeadLetters() {
        return queue.hasDeadLetters() || ownTarget.get(OWN_TARGET).orElse(false);
    }

    /** The last count, if it was 0 and receives have found nothing since. So scraping an idle queue costs no call. */
    private Optional<BrokerCount> stillEmpty(LaneStatus lane) {
        Duration sinceSeenEmpty = lane.waiting().nextAtBroker();
        return count.last()
                .map(this::aged)
                .filter(last -> last.ready() == 0
                        && last.lane().waiting().buffered()
                                        + last.lane().waiting().inBackoff()
                                == 0
                        && !last.overtakenBy(lane)
                        && lane.cause() == Cause.NONE
                        && lane.running() == 0
                        && sinceSeenEmpty.compareTo(last.age()) < 0);
    }

    private Optional<RawCount> ask(LaneStatus lane) {
        long at = System.nanoTime();
        QueueAdmin admin = queue.address().admin(clients);
        Long ready = admin.stats().ready();
        if (ready == null) {
            return Optional.empty();
        }
        if (ready == 0 && lane.waiting().buffered() == 0 && !lane.waiting().moreAtBroker()) {
            emptyAt = at;
        }
        return Optional.of(
                new RawCount(ready, ready == 0 ? null : admin.longestWait().orElse(null), lane, at));
    }

    private BrokerCount aged(RawCount raw) {
        long now = System.nanoTime();
        Long empty = emptyAt;
        return new BrokerCount(
                raw.ready(),
                raw.oldest(),
                raw.lane(),
                Duration.ofNanos(now - raw.at()),
                empty == null ? null : Duration.ofNanos(now - empty));
    }

    private Sampled.Cadence cadence(Freshness freshness) {
        return freshness.of(queue.address().type());
    }
}
