package io.github.prioritypubsub.internal.daemon;

import io.github.prioritypubsub.api.Transformer;
import io.github.prioritypubsub.internal.config.Durations;
import io.github.prioritypubsub.internal.config.Section;
import io.github.prioritypubsub.internal.config.Value;
import io.github.prioritypubsub.internal.engine.RetryPolicy;
import io.github.prioritypubsub.internal.transformer.SnsEnvelope;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/**
 * What becomes of one queue's messages: the {@code transformer}, {@code processor} and {@code retry} sections, each
 * the queue's own laid over the top-level one.
 *
 * @param processor empty in a config that is only used to publish and manage
 */
public record DeliveryConfig(
        ComponentFactory<Transformer> transformer, Optional<ProcessorConfig> processor, RetryPolicy retry) {
    private static final String NONE = "none";
    private static final double MAX_MULTIPLIER = 1000;

    /** The top-level sections. One may be incomplete, so each is read only as part of a queue. */
    record Defaults(Value transformer, Optional<Value> processor, Value retry) {
        static Defaults read(Section root) {
            return new Defaults(root.orEmpty("transformer"), root.optional("processor"), root.orEmpty("retry"));
        }
    }

    static DeliveryConfig read(Section entry, Defaults defaults) {
        Optional<Value> processor = entry.optional("processor")
                .map(own -> defaults.processor().map(own::over).orElse(own))
                .or(defaults::processor);
        return new DeliveryConfig(
                merged(entry, "transformer", defaults.transformer()).object(DeliveryConfig::transformer),
                processor.map(value -> value.object(ProcessorConfig::read)),
                merged(entry, "retry", defaults.retry()).object(DeliveryConfig::retry));
    }

    DeliveryConfig orProcessor(ProcessorConfig fallback) {
        return new DeliveryConfig(transformer, Optional.of(processor.orElse(fallback)), retry);
    }

    private static Value merged(Section entry, String key, Value topLevel) {
        return entry.optional(key).map(own -> own.over(topLevel)).orElse(topLevel);
    }

    private static ComponentFactory<Transformer> transformer(Section section) {
        Plugins<Transformer> plugins = Plugins.of(Transformer.Factory.class, section);
        String type = section.type(NONE, plugins.namesAfter(NONE, "dapr_aws", "sns"));
        return switch (type) {
            case NONE -> clients -> message -> message;
            case "dapr_aws", "sns" -> clients -> new SnsEnvelope();
            default -> plugins.read(type);
        };
    }

    /** The default of one delay is adjusted to fit the other, so that setting only one is never an error. */
    private static RetryPolicy retry(Section section) {
        RetryPolicy usual = RetryPolicy.DEFAULT;
        Duration cap = section.optional("max_delay").map(Value::duration).orElse(Durations.LONGEST);
        Duration initial = section.or(
                        "initial_delay", Durations.format(Collections.min(List.of(usual.initialDelay(), cap))))
                .duration();
        Value maxDelay = section.or("max_delay", Durations.format(Collections.max(List.of(usual.maxDelay(), initial))));
        if (initial.compareTo(cap) > 0) {
            throw maxDelay.error("is shorter than the initial_delay of " + Durations.format(initial));
        }
        return new RetryPolicy(
                initial,
                section.or("multiplier", usual.multiplier()).number(1, MAX_MULTIPLIER),
                maxDelay.duration(),
                section.optional("max_attempts")
                        .map(value -> value.integer(1, Integer.MAX_VALUE))
                        .orElse(usual.maxAttempts()));
    }
}
