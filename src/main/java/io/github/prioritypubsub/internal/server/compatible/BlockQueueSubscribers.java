package io.github.prioritypubsub.internal.server.compatible;

import io.github.prioritypubsub.internal.server.ApiException;
import io.github.prioritypubsub.internal.server.Failures;
import io.github.prioritypubsub.internal.server.JsonBodies;
import io.github.prioritypubsub.internal.server.LongPolls;
import io.github.prioritypubsub.internal.server.Replies;
import io.github.prioritypubsub.internal.server.RequestBodies;
import io.github.prioritypubsub.internal.server.RequestMemory;
import io.github.prioritypubsub.internal.server.Router;
import io.github.prioritypubsub.internal.server.queues.QueueDirectory;
import io.github.prioritypubsub.internal.store.LeasedMessage;
import io.github.prioritypubsub.internal.store.MessageState;
import io.github.prioritypubsub.internal.store.StoredMessage;
import io.github.prioritypubsub.internal.store.StoredQueue;
import io.javalin.http.Context;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** BlockQueue's routes for one subscriber. */
public final class BlockQueueSubscribers implements Router.Routes {
    private static final String PATH = "/topics/{topic}/subscribers/{subscriber}";
    private static final int READ_BATCH = 10;
    private static final int MOST_LISTED = 100;

    private final QueueDirectory queues;
    private final LongPolls polls;

    public BlockQueueSubscribers(QueueDirectory queues, LongPolls polls) {
        this.queues = queues;
        this.polls = polls;
    }

    @Override
    public void addTo(Router router) {
        Router routes = router.failingAs(BlockQueueFormat.ERRORS);
        routes.get(PATH, this::read);
        routes.delete(PATH, this::delete);
        // Before the next, which would take "batch" for an id.
        routes.delete(PATH + "/messages/batch", this::ackBatch);
        routes.delete(PATH + "/messages/{id}", this::ack);
        routes.get(PATH + "/messages", this::listLeased);
        routes.get(PATH + "/dlq", this::listDead);
        routes.post(PATH + "/dlq/{id}/replay", this::replay);
    }

    private void read(Context context) throws IOException {
        RequestBodies.read(context);
        Duration asked = GoDurations.parse(Objects.toString(context.queryParam("timeout"), ""))
                .orElseThrow(() -> ApiException.invalid("timeout: expected a duration such as 5s"));
        // Its clients expect that an empty answer may come early.
        Duration wait = Collections.min(List.of(asked, LongPolls.LONGEST_WAIT));
        context.future(() -> queues.workers()
                .call(() -> new LongPolls.PollRequest(queue(context), queues.store(), READ_BATCH, wait, null))
                .thenCompose(poll -> polls.answer(
                                context, poll, leases -> listing(leases.stream().map(LeasedMessage::message)))
                        .exceptionallyCompose(failure -> CompletableFuture.failedFuture(
                                Failures.isMissing(failure)
                                        ? BlockQueueFormat.failure("listener was deleted")
                                        : failure))));
    }

    private void delete(Context context) {
        change(
                context,
                queue -> queues.store()
                        .topics()
                        .unsubscribe(context.pathParam("topic"), context.pathParam("subscriber")));
    }

    private void ack(Context context) {
        acknowledge(context, List.of(context.pathParam("id")), acked -> {
            if (!acked.get(0)) {
                throw BlockQueueFormat.failure("error ack message. message_id not found");
            }
            BlockQueueFormat.succeed(context);
        });
    }

    private void ackBatch(Context context) throws IOException {
        List<String> ids =
                GoJson.body(context).list().stream().map(GoJson::text).toList();
        acknowledge(context, ids, acked -> BlockQueueFormat.succeed(context));
    }

    private void acknowledge(Context context, List<String> ids, Consumer<List<Boolean>> reply) {
        List<Long> storeIds = ids.stream().map(BlockQueueFormat::storeId).toList();
        Replies.after(
                context,
                () -> queues.workers()
                        .call(() -> queue(context))
                        .thenCompose(queue -> queues.store().settling().ackByIds(queue.name(), storeIds)),
                reply);
    }

    private void listLeased(Context context) {
        list(
                context,
                queue -> queues.store()
                        .messages()
                        .list(queue, MessageState.LEASED, MOST_LISTED, RequestMemory.of(context)));
    }

    private void listDead(Context context) {
        list(context, queue -> queues.store().messages().newestDead(queue, MOST_LISTED, RequestMemory.of(context)));
    }

    private void list(Context context, Function<String, List<StoredMessage>> ofQueue) {
        queues.listers()
                .answer(
                        context,
                        () -> JsonBodies.stream(
                                context, listing(ofQueue.apply(queue(context).name()).stream())));
    }

    private void replay(Context context) {
        change(context, queue -> {
            if (!queues.store().messages().redrive(queue.name(), BlockQueueFormat.storeId(context.pathParam("id")))) {
                throw BlockQueueFormat.failure("message not found in dlq");
            }
        });
    }

    private void change(Context context, Consumer<StoredQueue> change) {
        queues.workers().answer(context, () -> {
            change.accept(queue(context));
            BlockQueueFormat.succeed(context);
        });
    }

    private StoredQueue queue(Context context) {
        String topic = context.pathParam("topic");
        return queues.storeOf(topic)
                .topics()
                .subscriber(topic, context.pathParam("subscriber"))
                .orElseThrow(() -> BlockQueueFormat.failure("listener not found"));
    }

    private static BlockQueueFormat.Success listing(Stream<StoredMessage> messages) {
        return BlockQueueFormat.data(messages.map(BlockQueueFormat::delivered).toList());
    }
}
