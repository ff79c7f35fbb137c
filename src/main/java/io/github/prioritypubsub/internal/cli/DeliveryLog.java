package io.github.prioritypubsub.internal.cli;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import io.github.prioritypubsub.api.Message;
import io.github.prioritypubsub.internal.engine.Pipeline;
import io.github.prioritypubsub.internal.engine.runtime.Observer;
import io.github.prioritypubsub.internal.job.JobResult;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Locale;
import org.slf4j.LoggerFactory;
import org.slf4j.spi.LoggingEventBuilder;

/** {@code --log-deliveries}: one line for each attempt. */
final class DeliveryLog implements Observer {
    private final Logger log = (Logger) LoggerFactory.getLogger(DeliveryLog.class);

    DeliveryLog() {
        // The user asked for these lines, so --log-level does not hide them.
        log.setLevel(Level.INFO);
    }

    @Override
    public void finished(Pipeline pipeline, Message message, JobResult result, Duration took) {
        LoggingEventBuilder line = log.atInfo()
                .addKeyValue("queue", pipeline.name())
                .addKeyValue("id", message.id())
                .addKeyValue("attempt", message.attempt())
                .addKeyValue("outcome", outcome(result));
        if (result.status() != JobResult.NO_STATUS) {
            line = line.addKeyValue("status", result.status());
        }
        line.addKeyValue("seconds", BigDecimal.valueOf(took.toMillis(), 3)).log("Delivery");
    }

    private static String outcome(JobResult result) {
        return result.outcome().equals(JobResult.CANCELLED.outcome())
                ? "cancelled"
                : result.outcome().getClass().getSimpleName().toLowerCase(Locale.ROOT);
    }
}
