package io.github.prioritypubsub.internal.engine;

import static java.util.Objects.requireNonNull;

import io.github.prioritypubsub.api.Message;
import io.github.prioritypubsub.internal.engine.intake.Intake;
import io.github.prioritypubsub.internal.engine.intake.Turnover;
import io.github.prioritypubsub.internal.engine.ledger.Fate;
import io.github.prioritypubsub.internal.engine.ledger.HeldMessage;
import io.github.prioritypubsub.internal.engine.step.Nanos;
import io.github.prioritypubsub.internal.engine.step.Notice;
import io.github.prioritypubsub.internal.engine.step.Outage;
import io.github.prioritypubsub.internal.engine.step.QueueState;
import io.github.prioritypubsub.internal.engine.step.Step;
import io.github.prioritypubsub.internal.queue.BrokerException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Moves a tenant's excess to a lower queue, so that the tenants behind it at the broker are reached. A lane that does
 * this receives more than it can run, and moves whatever is more than it keeps.
 */
final class Overflow {
    private static final int BATCH = 100;
    private static final int MAX_MOVES = 16;
    private static final long PACE_WINDOW = Nanos.millis(1000);

    /** How far past what it keeps a lane looks before it has found anything to move. */
    static final int FIRST_LOOK = 10;

    private final Lane lane;
    private final Consumer<Command> outbox;
    private final Outage outage = new Outage(Nanos.millis(200), Nanos.millis(10_000));
    private final Map<Long, OpenMove> moving = new HashMap<>();
    private final Turnover moved = new Turnover();
    private long nextId;

    private record OpenMove(Pipeline pipeline, List<HeldMessage> messages) {}

    Overflow(Lane lane, Consumer<Command> outbox) {
        this.lane = lane;
        this.outbox = outbox;
    }

    /** Whether the lane must receive although it can start nothing, to move one tenant's excess and reach the others. */
    boolean looksPastTenants(long now) {
        if (lookAhead(now) == 0) {
            return false;
        }
        QueueState state = lane.standing().reason().cause().state();
        return state == QueueState.NO_FREE_SLOT || state == QueueState.RATE_LIMITED;
    }

    /** How many messages to hold beyond the usual prefetch. It grows with what has lately been moved. */
    int lookAhead(long now) {
        if (lane.pipeline().overflow() == null || outage.active()) {
            return 0;
        }
        int beingMoved = moving.values().stream()
                .mapToInt(move -> move.messages().size())
                .sum();
        int pace = Math.min(Intake.MAX_PREFETCH, 2 * moved.recent(now, PACE_WINDOW));
        return lane.concurrency() + Math.max(2 * FIRST_LOOK, pace - beingMoved);
    }

    /** Starts the moves that are due. Nothing is moved once the broker has no more behind what is held. */
    void advance(Step step) {
        if (lane.intake().lastSeenEmpty()) {
            return;
        }
        int kept = lane.concurrency() + lane.intake().recentTurnover(step.now());
        while (moving.size() < (outage.active() ? 1 : MAX_MOVES)
                && lane.buffered() - kept >= FIRST_LOOK
                && step.dueOrWakeAt(outage.retryAt())) {
            int batch =
                    lane.broker().batching().billed() ? lane.broker().batching().receive() : BATCH;
            List<HeldMessage> excess = lane.ledger().takeExcess(kept, Math.min(batch, lane.buffered() - kept));
            if (excess.isEmpty()) {
                return;
            }
            moving.put(nextId, new OpenMove(lane.pipeline(), excess));
            outbox.accept(new Command.Move(
                    lane.id(),
                    nextId++,
                    lane.pipeline(),
                    excess.stream().map(Overflow::marked).toList()));
        }
    }

    /** The messages at the {@code refused} positions stay, and are not offered again. */
    void moved(long id, Map<Integer, String> refused, Step step) {
        List<HeldMessage> messages = requireNonNull(moving.remove(id)).messages();
        outage.end();
        for (int i = 0; i < messages.size(); i++) {
            if (refused.containsKey(i)) {
                lane.ledger().keepUnmoved(messages.get(i), step.now());
            } else {
                moved.jobEnded(0, step.now(), PACE_WINDOW);
                lane.ledger().ack(messages.get(i), Fate.MOVED, false, step.now());
            }
        }
        refused.values().stream().findFirst().ifPresent(why -> report(why, step));
    }

    void failed(long id, BrokerException failure, Step step) {
        outage.failed(step.now());
        report(failure.getMessage(), step);
        requireNonNull(moving.remove(id))
                .messages()
                .forEach(held -> lane.ledger().putBack(held, step.now()));
    }

    /** The pipelines under which moves are being written. */
    Stream<Pipeline> writing() {
        return moving.values().stream().map(OpenMove::pipeline);
    }

    private void report(String why, Step step) {
        String text = "cannot move a tenant's excess to its overflow queue, so it waits here: " + why;
        lane.tally().failed(text, step.now());
        step.notice(Notice.Event.SETTLE_FAILED, lane.name(), text);
    }

    private static Message marked(HeldMessage held) {
        Map<String, String> metadata = new HashMap<>(held.message().metadata());
        metadata.putIfAbsent(TenantPolicy.OVERFLOW_OF, held.message().queue());
        return held.message().toBuilder().metadata(metadata).build();
    }
}
