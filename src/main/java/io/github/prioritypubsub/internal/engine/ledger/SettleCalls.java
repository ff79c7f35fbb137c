package io.github.prioritypubsub.internal.engine.ledger;

import static java.util.Objects.requireNonNull;

import io.github.prioritypubsub.internal.engine.ledger.SettleCall.Verb;
import io.github.prioritypubsub.internal.engine.step.Nanos;
import io.github.prioritypubsub.internal.engine.step.Outage;
import io.github.prioritypubsub.internal.engine.step.Step;
import io.github.prioritypubsub.internal.queue.Delivery;
import io.github.prioritypubsub.internal.queue.Limits;
import io.github.prioritypubsub.internal.queue.Release;
import io.github.prioritypubsub.internal.queue.Result;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Batches renewals, acks and releases into calls. A message is in one call at a time, because a late renewal would
 * overwrite a retry delay.
 */
final class SettleCalls {
    private static final int MAX_CALLS = 32;

    /** Left free by acks and releases, so that a pile of them cannot cost a running job its lease. */
    private static final int CALLS_KEPT_FOR_RENEWALS = 8;

    /** How long an ack waits for others to share a billed call. */
    private static final long LINGER = Nanos.millis(50);

    private final Limits.Batching batching;
    private final Pending renewals = new Pending(Verb.RENEW);
    private final Pending releases = new Pending(Verb.RELEASE);
    private final Pending acks = new Pending(Verb.ACK);
    private final Pending discards = new Pending(Verb.DISCARD);
    private final Pending[] byUrgency = {renewals, releases, acks, discards};
    private final Map<Long, List<HeldMessage>> open = new HashMap<>();
    private long nextId;
    private long ackAt = Nanos.NEVER;
    private int openReleases;

    /** The messages that wait for one kind of call. */
    private record Pending(Verb verb, Set<HeldMessage> messages, Outage outage) {
        Pending(Verb verb) {
            this(verb, new LinkedHashSet<>(), new Outage(Nanos.millis(100), Nanos.millis(5000)));
        }

        boolean failing() {
            return outage.active() && !messages.isEmpty();
        }
    }

    SettleCalls(Limits.Batching batching) {
        this.batching = batching;
    }

    void renew(HeldMessage held) {
        renewals.messages.add(held);
    }

    /** Has the message acknowledged or released, as its fate says. */
    void settle(HeldMessage held, boolean atOnce, long now) {
        Verb verb = held.fate.verb();
        pending(verb).messages.add(held);
        if (verb == Verb.RELEASE) {
            // If the release fails, the lease running out does the same.
            renewals.messages.remove(held);
        } else if (verb == Verb.ACK) {
            ackAt = Math.min(ackAt, atOnce || !batching.billed() ? now : now + LINGER);
        }
    }

    void forget(HeldMessage held) {
        renewals.messages.remove(held);
        pending(held.fate.verb()).messages.remove(held);
    }

    /** The calls to make now. In a {@code hurry}, acks do not wait for a full batch. */
    List<SettleCall> due(boolean hurry, Step step) {
        List<SettleCall> calls = new ArrayList<>(0);
        for (Pending pending : byUrgency) {
            if (!pending.messages.isEmpty() && step.dueOrWakeAt(pending.outage.retryAt())) {
                boolean lingers = pending.verb == Verb.ACK && !hurry && !step.dueOrWakeAt(ackAt);
                batch(pending, lingers ? batching.settle() : 1, step.now(), calls);
            }
        }
        return calls;
    }

    /** Returns the call's messages, in the order of its results. */
    List<HeldMessage> answered(SettleCall call, List<Result> results, long now) {
        openReleases -= call.verb() == Verb.RELEASE ? 1 : 0;
        // Each renewal has its own time to try again.
        if (call.verb() != Verb.RENEW && Collections.frequency(results, Result.RETRYABLE) == results.size()) {
            pending(call.verb()).outage.failed(now);
        } else {
            pending(call.verb()).outage.end();
        }
        List<HeldMessage> messages = requireNonNull(open.remove(call.id()));
        messages.forEach(held -> held.inCall = false);
        return messages;
    }

    boolean anyOpen() {
        return !open.isEmpty();
    }

    /** Whether messages are waiting for a kind of call that keeps failing. */
    boolean failing() {
        return acks.failing() || discards.failing() || releases.failing();
    }

    /** Whether the last ack failed, even if its repeat is under way. */
    boolean acksFail() {
        return acks.outage.active() || discards.outage.active();
    }

    private void batch(Pending pending, int smallest, long now, List<SettleCall> calls) {
        Verb verb = pending.verb;
        int mostCalls = verb == Verb.RENEW ? MAX_CALLS : MAX_CALLS - CALLS_KEPT_FOR_RENEWALS;
        // Where a retry goes to the back of its queue, parallel releases would shuffle the retries.
        boolean oneAtATime = verb == Verb.RELEASE && !batching.billed();
        while (pending.messages.size() >= smallest && open.size() < mostCalls && !(oneAtATime && openReleases > 0)) {
            List<HeldMessage> batch = takeBatch(pending.messages);
            if (batch.isEmpty()) {
                return;
            }
            if (acks.messages.isEmpty()) {
                ackAt = Nanos.NEVER;
            }
            openReleases += verb == Verb.RELEASE ? 1 : 0;
            open.put(nextId, batch);
            calls.add(call(nextId++, verb, batch, now));
        }
    }

    private List<HeldMessage> takeBatch(Set<HeldMessage> waiting) {
        List<HeldMessage> batch = new ArrayList<>();
        for (Iterator<HeldMessage> each = waiting.iterator(); each.hasNext() && batch.size() < batching.settle(); ) {
            HeldMessage held = each.next();
            if (!held.inCall) {
                held.inCall = true;
                each.remove();
                batch.add(held);
            }
        }
        return batch;
    }

    private static SettleCall call(long id, Verb verb, List<HeldMessage> batch, long now) {
        List<Delivery> deliveries = new ArrayList<>(batch.size());
        List<Release> releases = new ArrayList<>(0);
        for (HeldMessage held : batch) {
            deliveries.add(held.delivery);
            if (verb == Verb.RELEASE) {
                releases.add(new Release(held.delivery, held.delay, held.failure));
            }
        }
        return new SettleCall(id, verb, List.copyOf(deliveries), List.copyOf(releases), now);
    }

    private Pending pending(Verb verb) {
        return switch (verb) {
            case RENEW -> renewals;
            case RELEASE -> releases;
            case ACK -> acks;
            case DISCARD -> discards;
        };
    }
}
