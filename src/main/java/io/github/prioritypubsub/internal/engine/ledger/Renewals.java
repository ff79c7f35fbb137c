package io.github.prioritypubsub.internal.engine.ledger;

import io.github.prioritypubsub.internal.engine.step.Nanos;
import io.github.prioritypubsub.internal.engine.step.Step;
import io.github.prioritypubsub.internal.queue.Limits;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;

/** When each lease must be renewed, and when it ends. */
final class Renewals {
    private static final long MAX_RETRY_DELAY = Nanos.millis(1000);

    private final Limits.Leasing leasing;

    /** How early a lease may be renewed in order to share a call. */
    private final long earliness;

    private long scanAt = Nanos.NEVER;

    Renewals(Limits.Leasing leasing) {
        this.leasing = leasing;
        earliness = Math.min(leasing.first().toNanos(), leasing.length().toNanos()) / 8;
    }

    /** Plans the next renewal for halfway from {@code from} to {@code leaseEnd}. */
    void granted(HeldMessage held, long from, long leaseEnd) {
        held.leaseEnd = leaseEnd;
        held.renewAt = from + (leaseEnd - from) / 2;
        watch(held);
    }

    void renewed(HeldMessage held, long sentAt) {
        granted(held, sentAt, sentAt + leasing.length().toNanos());
    }

    void failed(HeldMessage held, long now) {
        held.renewAt = now + Math.min(MAX_RETRY_DELAY, earliness);
        watch(held);
    }

    /** Makes sure that the next scan comes in time for this message. */
    void watch(HeldMessage held) {
        scanAt = Math.min(scanAt, held.unstarted() ? Math.min(held.renewAt, held.leaseEnd) : held.renewAt);
    }

    boolean scanDue(Step step) {
        return step.dueOrWakeAt(scanAt);
    }

    /** Hands over the messages to renew now, and the unstarted ones whose leases have ended. */
    void scan(Collection<HeldMessage> all, Consumer<HeldMessage> renew, Consumer<HeldMessage> expired, Step step) {
        scanAt = Nanos.NEVER;
        for (HeldMessage held : List.copyOf(all)) {
            if (held.unstarted()) {
                if (step.now() >= held.leaseEnd) {
                    expired.accept(held);
                    continue;
                }
                scanAt = Math.min(scanAt, held.leaseEnd);
            }
            if (held.inCall || held.leaseLost || held.stage == HeldMessage.Stage.ENDED || beingReleased(held)) {
                continue;
            }
            if (held.renewAt <= step.now() + earliness) {
                renew.accept(held);
            } else {
                scanAt = Math.min(scanAt, held.renewAt);
            }
        }
        step.wakeAt(scanAt);
    }

    private static boolean beingReleased(HeldMessage held) {
        return held.stage == HeldMessage.Stage.SETTLING && held.fate.verb() == SettleCall.Verb.RELEASE;
    }
}
