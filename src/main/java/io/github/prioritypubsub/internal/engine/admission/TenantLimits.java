package io.github.prioritypubsub.internal.engine.admission;

import static java.util.Objects.requireNonNull;

import io.github.prioritypubsub.internal.engine.step.Step;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;

/** The {@code max_concurrency} and {@code rate_limit} of each tenant of one queue. Idle tenants take no memory. */
public final class TenantLimits {
    /** Past this many tenants that only wait out their rate, the oldest is forgotten, and may start early once. */
    private static final int MOST_PACED = 50_000;

    private final Map<String, Usage> running = new HashMap<>();

    /** Tenants with no job whose rate may still bind, the longest idle first. */
    private final Map<String, Usage> paced = new LinkedHashMap<>();

    private int maxConcurrency = Integer.MAX_VALUE;
    private double rateLimit = Double.POSITIVE_INFINITY;

    private static final class Usage {
        final Pace pace = new Pace();
        int jobs;
    }

    public void set(int maxConcurrency, double rateLimit) {
        this.maxConcurrency = maxConcurrency;
        this.rateLimit = rateLimit;
    }

    /** How many of the tenant's messages may start now. */
    public int room(String tenant, Step step) {
        Usage usage = running.getOrDefault(tenant, paced.get(tenant));
        int room = maxConcurrency - (usage == null ? 0 : usage.jobs);
        if (room <= 0 || Double.isInfinite(rateLimit)) {
            return Math.max(0, room);
        }
        return usage == null || step.dueOrWakeAt(usage.pace.nextAt(rateLimit)) ? 1 : 0;
    }

    public void started(String tenant, long now) {
        Usage usage =
                running.computeIfAbsent(tenant, name -> Objects.requireNonNullElseGet(paced.remove(name), Usage::new));
        usage.jobs++;
        usage.pace.started(1, rateLimit, now);
    }

    public void ended(String tenant, long now) {
        Usage usage = requireNonNull(running.get(tenant));
        if (--usage.jobs == 0) {
            running.remove(tenant);
            paced.put(tenant, usage);
        }
        for (Iterator<Usage> oldest = paced.values().iterator(); oldest.hasNext(); ) {
            if (oldest.next().pace.nextAt(rateLimit) > now && paced.size() <= MOST_PACED) {
                break;
            }
            oldest.remove();
        }
    }

    /** How many tenants it keeps state for. */
    public int size() {
        return running.size() + paced.size();
    }
}
