package io.github.prioritypubsub.internal.processor.transport;

import io.github.prioritypubsub.internal.config.Value;
import okhttp3.HttpUrl;

/** Reads the URLs of a config, and their parts. */
public final class HttpUrls {
    private HttpUrls() {}

    public static HttpUrl read(Value value) {
        String text = value.url();
        HttpUrl url = HttpUrl.parse(text);
        if (url == null || !text.contains("://")) {
            throw value.error(
                    "expected a URL that starts with http:// or https://, such as \"http://localhost:8080/jobs\"");
        }
        return url;
    }

    /** The host as a URL or a {@code Host} header writes it, with brackets around an IPv6 address. */
    public static String writtenHost(HttpUrl url) {
        return url.host().contains(":") ? "[" + url.host() + "]" : url.host();
    }

    public static boolean hasLogin(HttpUrl url) {
        return !url.username().isEmpty() || !url.password().isEmpty();
    }
}
