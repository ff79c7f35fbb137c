package io.github.prioritypubsub.internal.store;

import io.github.prioritypubsub.internal.queue.BrokerException;
import io.github.prioritypubsub.internal.queue.BrokerException.Kind;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * The stored format. A released step never changes: a new format is a new step at the end of {@link #steps}.
 *
 * <p>A store has two versions: that of its tables, and the one that a program must know in order to use it. The second
 * rises only when older programs would do harm, so that they go on working through an upgrade.
 */
final class Schema {
    static final int VERSION = 2;

    private Schema() {}

    /** Brings a database from version {@code found}, where 0 is empty, to this one, in the caller's transaction. */
    static void migrate(Sql sql, Dialect dialect, long found) throws SQLException {
        if (found < VERSION) {
            for (List<String> step : steps(dialect).subList((int) found, VERSION)) {
                for (String statement : step) {
                    sql.update(statement);
                }
            }
            sql.update("UPDATE pp_format SET version = ?", VERSION);
        }
    }

    /** The version of the tables of a store that is not empty. It refuses a store that this program must not use. */
    static long version(Sql sql, Dialect dialect, StoreUrl url) throws SQLException {
        refuseNewer(url, required(sql));
        return dialect.hasTable(sql, "pp_format") ? sql.number("SELECT version FROM pp_format") : 1;
    }

    /** Every release checks this in every transaction. */
    static long required(Sql sql) throws SQLException {
        return sql.number("SELECT format_version FROM pp_store");
    }

    /** Shuts out version 1, which would publish messages with no tenant, for as long as some queue has tenants. */
    static void updateRequired(Sql sql) throws SQLException {
        sql.update("UPDATE pp_store SET format_version ="
                + " CASE WHEN EXISTS (SELECT 1 FROM pp_queues WHERE tenant_key IS NOT NULL) THEN 2 ELSE 1 END"
                // On PostgreSQL a later release may have raised it while this transaction waited for its lock.
                + " WHERE format_version <= 2");
    }

    static void refuseNewer(StoreUrl url, long found) {
        if (found > VERSION) {
            throw new BrokerException(
                    Kind.REFUSED,
                    url + " has format version " + found + ", and this priority-pubsub reads up to " + VERSION
                            + "; upgrade priority-pubsub. The store was not changed");
        }
    }

    private static List<List<String>> steps(Dialect dialect) {
        return List.of(version1(dialect == Dialect.SQLITE), version2(dialect));
    }

    /**
     * Only adds, so version 1 can go on using the store. To avoid a deadlock with its replicas on PostgreSQL, this
     * leaves {@code pp_store} alone, and locks {@code pp_queues} before {@code pp_messages} as they do.
     */
    private static List<String> version2(Dialect dialect) {
        List<String> statements = new ArrayList<>();
        statements.add("CREATE TABLE pp_format (version INTEGER NOT NULL)");
        statements.add("INSERT INTO pp_format VALUES (2)");
        statements.add("ALTER TABLE pp_queues ADD COLUMN tenant_key TEXT");
        statements.add("ALTER TABLE pp_queues ADD COLUMN unsorted_below BIGINT NOT NULL DEFAULT 0");
        statements.add("ALTER TABLE pp_messages ADD COLUMN tenant BIGINT");
        statements.add("CREATE INDEX pp_messages_tenants ON pp_messages (queue_id, priority, tenant, place, row_key)"
                + " WHERE state = 0 AND tenant IS NOT NULL");
        statements.add("CREATE TABLE pp_publish_keys (digest TEXT PRIMARY KEY, message_id BIGINT NOT NULL,"
                + " expires_at BIGINT NOT NULL)" + (dialect == Dialect.SQLITE ? " WITHOUT ROWID" : ""));
        statements.add("CREATE INDEX pp_publish_keys_expiry ON pp_publish_keys (expires_at)");

        // Each feature keeps the statements of its tables beside the code that uses them.
        statements.addAll(Roster.TABLES);
        statements.addAll(Bookmarks.TABLES);
        statements.add(PermitPools.TABLE);
        return statements;
    }

    private static List<String> version1(boolean sqlite) {
        String identity =
                sqlite ? "INTEGER PRIMARY KEY AUTOINCREMENT" : "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY";
        // Every message leaves dead rows at the head of the indexes, so vacuum runs after a fixed number.
        String vacuum = " WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 10000,"
                + " autovacuum_vacuum_cost_delay = 0, vacuum_index_cleanup = on, vacuum_truncate = off)";
        return List.of(
                "CREATE TABLE pp_store (format_version INTEGER NOT NULL)",
                "INSERT INTO pp_store VALUES (1)",
                sqlite
                        ? "ALTER TABLE pp_store ADD COLUMN last_id BIGINT NOT NULL DEFAULT 0"
                        : "CREATE SEQUENCE pp_message_ids",
                "CREATE TABLE pp_topics (id " + identity + ", name TEXT NOT NULL UNIQUE, created_at BIGINT NOT NULL)",
                "CREATE TABLE pp_queues (id " + identity + ", name TEXT NOT NULL UNIQUE, topic_id BIGINT,"
                        + " subscriber TEXT, settings TEXT, config_settings TEXT, unfinished BIGINT NOT NULL DEFAULT 0)",
                "CREATE INDEX pp_queues_topic ON pp_queues (topic_id) WHERE topic_id IS NOT NULL",
                "CREATE TABLE pp_messages (row_key " + (sqlite ? "INTEGER" : "BIGINT") + " PRIMARY KEY,"
                        + " queue_id BIGINT NOT NULL, place BIGINT NOT NULL, published_at BIGINT NOT NULL,"
                        + " due_at BIGINT NOT NULL, wake_at BIGINT, expires_at BIGINT, failed_at BIGINT,"
                        + " finished_at BIGINT, lease BIGINT, state INTEGER NOT NULL, priority INTEGER NOT NULL,"
                        + " attempts INTEGER NOT NULL DEFAULT 0, group_name TEXT, name TEXT, last_error TEXT,"
                        + " header_types TEXT, headers TEXT, body "
                        + (sqlite ? "BLOB NOT NULL)" : "BYTEA NOT NULL)" + vacuum),
                "CREATE INDEX pp_messages_ready ON pp_messages (queue_id, priority, place, row_key) WHERE state = 0",
                "CREATE INDEX pp_messages_other ON pp_messages (queue_id, state, place, row_key) WHERE state <> 0",
                "CREATE INDEX pp_messages_timers ON pp_messages (queue_id, wake_at) WHERE wake_at IS NOT NULL",
                "CREATE INDEX pp_messages_groups ON pp_messages (queue_id, group_name, state, row_key)"
                        + " WHERE group_name IS NOT NULL AND state < 4",
                "CREATE INDEX pp_messages_names ON pp_messages (queue_id, name) WHERE name IS NOT NULL");
    }
}
