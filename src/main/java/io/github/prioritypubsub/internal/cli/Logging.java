package io.github.prioritypubsub.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.UnsynchronizedAppenderBase;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;
import java.util.logging.LogManager;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sets up Logback in code. Parsing XML would slow every start, and a config file in the jar would also apply to
 * programs that embed the daemon.
 */
public final class Logging {
    /**
     * Libraries that are silenced, because they log URLs, headers, bodies and a stack trace for each retry. Their
     * failures reach us as exceptions.
     */
    private static final List<String> LIBRARIES = List.of(
            "software.amazon",
            "org.apache",
            "io.grpc",
            "com.google",
            "okhttp3",
            "redis.clients",
            "com.rabbitmq",
            "io.nats",
            "com.zaxxer",
            "org.postgresql",
            "org.sqlite",
            "org.eclipse.jetty",
            "io.javalin",
            "sun",
            "jdk");

    enum Threshold {
        DEBUG,
        INFO,
        WARN,
        ERROR
    }

    enum Format {
        TEXT,
        JSON
    }

    /** Where lines go. {@code warning} is true for errors too. */
    interface Sink {
        void write(String line, boolean warning);
    }

    /** Called by {@code java.util.logging} if a library starts it, to send its records here too. */
    public Logging() throws IOException {
        LogManager.getLogManager()
                .readConfiguration(
                        new ByteArrayInputStream("handlers=org.slf4j.bridge.SLF4JBridgeHandler".getBytes(UTF_8)));
    }

    static void configure(Threshold threshold, Format format, Sink sink) {
        System.setProperty("java.util.logging.config.class", Logging.class.getName());
        LoggerContext context = (LoggerContext) LoggerFactory.getILoggerFactory();
        context.reset();
        LogLine line = new LogLine(threshold == Threshold.DEBUG);
        UnsynchronizedAppenderBase<ILoggingEvent> appender = new UnsynchronizedAppenderBase<>() {
            @Override
            protected void append(ILoggingEvent event) {
                sink.write(
                        (format == Format.JSON ? line.json(event) : line.text(event)) + "\n",
                        event.getLevel().isGreaterOrEqual(Level.WARN));
            }
        };
        appender.setContext(context);
        appender.start();
        ch.qos.logback.classic.Logger root = context.getLogger(Logger.ROOT_LOGGER_NAME);
        root.addAppender(appender);

        // Debug is for our own code only: a library that a plug-in brings may log wire data there.
        Level level = Level.toLevel(threshold.name());
        root.setLevel(threshold == Threshold.DEBUG ? Level.INFO : level);
        context.getLogger("io.github.prioritypubsub").setLevel(level);
        LIBRARIES.forEach(library -> context.getLogger(library).setLevel(Level.OFF));
    }
}
