package io.github.prioritypubsub.internal.engine;

import io.github.prioritypubsub.api.Message;
import io.github.prioritypubsub.internal.engine.intake.OpenReceive;
import io.github.prioritypubsub.internal.engine.ledger.SettleCall;
import io.github.prioritypubsub.internal.job.Subscriber;
import io.github.prioritypubsub.internal.queue.Delivery;
import io.github.prioritypubsub.internal.sharing.Bid;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Work that the scheduler asks for. A command holds only ids and immutable values. Whoever carries it out reports back
 * through the {@link Scheduler} method named here, if any.
 */
public sealed interface Command {
    /** {@link Scheduler#opened} or {@link Scheduler#openFailed}. */
    record Open(int lane, Pipeline pipeline) implements Command {}

    /** {@link Scheduler#received} or {@link Scheduler#receiveFailed}. */
    record Receive(int lane, Pipeline pipeline, OpenReceive asked) implements Command {}

    /** {@link Scheduler#finished}. */
    record Deliver(long job, Pipeline pipeline, List<Parcel> parcels) implements Command {}

    /** One message of a job. {@code defect} is why it cannot be delivered, or null if it can. */
    record Parcel(Message message, @Nullable String defect) {}

    /** {@link Scheduler#moved}. */
    record Move(int lane, long move, Pipeline pipeline, List<Message> messages) implements Command {}

    /** Stops a job, whose {@link Deliver} is still to be reported. */
    record Cancel(long job) implements Command {}

    /** {@link Scheduler#deadLettered}. */
    record WriteDeadLetter(
            long copy, Pipeline pipeline, Delivery delivery, Message message, String reason, String replyStart)
            implements Command {}

    /** {@link Scheduler#settled} or {@link Scheduler#settleFailed}. */
    record Settle(int lane, Pipeline pipeline, SettleCall call) implements Command {}

    /** {@link Scheduler#probed}. */
    record Probe(Subscriber subscriber) implements Command {}

    /** {@link Scheduler#granted} or {@link Scheduler#bidsFailed}. */
    record SendBids(List<Bid> bids) implements Command {}

    /** Tells a lane's open receives that they are no longer wanted. Later ones are. */
    record CancelReceives(int lane) implements Command {}

    /** The same for good, so that it also reaches a receive that is yet to begin. */
    record StopReceiving(int lane) implements Command {}

    /** Closes the source of a lane that has drained away. */
    record Close(int lane, Pipeline pipeline) implements Command {}
}
