package io.github.prioritypubsub.internal.replica;

import io.github.prioritypubsub.internal.engine.PausesEverywhere;
import io.github.prioritypubsub.internal.engine.Pipeline;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells the engine which queues are paused everywhere. No queue starts until the store has been read once. If that read
 * fails, queues on other brokers start anyway, so that a store outage cannot stop work that does not need the store.
 */
public final class SharedPauses {
    public static final String NO_STORE =
            "this config uses no store, so its replicas cannot hear of a pause everywhere;"
                    + " give them all the same \"store\": {\"url\": \"postgres://...\"} and restart them";

    private static final Logger LOG = LoggerFactory.getLogger(SharedPauses.class);

    private final Predicate<Pipeline> inStore;
    private Consumer<PausesEverywhere> engine = pauses -> {};
    private volatile PausesEverywhere pauses;
    private boolean everRead;

    /** {@code usesStore} is false for a daemon that has no heartbeat, unless a reload gives it one. */
    public SharedPauses(boolean usesStore, Predicate<Pipeline> inStore) {
        this.inStore = inStore;
        pauses = new PausesEverywhere(Set.of(), usesStore ? pipeline -> true : inStore);
    }

    /** Tells {@code engine} now, and at each change. */
    public synchronized void tell(Consumer<PausesEverywhere> engine) {
        this.engine = engine;
        engine.accept(pauses);
    }

    Set<String> queues() {
        return pauses.queues();
    }

    synchronized boolean everRead() {
        return everRead;
    }

    synchronized void read(Set<String> queues) {
        Set<String> before = pauses.queues();
        if (!everRead || !queues.equals(before)) {
            everRead = true;
            set(new PausesEverywhere(queues, pipeline -> false));
            logThoseOnlyIn(queues, before, "paused");
            logThoseOnlyIn(before, queues, "resumed");
        }
    }

    synchronized void unreadable() {
        if (!everRead) {
            set(new PausesEverywhere(Set.of(), inStore));
        }
    }

    private void set(PausesEverywhere changed) {
        pauses = changed;
        engine.accept(changed);
    }

    private static void logThoseOnlyIn(Set<String> these, Set<String> others, String verb) {
        these.stream()
                .filter(queue -> !others.contains(queue))
                .sorted()
                .forEach(queue -> LOG.info("Queue {} is {} everywhere", queue, verb));
    }
}
