package io.github.prioritypubsub.internal.server.diagnosis;

import java.util.Locale;

/** What can be wrong with a queue. Of several that apply, the first is the one reported. */
public enum Problem {
    STOPPING(Severity.WARNING),
    PAUSED(Severity.WARNING),
    BROKER_ERROR(Severity.CRITICAL),
    STORE_AWAY(Severity.CRITICAL),
    SUBSCRIBER_DOWN(Severity.CRITICAL),
    BREAKER_OPEN(Severity.CRITICAL),
    STARTING(Severity.OK),
    FAILING(Severity.CRITICAL),
    SUBSCRIBER_BUSY(Severity.WARNING),
    SUBSCRIBER_STALLED(Severity.WARNING),
    LATE(Severity.WARNING),
    OVERSIZED(Severity.WARNING),
    /** Work may be late: the queue is not being read, and its broker tells no backlog. */
    UNREAD(Severity.WARNING),
    NONE(Severity.OK);

    enum Severity {
        CRITICAL,
        WARNING,
        OK
    }

    private final Severity severity;

    Problem(Severity severity) {
        this.severity = severity;
    }

    Severity severity() {
        return severity;
    }

    /** Whether it can come and go by itself from one moment to the next. */
    boolean wavers() {
        return severity != Severity.OK && this != PAUSED && this != STOPPING;
    }

    /** Its name in status and metrics. */
    public String word() {
        return name().toLowerCase(Locale.ROOT);
    }
}
