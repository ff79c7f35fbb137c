package io.github.prioritypubsub.internal.schedule;

import static java.util.Objects.requireNonNull;

import io.github.prioritypubsub.internal.queue.BackgroundThreads;
import io.github.prioritypubsub.internal.queue.BrokerException;
import io.github.prioritypubsub.internal.queue.Outgoing;
import io.github.prioritypubsub.internal.schedule.BookmarkVisit.PublishEnd;
import io.github.prioritypubsub.internal.store.Bookmarks;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;

/**
 * Runs the schedules on real time and threads. One thread visits the bookmarks that are due, all in one call to the
 * store. Each publish has a thread of its own, so that a broker which hangs holds up no other schedule.
 */
public final class Ticker implements AutoCloseable {
    /** Bounds the calls to the store, however many schedules there are. */
    private static final Duration REST = Duration.ofMillis(250);

    private static final Duration LONGEST_FINISH = Duration.ofSeconds(5);

    private final Bookmarks bookmarks;
    private final String replica;
    private final BooleanSupplier live;
    private final ExecutorService threads = Executors.newCachedThreadPool(BackgroundThreads.named("schedules"));

    // Guarded by this.
    private final Map<String, ScheduleWatch> watches = new TreeMap<>();
    private BiConsumer<Schedule, Outgoing> publisher = (schedule, message) -> {};
    private boolean stopping;
    private Instant storeTime = Instant.now();
    private long storeTimeReadAt = System.nanoTime();

    /** {@code live} tells whether the other replicas see the heartbeat of {@code replica}. */
    public Ticker(Bookmarks bookmarks, String replica, BooleanSupplier live) {
        this.bookmarks = bookmarks;
        this.replica = replica;
        this.live = live;
    }

    /** Replaces the schedules. {@code publisher} returns once the broker has confirmed the message, or throws. */
    public synchronized void follow(List<Schedule> schedules, BiConsumer<Schedule, Outgoing> publisher) {
        if (stopping) {
            return;
        }
        this.publisher = publisher;
        Map<String, ScheduleWatch> removed = new HashMap<>(watches);
        for (Schedule schedule : schedules) {
            removed.remove(schedule.name());
            watches.computeIfAbsent(schedule.name(), name -> new ScheduleWatch(schedule, replica, now()))
                    .follow(schedule);
        }
        removed.values().forEach(ScheduleWatch::retire);
        notifyAll();
    }

    public void start() {
        threads.execute(this::run);
    }

    /** In the order of their names. */
    public synchronized List<ScheduleReport> reports() {
        Instant now = now();
        return watches.values().stream()
                .filter(watch -> !watch.retired())
                .map(watch -> watch.report(now))
                .toList();
    }

    /** Claims no more ticks. */
    public synchronized void stop() {
        if (!stopping) {
            follow(List.of(), publisher);
            stopping = true;
        }
    }

    private void run() {
        try {
            for (Map<String, BookmarkVisit> due = awaitDue(); !due.isEmpty(); due = awaitDue()) {
                try {
                    visited(due, bookmarks.revise(Map.copyOf(due)));
                } catch (RuntimeException | OutOfMemoryError e) {
                    visitsFailed(due, e);
                }
                Thread.sleep(REST.toMillis());
            }
        } catch (InterruptedException closed) {
            Thread.currentThread().interrupt();
        }
    }

    /** Empty once it has stopped, and every publish is recorded. */
    private synchronized Map<String, BookmarkVisit> awaitDue() throws InterruptedException {
        while (true) {
            watches.values().removeIf(ScheduleWatch::finished);
            Instant now = now();
            watches.values().forEach(watch -> watch.keepTime(now));
            Map<String, BookmarkVisit> due = new HashMap<>();
            watches.forEach((name, watch) -> watch.visitAt()
                    .filter(time -> !time.isAfter(now))
                    .ifPresent(time -> due.put(name, watch.visit(live.getAsBoolean(), now))));
            if (!due.isEmpty() || (stopping && watches.isEmpty())) {
                return due;
            }
            Optional<Instant> next = watches.values().stream()
                    .flatMap(watch -> watch.visitAt().stream())
                    .min(Comparator.naturalOrder());
            wait(next.map(time -> Duration.between(now, time).toMillis() + 1).orElse(0L));
        }
    }

    private synchronized void visited(Map<String, BookmarkVisit> visits, Bookmarks.Revised revised) {
        storeTime = revised.now();
        storeTimeReadAt = System.nanoTime();
        visits.forEach((name, visit) -> {
            ScheduleWatch watch = requireNonNull(watches.get(name));
            watch.visited(visit, revised.bookmarks().get(name), revised.now())
                    .ifPresent(tick -> beginPublish(watch, tick));
        });
        notifyAll();
    }

    private synchronized void visitsFailed(Map<String, BookmarkVisit> visits, Throwable failure) {
        visits.keySet()
                .forEach(name ->
                        requireNonNull(watches.get(name)).visitFailed(BrokerException.describe(failure), now()));
        notifyAll();
    }

    private void beginPublish(ScheduleWatch watch, Instant tick) {
        Schedule schedule = watch.schedule();
        BiConsumer<Schedule, Outgoing> current = publisher;
        try {
            threads.execute(() -> ended(watch, publish(current, schedule, tick)));
        } catch (RuntimeException | OutOfMemoryError noThread) {
            ended(watch, new PublishEnd(tick, BrokerException.describe(noThread)));
        }
    }

    private static PublishEnd publish(BiConsumer<Schedule, Outgoing> publisher, Schedule schedule, Instant tick) {
        try {
            publisher.accept(schedule, schedule.message(tick));
            return new PublishEnd(tick, null);
        } catch (RuntimeException | Error e) {
            return new PublishEnd(tick, BrokerException.describe(e));
        }
    }

    private synchronized void ended(ScheduleWatch watch, PublishEnd end) {
        watch.ended(end, now());
        notifyAll();
    }

    /** By the store's clock, as last read. This host's own may be wrong. */
    private Instant now() {
        return storeTime.plusNanos(System.nanoTime() - storeTimeReadAt);
    }

    /** Waits a little for publishes to end and be recorded. Another replica repeats any that is not. */
    @Override
    public synchronized void close() {
        stop();
        long deadline = System.nanoTime() + LONGEST_FINISH.toNanos();
        try {
            while (!watches.values().stream().allMatch(ScheduleWatch::finished) && deadline - System.nanoTime() > 0) {
                TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        threads.shutdownNow();
    }
}
