package io.github.prioritypubsub.api;

import java.util.Map;

/**
 * A named maker of pollers, transformers or processors, found by {@link java.util.ServiceLoader} as a
 * {@link Poller.Factory}, {@link Transformer.Factory} or {@link Processor.Factory}.
 */
public interface Plugin<T> {
    /** The {@code type} that selects it in a config. */
    String name();

    /**
     * Makes one from the section's {@code config} object, given as strings, numbers, booleans, lists and maps. A result
     * that is {@link AutoCloseable} is closed at shutdown, or once a reload has replaced it and its jobs have ended.
     *
     * @throws IllegalArgumentException if the settings are wrong; its message is shown as a config error
     */
    T create(Map<String, Object> config);
}
