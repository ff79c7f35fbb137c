package io.github.prioritypubsub.internal.store;

import io.github.prioritypubsub.internal.queue.BackgroundThreads;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Notices what no commit of this process announces: other processes' messages, and timers that run out. It polls,
 * because PostgreSQL's NOTIFY makes all commits take turns, and does not pass through a pooler.
 */
final class Watcher {
    private static final Logger LOG = LoggerFactory.getLogger(Watcher.class);
    private static final long LOOK_MILLIS = 50;
    private static final long TIDY_MILLIS = 10_000;

    private static final String NEXT_TIMER =
            "(SELECT wake_at FROM pp_messages WHERE queue_id = q.id AND wake_at IS NOT NULL ORDER BY wake_at LIMIT 1)";
    private static final String HEAD = "(SELECT row_key FROM pp_messages WHERE queue_id = q.id AND state = 0"
            + " ORDER BY priority, place, row_key LIMIT 1)";

    private final Database database;
    private final Writer writer;
    private final Waiters waiters;
    private final Set<String> sweeping = ConcurrentHashMap.newKeySet();
    private final ScheduledExecutorService timer =
            Executors.newSingleThreadScheduledExecutor(BackgroundThreads.named("store-watcher"));

    @SuppressWarnings("FutureReturnValueIgnored") // Both tasks catch their failures.
    Watcher(Database database, Writer writer, Waiters waiters) {
        this.database = database;
        this.writer = writer;
        this.waiters = waiters;
        timer.scheduleWithFixedDelay(this::look, LOOK_MILLIS, LOOK_MILLIS, TimeUnit.MILLISECONDS);
        timer.scheduleWithFixedDelay(this::tidy, TIDY_MILLIS, TIDY_MILLIS, TimeUnit.MILLISECONDS);
    }

    /** Wakes a receive on each queue that changed. If the database fails, it wakes one on each, to report that. */
    private void look() {
        Collection<Long> toWake = waiters.queueIds();
        if (toWake.isEmpty()) {
            return;
        }
        try {
            Collection<Long> waiting = toWake;
            toWake = database.read(session -> changedAmong(session, waiting));
        } catch (RuntimeException | OutOfMemoryError e) {
            LOG.debug("Could not look for new messages", e);
        }
        toWake.forEach(waiters::wakeOne);
        waiters.endOverdue();
    }

    /** The queues that have a ready message or a due timer, or are gone. */
    static List<Long> changedAmong(Database.Session session, Collection<Long> queueIds) throws SQLException {
        return session.sql()
                .list(
                        "SELECT q.id FROM (SELECT asked.value AS id FROM " + session.dialect().asked + ") q WHERE "
                                + HEAD
                                + " IS NOT NULL OR " + NEXT_TIMER + " <= ?"
                                + " OR (SELECT id FROM pp_queues WHERE id = q.id) IS NULL",
                        row -> row.getLong(1),
                        session.dialect().list(queueIds),
                        session.now());
    }

    static boolean hasDueTimer(Database.Session session, StoredQueue queue) throws SQLException {
        long next = session.sql().number("SELECT " + NEXT_TIMER + " FROM pp_queues q WHERE id = ?", queue.id());
        return Micros.passed(next, session.now());
    }

    /** Frees the space of expired messages in queues that nobody reads. */
    private void tidy() {
        try {
            database
                    .read(session -> session.sql()
                            .list(
                                    "SELECT name FROM pp_queues q WHERE " + NEXT_TIMER + " <= ?",
                                    row -> row.getString(1),
                                    session.now()))
                    .stream()
                    .filter(sweeping::add)
                    .forEach(this::sweep);
        } catch (RuntimeException | OutOfMemoryError e) {
            LOG.debug("Could not look for expired messages", e);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // After a failure the next round tries again.
    private void sweep(String queue) {
        writer.submit(0, tx -> tx.sweep(tx.catalog.queue(queue))).whenComplete((done, failure) -> {
            if (failure == null && !done && !timer.isShutdown()) {
                sweep(queue);
            } else {
                sweeping.remove(queue);
            }
        });
    }

    void close() {
        timer.shutdownNow();
    }
}
