package io.github.prioritypubsub.internal.daemon;

import io.github.prioritypubsub.internal.config.ConfigException;
import io.github.prioritypubsub.internal.config.Value;
import io.github.prioritypubsub.internal.deadletter.DeadLetterTarget;
import io.github.prioritypubsub.internal.deadletter.TargetDeadLetters;
import io.github.prioritypubsub.internal.engine.Pipeline;
import io.github.prioritypubsub.internal.engine.QueuePolicy;
import io.github.prioritypubsub.internal.queue.Clients;
import io.github.prioritypubsub.internal.queue.DeadLetterSink;
import io.github.prioritypubsub.internal.queue.DeadLetters;
import io.github.prioritypubsub.internal.queue.KeepsDeadLetters;
import io.github.prioritypubsub.internal.queue.QueueAddress;
import io.github.prioritypubsub.internal.queue.Source;
import java.util.Optional;

/**
 * One entry of {@code queues.config}, with the top-level sections merged in.
 *
 * @param label its name in commands, logs, headers and metrics, unique in the config
 * @param overflow the queue that takes a tenant's excess
 */
public record QueueConfig(
        String label,
        QueueAddress address,
        QueuePolicy policy,
        DeliveryConfig delivery,
        Optional<DeadLetterTarget> deadLetter,
        Optional<QueueAddress> overflow) {

    /** Empty if it has no {@code dead_letter} and its broker keeps none itself. */
    Optional<DeadLetters> deadLetters(Clients clients) {
        return deadLetter
                .<DeadLetters>map(target -> new TargetDeadLetters(label, address, target, clients))
                .or(() -> keeper().map(keeper -> keeper.deadLetters(clients)));
    }

    /** Like {@link #deadLetters}, but falls back on the target of the broker's own redrive rule. May ask the broker. */
    public Optional<DeadLetters> findDeadLetters(Clients clients) {
        return deadLetters(clients).or(() -> TargetDeadLetters.movedByBroker(label, address, clients));
    }

    QueueConfig orProcessor(ProcessorConfig processor) {
        return new QueueConfig(label, address, policy, delivery.orProcessor(processor), deadLetter, overflow);
    }

    /** Called again for each reload, with a {@code source} that may be open already. */
    Pipeline pipeline(Config config, Source source, Clients clients) {
        ProcessorConfig processor = delivery.processor()
                .orElseThrow(() -> new ConfigException("the key \"processor\" is missing, so the queue "
                        + Value.quoted(label) + " has nowhere to deliver; add \"processor\": {\"type\": \"http\","
                        + " \"config\": {\"subscriber_url\": \"http://HOST:PORT/PATH\"}}"));
        Optional<DeadLetterSink> sink = deadLetter
                .map(target -> DeadLetterSink.to(target.address().publisher(clients)))
                .or(() -> keeper().map(keeper -> keeper.deadLetterSink(clients)));
        return new Pipeline(
                label,
                address.type(),
                address.server(),
                source,
                policy,
                delivery.transformer().create(clients),
                processor.create(clients, sink.isPresent()),
                delivery.retry(),
                sink.orElse(null),
                overflow.map(target -> new OverflowWriter(target.publisher(clients)))
                        .orElse(null));
    }

    private Optional<KeepsDeadLetters> keeper() {
        return address instanceof KeepsDeadLetters keeper ? Optional.of(keeper) : Optional.empty();
    }

    /** Whether its jobs end by a callback. */
    public boolean isAsync() {
        return delivery.processor().filter(ProcessorConfig::isAsync).isPresent();
    }
}
