package io.github.prioritypubsub.internal.job;

import io.github.prioritypubsub.api.Processor;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Whoever does a queue's work.
 *
 * @param name for logs and status, without secrets
 * @param probe tells why it cannot take work, or nothing if it can, within a few seconds and without a message
 * @param hasBreaker whether a run of failing messages makes the queue try them one at a time
 */
public record Subscriber(
        String name,
        Sharing sharing,
        JobRunner runner,
        Supplier<Optional<String>> probe,
        boolean hasBreaker,
        JobShape shape) {
    /**
     * Which queues have something in common. Both values are only compared, since they can hold secrets.
     *
     * @param health equal for subscribers that go down together
     * @param capacity equal for subscribers that are busy together
     */
    public record Sharing(Object health, Object capacity) {
        @Override
        public String toString() {
            return "Sharing";
        }
    }

    /**
     * A processor in this process. It cannot be probed, so after an outage the next message shows whether it is back.
     */
    public static Subscriber of(String name, Processor processor) {
        return new Subscriber(
                name,
                new Sharing(processor, processor),
                JobRunner.of(processor),
                Optional::empty,
                false,
                JobShape.SINGLE);
    }

    public Subscriber withRunner(JobRunner changed) {
        return new Subscriber(name, sharing, changed, probe, hasBreaker, shape);
    }
}
