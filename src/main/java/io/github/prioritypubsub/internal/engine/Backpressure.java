package io.github.prioritypubsub.internal.engine;

import io.github.prioritypubsub.internal.engine.intake.Intake;
import io.github.prioritypubsub.internal.engine.ledger.HeldMessage.Stage;
import io.github.prioritypubsub.internal.engine.ledger.Ledger;

/** Tells when a lane holds so much that cannot start that it must take no more. */
final class Backpressure {
    /** Receiving stops once this many messages wait for the broker, or four for each slot if that is more. */
    private static final int MAX_SETTLING = 500;

    /** Each costs a renewal for as long as the daemon runs. */
    private static final int MAX_OVERSIZED = 1000;

    private Backpressure() {}

    static boolean stopsReceives(Lane lane, HeldMemory memory) {
        return tooManyUnsettled(lane, memory) || tooManyUnusable(lane);
    }

    /** Whether it takes no more until a person or the broker acts. Lower lanes do not wait for that. */
    static boolean stuck(Lane lane, HeldMemory memory) {
        return tooManyUnusable(lane) || (lane.ledger().failing() && tooManyUnsettled(lane, memory));
    }

    private static boolean tooManyUnsettled(Lane lane, HeldMemory memory) {
        Ledger ledger = lane.ledger();
        int unsettled = ledger.count(Stage.SETTLING) + ledger.count(Stage.COPYING);
        return unsettled >= Math.max(MAX_SETTLING, 4 * lane.concurrency())
                || ledger.cost(Stage.SETTLING) >= memory.mostSettling();
    }

    private static boolean tooManyUnusable(Lane lane) {
        Ledger ledger = lane.ledger();
        return ledger.count(Stage.OVERSIZED) >= MAX_OVERSIZED
                || lane.buffered() - ledger.ready() >= 10 * lane.concurrency() + Intake.MAX_PREFETCH;
    }
}
