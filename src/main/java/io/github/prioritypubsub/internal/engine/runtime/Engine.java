package io.github.prioritypubsub.internal.engine.runtime;

import io.github.prioritypubsub.internal.engine.Command;
import io.github.prioritypubsub.internal.engine.EngineStatus;
import io.github.prioritypubsub.internal.engine.Lineup;
import io.github.prioritypubsub.internal.engine.PausesEverywhere;
import io.github.prioritypubsub.internal.engine.Pipeline;
import io.github.prioritypubsub.internal.engine.Scheduler;
import io.github.prioritypubsub.internal.engine.step.Nanos;
import io.github.prioritypubsub.internal.engine.step.Notice;
import io.github.prioritypubsub.internal.engine.step.Step;
import io.github.prioritypubsub.internal.job.JobResult;
import io.github.prioritypubsub.internal.job.Subscriber;
import io.github.prioritypubsub.internal.memory.HostLimits;
import io.github.prioritypubsub.internal.memory.MemoryBudget;
import io.github.prioritypubsub.internal.queue.BackgroundThreads;
import io.github.prioritypubsub.internal.queue.BrokerException;
import io.github.prioritypubsub.internal.sharing.Grant;
import io.github.prioritypubsub.internal.sharing.PermitStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs the {@link Scheduler} on real time and threads. Whichever thread has news takes the lock and steps the scheduler
 * itself, so a job that ends starts the next one with no hand-over. One more thread steps it when a deadline comes.
 */
public final class Engine {
    private static final long SUMMARY_EVERY = Nanos.millis(60_000);

    /** Every broker call has a deadline far below this, so one that lasts longer will never end. */
    private static final long HUNG_CALL = Nanos.millis(600_000);

    private static final String NO_THREAD = "the host allows this process no more threads; raise its limit on processes"
            + " (pids.max, ulimit -u), or lower poller.concurrency";

    private final long origin = System.nanoTime();
    private final ReentrantLock lock = new ReentrantLock();
    private final Thread timer = new Thread(this::keepTime, "engine");
    private final EngineLog log = new EngineLog();
    private final HostLimits host = HostLimits.read();
    private final AtomicBoolean hostLimitTold = new AtomicBoolean();
    private final Scheduler scheduler;
    private final PermitStore permits;
    private final WorkerThreads threads;
    private final Deliveries deliveries;
    private final BrokerCalls calls;

    private volatile long wakeAt;
    private volatile long beatAt;
    private volatile boolean threadsExhausted;
    private volatile boolean ended;
    private volatile @Nullable Throwable crash;

    Engine(Lineup lineup, List<Observer> observers, PermitStore permits, WorkerThreads threads) {
        this.permits = permits;
        Observers all = new Observers(List.copyOf(observers));
        this.threads = threads;
        scheduler = new Scheduler(lineup, MemoryBudget.PROCESS, new SplittableRandom());
        deliveries = new Deliveries(all);
        calls = new BrokerCalls(scheduler, all, MemoryBudget.PROCESS, this::now);
    }

    /**
     * Starts draining the lineup's queues. The engine closes each source when it is done with it.
     *
     * @param prepare tells it what must hold from its first step
     */
    public static Engine start(Lineup lineup, List<Observer> observers, PermitStore permits, Consumer<Engine> prepare) {
        Engine engine = new Engine(lineup, observers, permits, new WorkerThreads(BackgroundThreads.named("worker")));
        prepare.accept(engine);
        engine.keepToHost(lineup);
        engine.begin();
        return engine;
    }

    void begin() {
        timer.start();
    }

    /**
     * Changes the queues and settings. Running jobs finish under their old ones, and a queue that is left out drains
     * away. Returns false, and takes over no source, once the engine is stopping.
     */
    public boolean change(Lineup lineup) {
        keepToHost(lineup);
        AtomicBoolean changed = new AtomicBoolean();
        report(step -> changed.set(scheduler.change(lineup, step)));
        return changed.get();
    }

    /** By identity. What a replaced pipeline holds may be closed once it is no longer among them. */
    public Set<Pipeline> pipelinesInUse() {
        return locked(scheduler::pipelinesInUse);
    }

