package io.github.prioritypubsub.internal.engine.admission;

import io.github.prioritypubsub.api.Outcome;
import io.github.prioritypubsub.internal.engine.step.RecentMap;
import io.github.prioritypubsub.internal.job.JobResult;
import java.util.Map;

/**
 * Finds the message that kills a subscriber. When jobs die together, none can be blamed, so the attempt does not count
 * towards {@code max_attempts}. A message that has died twice that way is a suspect. Suspects run one at a time beside
 * the other work, and a suspect's death does count, so only the killer runs out of attempts.
 */
public final class Crashes {
    /** One shared death is an ordinary restart, and is not worth running long jobs one by one. */
    private static final int DEATHS_OF_A_SUSPECT = 2;

    private static final int REMEMBERED = 50_000;

    private final Map<MessageKey, Integer> sharedDeaths = new RecentMap<>(REMEMBERED);
    private int running;
    private long lastDeathAt = Long.MIN_VALUE;
    private boolean turnTaken;

    private record MessageKey(String queue, String id) {}

    public boolean isSuspect(String queue, String id) {
        return !sharedDeaths.isEmpty() && excusedAttempts(queue, id) >= DEATHS_OF_A_SUSPECT;
    }

    /** How many of a message's attempts do not count towards {@code max_attempts}. */
    public int excusedAttempts(String queue, String id) {
        return sharedDeaths.getOrDefault(new MessageKey(queue, id), 0);
    }

    /** Returns whether a suspect may go now. If so, no other may until {@link #endTurn}. */
    public boolean takeTurn() {
        boolean free = !turnTaken;
        turnTaken = true;
        return free;
    }

    public void endTurn() {
        turnTaken = false;
    }

    void started() {
        running++;
    }

    void ended(Permit permit, JobResult result, long now) {
        running--;
        String queue = permit.message.queue();
        String id = permit.message.id();
        if (result.outcome() instanceof Outcome.Done) {
            if (!sharedDeaths.isEmpty()) {
                sharedDeaths.remove(new MessageKey(queue, id));
            }
        } else if (result.connectionLost()) {
            boolean shared = running > 0 || lastDeathAt >= permit.startedAt;
            lastDeathAt = now;
            // A batch that fails is split until its messages run alone.
            if (shared && permit.messages == 1 && !isSuspect(queue, id)) {
                sharedDeaths.merge(new MessageKey(queue, id), 1, Integer::sum);
            }
        }
    }
}
