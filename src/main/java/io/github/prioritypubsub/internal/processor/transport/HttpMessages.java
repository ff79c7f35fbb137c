package io.github.prioritypubsub.internal.processor.transport;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import okhttp3.Headers;
import okhttp3.HttpUrl;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ContentLengthStrategy;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpHeaders;
import org.apache.hc.core5.http.HttpMessage;
import org.apache.hc.core5.http.HttpResponse;
import org.apache.hc.core5.http.HttpStatus;
import org.apache.hc.core5.http.ParseException;
import org.apache.hc.core5.http.io.entity.EntityTemplate;
import org.apache.hc.core5.http.message.BasicClassicHttpRequest;
import org.apache.hc.core5.http.message.BasicHeader;
import org.apache.hc.core5.http.message.LazyLaxLineParser;
import org.apache.hc.core5.http.message.LineParser;
import org.apache.hc.core5.util.CharArrayBuffer;

/**
 * Turns requests into HttpCore's, and its replies into ours. A reply is read leniently: its status says that the work is
 * done, and refusing it for a sloppy header would have the work done again.
 */
final class HttpMessages {
    static final LineParser LINE_PARSER = new LazyLaxLineParser() {
        @Override
        public Header parseHeader(CharArrayBuffer line) {
            try {
                return super.parseHeader(line);
            } catch (ParseException noName) {
                return new BasicHeader("", "");
            }
        }
    };

    private HttpMessages() {}

    static ClassicHttpRequest request(OutgoingRequest outgoing) {
        ClassicHttpRequest request = new BasicClassicHttpRequest(outgoing.method(), null, null, outgoing.target());
        Headers headers = outgoing.headers();
        if (headers.get(HttpHeaders.HOST) == null) {
            request.addHeader(HttpHeaders.HOST, authority(outgoing.url()));
        }
        for (int i = 0; i < headers.size(); i++) {
            request.addHeader(headers.name(i), headers.value(i));
        }
        // An HTTP/1.0 server closes the connection unless it is asked not to.
        request.addHeader(HttpHeaders.CONNECTION, "Keep-Alive");
        Body body = outgoing.body();
        if (body != null) {
            request.addHeader(HttpHeaders.CONTENT_LENGTH, Long.toString(body.length()));
            request.setEntity(new EntityTemplate(body.length(), null, null, body::writeTo));
        }
        return request;
    }

    static Reply head(HttpResponse response) {
        Headers.Builder headers = new Headers.Builder();
        for (Header header : response.getHeaders()) {
            try {
                headers.addUnsafeNonAscii(
                        header.getName(), new String(header.getValue().getBytes(ISO_8859_1), UTF_8));
            } catch (IllegalArgumentException unreadableName) {
                // No header that matters has such a name.
            }
        }
        return Reply.withoutBody(response.getCode(), headers.build());
    }

    /** After 101 no HTTP follows, so it counts as final. */
    static boolean isInterim(HttpResponse response) {
        return response.getCode() < HttpStatus.SC_OK && response.getCode() != HttpStatus.SC_SWITCHING_PROTOCOLS;
    }

    /** Of a header that is repeated, the last counts. A body of unknown length ends with the connection. */
    static long bodyLength(HttpMessage reply) {
        int status = ((HttpResponse) reply).getCode();
        if (status < HttpStatus.SC_OK || status == HttpStatus.SC_NO_CONTENT || status == HttpStatus.SC_NOT_MODIFIED) {
            return 0;
        }
        Header coding = reply.getLastHeader(HttpHeaders.TRANSFER_ENCODING);
        if (coding != null && coding.getValue().equalsIgnoreCase("chunked")) {
            return ContentLengthStrategy.CHUNKED;
        }
        Header length = reply.getLastHeader(HttpHeaders.CONTENT_LENGTH);
        try {
            long stated = length == null ? -1 : Long.parseLong(length.getValue());
            return stated < 0 ? ContentLengthStrategy.UNDEFINED : stated;
        } catch (NumberFormatException e) {
            return ContentLengthStrategy.UNDEFINED;
        }
    }

    private static String authority(HttpUrl url) {
        String host = HttpUrls.writtenHost(url);
        return url.port() == HttpUrl.defaultPort(url.scheme()) ? host : host + ":" + url.port();
    }
}
