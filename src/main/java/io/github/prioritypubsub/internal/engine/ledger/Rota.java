package io.github.prioritypubsub.internal.engine.ledger;

import io.github.prioritypubsub.internal.engine.step.RecentMap;
import java.util.Collection;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;

/**
 * The order in which tenants are served, by start-time fair queuing: each start moves a tenant's turn on by
 * {@code 1 / weight}, and the earliest turn goes first. A new tenant takes the turn that was last served, so it is
 * next, unless new tenants have had a whole round to themselves.
 */
final class Rota {
    private static final int REMEMBERED_TURNS = 1000;

    private final TreeSet<TenantLine> byTurn = new TreeSet<>(Rota::compare);

    /** Without these, a tenant whose line keeps running empty would be next every time. */
    private final Map<String, Double> turnsOfAbsent = new RecentMap<>(REMEMBERED_TURNS);

    private double servedTurn;
    private long startsAtServedTurn;
    private long nextNumber;

    /** The earliest turn first. */
    Collection<TenantLine> lines() {
        return byTurn;
    }

    TenantLine join(Tenant tenant) {
        double lastTurn = Objects.requireNonNullElse(turnsOfAbsent.remove(Tenant.shortName(tenant.name())), 0.0);
        TenantLine line = new TenantLine(tenant, nextNumber++, Math.max(openTurn(), lastTurn));
        byTurn.add(line);
        return line;
    }

    void leave(TenantLine line) {
        byTurn.remove(line);
        turnsOfAbsent.put(Tenant.shortName(line.tenant.name()), line.turn);
    }

    /** Moves the line's turn on by one start. */
    void charge(TenantLine line) {
        startsAtServedTurn = line.turn > servedTurn ? 1 : startsAtServedTurn + 1;
        servedTurn = Math.max(servedTurn, line.turn);
        byTurn.remove(line);
        // A tenant saves up nothing while its limits hold it back.
        line.turn = servedTurn + 1 / line.tenant.weight();
        byTurn.add(line);
    }

    /** The earliest turn for a new line. If that were always the served one, a stream of them would starve the rest. */
    private double openTurn() {
        TenantLine nextRound = startsAtServedTurn > byTurn.size()
                ? byTurn.higher(new TenantLine(Tenant.ONLY, Long.MAX_VALUE, servedTurn))
                : null;
        return nextRound == null ? servedTurn : nextRound.turn;
    }

    private static int compare(TenantLine one, TenantLine other) {
        int order = Double.compare(one.turn, other.turn);
        return order != 0 ? order : Long.compare(one.number, other.number);
    }
}
