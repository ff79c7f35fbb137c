package io.github.prioritypubsub.internal.queue;

import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How one receive should take turns among a queue's tenants. A source that cannot tell tenants apart ignores it.
 *
 * @param key the attribute that names the tenant; null for no round
 * @param weights a tenant that is not listed has 1
 * @param passedOver tenants of which the caller needs no more for now
 * @param scout whether the receive only looks for tenants of which the caller holds no message. It then uses up no
 *     tenant's turn, and takes no message while one of a higher priority waits.
 */
public record TenantRound(@Nullable String key, Map<String, Double> weights, Set<String> passedOver, boolean scout) {
    public static final TenantRound NONE = new TenantRound(null, Map.of(), Set.of(), false);
}
