package io.github.prioritypubsub.internal.server.status;

import java.time.Duration;

/** How often a broker is asked for its counts, and how old a count may be and still be shown. */
enum Freshness {
    /** A person is looking. */
    LIVE(Duration.ofSeconds(2), Duration.ofSeconds(10), Duration.ofSeconds(10)),
    /** Scrapes go on all day, and anyone who reaches the port can make them. */
    SCRAPE(Duration.ofSeconds(30), Duration.ofSeconds(60), Duration.ofMinutes(2));

    private final Duration rest;
    private final Duration billedRest;
    private final Duration grace;

    Freshness(Duration rest, Duration billedRest, Duration grace) {
        this.rest = rest;
        this.billedRest = billedRest;
        this.grace = grace;
    }

    Sampled.Cadence of(String broker) {
        return new Sampled.Cadence(broker.equals("aws_sqs") ? billedRest : rest, grace);
    }
}
