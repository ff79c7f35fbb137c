package io.github.prioritypubsub.internal.store;

import io.github.prioritypubsub.internal.queue.BrokerException;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicInteger;

/** Counts the transactions that are begun on a real database. */
final class CountingDatabase implements Database {
    final AtomicInteger reads = new AtomicInteger();
    final AtomicInteger writes = new AtomicInteger();
    private final Database real;

    CountingDatabase(Database real) {
        this.real = real;
    }

    @Override
    public <T> T transact(Access access, Work<T> work) throws SQLException {
        (access == Access.READ ? reads : writes).incrementAndGet();
        return real.transact(access, work);
    }

    @Override
    public boolean lostRace(SQLException failure) {
        return real.lostRace(failure);
    }

    @Override
    public BrokerException explain(SQLException failure) {
        return real.explain(failure);
    }

    @Override
    public void close() {
        real.close();
    }
}
