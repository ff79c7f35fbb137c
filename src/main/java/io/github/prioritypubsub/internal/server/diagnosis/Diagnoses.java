package io.github.prioritypubsub.internal.server.diagnosis;

import io.github.prioritypubsub.internal.engine.EngineStatus.RunningJob;
import io.github.prioritypubsub.internal.engine.step.Cause;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Diagnoses a replica's queues, and keeps each one's last diagnosis to avoid flicker. Not safe for several threads. */
public final class Diagnoses {
    private static final Diagnosis QUEUE_SERVER = new Verdict(
                    Problem.NONE,
                    "This replica drains no queues",
                    "It runs as a queue server: clients publish and receive over HTTP.",
                    "To have it deliver to a subscriber, add `queues` and `processor` to its config.")
            .about(List.of());

    private Map<String, Steadiness> steadiness = Map.of();

    /**
     * The diagnoses of one moment.
     *
     * @param queues in the order given
     * @param summary each problem once, with all the queues that have it, the gravest first. Never empty.
     */
    public record Diagnosed(List<OfQueue> queues, List<Diagnosis> summary) {}

    /** Work can be {@code late} under any diagnosis, such as a pause. */
    public record OfQueue(Diagnosis diagnosis, boolean late) {}

    /** {@code queues} are in priority order, and {@code now} is in nanoseconds. */
    public Diagnosed diagnose(List<Evidence> queues, List<RunningJob> jobs, long now) {
        SlotHolders slots = new SlotHolders(queues, jobs);
        Map<String, Steadiness> kept = new HashMap<>();
        List<Verdict> verdicts = new ArrayList<>();
        List<OfQueue> each = new ArrayList<>();
        for (Evidence queue : queues) {
            String name = queue.lane().name();
            Steadiness steady = steadiness.getOrDefault(name, new Steadiness());
            kept.put(name, steady);
            Lateness lateness = new Lateness(queue, verdicts.size(), slots);
            Verdict verdict = steady.verdict(verdict(queue, lateness), now);
            verdicts.add(verdict);
            each.add(new OfQueue(verdict.about(List.of(name)), steady.late(lateness.late(), now)));
        }
        steadiness = kept;
        return new Diagnosed(each, summary(queues, verdicts));
    }

    private static Verdict verdict(Evidence queue, Lateness lateness) {
        Faults faults = new Faults(queue);
        return faults.halted()
                .or(faults::refused)
                .or(lateness::stalled)
                .or(lateness::overdue)
                .or(faults::oversized)
                .or(lateness::unread)
                .orElseGet(() -> inOrder(queue));
    }

    private static Verdict inOrder(Evidence queue) {
        String waiting = queue.waitingInWords();
        boolean held = !waiting.isEmpty() && queue.lane().cause() != Cause.NONE;
        return new Verdict(
                Problem.NONE,
                "Nothing in {who} is late or failing",
                Phrases.sentences(waiting, held ? queue.lane().reason() : ""),
                "");
    }

    private static List<Diagnosis> summary(List<Evidence> queues, List<Verdict> verdicts) {
        if (queues.isEmpty()) {
            return List.of(QUEUE_SERVER);
        }
        List<Diagnosis> problems = IntStream.range(0, queues.size())
                .filter(position -> verdicts.get(position).problem() != Problem.NONE)
                .boxed()
                .sorted(Comparator.comparing(
                        position -> verdicts.get(position).problem().severity()))
                .collect(Collectors.groupingBy(
                        position -> verdicts.get(position).kind(), LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream()
                .map(positions -> verdicts.get(positions.get(0))
                        .about(positions.stream()
                                .map(position -> queues.get(position).lane().name())
                                .toList()))
                .toList();
        return problems.isEmpty() ? List.of(allClear(queues, verdicts.get(0))) : problems;
    }

    private static Diagnosis allClear(List<Evidence> queues, Verdict ofFirst) {
        long below = queues.stream()
                .skip(1)
                .mapToLong(queue -> queue.waiting().total())
                .sum();
        String waiting = Phrases.sentences(
                ofFirst.explanation(),
                below == 0 ? "" : "Lower queues have " + Phrases.count(below, "message") + " waiting");
        return new Verdict(
                        Problem.NONE,
                        "No work is late or failing",
                        waiting.isEmpty() ? "No message is known to wait." : waiting,
                        "")
                .about(List.of());
    }
}
