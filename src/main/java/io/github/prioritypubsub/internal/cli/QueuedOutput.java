package io.github.prioritypubsub.internal.cli;

import io.github.prioritypubsub.internal.memory.LostLogLines;
import io.github.prioritypubsub.internal.memory.MemoryBudget;
import io.github.prioritypubsub.internal.queue.BackgroundThreads;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;

/**
 * A stream whose writers never wait for its reader. Ordinary text is dropped and counted when the buffer is full. Text
 * that must be kept may fill twice the buffer, and beyond that is charged to the memory budget, which slows receives
 * until the reader catches up. If the reader stalls, the text beyond twice the buffer is dropped too.
 */
final class QueuedOutput extends OutputStream {
    static final int BUFFER = 1 << 20;

    /** What an entry takes beside its bytes. */
    private static final int PER_ENTRY = 32;

    /** A pipe takes this much at a time, so each step shows that the reader is alive. */
    private static final int STEP = 4096;

    private final OutputStream target;
    private final MemoryBudget budget;
    private final MemoryBudget.Charge excess;
    private final long stallNanos;
    private final LongConsumer reportLost;

    // Guarded by this. An entry stays in the queue while it is being written.
    private final Deque<byte[]> queue = new ArrayDeque<>();
    private long held;
    private long unreported;
    private boolean reporting;
    private volatile long movedAt;

    private QueuedOutput(OutputStream target, MemoryBudget budget, Duration stall, LongConsumer reportLost) {
        this.target = target;
        this.budget = budget;
        this.excess = budget.open();
        this.stallNanos = stall.toNanos();
        this.reportLost = reportLost;
    }

    /**
     * @param stall how long a reader may take nothing before it counts as stalled
     * @param reportLost told how many lines were lost, once there is room to say so
     */
    static QueuedOutput start(OutputStream target, MemoryBudget budget, Duration stall, LongConsumer reportLost) {
        QueuedOutput output = new QueuedOutput(target, budget, stall, reportLost);
        startLoop("output-writer", output::writeQueued);
        startLoop("output-watcher", output::shedWhenStalled);
        return output;
    }

    @Override
    public void write(int oneByte) {
        add(new byte[] {(byte) oneByte}, false);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
        add(Arrays.copyOfRange(bytes, offset, offset + length), false);
    }

    synchronized void add(byte[] text, boolean keep) {
        long most = !keep ? BUFFER : 2L * BUFFER + (stalled() ? 0 : budget.capacity());
        if (held + text.length + PER_ENTRY > most) {
            lose(text);
            return;
        }
        if (queue.isEmpty()) {
            movedAt = System.nanoTime();
        }
        queue.add(text);
        hold(text.length + PER_ENTRY);
    }

    /** Waits until all is written, but not for a stalled reader, and no longer than {@code limit}. */
    synchronized void finish(Duration limit) throws InterruptedException {
        long deadline = System.nanoTime() + limit.toNanos();
        while ((!queue.isEmpty() || reporting) && !stalled() && deadline - System.nanoTime() > 0) {
            wait(50);
        }
    }

    private void writeQueued() throws InterruptedException {
        while (true) {
            byte[] text = next();
            boolean written = send(text);
            long lost = sent(text, written);
            if (lost > 0) {
                reportLost.accept(lost);
                reported();
            }
        }
    }

    private synchronized byte[] next() throws InterruptedException {
        while (queue.isEmpty()) {
            wait();
        }
        return queue.element();
    }

    private boolean send(byte[] text) {
        try {
            for (int at = 0; at < text.length; at += STEP) {
                target.write(text, at, Math.min(STEP, text.length - at));
                movedAt = System.nanoTime();
            }
            return true;
        } catch (IOException closedOrFull) {
            movedAt = System.nanoTime();
            return false;
        }
    }

    /** Returns the count of lost lines if now is the time to report it. */
    private synchronized long sent(byte[] text, boolean written) {
        queue.remove();
        hold(-text.length - PER_ENTRY);
        if (!written) {
            lose(text);
        }
        long lost = written && held < BUFFER / 2 ? unreported : 0;
        unreported -= lost;
        reporting = lost > 0;
        return lost;
    }

    private synchronized void reported() {
        reporting = false;
        notifyAll();
    }

    /**
     * Frees the memory budget when the reader stalls. It needs its own thread: the writer is blocked, and with the
     * budget full there may be no further call to {@link #add}.
     */
    private synchronized void shedWhenStalled() throws InterruptedException {
        while (true) {
            while (held > 2L * BUFFER && queue.size() > 1 && stalled()) {
                byte[] newest = queue.removeLast();
                hold(-newest.length - PER_ENTRY);
                lose(newest);
            }
            TimeUnit.NANOSECONDS.timedWait(this, held > 2L * BUFFER ? stallNanos / 4 : Long.MAX_VALUE);
        }
    }

    private boolean stalled() {
        return !queue.isEmpty() && System.nanoTime() - movedAt > stallNanos;
    }

    private void hold(long more) {
        if (Math.max(held, held + more) > 2L * BUFFER) {
            excess.set(Math.max(0, held + more - 2L * BUFFER));
        }
        held += more;
        notifyAll();
    }

    private void lose(byte[] text) {
        long lines =
                IntStream.range(0, text.length).filter(i -> text[i] == '\n').count();
        unreported += lines;
        LostLogLines.add(lines);
    }

    private interface Loop {
        void run() throws InterruptedException;
    }

    private static void startLoop(String name, Loop loop) {
        BackgroundThreads.start(name, () -> {
            try {
                loop.run();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        });
    }
}
