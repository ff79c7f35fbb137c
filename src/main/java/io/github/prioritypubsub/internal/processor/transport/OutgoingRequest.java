package io.github.prioritypubsub.internal.processor.transport;

import io.github.prioritypubsub.internal.config.Urls;
import java.util.Map;
import okhttp3.Headers;
import okhttp3.HttpUrl;
import org.jspecify.annotations.Nullable;

/** What is sent, apart from the headers that frame it. */
public record OutgoingRequest(
        String method,
        HttpUrl url,
        Headers headers,
        @Nullable Body body) {
    /** Replies are never inflated, since they could be made to grow without end. So they are asked for as they are. */
    public static final Headers COMMON_HEADERS =
            Headers.of("User-Agent", "priority-pubsub", "Accept-Encoding", "identity");

    public OutgoingRequest at(HttpUrl other) {
        return new OutgoingRequest(method, other, headers, body);
    }

    /** Each replaces any header of its name. */
    public OutgoingRequest with(Map<String, String> more) {
        if (more.isEmpty()) {
            return this;
        }
        Headers.Builder all = headers.newBuilder();
        more.forEach(all::set);
        return new OutgoingRequest(method, url, all.build(), body);
    }

    /** The path and the query, as in the request line. */
    public String target() {
        return url.encodedPath() + (url.encodedQuery() == null ? "" : "?" + url.encodedQuery());
    }

    /** Leaves out all that can be secret. */
    @Override
    public String toString() {
        return method + " " + Urls.masked(url.toString());
    }
}
