package io.github.prioritypubsub.internal.engine;

import static java.util.Objects.requireNonNull;

import io.github.prioritypubsub.api.Message;
import io.github.prioritypubsub.api.Outcome;
import io.github.prioritypubsub.internal.engine.ledger.Fate;
import io.github.prioritypubsub.internal.engine.ledger.HeldMessage;
import io.github.prioritypubsub.internal.engine.ledger.Ledger;
import io.github.prioritypubsub.internal.engine.step.Notice;
import io.github.prioritypubsub.internal.engine.step.Step;
import io.github.prioritypubsub.internal.job.JobResult;
import io.github.prioritypubsub.internal.queue.BrokerException;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What becomes of each message when its job has ended. */
final class Outcomes {
    private final Consumer<Command> outbox;
    private final RandomGenerator random;
    private final Map<Long, Ended> beingCopied = new HashMap<>();
    private long nextCopy;

    /** One message of a job that has ended. */
    private record Ended(Job job, HeldMessage held, JobResult result) {
        Ledger ledger() {
            return job.lane().ledger();
        }

        Message message() {
            return held.message();
        }
    }

    Outcomes(Consumer<Command> outbox, RandomGenerator random) {
        this.outbox = outbox;
        this.random = random;
    }

    void apply(Job job, JobResult result, Step step) {
        int size = job.messages().size();
        // A batch that failed whole comes back whole, so its messages share one roll of the backoff's jitter.
        long jitterSeed = random.nextLong();
        for (int i = 0; i < size; i++) {
            Ended ended = new Ended(job, job.messages().get(i), result);
            Outcome outcome = result.outcomeOf(i);
            boolean shared = size > 1 && !result.exceptions().containsKey(i);
            if (outcome instanceof Outcome.Done) {
                ack(ended, Fate.DONE, step);
            } else if (outcome instanceof Outcome.Retry retry) {
                failed(ended, shared, retry.reason(), delay(ended, retry.after(), jitterSeed), step);
            } else if (outcome instanceof Outcome.Busy busy) {
                failed(ended, shared, busy.reason(), delay(ended, busy.after(), jitterSeed), step);
            } else if (outcome instanceof Outcome.Fatal fatal) {
                giveUp(ended, fatal.reason(), step);
            } else {
                ended.ledger().putBack(ended.held(), step.now());
            }
        }
    }

    void deadLettered(Command.WriteDeadLetter write, @Nullable BrokerException failure, Step step) {
        Ended ended = requireNonNull(beingCopied.remove(write.copy()));
        if (failure == null) {
            String text = "is dead-lettered after attempt " + ended.message().attempt() + ": " + write.reason();
            step.notice(Notice.Event.DEAD_LETTER, ended.message(), text);
            ack(ended, Fate.DEAD_LETTERED, step);
        } else {
            ended.job().lane().tally().failed(failure.getMessage(), step.now());
            String reason = write.reason() + "; it stays, as its dead letter was not written: " + failure.getMessage();
            retry(ended, reason, delay(ended, Duration.ZERO, random.nextLong()), step);
        }
    }

    /** The pipelines of the jobs whose dead letters are being written. */
    Stream<Pipeline> writing() {
        return beingCopied.values().stream().map(ended -> ended.job().pipeline());
    }

    /** Attempts that failed together with other messages do not count, since the fault may have been another's. */
    private void failed(Ended ended, boolean shared, String reason, Duration delay, Step step) {
        Message message = ended.message();
        if (shared) {
            // Never given up, whatever its count: its earlier attempts may have been in other replicas' batches.
            ended.ledger()
                    .setbacks()
                    .batchFailed(message, ended.job().messages().size());
            retry(ended, reason, delay, step);
            return;
        }
        Pipeline pipeline = ended.job().pipeline();
        int counted = message.attempt()
                - ended.job().crashes().excusedAttempts(message.queue(), message.id())
                - ended.ledger().setbacks().failedBatches(message);
        if (counted >= pipeline.retry().maxAttempts() && pipeline.deadLetters() != null) {
            giveUp(ended, reason, step);
        } else {
            retry(ended, reason, delay, step);
        }
    }

    /** The backoff or, if that is longer, what the subscriber asked for, up to the broker's longest delay. */
    private static Duration delay(Ended ended, Duration asked, long jitterSeed) {
        Duration backoff =
                ended.job().pipeline().retry().delayAfter(ended.message().attempt(), new SplittableRandom(jitterSeed));
        return Collections.min(List.of(
                Collections.max(List.of(backoff, asked)),
                ended.job().lane().broker().leasing().maxDelay()));
    }

    private static void retry(Ended ended, String reason, Duration delay, Step step) {
        String text = "failed attempt " + ended.message().attempt() + " and returns in " + delay.toMillis() / 1000.0
                + " s: " + reason;
        step.notice(Notice.Event.RETRY, ended.message(), text);
        ended.ledger().retry(ended.held(), reason, delay, step.now());
    }

    private void giveUp(Ended ended, String reason, Step step) {
        Pipeline pipeline = ended.job().pipeline();
        if (pipeline.deadLetters() == null) {
            String text = "is fatal and is deleted, as the queue has no dead_letter: " + reason;
            step.notice(Notice.Event.DROPPED, ended.message(), text);
            ack(ended, Fate.DROPPED, step);
        } else {
            ended.ledger().beginCopy(ended.held());
            beingCopied.put(nextCopy, ended);
            outbox.accept(new Command.WriteDeadLetter(
                    nextCopy++,
                    pipeline,
                    ended.held().delivery(),
                    ended.message(),
                    reason,
                    ended.result().replyStart()));
        }
    }

    private static void ack(Ended ended, Fate fate, Step step) {
        ended.ledger().ack(ended.held(), fate, ended.job().lane().intake().serial(), step.now());
    }
}
