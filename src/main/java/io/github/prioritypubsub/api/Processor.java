package io.github.prioritypubsub.api;

/** Does the work of a message. Called from up to {@code concurrency} threads at once. */
@FunctionalInterface
public interface Processor {
    /**
     * Blocks until the work has ended; the lease is renewed meanwhile. Throwing counts as {@link Outcome.Retry}. The
     * thread is interrupted when the job is preempted or {@code drain_timeout} runs out, and the message then returns
     * to its queue.
     */
    Outcome process(Message message) throws Exception;

    /** The service to provide for a {@code processor.type} of your own. */
    interface Factory extends Plugin<Processor> {}
}
