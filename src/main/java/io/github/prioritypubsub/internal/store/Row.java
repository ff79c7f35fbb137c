package io.github.prioritypubsub.internal.store;

import io.github.prioritypubsub.internal.store.Sql.NullIfZero;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The changing columns of one locked message, and each change to them except the publish and the claim. */
final class Row {
    /** A row's key is its message's id times this, plus the number of its copy within a topic's publish. */
    static final int KEYS_PER_ID = 1024;

    static final String SELECT = "SELECT row_key, queue_id, state, group_name, attempts, lease, place, due_at, wake_at,"
            + " expires_at, " + Contents.SIZE + " FROM pp_messages WHERE ";

    static final String UPDATE = "UPDATE pp_messages SET state = ?, attempts = ?, lease = ?, place = ?, due_at = ?,"
            + " wake_at = ?, expires_at = ?, finished_at = ?, failed_at = coalesce(?, failed_at),"
            + " last_error = coalesce(?, last_error) WHERE row_key = ?";

    private static final int LONGEST_ERROR = 1000;

    final long key;
    final long queueId;
    final long size;
    final MessageState stateRead;
    final @Nullable String group;

    private MessageState state;
    private boolean removed;
    private int attempts;
    private long lease;
    private long place;
    private long dueAt;
    private long wakeAt;
    private long expiresAt;
    private long failedAt = Micros.NEVER;
    private long finishedAt = Micros.NEVER;
    private @Nullable String error;

    Row(ResultSet row) throws SQLException {
        key = row.getLong(1);
        queueId = row.getLong(2);
        stateRead = MessageState.of(row.getInt(3));
        state = stateRead;
        group = row.getString(4);
        attempts = row.getInt(5);
        lease = row.getLong(6);
        place = row.getLong(7);
        dueAt = row.getLong(8);
        wakeAt = row.getLong(9);
        expiresAt = row.getLong(10);
        size = row.getLong(11);
    }

    /** The parameters of {@link #UPDATE}. */
    @Nullable
    Object[] changes() {
        return new @Nullable Object[] {
            state.code,
            attempts,
            new NullIfZero(lease),
            place,
            dueAt,
            new NullIfZero(wakeAt),
            new NullIfZero(expiresAt),
            new NullIfZero(finishedAt),
            new NullIfZero(failedAt),
            error,
            key
        };
    }

    boolean is(MessageState expected) {
        return !removed && state == expected;
    }

    boolean isRemoved() {
        return removed;
    }

    boolean isUnfinished() {
        return !removed && !state.isFinished();
    }

    boolean wasDelivered() {
        return attempts > 0;
    }

    boolean isLeasedTo(Token token, long now) {
        return is(MessageState.LEASED) && lease == token.nonce() && wakeAt > now;
    }

    boolean wasRejectedBy(Token token) {
        return is(MessageState.DEAD) && lease != 0 && lease == token.nonce();
    }

    void remove() {
        removed = true;
    }

    void complete(long now, QueueSettings settings) {
        Duration retain = settings.retain();
        if (retain == null || retain.isZero()) {
            remove();
            return;
        }
        lease = 0;
        finish(MessageState.COMPLETED, now);
        wakeAt = retain.equals(QueueSettings.FOREVER) ? Micros.NEVER : now + Micros.of(retain);
    }

    void extend(long until) {
        wakeAt = until;
    }

    void release(long now, Duration delay) {
        attempts--;
        requeue(now, now + Micros.of(delay));
    }

    /** {@code back} is the place behind everything that is due at {@code now}. */
    void fail(long now, long back, Duration delay, String reason, QueueSettings settings) {
        Integer maxAttempts = settings.maxAttempts();
        if (maxAttempts != null && attempts >= maxAttempts) {
            reject(now, back, reason);
            lease = 0;
            return;
        }
        noteFailure(now, reason);
        place = back + Micros.of(delay);
        requeue(now, now + Micros.of(delay));
    }

    /** Keeps the lease's number, by which {@link #wasRejectedBy} knows the acknowledgement that follows. */
    void reject(long now, long back, String reason) {
        noteFailure(now, reason);
        finish(MessageState.DEAD, now);
        place = back;
    }

    /** Someone asked for this message by hand, so its TTL no longer applies. */
    void redrive(long now, long back) {
        attempts = 0;
        place = back;
        expiresAt = Micros.NEVER;
        requeue(now, now);
        if (group != null) {
            state = MessageState.BLOCKED;
        }
    }

    /** Acts as of the moment that the timer ran out, so that the outcome does not depend on when it is noticed. */
    void wake(long now, QueueSettings settings) {
        switch (state) {
            case LEASED -> fail(wakeAt, wakeAt, Duration.ZERO, "the lease expired", settings);
            case DELAYED -> requeue(now, dueAt);
            default -> remove();
        }
        if (isUnfinished() && Micros.passed(expiresAt, now)) {
            remove();
        }
    }

    private void requeue(long now, long due) {
        lease = 0;
        dueAt = due;
        state = due > now ? MessageState.DELAYED : MessageState.READY;
        wakeAt = due > now && !Micros.passed(expiresAt, due) ? due : expiresAt;
        removed = Micros.passed(expiresAt, now);
    }

    private void finish(MessageState end, long now) {
        state = end;
        place = now;
        finishedAt = now;
        wakeAt = Micros.NEVER;
    }

    private void noteFailure(long now, String reason) {
        failedAt = now;
        error = reason.substring(0, Math.min(reason.length(), LONGEST_ERROR)).replace('\0', ' ');
    }
}
