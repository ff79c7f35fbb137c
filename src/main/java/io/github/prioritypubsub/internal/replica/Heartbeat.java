package io.github.prioritypubsub.internal.replica;

import io.github.prioritypubsub.internal.engine.EngineStatus;
import io.github.prioritypubsub.internal.queue.BackgroundThreads;
import io.github.prioritypubsub.internal.queue.BrokerException;
import io.github.prioritypubsub.internal.store.Roster;
import io.github.prioritypubsub.internal.store.Roster.Presence;
import io.github.prioritypubsub.internal.store.Roster.Roll;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Calls the store once a second, to show this replica as live and to read the live replicas and shared pauses. */
public final class Heartbeat implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Heartbeat.class);
    private static final Duration PERIOD = Duration.ofSeconds(1);
    private static final Duration LONGEST_GOODBYE = Duration.ofSeconds(2);

    private final String id = HexFormat.of().toHexDigits(new Random().nextLong());
    private final HostName name = new HostName();
    private final long startedAt = System.nanoTime();
    private final CountDownLatch closing = new CountDownLatch(1);
    private final Thread thread = BackgroundThreads.named("heartbeat").newThread(this::run);
    private final Roster roster;
    private final Supplier<Optional<EngineStatus>> engine;
    private final SharedPauses pauses;
    private volatile @Nullable Beat lastBeat;
    private volatile @Nullable String failure;

    private record Beat(long sentAt, Roll roll) {}

    /** {@code engine} is empty for a queue server, and until the engine has started. */
    public Heartbeat(Roster roster, Supplier<Optional<EngineStatus>> engine, SharedPauses pauses) {
        this.roster = roster;
        this.engine = engine;
        this.pauses = pauses;
    }

    public void start() {
        thread.start();
    }

    /** New at each start. */
    public String id() {
        return id;
    }

    /** As of the last beat that reached the store. */
    public Optional<Roll> roll() {
        return Optional.ofNullable(lastBeat).map(Beat::roll);
    }

    /** The labels of the queues that are paused everywhere, as last read. */
    public Set<String> paused() {
        return pauses.queues();
    }

    /** Why the last beat failed, if it did. */
    public Optional<String> failure() {
        return Optional.ofNullable(failure);
    }

    /** Whether the others take this replica for live, and will for some seconds more. */
    public boolean isLive() {
        Beat beat = lastBeat;
        return beat != null && System.nanoTime() - beat.sentAt() < Roster.LAPSE.toNanos() / 2;
    }

    /** Returns once the pause is stored and applied here. The lock keeps a beat with older data from undoing it. */
    public synchronized void setPaused(String queue, boolean paused) {
        pauses.read(roster.setPaused(queue, paused).paused());
    }

    private void run() {
        try {
            do {
                beat();
            } while (!closing.await(PERIOD.toMillis(), TimeUnit.MILLISECONDS));
            if (failure == null) {
                roster.leave(id);
            }
        } catch (InterruptedException | BrokerException e) {
            LOG.debug("Could not leave the list of replicas, so the entry will lapse", e);
        }
    }

    private synchronized void beat() {
        try {
            // Read before the first write: on a full disk the write fails, and the queues must still be drained.
            if (!pauses.everRead()) {
                pauses.read(roster.read().paused());
            }
            long sentAt = System.nanoTime();
            Roll roll = roster.beat(presence(sentAt));
            lastBeat = new Beat(sentAt, roll);
            pauses.read(roll.paused());
            if (failure != null) {
                LOG.info("The heartbeat reaches the store again");
            }
            failure = null;
        } catch (RuntimeException | OutOfMemoryError e) {
            String why = BrokerException.describe(e);
            if (failure == null && closing.getCount() > 0) {
                LOG.warn("The heartbeat fails, so this replica may miss a pause or resume --everywhere: {}", why);
            }
            failure = why;
            pauses.unreadable();
        }
    }

    private Presence presence(long now) {
        Optional<EngineStatus> status = engine.get();
        return new Presence(
                id,
                name.get(),
                Version.NUMBER,
                Duration.ofNanos(now - startedAt),
                status.map(known -> known.jobs().size()).orElse(0),
                status.map(EngineStatus::concurrency).orElse(0),
                status.map(EngineStatus::stopping).orElse(false));
    }

    @Override
    public void close() {
        closing.countDown();
        try {
            thread.join(LONGEST_GOODBYE.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
