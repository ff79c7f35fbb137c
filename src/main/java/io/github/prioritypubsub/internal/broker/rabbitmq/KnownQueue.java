package io.github.prioritypubsub.internal.broker.rabbitmq;

import io.github.prioritypubsub.internal.broker.selfhosted.SelfHostedSettings;
import io.github.prioritypubsub.internal.queue.BackgroundThreads;
import io.github.prioritypubsub.internal.queue.BrokerException;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A source's knowledge of its queue. While it is open it also uses a queue that would expire, as a lasting consumer
 * would, since no receive comes while the queue is paused or waits for higher ones.
 */
final class KnownQueue implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(KnownQueue.class);

    private final SelfHostedSettings settings;
    private final Channels channels;
    private volatile @Nullable QueueProfile profile;
    private volatile boolean stale = true;
    private volatile @Nullable ScheduledExecutorService keepingAlive;

    KnownQueue(SelfHostedSettings settings, Channels channels) {
        this.settings = settings;
        this.channels = channels;
    }

    /** Asks the server if the queue may have changed, and fails if it is one that must not be received from. */
    synchronized QueueProfile current() {
        if (stale) {
            QueueProfile found = QueueProbe.profile(channels, settings);
            Optional<String> refusal = found.refusal();
            if (refusal.isPresent()) {
                throw settings.refused(refusal.get());
            }
            close();
            found.expiry().ifPresent(this::keepAlive);
            profile = found;
            stale = false;
        }
        return last();
    }

    /** Never asks the server. */
    QueueProfile last() {
        return Objects.requireNonNull(profile, "the source is not open");
    }

    /** The queue may have been deleted, and another declared under its name. */
    void doubt() {
        stale = true;
    }

    @Override
    public void close() {
        ScheduledExecutorService running = keepingAlive;
        if (running != null) {
            running.shutdown();
        }
    }

    private void keepAlive(Duration expiry) {
        ScheduledExecutorService timer =
                Executors.newSingleThreadScheduledExecutor(BackgroundThreads.named("rabbitmq-keep-alive"));
        long period = Math.max(10, expiry.toMillis() / 4);
        var unused = timer.scheduleWithFixedDelay(this::use, period, period, TimeUnit.MILLISECONDS);
        keepingAlive = timer;
    }

    private void use() {
        try {
            channels.call(settings, channel -> channel.queueDeclarePassive(settings.name()));
        } catch (BrokerException e) {
            LOG.debug("Could not keep {} from expiring: {}", settings.name(), e.getMessage());
        }
    }
}
