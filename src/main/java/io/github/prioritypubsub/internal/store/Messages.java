package io.github.prioritypubsub.internal.store;

import io.github.prioritypubsub.internal.queue.BrokerException;
import io.github.prioritypubsub.internal.queue.QueueStats;
import io.github.prioritypubsub.internal.queue.ReceiveRoom;
import java.sql.SQLException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Looks at a queue's messages, and changes them without a lease. Every method blocks. */
public final class Messages {
    /** Rows removed in one commit, so that a large purge holds up no other write for long. */
    private static final int PURGE_STEP = 5000;

    private static final int PAGE = 200;

    private final Database database;
    private final Writer writer;

    private interface Query<T> {
        T run(Database.Session session, StoredQueue queue) throws SQLException;
    }

    private record PurgeStep(int removed, boolean last) {}

    Messages(Database database, Writer writer) {
        this.database = database;
        this.writer = writer;
    }

    /** Messages that wait behind their group count as ready. */
    public QueueStats stats(String queueName) {
        return read(queueName, (session, queue) -> count(session.sql(), queue));
    }

    /** How long ago the oldest of those that count as ready came due. */
    public Optional<Duration> longestWait(String queueName) {
        return read(queueName, (session, queue) -> {
            long due = session.sql()
                    .number(
                            "SELECT coalesce(min(place), 0) FROM (SELECT min(place) AS place FROM pp_messages"
                                    + " WHERE queue_id = ? AND state = 0 UNION ALL SELECT min(place) FROM pp_messages"
                                    + " WHERE queue_id = ? AND state <> 0 AND state = 3) AS oldest",
                            queue.id(),
                            queue.id());
            return due == Micros.NEVER
                    ? Optional.empty()
                    : Optional.of(Duration.of(Math.max(0, session.now() - due), ChronoUnit.MICROS));
        });
    }

    static QueueStats count(Sql sql, StoredQueue queue) throws SQLException {
        long[] counts = new long[MessageState.values().length];
        sql.list(
                "SELECT 0, count(*) FROM pp_messages WHERE queue_id = ? AND state = 0 UNION ALL"
                        + " SELECT state, count(*) FROM pp_messages WHERE queue_id = ? AND state <> 0 GROUP BY state",
                row -> counts[row.getInt(1)] = row.getLong(2),
                queue.id(),
                queue.id());
        return new QueueStats(
                counts[MessageState.READY.code] + counts[MessageState.BLOCKED.code],
                counts[MessageState.LEASED.code],
                counts[MessageState.DELAYED.code],
                counts[MessageState.DEAD.code],
                counts[MessageState.COMPLETED.code]);
    }

    /** Ready messages in the order of delivery, others oldest first. Ends early once it holds 16 MiB. */
    public List<StoredMessage> list(String queueName, MessageState state, int limit) {
        return list(queueName, state, limit, ReceiveRoom.UNLIMITED);
    }

    /** The same, and also ends once it holds all that {@code room} can. */
    public List<StoredMessage> list(String queueName, MessageState state, int limit, ReceiveRoom room) {
        return select(queueName, Contents.inOrder(state), limit, room);
    }

    /** In the same order, without their bodies, headers and errors. */
    public List<StoredMessage> listBare(String queueName, MessageState state, int limit) {
        String select = "SELECT " + Contents.BARE_COLUMNS + " FROM pp_messages WHERE " + Contents.inOrder(state);
        return read(
                queueName,
                (session, queue) -> session.sql().list(select + " LIMIT ?", Contents::read, queue.id(), limit));
    }

    /** Ends early once it holds 16 MiB, or all that {@code room} can. */
    public List<StoredMessage> newestDead(String queueName, int limit, ReceiveRoom room) {
        return select(
                queueName, Contents.inState(MessageState.DEAD) + " ORDER BY place DESC, row_key DESC", limit, room);
    }

    /**
     * Shows {@code visitor} what is dead now, oldest first, until it returns false. It may call the store.
     *
     * @param roomForPage is asked before each page, when the last one is no longer held
     * @param tooLarge is told the id and the size of each message that can never fit
     */
    public void visitDead(
            String queueName,
            Supplier<ReceiveRoom> roomForPage,
            BiConsumer<Long, Long> tooLarge,
            Predicate<StoredMessage> visitor) {
        String dead = Contents.inState(MessageState.DEAD);
        long newest = read(
                queueName,
                (session, queue) -> session.sql()
                        .number(
                                "SELECT place FROM pp_messages WHERE " + dead + " ORDER BY place DESC LIMIT 1",
                                queue.id()));
        String next = dead + " AND (place, row_key) > (?, ?) AND place <= ? ORDER BY place, row_key LIMIT " + PAGE;
        Contents.Entry last = new Contents.Entry(0, 0, 0, 0);
        while (true) {
            Contents.Entry after = last;
            ReceiveRoom room = roomForPage.get();
            long bytes = Math.min(StoreLimits.MAX_FETCH, Math.min(room.free(), room.largest()));
            List<Contents.Entry> page = read(
                    queueName,
                    (session, queue) -> Contents.entries(
                            session.sql(), bytes, next, queue.id(), after.place(), after.key(), newest));
            if (page.isEmpty()) {
                return;
            }
            last = page.get(page.size() - 1);
            if (last.size() > room.largest()) {
                tooLarge.accept(last.key() / Row.KEYS_PER_ID, last.size());
                continue;
            }
            room.reserve(Contents.size(page));
            if (!database.read(session -> Contents.load(session, page)).stream()
                    .filter(message -> message.state() == MessageState.DEAD)
                    .allMatch(visitor)) {
                return;
            }
        }
    }

