package io.github.prioritypubsub.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.prioritypubsub.internal.config.Wording;
import io.github.prioritypubsub.internal.memory.MemoryBudget;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.time.Duration;
import org.slf4j.LoggerFactory;

/**
 * Standard output and error for a process that must go on whether or not they are read. Commands keep the plain
 * streams, since a result should wait for its reader.
 */
final class DaemonOutput implements AutoCloseable {
    private static final Duration STALL = Duration.ofSeconds(2);
    private static final Duration LONGEST_FINISH = Duration.ofSeconds(3);

    private final QueuedOutput out = queue(FileDescriptor.out, "standard output");
    private final QueuedOutput err = queue(FileDescriptor.err, "the log");

    /** Takes over {@link System#out} and {@link System#err} too, which plug-ins and dying threads write to. */
    DaemonOutput() {
        System.setOut(new PrintStream(out, false, UTF_8));
        System.setErr(new PrintStream(err, false, UTF_8));
    }

    Console console(Console plain) {
        return new Console(plain.in(), System.out, System.err, plain.watched());
    }

    /** Warnings are the last lines to be dropped, because one may be the only trace of a deleted message. */
    void log(String line, boolean warning) {
        err.add(line.getBytes(UTF_8), warning);
    }

    @Override
    public void close() {
        try {
            out.finish(LONGEST_FINISH);
            err.finish(LONGEST_FINISH);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static QueuedOutput queue(FileDescriptor stream, String name) {
        return QueuedOutput.start(
                new FileOutputStream(stream),
                MemoryBudget.PROCESS,
                STALL,
                lost -> LoggerFactory.getLogger(DaemonOutput.class)
                        .error(
                                "Lost {} of {}, because its reader did not take them; check what collects it",
                                Wording.counted(lost, "line"),
                                name));
    }
}
