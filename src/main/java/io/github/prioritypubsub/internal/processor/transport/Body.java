package io.github.prioritypubsub.internal.processor.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Enumeration;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A request's body. Its content is encoded piece by piece as it is read, so that a large message is never copied. */
public final class Body {
    /**
     * A multiple of three, so that base64 pads only the last piece. Small, because each thread keeps a native buffer as
     * large as its largest write.
     */
    private static final int PIECE = 3 * 16 * 1024;

    /** By byte; null for one that stands for itself. */
    private static final byte[] @Nullable [] ESCAPES = IntStream.range(0, 256)
            .mapToObj(each -> escape((byte) each))
            .map(escape -> escape == null ? null : escape.getBytes(UTF_8))
            .toArray(byte[][]::new);

    private static final Span QUOTE = new Span(new byte[] {'"'}, Encoding.NONE);

    public enum Encoding {
        NONE,
        /** A JSON string of base64. */
        BASE64,
        /** A JSON string. The content must be UTF-8. */
        JSON_STRING
    }

    private final List<Span> spans;
    private final long length;

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Span(byte[] content, Encoding encoding) {}

    private Body(List<Span> spans, long length) {
        this.spans = spans;
        this.length = length;
    }

    public static Body of(byte[] bytes) {
        return of(bytes, Encoding.NONE);
    }

    public static Body of(byte[] content, Encoding encoding) {
        long length = encodedLength(content, encoding);
        if (encoding == Encoding.NONE) {
            return new Body(List.of(new Span(content, encoding)), length);
        }
        // Most text needs no escape, and is then sent as it lies.
        Span inside = new Span(content, length == content.length ? Encoding.NONE : encoding);
        return new Body(List.of(QUOTE, inside, QUOTE), length + 2);
    }

    public static Body join(List<Body> parts) {
        List<Span> spans = new ArrayList<>();
        long length = 0;
        for (Body part : parts) {
            spans.addAll(part.spans);
            length += part.length;
        }
        return new Body(spans, length);
    }

    public long length() {
        return length;
    }

    /** Starts from the beginning each time. It holds nothing that needs closing. */
    public InputStream open() {
        return new SequenceInputStream(new Pieces());
    }

    void writeTo(OutputStream out) throws IOException {
        for (Pieces pieces = new Pieces(); pieces.hasMoreElements(); ) {
            pieces.nextElement().transferTo(out);
        }
    }

    private static long encodedLength(byte[] content, Encoding encoding) {
        return switch (encoding) {
            case NONE -> content.length;
            case BASE64 -> (content.length + 2L) / 3 * 4;
            case JSON_STRING -> escapedLength(content);
        };
    }

    private static long escapedLength(byte[] text) {
        long length = 0;
        for (byte each : text) {
            byte[] escape = ESCAPES[each & 0xFF];
            length += escape == null ? 1 : escape.length;
        }
        return length;
    }

    private static byte[] escaped(byte[] text) {
        ByteBuffer escaped = ByteBuffer.allocate((int) escapedLength(text));
        for (byte each : text) {
            byte[] escape = ESCAPES[each & 0xFF];
            if (escape == null) {
                escaped.put(each);
            } else {
                escaped.put(escape);
            }
        }
        return escaped.array();
    }

    /** JSON escapes only ASCII, so a piece may end inside a longer character. */
    private static @Nullable String escape(byte character) {
        return switch (character) {
            case '"' -> "\\\"";
            case '\\' -> "\\\\";
            case '\n' -> "\\n";
            case '\r' -> "\\r";
            case '\t' -> "\\t";
            default ->
                character >= 0 && character < ' ' ? "\\u00" + HexFormat.of().toHexDigits(character) : null;
        };
    }

    @SuppressWarnings("JdkObsolete") // SequenceInputStream takes nothing newer.
    private final class Pieces implements Enumeration<InputStream> {
        private int next;
        private int start;

        @Override
        public boolean hasMoreElements() {
            return next < spans.size();
        }

        @Override
        public InputStream nextElement() {
            Span span = spans.get(next);
            byte[] content = span.content();
            int from = start;
            int length = Math.min(PIECE, content.length - from);
            start += length;
            if (start == content.length) {
                next++;
                start = 0;
            }
            if (span.encoding() == Encoding.NONE) {
                return new ByteArrayInputStream(content, from, length);
            }
            byte[] piece = Arrays.copyOfRange(content, from, from + length);
            return new ByteArrayInputStream(
                    span.encoding() == Encoding.BASE64 ? Base64.getEncoder().encode(piece) : escaped(piece));
        }
    }
}