    /** Removes a message in any state. Returns false if the queue has none with that id. */
    public boolean cancel(String queueName, long id) {
        return removeIf(queueName, id, row -> true);
    }

    /** False if the id is no dead letter's. */
    public boolean deleteDead(String queueName, long id) {
        return removeIf(queueName, id, row -> row.is(MessageState.DEAD));
    }

    private boolean removeIf(String queueName, long id, Predicate<Row> condition) {
        return writer.write(tx -> {
            StoredQueue queue = tx.catalog.queue(queueName);
            tx.sweep(queue);
            return remove(
                            tx,
                            queue,
                            tx.row(queue, id).filter(condition).stream().toList())
                    > 0;
        });
    }

    /** Removes the messages, in any state, that have exactly this name, and returns how many. */
    public long cancelNamed(String queueName, String name) {
        return StoreLimits.isStorable(name) ? removeAll(queueName, "queue_id = ? AND name = ?", name) : 0;
    }

    /** Returns a dead letter to the back of its queue with no attempts counted. False if the id is no dead letter's. */
    public boolean redrive(String queueName, long id) {
        return writer.write(tx -> {
            StoredQueue queue = tx.catalog.queue(queueName);
            tx.sweep(queue);
            Optional<Row> dead = tx.row(queue, id).filter(row -> row.is(MessageState.DEAD));
            if (dead.isPresent()) {
                tx.requireRoom(queue, 1);
                dead.get().redrive(tx.now, tx.back());
                tx.save(queue, List.of(dead.get()));
            }
            return dead.isPresent();
        });
    }

    /** Removes the messages that wait, and returns how many. Leased, dead and completed ones stay. */
    public long purge(String queueName) {
        // In the direction that messages move, so that none slips past.
        return purge(queueName, MessageState.BLOCKED)
                + purge(queueName, MessageState.DELAYED)
                + purge(queueName, MessageState.READY);
    }

    public long purgeCompleted(String queueName) {
        return purge(queueName, MessageState.COMPLETED);
    }

    public long purgeDead(String queueName) {
        return purge(queueName, MessageState.DEAD);
    }

    /** Empties a queue that is about to be deleted, since the deletion itself stops every other write. */
    void purgeBeforeDelete(String queueName) {
        try {
            purge(queueName);
            purgeCompleted(queueName);
            purgeDead(queueName);
        } catch (BrokerException e) {
            if (e.kind() != BrokerException.Kind.MISSING) {
                throw e;
            }
        }
    }

    private long purge(String queueName, MessageState state) {
        return removeAll(queueName, Contents.inOrder(state));
    }

    private long removeAll(String queueName, String condition, Object... more) {
        catchUp(queueName);
        long total = 0;
        PurgeStep step;
        do {
            step = writer.write(tx -> {
                StoredQueue queue = tx.catalog.queue(queueName);
                Object[] parameters =
                        Stream.concat(Stream.of(queue.id()), Stream.of(more)).toArray();
                int most = Math.min(PURGE_STEP, tx.mostRows());
                int removed = remove(tx, queue, tx.rows(condition + " LIMIT " + most + tx.dialect.locking, parameters));
                return new PurgeStep(removed, removed < most);
            });
            total += step.removed();
        } while (!step.last());
        return total;
    }

    private static int remove(Transaction tx, StoredQueue queue, List<Row> rows) throws SQLException {
        rows.forEach(Row::remove);
        tx.save(queue, rows);
        return rows.size();
    }

    private List<StoredMessage> select(String queueName, String ordered, int limit, ReceiveRoom room) {
        StoreLimits.require(limit >= 0, "a limit must not be negative");
        long bytes = Math.min(StoreLimits.MAX_FETCH, room.largest());
        return read(queueName, (session, queue) -> {
            List<Contents.Entry> entries =
                    Contents.entries(session.sql(), bytes, ordered + " LIMIT ?", queue.id(), limit);
            room.reserve(Contents.size(entries));
            return Contents.load(session, entries);
        });
    }

    private <T> T read(String queueName, Query<T> query) {
        catchUp(queueName);
        return database.read(session -> query.run(session, new Catalog(session.sql()).queue(queueName)));
    }

    /** Applies the timers that have run out, so that a read is current. Takes the write lock only if there are any. */
    private void catchUp(String queueName) {
        boolean done =
                database.read(session -> !Watcher.hasDueTimer(session, new Catalog(session.sql()).queue(queueName)));
        while (!done) {
            done = writer.write(tx -> tx.sweep(tx.catalog.queue(queueName)));
        }
    }
}
