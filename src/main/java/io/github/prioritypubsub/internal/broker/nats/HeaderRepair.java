package io.github.prioritypubsub.internal.broker.nats;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.prioritypubsub.internal.broker.selfhosted.OwnHeaders;
import io.github.prioritypubsub.internal.queue.Utf8;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Rewrites the headers that jnats cannot read, on their way in. Other clients send any UTF-8, and jnats drops its
 * connection at the first such header, so one message would stop every queue on the server for good. It also drops a
 * message that the {@link BodyGate} turns away, and leaves in its place an empty one that tells its size.
 */
final class HeaderRepair {
    private static final String CRLF = "\r\n";
    private static final String FIRST_LINE = "NATS/1.0" + CRLF;

    private final InputStream in;
    private final BodyGate gate;
    private ByteBuffer head = ByteBuffer.allocate(0);
    private long payloadLeft;

    HeaderRepair(InputStream in, BodyGate gate) {
        this.gate = gate;
        this.in = new BufferedInputStream(in, 1 << 16);
    }

    /** As {@link InputStream#read(byte[], int, int)}. */
    int read(byte[] into, int offset, int length) throws IOException {
        if (!head.hasRemaining() && payloadLeft == 0) {
            head = ByteBuffer.wrap(nextHead().getBytes(ISO_8859_1));
        }
        if (head.hasRemaining()) {
            int count = Math.min(length, head.remaining());
            head.get(into, offset, count);
            return count;
        }
        int count = payloadLeft == 0 ? -1 : in.read(into, offset, (int) Math.min(length, payloadLeft));
        payloadLeft -= Math.max(0, count);
        return count;
    }

    /** The next protocol line with its headers, a char for each byte; empty at the end of the stream. */
    private String nextHead() throws IOException {
        String line = nextLine();
        if (!line.startsWith("MSG ") && !line.startsWith("HMSG ")) {
            return line;
        }
        // MSG subject sid [reply] size, or HMSG subject sid [reply] header-size total-size
        String[] words = line.strip().split(" +", -1);
        boolean hasHeaders = line.startsWith("HMSG ");
        long total = Long.parseLong(words[words.length - 1]);
        // A stream's message has a reply subject. The others are the server's own, and may carry a status.
        if (words.length < (hasHeaders ? 6 : 5)) {
            payloadLeft = total + CRLF.length();
            return line;
        }
        int headerSize = hasHeaders ? Integer.parseInt(words[words.length - 2]) : 0;
        if (!gate.admits(words[3], total, total - headerSize)) {
            in.skipNBytes(total);
            payloadLeft = CRLF.length();
            return head(words, FIRST_LINE + OwnHeaders.UNREAD + ":" + total + CRLF + CRLF, 0);
        }
        payloadLeft = total - headerSize + CRLF.length();
        return hasHeaders
                ? head(words, readable(new String(in.readNBytes(headerSize), ISO_8859_1)), total - headerSize)
                : line;
    }

    private static String head(String[] words, String headers, long bodySize) {
        return "HMSG " + words[1] + " " + words[2] + " " + words[3] + " " + headers.length() + " "
                + (headers.length() + bodySize) + CRLF + headers;
    }

    private String nextLine() throws IOException {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        for (int next = in.read(); next >= 0; next = in.read()) {
            line.write(next);
            if (next == '\n') {
                return line.toString(ISO_8859_1);
            }
        }
        return "";
    }

    private static String readable(String headers) {
        StringBuilder kept = new StringBuilder(FIRST_LINE);
        Map<String, String> awkward = new HashMap<>();
        Map<String, String> binary = new HashMap<>();
        valuesByName(headers).forEach((rawName, values) -> {
            if (values.stream().allMatch(value -> NatsHeaders.fits(rawName, value))) {
                values.forEach(value -> append(kept, rawName, value));
                return;
            }
            String name = Utf8.name(rawName.getBytes(ISO_8859_1));
            byte[] value = String.join(", ", values).getBytes(ISO_8859_1);
            if (Utf8.isValid(value)) {
                awkward.put(name, new String(value, UTF_8));
            } else {
                awkward.put(name, Base64.getEncoder().encodeToString(value));
                binary.put(name, Utf8.BINARY);
            }
        });
        if (!awkward.isEmpty()) {
            append(kept, OwnHeaders.PACKED, NatsHeaders.pack(awkward));
        }
        if (!binary.isEmpty()) {
            append(kept, OwnHeaders.BINARY, NatsHeaders.pack(binary));
        }
        return kept.append(CRLF).toString();
    }

    /** Leaves out the headers that only this class may write. */
    private static Map<String, List<String>> valuesByName(String headers) {
        Map<String, List<String>> values = new LinkedHashMap<>();
        headers.lines().skip(1).forEach(line -> {
            int colon = line.indexOf(':');
            if (colon > 0) {
                values.computeIfAbsent(line.substring(0, colon), name -> new ArrayList<>())
                        .add(line.substring(colon + 1).strip());
            }
        });
        values.remove(OwnHeaders.UNREAD);
        values.remove(OwnHeaders.BINARY);
        return values;
    }

    private static void append(StringBuilder headers, String name, String value) {
        headers.append(name).append(':').append(value).append(CRLF);
    }
}
