package io.github.prioritypubsub.internal.server.diagnosis;

import io.github.prioritypubsub.internal.engine.EngineStatus.LaneStatus;
import io.github.prioritypubsub.internal.engine.EngineStatus.RunningJob;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.stream.Collectors;

/** Whose jobs are in the slots, and whether they move. */
final class SlotHolders {
    /** A job is overdue at this many times its queue's usual length, but not before {@link #STALL}. */
    private static final int OVERDUE = 10;

    private static final Duration STALL = Duration.ofSeconds(2);

    /** The same for a queue that has never finished a job, whose jobs may simply be long. */
    private static final Duration FIRST_STALL = Duration.ofSeconds(10);

    private final Map<String, LongSummaryStatistics> jobAges;
    private final List<Evidence> holders;
    private final int lowestPosition;

    SlotHolders(List<Evidence> queues, List<RunningJob> jobs) {
        jobAges = jobs.stream()
                .collect(Collectors.groupingBy(
                        RunningJob::queue,
                        Collectors.summarizingLong(job -> job.age().toMillis())));
        holders = queues.stream().filter(queue -> queue.lane().running() > 0).toList();
        lowestPosition = holders.isEmpty() ? -1 : queues.indexOf(holders.get(holders.size() - 1));
    }

    boolean anyBelow(int position) {
        return lowestPosition > position;
    }

    /** Whether all of the queue's running jobs are overdue. */
    boolean stalled(Evidence queue) {
        LongSummaryStatistics ages = jobAges.get(queue.lane().name());
        if (ages == null) {
            return false;
        }
        Duration sinceDone = queue.progress().sinceDone();
        return sinceDone == null
                ? ages.getMin() >= FIRST_STALL.toMillis()
                : Math.min(ages.getMin(), sinceDone.toMillis())
                        >= Math.max(
                                STALL.toMillis(),
                                OVERDUE * queue.progress().usualJob().toMillis());
    }

    /**
     * Whether every slot is stalled. Jobs of another queue that has never finished one do not count as stalled, since
     * their usual length is unknown.
     */
    boolean allStalled(Evidence waiter) {
        return !holders.isEmpty()
                && holders.stream()
                        .allMatch(holder -> stalled(holder)
                                && (holder.progress().sinceDone() != null
                                        || holder.lane()
                                                .name()
                                                .equals(waiter.lane().name())));
    }

    String words() {
        if (holders.isEmpty()) {
            return "";
        }
        List<String> names = holders.stream()
                .map(Evidence::lane)
                .sorted(Comparator.comparingInt(LaneStatus::running).reversed())
                .map(lane -> lane.name() + " (" + lane.running() + ")")
                .toList();
        long oldest = jobAges.values().stream()
                .mapToLong(LongSummaryStatistics::getMax)
                .max()
                .orElse(0);
        return "Slots are held by " + Phrases.shortList(names) + ", and the oldest job has run for "
                + Phrases.time(Duration.ofMillis(oldest));
    }
}
