package io.github.prioritypubsub.internal.store;

import io.github.prioritypubsub.internal.queue.BackgroundThreads;
import io.github.prioritypubsub.internal.queue.BrokerException;
import io.github.prioritypubsub.internal.queue.BrokerException.Kind;
import io.github.prioritypubsub.internal.store.Database.Access;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;

/** The one thread that writes. Whatever arrives while it commits shares the next commit. */
final class Writer {
    /** What a message costs in memory beyond its own bytes. */
    static final int BYTES_PER_ENTRY = 256;

    private static final int MAX_CHANGES = 20_000;
    private static final long MAX_BYTES =
            Math.min(256L << 20, Runtime.getRuntime().maxMemory() / 4);
    private static final int CHANGES_PER_COMMIT = 1000;
    private static final int TRIES_AFTER_LOST_RACE = 3;

    private final Database database;
    private final LongConsumer wake;
    private final Thread thread = BackgroundThreads.named("store-writer").newThread(this::run);
    private final AtomicLong lastPlace = new AtomicLong();
    private final AtomicLong backlogBytes = new AtomicLong();

    // Guarded by this.
    private final Deque<PendingChange<?>> backlog = new ArrayDeque<>();
    private boolean closing;

    /**
     * One caller's change. It may run again after a rollback. If it throws a {@link BrokerException} in a shared commit,
     * what it has written so far is committed with the others, and so must leave the store consistent.
     */
    interface Change<T> {
        T apply(Transaction tx) throws SQLException;
    }

    private final class PendingChange<T> {
        final Access access;
        final long bytes;
        final Change<T> change;
        final CompletableFuture<T> future = new CompletableFuture<>();

        PendingChange(Access access, long bytes, Change<T> change) {
            this.access = access;
            this.bytes = bytes;
            this.change = change;
        }

        /** Returns what to tell the caller once the commit is on disk. */
        Runnable apply(Transaction tx) throws SQLException {
            try {
                T result = change.apply(tx);
                return () -> {
                    backlogBytes.addAndGet(-bytes);
                    future.complete(result);
                };
            } catch (BrokerException refusal) {
                if (access == Access.EXCLUSIVE) {
                    throw refusal;
                }
                return () -> fail(refusal);
            }
        }

        void fail(Throwable failure) {
            backlogBytes.addAndGet(-bytes);
            future.completeExceptionally(failure);
        }
    }

    /** After each commit, {@code wake} hears the id of every queue that may have something new to receive. */
    Writer(Database database, LongConsumer wake) {
        this.database = database;
        this.wake = wake;
        thread.start();
    }

    /** {@code bytes} is the memory that the change holds. A change that holds none is not refused for others' bytes. */
    <T> CompletableFuture<T> submit(long bytes, Change<T> change) {
        return enqueue(new PendingChange<>(Access.WRITE, bytes, change));
    }

    <T> T write(Change<T> change) {
        refuseOwnThread();
        return Store.await(submit(0, change));
    }

    /** Runs alone, in a transaction of its own, and is undone if it throws. */
    <T> T writeExclusively(Change<T> change) {
        refuseOwnThread();
        return Store.await(enqueue(new PendingChange<>(Access.EXCLUSIVE, 0, change)));
    }

    private void refuseOwnThread() {
        if (Thread.currentThread().equals(thread)) {
            throw new IllegalStateException("a callback of the store must not wait for the store");
        }
    }

    private synchronized <T> CompletableFuture<T> enqueue(PendingChange<T> pending) {
        // The last commits may still ask for the release of what a cancelled receive took.
        if (closing && !Thread.currentThread().equals(thread)) {
            return CompletableFuture.failedFuture(Store.closed());
        }
        long held = backlogBytes.get();
        if (backlog.size() >= MAX_CHANGES || (pending.bytes > 0 && held > 0 && held + pending.bytes > MAX_BYTES)) {
            return CompletableFuture.failedFuture(
                    new BrokerException(Kind.UNAVAILABLE, "the store has too many writes waiting; try again shortly"));
        }
        backlogBytes.addAndGet(pending.bytes);
        backlog.add(pending);
        notifyAll();
        return pending.future;
    }

    private void run() {
        for (List<PendingChange<?>> changes = next(); !changes.isEmpty(); changes = next()) {
            while (!changes.isEmpty()) {
                changes = changes.subList(commit(changes, TRIES_AFTER_LOST_RACE), changes.size());
            }
        }
    }

    /** Empty only when the store has closed and everything is written. */
    private synchronized List<PendingChange<?>> next() {
        while (backlog.isEmpty() && !closing) {
            try {
                wait();
            } catch (InterruptedException e) {
                closing = true;
            }
        }
        List<PendingChange<?>> changes = new ArrayList<>();
        while (!backlog.isEmpty()
                && changes.size() < CHANGES_PER_COMMIT
                && (changes.isEmpty() || canShare(changes.get(0)))) {
            changes.add(backlog.remove());
        }
        return changes;
    }

    private boolean canShare(PendingChange<?> first) {
        return first.access == Access.WRITE && backlog.element().access == Access.WRITE;
    }

    /** Answers the first changes, at least one, and returns how many. */
    private int commit(List<PendingChange<?>> changes, int triesLeft) {
        List<Runnable> answers = new ArrayList<>();
        AtomicBoolean began = new AtomicBoolean();
        Set<Long> queuesToWake;
        try {
            queuesToWake = database.transact(changes.get(0).access, session -> {
                began.set(true);
                Transaction tx = new Transaction(session, lastPlace);
                while (answers.isEmpty() || (answers.size() < changes.size() && !tx.isLarge())) {
                    answers.add(changes.get(answers.size()).apply(tx));
                }
                tx.finish();
                return tx.queuesToWake();
            });
        } catch (SQLException e) {
            if (triesLeft > 0 && database.lostRace(e)) {
                return commit(changes, triesLeft - 1);
            }
            BrokerException failure = database.explain(e);
            if (changes.size() == 1 || !began.get() || failure.kind() == Kind.UNAVAILABLE) {
                return fail(changes, failure);
            }
            // One change may be to blame: on a full disk, a large publish must not take the acknowledgements with it.
            changes.forEach(pending -> commit(List.of(pending), triesLeft));
            return changes.size();
        } catch (RuntimeException | Error e) {
            return fail(changes, e);
        }
        answers.forEach(Runnable::run);
        queuesToWake.forEach(wake::accept);
        return answers.size();
    }

    private static int fail(List<PendingChange<?>> changes, Throwable failure) {
        changes.forEach(pending -> pending.fail(failure));
        return changes.size();
    }

    /** Returns once everything that was accepted is answered. */
    void close() {
        refuseOwnThread();
        synchronized (this) {
            closing = true;
            notifyAll();
        }
        try {
            thread.join();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
