package io.github.prioritypubsub.internal.server.diagnosis;

import java.util.List;
import java.util.Locale;

/**
 * A diagnosis that is not yet tied to names, so that queues with the same one can share a headline.
 *
 * @param headline has {@code {who}} for the names, and may have {@code {is}} for their verb
 */
record Verdict(Problem problem, String headline, String explanation, String nextStep) {
    Diagnosis about(List<String> queues) {
        return new Diagnosis(
                problem.word(),
                problem.severity().name().toLowerCase(Locale.ROOT),
                headline.replace("{is}", queues.size() == 1 ? "is" : "are").replace("{who}", Phrases.shortList(queues)),
                explanation,
                nextStep);
    }

    /** Equal for verdicts that differ only in their figures. */
    List<Object> kind() {
        return List.of(problem, headline, nextStep);
    }
}
