package io.github.prioritypubsub.internal.queue;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The connections that queues share, such as one SQS client per region. A client stays open until every {@link #scope}
 * that asked for it is closed, or the outermost one is. Clients are closed in reverse order of creation.
 */
public final class Clients implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Clients.class);
    private static final AtomicLong CREATED = new AtomicLong();

    private final Clients outermost;

    /** The same map in every scope, and the lock for it, {@link #held}, {@link #closed} and each count of holders. */
    private final Map<Key, Slot> slots;

    private final Set<Slot> held = new HashSet<>();
    private boolean closed;

    private record Key(Class<?> type, Object settings) {}

    /** Has its own lock, so that a broker that is slow to connect holds up no other. */
    private static final class Slot {
        private final Key key;
        private int holders;
        private volatile long order;
        private volatile boolean abandoned;
        private volatile @Nullable AutoCloseable client;

        Slot(Key key) {
            this.key = key;
        }

        synchronized AutoCloseable get(Supplier<? extends AutoCloseable> connect) {
            AutoCloseable known = client;
            if (known == null) {
                known = connect.get();
                order = CREATED.incrementAndGet();
                client = known;
                // Its last holder left while it was connecting, and found nothing to close.
                if (abandoned) {
                    close();
                }
            }
            return known;
        }

        void close() {
            abandoned = true;
            AutoCloseable known = client;
            try {
                if (known != null) {
                    known.close();
                }
            } catch (Exception e) {
                LOG.debug("Could not close {}", key.type().getSimpleName(), e);
            }
        }
    }

    public Clients() {
        outermost = this;
        slots = new HashMap<>();
    }

    private Clients(Clients outermost) {
        this.outermost = outermost;
        slots = outermost.slots;
    }

    /** A view of the same clients that can be closed by itself. Closing it closes those that no other scope holds. */
    public Clients scope() {
        return new Clients(outermost);
    }

    /** For a client that must outlast every scope, as one that holds data in memory does. */
    public Clients outermost() {
        return outermost;
    }

    /** The one client of this type for equal {@code settings}. If {@code connect} throws, the next call tries again. */
    public <T extends AutoCloseable> T shared(Class<T> type, Object settings, Supplier<T> connect) {
        return type.cast(hold(new Key(type, settings)).get(connect));
    }

    private Slot hold(Key key) {
        synchronized (slots) {
            Slot slot = closed ? slots.get(key) : slots.computeIfAbsent(key, Slot::new);
            if (slot == null) {
                throw new BrokerException(
                        BrokerException.Kind.UNAVAILABLE, "the connection was closed by a reload or a shutdown");
            }
            if (!closed && held.add(slot)) {
                slot.holders++;
            }
            return slot;
        }
    }

    @Override
    public void close() {
        List<Slot> unused = new ArrayList<>();
        synchronized (slots) {
            if (closed || outermost.closed) {
                return;
            }
            closed = true;
            if (outermost.equals(this)) {
                unused.addAll(slots.values());
            } else {
                for (Slot slot : held) {
                    slot.holders--;
                    if (slot.holders == 0) {
                        slots.remove(slot.key);
                        unused.add(slot);
                    }
                }
            }
            held.clear();
        }
        Map<Slot, Long> orders = new HashMap<>();
        unused.forEach(slot -> orders.put(slot, slot.order));
        orders.entrySet().stream()
                .sorted(Map.Entry.comparingByValue(Comparator.reverseOrder()))
                .forEach(entry -> entry.getKey().close());
    }
}