    /** Has subscribers probed every few seconds while they get no work, so that status knows of an outage. */
    public void watchIdleSubscribers() {
        report(step -> scheduler.watchIdleSubscribers());
    }

    /** How long no queue has given a message, no job has run, and no retry of its own has been waiting. */
    public Duration idleFor() {
        return locked(() -> scheduler.idleFor(now()));
    }

    /** Begins a graceful shutdown and returns. A second call stops waiting for jobs and receives. */
    public void stop() {
        report(scheduler::stop);
    }

    /**
     * Waits until the engine has stopped.
     *
     * @throws BrokerException if a queue is missing or refused at start-up
     */
    public void await() throws InterruptedException {
        timer.join();
        if (crash != null) {
            throw new IllegalStateException("the engine failed: " + crash, crash);
        }
        Optional<BrokerException> failure = locked(scheduler::startFailure);
        if (failure.isPresent()) {
            throw failure.get();
        }
    }

    public EngineStatus status() {
        return locked(() -> scheduler.status(now()));
    }

    /** Stops or resumes starts and receives on one queue. Returns whether there is such a queue. */
    public boolean setPaused(String queue, boolean paused) {
        boolean found = locked(() -> scheduler.setPaused(queue, paused));
        report(step -> {});
        return found;
    }

    public void setPausesEverywhere(PausesEverywhere pauses) {
        report(step -> scheduler.setPausesEverywhere(pauses));
    }

    /**
     * Tells why work is stuck in a way that only a restart cures, if it is. The scheduler steps twice a second whatever
     * brokers and subscribers do, so {@code limit} need only allow for a starved CPU.
     */
    public Optional<String> stuck(Duration limit) {
        if (crash != null || now() - beatAt > limit.toNanos()) {
            return Optional.of("the scheduler has stopped stepping");
        }
        return calls.longestOpen() > HUNG_CALL ? Optional.of("a call to a broker has hung") : Optional.empty();
    }

    /** Tells the scheduler of the host's limit when a lineup first asks for more. */
    private void keepToHost(Lineup lineup) {
        // Jobs that wait without a thread or a connection are not bound by the host's limits on those.
        if (lineup.pipelines().stream()
                .allMatch(each -> each.subscriber().shape().holdsThread())) {
            host.below(lineup.settings().concurrency())
                    .filter(limit -> !hostLimitTold.getAndSet(true))
                    .ifPresent(limit -> report(step -> scheduler.hostCarries(limit.slots(), limit.advice(), step)));
        }
    }

    private void keepTime() {
        long summaryAt = SUMMARY_EVERY;
        try {
            while (!ended) {
                report(step -> {});
                threads.retry();
                beatAt = now();
                if (beatAt >= summaryAt) {
                    summaryAt = beatAt + SUMMARY_EVERY;
                    log.summarize(status());
                }
                // No wake-up is lost: whoever moves the deadline after these reads also unparks this thread.
                if (!ended) {
                    LockSupport.parkNanos(wakeAt - now());
                }
            }
            log.summarize(status());
        } catch (RuntimeException | Error e) {
            crash = e;
        } finally {
            ended = true;
            deliveries.cancelAll();
            threads.close();
            calls.freeRooms();
            locked(scheduler::close).forEach(pipeline -> pipeline.source().close());
        }
    }

    private void report(Consumer<Step> news) {
        step(news).forEach(this::handOver);
    }

    /** Reports to the scheduler, carries out the commands that do not block, and returns the others. */
    private List<Command> step(Consumer<Step> news) {
        Step step;
        List<Command> commands = List.of();
        lock.lock();
        try {
            step = new Step(now());
            if (!ended) {
                news.accept(step);
                commands = scheduler.advance(step);
                ended = scheduler.ended();
                wakeBy(step.nextStepAt());
            }
            for (Command command : commands) {
                if (command instanceof Command.Deliver job) {
                    deliveries.expect(job.job());
                }
            }
        } finally {
            lock.unlock();
        }
        for (Notice notice : step.notices()) {
            log.write(notice, step.now());
        }
        List<Command> blocking = new ArrayList<>(commands.size());
        for (Command command : commands) {
            if (command instanceof Command.Cancel cancel) {
                deliveries.cancel(cancel.job());
            } else if (command instanceof Command.CancelReceives cancel) {
                calls.cancelReceives(cancel.lane());
            } else if (command instanceof Command.StopReceiving stop) {
                calls.stopReceiving(stop.lane());
            } else {
                blocking.add(command);
            }
        }
        return blocking;
    }

