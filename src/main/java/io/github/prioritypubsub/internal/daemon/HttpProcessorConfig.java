package io.github.prioritypubsub.internal.daemon;

import io.github.prioritypubsub.internal.config.Urls;
import io.github.prioritypubsub.internal.job.CallbackAddress;
import io.github.prioritypubsub.internal.job.Subscriber;
import io.github.prioritypubsub.internal.processor.HttpProcessor;
import io.github.prioritypubsub.internal.processor.HttpSettings;
import io.github.prioritypubsub.internal.queue.Clients;
import java.util.List;
import okhttp3.HttpUrl;

/** A {@code processor} section of the type {@code http}. */
record HttpProcessorConfig(HttpSettings settings) implements ProcessorConfig {
    @Override
    public Subscriber create(Clients clients, boolean hasDeadLetterTarget) {
        CallbackAddress callbacks = CallbackAddress.shared(clients);
        HttpProcessor http = clients.shared(
                HttpProcessor.class,
                List.of(settings, hasDeadLetterTarget),
                () -> new HttpProcessor(settings, hasDeadLetterTarget, callbacks));
        return new Subscriber(
                name(),
                new Subscriber.Sharing(health(), settings.url()),
                http,
                http::probe,
                settings.hasBreaker(),
                settings.shape());
    }

    @Override
    public boolean speaksDapr() {
        return settings.protocol().equals("dapr");
    }

    @Override
    public boolean speaksSqsd() {
        return settings.protocol().equals("sqsd");
    }

    @Override
    public boolean isAsync() {
        return settings.async().isPresent();
    }

    /**
     * The key for {@link Subscriber.Sharing#health}: all that a probe's answer depends on. Paths on one server share
     * it, unless they have different health checks.
     */
    private Object health() {
        HttpUrl url = settings.url();
        Object check = settings.healthUrl() == null ? "connect" : List.of(settings.healthUrl(), settings.headers());
        return List.of(url.scheme(), url.host(), url.port(), check, settings.tls(), settings.auth());
    }

    private String name() {
        HttpUrl url = settings.url();
        HttpUrl health = settings.healthUrl();
        String host = url.host().contains(":") ? "[" + url.host() + "]" : url.host();
        return url.scheme() + "://" + host + ":" + url.port()
                + (health == null ? "" : " (checked at " + Urls.masked(health.toString()) + ")");
    }
}
