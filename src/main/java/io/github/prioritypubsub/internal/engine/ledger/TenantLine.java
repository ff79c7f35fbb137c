package io.github.prioritypubsub.internal.engine.ledger;

import java.util.Comparator;
import java.util.NavigableSet;
import java.util.TreeSet;

/** One tenant's messages that wait for a slot, in the order in which they became ready. */
final class TenantLine {
    static final Comparator<HeldMessage> BY_PLACE = (one, other) -> Long.compare(one.place, other.place);

    final Tenant tenant;
    final NavigableSet<HeldMessage> messages = new TreeSet<>(BY_PLACE);

    /** Of two lines with the same turn, the older one has the lower number and goes first. */
    final long number;

    /** Only the {@link Rota} changes it. */
    double turn;

    /** How many of its messages the tenant's limits let start. */
    int room = Integer.MAX_VALUE;

    TenantLine(Tenant tenant, long number, double turn) {
        this.tenant = tenant;
        this.number = number;
        this.turn = turn;
    }
}