    private void wakeBy(long time) {
        if (Thread.currentThread().equals(timer)) {
            wakeAt = time;
        } else if (ended || time < wakeAt) {
            wakeAt = time;
            LockSupport.unpark(timer);
        }
    }

    private void handOver(Command command) {
        long askedAt = now();
        if (!threads.run(() -> work(command)) && !threadsExhausted) {
            threadsExhausted = true;
            report(step -> scheduler.hostExhausted(askedAt, NO_THREAD, step));
        }
    }

    /** Carries out a command, and then one of those that follow from it, for as long as there is one. */
    private void work(Command first) {
        try {
            for (Command command = first; command != null; ) {
                List<Command> next = step(perform(command));
                // While work waits for a thread, this one joins the line, or a busy queue would keep it for ever.
                threadsExhausted = threadsExhausted && threads.anyWaiting();
                command = next.isEmpty() || threadsExhausted ? null : next.remove(next.size() - 1);
                next.forEach(this::handOver);
            }
        } catch (RuntimeException | Error e) {
            crash(e);
        }
    }

    /** Blocks on the command, and returns the report of what happened. */
    private Consumer<Step> perform(Command command) {
        if (command instanceof Command.Deliver job) {
            return deliver(job);
        } else if (command instanceof Command.Receive receive) {
            return calls.receive(receive, this::report);
        } else if (command instanceof Command.Settle settle) {
            return calls.settle(settle);
        } else if (command instanceof Command.WriteDeadLetter write) {
            return calls.writeDeadLetter(write);
        } else if (command instanceof Command.Move move) {
            return calls.move(move);
        } else if (command instanceof Command.Open open) {
            return calls.open(open);
        } else if (command instanceof Command.Probe probe) {
            Optional<String> problem = probe(probe.subscriber());
            return step -> scheduler.probed(probe, problem, step);
        } else if (command instanceof Command.SendBids bids) {
            return exchange(bids);
        } else if (command instanceof Command.Close close) {
            calls.close(close);
            return step -> {};
        }
        throw new IllegalArgumentException("not a command that blocks: " + command.getClass());
    }

    /** A job that goes on without this thread is reported by whichever thread ends it. */
    private Consumer<Step> deliver(Command.Deliver job) {
        CompletableFuture<JobResult> running = deliveries.start(job);
        if (running.isDone()) {
            return step -> scheduler.finished(job, running.join(), step);
        }
        var unused = running.thenAccept(result -> report(step -> scheduler.finished(job, result, step)))
                .exceptionally(failure -> {
                    crash(failure);
                    return null;
                });
        return step -> scheduler.accepted(job, step);
    }

    /** A report was lost, so a slot or a lease would leak. Ending lets a supervisor start afresh. */
    private void crash(Throwable failure) {
        crash = failure;
        ended = true;
        LockSupport.unpark(timer);
    }

    private Consumer<Step> exchange(Command.SendBids sent) {
        try {
            List<Grant> grants = permits.exchange(sent.bids());
            return step -> scheduler.granted(sent, grants, step);
        } catch (RuntimeException e) {
            String why = e instanceof BrokerException failure ? failure.getMessage() : Unexpected.describe(e);
            return step -> scheduler.bidsFailed(why, step);
        }
    }

    private static Optional<String> probe(Subscriber subscriber) {
        try {
            return subscriber.probe().get();
        } catch (RuntimeException e) {
            return Optional.of(Unexpected.describe(e));
        }
    }

    private <T> T locked(Supplier<T> action) {
        lock.lock();
        try {
            return action.get();
        } finally {
            lock.unlock();
        }
    }

    private long now() {
        return System.nanoTime() - origin;
    }
}
