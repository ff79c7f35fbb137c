package io.github.prioritypubsub.internal.sharing;

import java.util.Comparator;
import java.util.Locale;

/**
 * One number of a top-level limit. A limit with both {@code rate_limit} and {@code max_concurrency} is two of these.
 *
 * @param size jobs at once, or messages a second
 */
public record SharedCap(Id id, double size) {
    /** The order in which a queue gets its permits: the smallest cap first, but rates last, as their permits expire. */
    public static final Comparator<SharedCap> IN_ORDER = Comparator.<SharedCap, Measure>comparing(
                    cap -> cap.id().measure())
            .thenComparingDouble(SharedCap::size)
            .thenComparing(cap -> cap.id().name());

    public SharedCap(String name, Measure measure, double size) {
        this(new Id(name, measure), size);
    }

    public record Id(String name, Measure measure) {}

    public enum Measure {
        MAX_CONCURRENCY,
        RATE_LIMIT;

        /** Its key in the config, and its name in the store. */
        public String word() {
            return name().toLowerCase(Locale.ROOT);
        }
    }
}
