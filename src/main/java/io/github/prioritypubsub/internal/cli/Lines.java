package io.github.prioritypubsub.internal.cli;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Splits a stream into lines of bytes, so that nothing is decoded and changed. Blank lines are left out. */
final class Lines {
    private static final byte[] UTF_8_MARK = {(byte) 0xEF, (byte) 0xBB, (byte) 0xBF};

    private final InputStream in;
    private final int longest;
    private final Runnable beforeWaiting;
    private final byte[] chunk = new byte[64 * 1024];
    private int position;
    private int end;
    private long number;

    /** {@code beforeWaiting} runs whenever reading on may mean waiting for whoever writes the stream. */
    Lines(InputStream in, int longest, Runnable beforeWaiting) {
        this.in = in;
        this.longest = longest;
        this.beforeWaiting = beforeWaiting;
    }

    /** The next line without its LF or CRLF, or null at the end. */
    byte @Nullable [] next() throws IOException {
        byte[] line;
        do {
            line = read();
        } while (line != null && isBlank(line));
        return line;
    }

    /** The number of the line last read, from 1. */
    long number() {
        return number;
    }

    private byte @Nullable [] read() throws IOException {
        if (!fill()) {
            return null;
        }
        number++;
        // In parts, since a buffer that doubles would hold a long line up to four times.
        List<byte[]> parts = new ArrayList<>();
        int size = 0;
        while (fill()) {
            int from = position;
            while (position < end && chunk[position] != '\n') {
                position++;
            }
            parts.add(Arrays.copyOfRange(chunk, from, position));
            size += position - from;
            if (size > longest + UTF_8_MARK.length + 1) {
                throw new CommandException(
                        "line " + number + " is longer than " + (longest >> 20) + " MiB, the most for a message");
            }
            if (position < end) {
                position++;
                break;
            }
        }
        ByteBuffer line = ByteBuffer.allocate(size);
        parts.forEach(line::put);
        parts.clear();
        return trimmed(line.array());
    }

    private byte[] trimmed(byte[] line) {
        int from = 0;
        if (number == 1 && line.length >= 2 && isUtf16Mark(line[0]) && isUtf16Mark(line[1])) {
            throw new CommandException("the input is UTF-16; save it as UTF-8");
        } else if (number == 1 && line.length >= 3 && Arrays.equals(line, 0, 3, UTF_8_MARK, 0, 3)) {
            from = UTF_8_MARK.length;
        }
        int to = line.length > from && line[line.length - 1] == '\r' ? line.length - 1 : line.length;
        return to - from == line.length ? line : Arrays.copyOfRange(line, from, to);
    }

    private boolean fill() throws IOException {
        if (position == end) {
            if (in.available() == 0) {
                beforeWaiting.run();
            }
            position = 0;
            end = Math.max(0, in.read(chunk));
        }
        return position < end;
    }

    private static boolean isBlank(byte[] line) {
        return IntStream.range(0, line.length).allMatch(i -> line[i] == ' ' || line[i] == '\t');
    }

    /** The two bytes of that mark come in either order, and neither occurs in UTF-8. */
    private static boolean isUtf16Mark(byte b) {
        return b == (byte) 0xFE || b == (byte) 0xFF;
    }
}
