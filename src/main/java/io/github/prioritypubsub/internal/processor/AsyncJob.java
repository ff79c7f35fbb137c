package io.github.prioritypubsub.internal.processor;

import io.github.prioritypubsub.api.Outcome;
import io.github.prioritypubsub.internal.config.Durations;
import io.github.prioritypubsub.internal.job.Callbacks;
import io.github.prioritypubsub.internal.job.JobResult;
import io.github.prioritypubsub.internal.processor.transport.Redaction;
import io.github.prioritypubsub.internal.queue.BackgroundThreads;
import io.github.prioritypubsub.internal.queue.Cancellation;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One attempt under {@code async}, from before its request to its end. A callback, a reply other than 202, a timeout
 * and a cancellation race to end it, and whichever takes its token out of {@link Callbacks} wins.
 */
final class AsyncJob {
    static final String URL_HEADER = "X-Job-Url";
    static final int ACCEPTED = 202;

    /** A check that comes this late means that the process stood still, and heartbeats may be waiting unread. */
    private static final long STANDSTILL = TimeUnit.SECONDS.toNanos(1);

    private static final ScheduledThreadPoolExecutor TIMER = newTimer();

    private final AsyncSettings settings;
    private final long startedAt = System.nanoTime();
    private final Cancellation request = new Cancellation();

    /** A callback can come while the request is still being made, so its text is masked only afterwards. */
    private final CompletableFuture<Function<Redaction, JobResult>> end = new CompletableFuture<>();

    private final String token;
    private volatile long heardAt;
    private volatile boolean accepted;
    private @Nullable Future<?> nextCheck; // Guarded by this.

    AsyncJob(AsyncSettings settings, Cancellation cancellation) {
        this.settings = settings;
        token = Callbacks.PROCESS.register(this::hear);
        checkLater();
        cancellation.onCancel(() -> abort(JobResult.CANCELLED));
    }

    String token() {
        return token;
    }

    /** Closes the request when the job times out or is cancelled. */
    Cancellation request() {
        return request;
    }

    /** Takes the result of the request, and returns that of the job. */
    CompletableFuture<JobResult> after(JobResult reply, Redaction redaction) {
        if (reply.status() == ACCEPTED) {
            heardAt = System.nanoTime();
            accepted = true;
            checkLater();
        } else {
            withdraw(reply);
        }
        return end.thenApply(result -> result.apply(redaction));
    }

    /** Ends it, unless it has ended, and closes its request. */
    void abort(JobResult result) {
        withdraw(result);
        request.cancel();
    }

    private void withdraw(JobResult result) {
        if (Callbacks.PROCESS.withdraw(token)) {
            finish(redaction -> result);
        }
    }

    private void hear(Callbacks.CallbackKind report, String reason) {
        if (report == Callbacks.CallbackKind.HEARTBEAT) {
            heardAt = System.nanoTime();
        } else {
            finish(redaction -> JobResult.of(outcome(report, redaction.excerpt(reason))));
        }
    }

    private void finish(Function<Redaction, JobResult> result) {
        end.complete(result);
        checkLater();
    }

    private static Outcome outcome(Callbacks.CallbackKind report, String reason) {
        if (report == Callbacks.CallbackKind.DONE) {
            return Outcome.done();
        }
        String text = "the application called /" + report.word() + (reason.isEmpty() ? "" : ": " + reason);
        return report == Callbacks.CallbackKind.FATAL ? Outcome.fatal(text) : Outcome.retry(text);
    }

    /** Replaces the next check, or drops it once the job has ended. A heartbeat only moves a time, so it is cheap. */
    private synchronized void checkLater() {
        if (nextCheck != null) {
            nextCheck.cancel(false);
        }
        long now = System.nanoTime();
        long delay = Math.max(0, Math.min(timeLeft(now), silenceLeft(now)));
        nextCheck = end.isDone() ? null : TIMER.schedule(() -> check(now + delay), delay, TimeUnit.NANOSECONDS);
    }

    private void check(long dueAt) {
        long now = System.nanoTime();
        if (now - dueAt > STANDSTILL) {
            heardAt = now;
        }
        if (timeLeft(now) <= 0) {
            timeOut("no callback ended the job", settings.timeout());
        } else if (silenceLeft(now) <= 0) {
            timeOut("no heartbeat", settings.heartbeatTimeout().orElseThrow());
        } else {
            checkLater();
        }
    }

    private void timeOut(String what, Duration limit) {
        abort(JobResult.of(Outcome.retry("timeout: " + what + " within " + Durations.format(limit))));
    }

    private long timeLeft(long now) {
        return settings.timeout().toNanos() - (now - startedAt);
    }

    /** Until the 202, the open request shows that the application is alive. */
    private long silenceLeft(long now) {
        return settings.heartbeatTimeout()
                .filter(limit -> accepted)
                .map(limit -> limit.toNanos() - (now - heardAt))
                .orElse(Long.MAX_VALUE);
    }

    private static ScheduledThreadPoolExecutor newTimer() {
        ScheduledThreadPoolExecutor timer =
                new ScheduledThreadPoolExecutor(1, BackgroundThreads.named("async-timeouts"));
        timer.setRemoveOnCancelPolicy(true);
        timer.setKeepAliveTime(1, TimeUnit.MINUTES);
        timer.allowCoreThreadTimeOut(true);
        return timer;
    }
}
