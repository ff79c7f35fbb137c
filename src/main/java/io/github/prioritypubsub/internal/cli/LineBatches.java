package io.github.prioritypubsub.internal.cli;

import io.github.prioritypubsub.internal.config.Wording;
import io.github.prioritypubsub.internal.queue.NoRoomException;
import io.github.prioritypubsub.internal.queue.Outgoing;
import io.github.prioritypubsub.internal.store.StoreLimits;
import java.util.ArrayList;
import java.util.List;

/** Publishes a file's lines in batches, and knows how far it got. */
final class LineBatches {
    /** Up to these sizes, a publisher that enforces a {@code max_length} takes or refuses a batch whole. */
    private static final int MOST = 500;

    private static final int MOST_BYTES = 4 << 20;

    private final Sender sender;
    private final ProgressLine progress;
    private final boolean keyed;
    private final List<Line> waiting = new ArrayList<>();
    private long waitingBytes;
    private long published;
    private long publishedThroughLine;

    private record Line(Outgoing message, long number) {}

    /** If {@code keyed}, each line's idempotency key holds its line number, so a retry must send the whole input. */
    LineBatches(Sender sender, ProgressLine progress, boolean keyed) {
        this.keyed = keyed;
        this.sender = sender;
        this.progress = progress;
    }

    void add(Outgoing message, long lineNumber) {
        waiting.add(new Line(message, lineNumber));
        waitingBytes += StoreLimits.size(message);
        if (waiting.size() == MOST || waitingBytes >= MOST_BYTES) {
            flush();
        }
    }

    void flush() {
        if (!waiting.isEmpty()) {
            publish(waiting);
            waiting.clear();
            waitingBytes = 0;
        }
    }

    long published() {
        return published;
    }

    CommandException stopped(String problem, Exception cause) {
        String cure = keyed ? "send the same input with the same key" : "start from line " + (publishedThroughLine + 1);
        String confirmed = Wording.counted(published, "message") + (published == 1 ? " is" : " are") + " confirmed";
        return new CommandException(problem + ". " + confirmed + "; to go on, " + cure, cause);
    }

    /** Halves a batch that is refused for lack of room, so that the queue is filled up to its {@code max_length}. */
    private void publish(List<Line> batch) {
        try {
            published += sender.send(batch.stream().map(Line::message).toList()).size();
            publishedThroughLine = batch.get(batch.size() - 1).number();
            progress.show(published);
        } catch (NoRoomException e) {
            if (batch.size() == 1) {
                throw e;
            }
            publish(batch.subList(0, batch.size() / 2));
            publish(batch.subList(batch.size() / 2, batch.size()));
        }
    }
}
