package io.github.prioritypubsub.internal.server.compatible;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.github.prioritypubsub.internal.broker.builtin.BuiltinBroker;
import io.github.prioritypubsub.internal.queue.Outgoing;
import io.github.prioritypubsub.internal.server.ApiException;
import io.github.prioritypubsub.internal.server.JsonBodies;
import io.github.prioritypubsub.internal.server.Replies;
import io.github.prioritypubsub.internal.server.RequestMemory;
import io.github.prioritypubsub.internal.server.Router;
import io.github.prioritypubsub.internal.server.queues.Publishes;
import io.github.prioritypubsub.internal.server.queues.QueueDirectory;
import io.github.prioritypubsub.internal.store.MessageState;
import io.github.prioritypubsub.internal.store.Messages;
import io.github.prioritypubsub.internal.store.QueueSettings;
import io.github.prioritypubsub.internal.store.Store;
import io.github.prioritypubsub.internal.store.StoreLimits;
import io.github.prioritypubsub.internal.store.StoredMessage;
import io.javalin.http.Context;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** Shiftable Queue's routes. What it calls a queue is one job: here, a named message in one retaining queue. */
public final class ShiftableRoutes implements Router.Routes {
    private static final String QUEUE = "shiftable";
    private static final String PATH = "/api/v1/queues";
    private static final int LISTED_PER_STATE = 5000;
    private static final int BYTES_PER_JOB = 256;

    /** Shiftable Queue answers every mistake with 500. It has no limits of its own, so our 413 and 503 stay. */
    private static final Router.ErrorShape ERRORS = (failure, context) -> JsonBodies.reply(
            context,
            failure.status() == 413 || failure.status() == 503 ? failure.status() : 500,
            Map.of("error", failure.status() == 404 ? "record not found" : failure.getMessage()));

    private final QueueDirectory queues;
    private final Publishes publishes;

    /** Shiftable Queue's code sends {@code data}, and its README promises {@code message}. */
    record Left(Map<String, String> data, String message) {}

    public ShiftableRoutes(QueueDirectory queues, Publishes publishes) {
        this.queues = queues;
        this.publishes = publishes;
    }

    @Override
    public void addTo(Router router) {
        Router routes = router.failingAs(ERRORS);
        routes.post(PATH, this::add);
        routes.get(PATH, this::list);
        routes.delete(PATH + "/{id}", this::delete);
        routes.post(PATH + "/leave", this::leave);
        // A publish wakes the daemon by itself, so there is nothing to trigger.
        routes.post(PATH + "/process", context -> {
            name(context);
            JsonBodies.reply(context, 200, Map.of("data", Map.of("message", "queue processing triggered")));
        });
    }

    private void add(Context context) throws IOException {
        String name = name(context);
        StoreLimits.checkLabel("message name", name);
        Outgoing job = Outgoing.of(JsonNodeFactory.instance
                .objectNode()
                .put("name", name)
                .toString()
                .getBytes(UTF_8));
        Replies.after(
                context,
                () -> publishes.watched(
                        context,
                        QUEUE,
                        BuiltinBroker.TYPE,
                        List.of(job),
                        jobs -> queues.workers()
                                .call(this::retainingStore)
                                .thenCompose(store -> store.publishing().named(QUEUE, name, jobs.get(0)))),
                ids -> context.status(201));
    }

    /** Looks each time, since the daemon makes a deleted queue anew without the setting. */
    private Store retainingStore() {
        Store store = queues.store();
        if (store.queues().find(QUEUE).map(queue -> queue.settings().retain()).isEmpty()) {
            store.queues().update(QUEUE, settings -> settings.withRetain(QueueSettings.FOREVER));
        }
        return store;
    }

    private void list(Context context) {
        queues.listers().answer(context, () -> {
            // By id, since a job may move on between two reads.
            Map<Long, ShiftableJob> jobs = new HashMap<>();
            existing().ifPresent(messages -> {
                for (MessageState state : MessageState.values()) {
                    for (StoredMessage message : messages.listBare(QUEUE, state, LISTED_PER_STATE)) {
                        ShiftableJob job = ShiftableJob.of(message);
                        RequestMemory.of(context)
                                .take(BYTES_PER_JOB + 2L * job.name().length());
                        jobs.put(message.id(), job);
                    }
                }
            });
            JsonBodies.stream(
                    context,
                    Map.of(
                            "data",
                            jobs.values().stream()
                                    .sorted(ShiftableJob.ORDER)
                                    .map(ShiftableJob::json)
                                    .iterator()));
        });
    }

    private void delete(Context context) {
        String id = context.pathParam("id");
        queues.workers()
                .answer(
                        context,
                        () -> remove(
                                messages -> id.matches("\\d{1,18}") && messages.cancel(QUEUE, Long.parseLong(id))));
    }

    private void leave(Context context) throws IOException {
        String name = name(context);
        queues.workers().answer(context, () -> {
            remove(messages -> messages.cancelNamed(QUEUE, name) > 0);
            String message = "queue " + name + " deleted";
            JsonBodies.reply(context, 200, new Left(Map.of("message", message), message));
        });
    }

    private void remove(Predicate<Messages> removal) {
        if (!existing().map(removal::test).orElse(false)) {
            throw ApiException.notFound("no such job");
        }
    }

    private Optional<Messages> existing() {
        return queues.existingStore()
                .filter(store -> store.queues().find(QUEUE).isPresent())
                .map(Store::messages);
    }

    private static String name(Context context) throws IOException {
        return GoJson.body(context).field("name").text();
    }
}
