package io.github.prioritypubsub.internal.processor.transport;

import static java.util.Objects.requireNonNull;

import java.io.EOFException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.ProtocolException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import okhttp3.HttpUrl;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.ContentLengthStrategy;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.MessageConstraintException;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.impl.io.DefaultBHttpClientConnection;
import org.apache.hc.core5.http.impl.io.DefaultHttpResponseParserFactory;
import org.apache.hc.core5.http.impl.io.SocketHolder;
import org.apache.hc.core5.http.io.SessionInputBuffer;
import org.apache.hc.core5.io.Closer;
import org.jspecify.annotations.Nullable;

/**
 * One HTTP/1.1 connection, on HttpCore. A full client would resend requests and follow redirects, which repeats or loses
 * messages, and takes twice the CPU. One thread uses it at a time, but any may call {@link #abort}.
 */
final class HttpConnection extends DefaultBHttpClientConnection {
    /** The status line and the headers, with any interim replies before them. */
    private static final int LONGEST_HEAD = 256 * 1024;

    /** Leaves room for the framing of chunks. */
    private static final long LONGEST_REPLY = 2L * BodyWanted.LONGEST_BODY;

    private static final Http1Config LIMITS = Http1Config.custom()
            // Small, because each connection keeps one for each direction.
            .setBufferSize(2048)
            .setMaxLineLength(LONGEST_HEAD)
            .setMaxHeaderCount(1024)
            .build();

    private final Dialler dialler = new Dialler();
    private final @Nullable ClientTls tls;
    private @Nullable SessionInputBuffer unread;
    private long received;
    private long mostReceived;
    private boolean bodyEndsWithConnection;

    /** {@code tls} is null for a plain server. */
    HttpConnection(@Nullable ClientTls tls) {
        super(
                LIMITS,
                null,
                null,
                HttpMessages::bodyLength,
                null,
                null,
                new DefaultHttpResponseParserFactory(LIMITS, HttpMessages.LINE_PARSER, null));
        this.tls = tls;
    }

    @Nullable
    ClientTls tls() {
        return tls;
    }

    void connect(HttpUrl url) throws IOException {
        bind(new SocketHolder(dialler.dial(url, tls)) {
            @Override
            protected InputStream getInputStream(Socket socket) throws IOException {
                return new Meter(socket.getInputStream());
            }
        });
    }

    /** Whether an idle connection is still open and silent after {@code wait}. */
    boolean staysOpen(Duration wait) {
        Socket socket = requireNonNull(getSocketHolder()).getSocket();
        try {
            socket.setSoTimeout((int) wait.toMillis());
            try {
                // The end of the stream and a byte that nobody asked for both make it useless.
                socket.getInputStream().read();
                return false;
            } catch (SocketTimeoutException silent) {
                socket.setSoTimeout(0);
                return true;
            }
        } catch (IOException resetOrAlert) {
            return false;
        }
    }

    void write(ClassicHttpRequest request) throws IOException {
        received = 0;
        mostReceived = LONGEST_HEAD;
        bodyEndsWithConnection = false;
        try {
            sendRequestHeader(request);
            sendRequestEntity(request);
            flush();
        } catch (HttpException e) {
            throw new IllegalArgumentException("not a valid request", e);
        }
    }

    /**
     * Waits for the status and headers of the final reply.
     *
     * @throws ProtocolException if the reply is not HTTP
     */
    ClassicHttpResponse read() throws IOException {
        try {
            ClassicHttpResponse response;
            do {
                response = receiveResponseHeader();
            } while (HttpMessages.isInterim(response));
            mostReceived = LONGEST_REPLY;
            receiveResponseEntity(response);
            return response;
        } catch (HttpException | MessageConstraintException | IllegalArgumentException e) {
            throw new ProtocolException(e.getMessage());
        }
    }

    /** Whether any byte has come since the latest request. */
    boolean replyBegan() {
        return received > 0;
    }

    /** Once a reply has been read to its end, such bytes would pass for the reply to the next request. */
    boolean hasUnreadBytes() {
        return unread != null && unread.length() > 0;
    }

    /** Closes it without blocking. */
    void abort() {
        dialler.hangUp();
    }

    /** Closes an idle connection, with TLS's notice to the server. */
    void retire() {
        Closer.closeQuietly(this);
    }

    @Override
    protected InputStream createContentInputStream(long length, SessionInputBuffer buffer, InputStream in) {
        unread = buffer;
        bodyEndsWithConnection = length == ContentLengthStrategy.UNDEFINED;
        InputStream body = super.createContentInputStream(length, buffer, in);
        return length == ContentLengthStrategy.CHUNKED ? new CheckedChunks(body) : body;
    }

    /** HttpCore lets a negative chunk size through, and then fails with an unchecked exception. */
    private static final class CheckedChunks extends FilterInputStream {
        CheckedChunks(InputStream in) {
            super(in);
        }

        @Override
        public int read(byte[] into, int offset, int length) throws IOException {
            try {
                return in.read(into, offset, length);
            } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
                throw new ProtocolException("a chunk's size is not valid");
            }
        }
    }

    /** Counts and caps the bytes of a reply, so that an endless one cannot fill the heap or hold a slot. */
    private final class Meter extends FilterInputStream {
        Meter(InputStream in) {
            super(in);
        }

        @Override
        public int read(byte[] into, int offset, int length) throws IOException {
            if (received > mostReceived) {
                throw new ProtocolException("the reply is too long");
            }
            int count = in.read(into, offset, length);
            if (count < 0 && !bodyEndsWithConnection) {
                // HttpCore would take this for the end of the headers or of the last chunk.
                throw new EOFException("the reply is cut off");
            }
            received += Math.max(0, count);
            return count;
        }
    }
}
