package io.github.prioritypubsub.internal.store;

import static java.util.Objects.requireNonNull;

import io.github.prioritypubsub.internal.queue.IdempotencyKeys;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Drops a message whose idempotency key was used lately. A key is committed with its message, and outlives it. */
final class PublishKeys {
    static final Duration WINDOW = Duration.ofHours(24);

    /** Each publish forgets this many more old keys than it adds, so the table shrinks again after a busy day. */
    private static final int CATCH_UP = 100;

    private static final String REMEMBER =
            "INSERT INTO pp_publish_keys (digest, message_id, expires_at) VALUES (?, ?, ?)";

    private PublishKeys() {}

    /**
     * Inserts the drafts that are no repeats. Returns an id for every draft, which is known after the commit.
     *
     * @param destination tells apart the queues and topics, each of which has its own keys
     */
    static List<LongSupplier> insertOnce(
            Transaction tx, String destination, List<Draft> drafts, List<StoredQueue> queues) throws SQLException {
        Map<Draft, String> digests = new HashMap<>();
        for (Draft draft : drafts) {
            String key = draft.message.idempotencyKey();
            if (key != null) {
                digests.put(draft, IdempotencyKeys.asUuid(destination + '\n' + key));
            }
        }
        Map<String, LongSupplier> known =
                digests.isEmpty() ? new HashMap<>() : recall(tx, List.copyOf(digests.values()));
        List<LongSupplier> ids = new ArrayList<>();
        List<Draft> fresh = new ArrayList<>();
        for (Draft draft : drafts) {
            String digest = digests.get(draft);
            LongSupplier own = () -> draft.id;
            LongSupplier earlier = digest == null ? null : known.putIfAbsent(digest, own);
            ids.add(earlier == null ? own : earlier);
            if (earlier == null) {
                fresh.add(draft);
            }
        }
        if (!fresh.isEmpty()) {
            tx.insert(fresh, queues);
            remember(tx, fresh.stream().filter(digests::containsKey).toList(), digests);
        }
        return ids;
    }

    /** The ids that the keys were first answered with. It deletes those of the keys that are too old to count. */
    private static Map<String, LongSupplier> recall(Transaction tx, List<String> digests) throws SQLException {
        // Otherwise two replicas could both find a key unused.
        tx.takeTurn();
        Map<String, LongSupplier> known = new HashMap<>();
        List<String> expired = new ArrayList<>();
        tx.sql.list(
                "SELECT digest, message_id, expires_at FROM pp_publish_keys WHERE digest " + tx.dialect.inWords,
                row -> {
                    long id = row.getLong(2);
                    return Micros.passed(row.getLong(3), tx.now)
                            ? expired.add(row.getString(1))
                            : known.put(row.getString(1), () -> id) == null;
                },
                tx.dialect.words(digests));
        forget(tx, expired);
        return known;
    }

    private static void remember(Transaction tx, List<Draft> drafts, Map<Draft, String> digests) throws SQLException {
        if (drafts.isEmpty()) {
            return;
        }
        tx.flush();
        List<@Nullable Object[]> rows = new ArrayList<>();
        for (Draft draft : drafts) {
            rows.add(new Object[] {requireNonNull(digests.get(draft)), draft.id, tx.now + Micros.of(WINDOW)});
        }
        tx.sql.batch(REMEMBER, rows);
        forget(
                tx,
                tx.sql.list(
                        "SELECT digest FROM pp_publish_keys WHERE expires_at <= ? ORDER BY expires_at LIMIT ?",
                        row -> row.getString(1),
                        tx.now,
                        drafts.size() + CATCH_UP));
    }

    private static void forget(Transaction tx, List<String> digests) throws SQLException {
        if (!digests.isEmpty()) {
            tx.sql.update("DELETE FROM pp_publish_keys WHERE digest " + tx.dialect.inWords, tx.dialect.words(digests));
        }
    }
}
