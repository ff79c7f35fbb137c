package io.github.prioritypubsub.internal.server.diagnosis;

import java.util.List;
import java.util.stream.Stream;

/** Reports a refused reload: the replica's file is not the config in force. */
public final class RefusedConfig {
    private RefusedConfig() {}

    /** Inserts it after the queues' problems, and before an all-clear. */
    public static List<Diagnosis> addTo(List<Diagnosis> summary, String error) {
        Diagnosis refused = new Diagnosis(
                "config_refused",
                "warning",
                "The config was not reloaded, and the old one stays in force",
                error,
                "Correct the file and `reload`. Run `validate` before a restart, which reads the file as it stands.");
        int problems = (int) summary.stream()
                .takeWhile(diagnosis -> !diagnosis.level().equals("ok"))
                .count();
        return Stream.of(summary.subList(0, problems), List.of(refused), summary.subList(problems, summary.size()))
                .flatMap(List::stream)
                .toList();
    }
}
