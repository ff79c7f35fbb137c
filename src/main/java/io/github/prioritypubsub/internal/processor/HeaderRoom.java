package io.github.prioritypubsub.internal.processor;

import io.github.prioritypubsub.internal.processor.transport.OutgoingRequest;
import java.util.function.Consumer;
import okhttp3.Headers;
import org.jspecify.annotations.Nullable;

/**
 * The room that a request has left for optional headers. Common servers refuse more than 8 KiB or 100 lines, and would
 * refuse such a message for ever.
 */
final class HeaderRoom {
    /** With the URL. The rest is left to the headers that frame the request, and those that proxies add. */
    static final int MOST_BYTES = 7680;

    private static final int MOST_LINES = 90;
    private static final int LINE_OVERHEAD = ": \r\n".length();

    private final Headers.Builder headers;
    private final @Nullable HeaderRoom whole;
    private long bytes;
    private int lines;

    private HeaderRoom(Headers.Builder headers, @Nullable HeaderRoom whole, long bytes, int lines) {
        this.headers = headers;
        this.whole = whole;
        this.bytes = bytes;
        this.lines = lines;
    }

    /** {@code request} with whatever {@code optional} adds that fits. */
    static OutgoingRequest fill(OutgoingRequest request, Consumer<HeaderRoom> optional) {
        Headers taken = request.headers();
        Headers.Builder headers = taken.newBuilder();
        optional.accept(new HeaderRoom(
                headers,
                null,
                MOST_BYTES - request.url().toString().length() - taken.byteCount(),
                MOST_LINES - taken.size()));
        return new OutgoingRequest(request.method(), request.url(), headers.build(), request.body());
    }

    /** A part of this room. */
    HeaderRoom atMost(int mostBytes, int mostLines) {
        return new HeaderRoom(headers, this, mostBytes, mostLines);
    }

    /** Whether a header of this many characters could fit, which saves escaping one that cannot. */
    boolean fits(long characters) {
        return lines > 0 && characters + LINE_OVERHEAD <= bytes && (whole == null || whole.fits(characters));
    }

    /** Adds the header, unless it does not fit or its name is taken in any letter case. */
    boolean add(String name, String value) {
        int characters = name.length() + value.length();
        if (!fits(characters) || headers.get(name) != null) {
            return false;
        }
        for (HeaderRoom room = this; room != null; room = room.whole) {
            room.bytes -= characters + LINE_OVERHEAD;
            room.lines--;
        }
        headers.add(name, value);
        return true;
    }

    /** Adds a short header that tells of those left out, also where the room is used up. */
    void addCount(String name, int count) {
        if (headers.get(name) == null) {
            headers.add(name, Integer.toString(count));
        }
    }
}
