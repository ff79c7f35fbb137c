package io.github.prioritypubsub.internal.daemon;

import io.github.prioritypubsub.api.Processor;
import io.github.prioritypubsub.internal.config.Section;
import io.github.prioritypubsub.internal.job.Subscriber;
import io.github.prioritypubsub.internal.processor.HttpSettings;
import io.github.prioritypubsub.internal.queue.Clients;

/** The {@code processor} section. Queues with equal settings share one processor. */
@FunctionalInterface
public interface ProcessorConfig {
    String HTTP = "http";

    Subscriber create(Clients clients, boolean hasDeadLetterTarget);

    /** Whether the subscriber expects Dapr's sidecar. */
    default boolean speaksDapr() {
        return false;
    }

    /** Whether the subscriber expects Elastic Beanstalk's sqsd. */
    default boolean speaksSqsd() {
        return false;
    }

    /** Whether the subscriber ends its jobs by calling the server. */
    default boolean isAsync() {
        return false;
    }

    static ProcessorConfig read(Section section) {
        Plugins<Processor> plugins = Plugins.of(Processor.Factory.class, section);
        String type = section.type(HTTP, plugins.namesAfter(HTTP));
        if (type.equals(HTTP)) {
            return new HttpProcessorConfig(section.required("config").object(HttpSettings::read));
        }
        ComponentFactory<Processor> plugin = plugins.read(type);
        return (clients, hasDeadLetterTarget) -> Subscriber.of(type, plugin.create(clients));
    }
}
