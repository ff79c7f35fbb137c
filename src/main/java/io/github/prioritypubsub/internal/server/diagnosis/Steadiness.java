package io.github.prioritypubsub.internal.server.diagnosis;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one queue's diagnosis from flickering. A graver one shows at once, and a milder one only after {@link #CALM}.
 */
final class Steadiness {
    static final Duration CALM = Duration.ofSeconds(5);

    private @Nullable Verdict shown;
    private long shownHeldAt;
    private @Nullable Long lateAt;

    Verdict verdict(Verdict found, long now) {
        if (shown == null
                || !shown.problem().wavers()
                || found.kind().equals(shown.kind())
                || found.problem().compareTo(shown.problem()) < 0
                || now - shownHeldAt >= CALM.toNanos()) {
            shown = found;
            shownHeldAt = now;
        }
        return shown;
    }

    boolean late(boolean found, long now) {
        if (found) {
            lateAt = now;
        }
        return lateAt != null && now - lateAt < CALM.toNanos();
    }
}
