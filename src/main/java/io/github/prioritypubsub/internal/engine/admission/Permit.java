package io.github.prioritypubsub.internal.engine.admission;

import io.github.prioritypubsub.api.Message;
import java.util.List;

/** A job's hold on its limits. It ends against the same limits, even if the config has changed meanwhile. */
public final class Permit {
    /** The first of its messages. */
    final Message message;

    final int messages;
    final long startedAt;
    final List<StartLimit> limits;

    /** Its place among the first attempts that its {@link Breaker} counts, or negative if it is not one. */
    long firstAttemptNumber = -1;

    Permit(Message message, int messages, long startedAt, List<StartLimit> limits) {
        this.message = message;
        this.messages = messages;
        this.startedAt = startedAt;
        this.limits = limits;
    }

    public long startedAt() {
        return startedAt;
    }

    /** Whether it counts against the shared {@code max_concurrency} of that name. */
    public boolean holds(String sharedLimit) {
        return limits.stream()
                .anyMatch(limit -> limit instanceof SharedConcurrency shared
                        && shared.permits().cap.id().name().equals(sharedLimit));
    }
}
