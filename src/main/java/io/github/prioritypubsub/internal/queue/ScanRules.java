package io.github.prioritypubsub.internal.queue;

import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What a reader of dead letters must know of their target. It looks by receiving, and releases what is to stay.
 *
 * @param releaseRisk why such a release could make the broker drop a message, and what to change; null if it cannot.
 *     With a risk, every look and every action on some of the letters is refused with this text. A redrive or purge
 *     that takes every message as it comes goes ahead, since it releases none.
 * @param madeUpId whether the source invented an id because the message had none. It may differ on the next receive.
 * @param receiptsKeepBodies whether a receipt holds its message's body in memory
 */
public record ScanRules(@Nullable String releaseRisk, Predicate<String> madeUpId, boolean receiptsKeepBodies) {
    public static final ScanRules USUAL = new ScanRules(null, id -> false, false);
}
