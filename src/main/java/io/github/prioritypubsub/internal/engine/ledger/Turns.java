package io.github.prioritypubsub.internal.engine.ledger;

import static java.util.Objects.requireNonNull;

import io.github.prioritypubsub.internal.engine.step.Step;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/** The buffered messages that wait only for a slot or their tenant's limits, in one line for each tenant. */
final class Turns {
    private final Map<Tenant, TenantLine> lines = new HashMap<>();
    private final Rota rota = new Rota();
    private int size;
    private int limitedLines;
    private int withinLimits;

    void add(HeldMessage held) {
        TenantLine line = lines.get(held.tenant());
        if (line == null) {
            line = rota.join(held.tenant());
            lines.put(line.tenant, line);
            limitedLines += line.tenant.limited() ? 1 : 0;
        }
        line.messages.add(held);
        size++;
    }

    boolean remove(HeldMessage held) {
        TenantLine line = lines.get(held.tenant());
        if (line == null || !line.messages.remove(held)) {
            return false;
        }
        size--;
        if (line.messages.isEmpty()) {
            lines.remove(line.tenant);
            rota.leave(line);
            limitedLines -= line.tenant.limited() ? 1 : 0;
        }
        return true;
    }

    /** Asks each tenant's limits how many of its messages may start. Call it before {@link #ready} or {@link #next}. */
    void checkLimits(Step step) {
        if (limitedLines > 0) {
            withinLimits = 0;
            for (TenantLine line : rota.lines()) {
                line.room = line.tenant.room(step);
                withinLimits += Math.min(line.room, line.messages.size());
            }
        }
    }

    /** How many could start now. */
    int ready() {
        return limitedLines > 0 ? Math.min(size, withinLimits) : size;
    }

    /** The message whose turn it is. */
    Optional<HeldMessage> next() {
        for (TenantLine line : rota.lines()) {
            if (line.room > 0) {
                return Optional.of(line.messages.first());
            }
        }
        return Optional.empty();
    }

    /** Removes the message that {@link #next} gave, and charges its tenant a turn. */
    void take(HeldMessage held) {
        rota.charge(requireNonNull(lines.get(held.tenant())));
        remove(held);
    }

    /** The messages that have waited here since {@code time} or longer. */
    List<HeldMessage> readySince(long time, boolean evenLimited) {
        return rota.lines().stream()
                .filter(line -> evenLimited || !line.tenant.limited())
                .flatMap(line -> line.messages.stream().takeWhile(held -> held.readyAt <= time))
                .toList();
    }

    /** The names of the tenants that have {@code count} or more messages waiting for their limits. */
    Set<String> heldBackWith(int count) {
        return limitedLines == 0 ? Set.of() : names(line -> line.messages.size() - line.room >= count);
    }

    /** The names of all the tenants here, or none if there are {@code tooMany}. */
    Set<String> fewerThan(int tooMany) {
        return lines.size() < tooMany ? names(line -> true) : Set.of();
    }

    /**
     * Up to {@code most} of the youngest messages of the tenant that is furthest above its share of {@code kept}.
     * Those that cannot be moved, such as messages of ordered groups, are left out.
     */
    List<HeldMessage> excess(int kept, int most) {
        double weights =
                rota.lines().stream().mapToDouble(line -> line.tenant.weight()).sum();
        ToDoubleFunction<TenantLine> aboveShare =
                line -> line.messages.size() - Math.max(1, kept * line.tenant.weight() / weights);
        return rota.lines().stream()
                .filter(line -> aboveShare.applyAsDouble(line) >= 1
                        && line.messages.stream().anyMatch(HeldMessage::movable))
                .max(Comparator.comparingDouble(aboveShare))
                .map(line -> line.messages.descendingSet().stream()
                        .filter(HeldMessage::movable)
                        .limit((long) Math.min(most, aboveShare.applyAsDouble(line)))
                        .sorted(TenantLine.BY_PLACE)
                        .toList())
                .orElse(List.of());
    }

    int size() {
        return size;
    }

    private Set<String> names(Predicate<TenantLine> which) {
        return rota.lines().stream()
                .filter(which)
                .map(line -> line.tenant.name())
                .collect(Collectors.toUnmodifiableSet());
    }
}
