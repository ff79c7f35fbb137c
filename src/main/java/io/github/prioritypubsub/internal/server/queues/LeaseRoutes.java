package io.github.prioritypubsub.internal.server.queues;

import io.github.prioritypubsub.internal.server.ApiException;
import io.github.prioritypubsub.internal.server.Fields;
import io.github.prioritypubsub.internal.server.JsonBodies;
import io.github.prioritypubsub.internal.server.LongPolls;
import io.github.prioritypubsub.internal.server.Replies;
import io.github.prioritypubsub.internal.server.Router;
import io.github.prioritypubsub.internal.store.Settlement;
import io.github.prioritypubsub.internal.store.StoreLimits;
import io.javalin.http.Context;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Receiving from the store's queues, and settling what was received. */
public final class LeaseRoutes implements Router.Routes {
    private static final String LEASE = "/v1/queues/{name}/leases/{lease}";

    private final QueueDirectory queues;
    private final LongPolls polls;

    public LeaseRoutes(QueueDirectory queues, LongPolls polls) {
        this.queues = queues;
        this.polls = polls;
    }

    @Override
    public void addTo(Router router) {
        router.post("/v1/queues/{name}/receive", this::receive);
        router.post("/v1/queues/{name}/ack", this::ackBatch);
        router.post(LEASE + "/ack", context -> {
            Fields.queryOnly(context);
            settle(context, Settlement::ack);
        });
        router.post(LEASE + "/retry", context -> {
            Fields options = Fields.queryOnly(context, "delay", "reason");
            Duration delay = options.duration("delay").orElse(Duration.ZERO);
            String reason = options.text("reason").orElse("its receiver asked for a retry");
            settle(context, lease -> Settlement.fail(lease, delay, reason));
        });
        router.post(LEASE + "/reject", context -> {
            String reason = Fields.queryOnly(context, "reason").text("reason").orElse("its receiver rejected it");
            settle(context, lease -> Settlement.reject(lease, reason));
        });
        router.post(LEASE + "/extend", context -> {
            Duration length = length(Fields.queryOnly(context, "visibility_timeout"));
            settle(context, lease -> Settlement.extend(lease, length));
        });
    }

    private void receive(Context context) throws IOException {
        Fields options = Fields.queryOnly(context, "max", "wait", "visibility_timeout");
        int max = options.integer("max", 1, StoreLimits.MAX_BATCH).orElse(1);
        Duration length = length(options);
        Duration wait = options.duration("wait").orElse(Duration.ZERO);
        if (wait.compareTo(LongPolls.LONGEST_WAIT) > 0) {
            throw options.expected("wait", "at most " + LongPolls.LONGEST_WAIT.toSeconds() + " seconds");
        }
        ServedStoreQueue queue = queues.findInStore(context.pathParam("name"));
        context.future(() -> queues.workers()
                .call(() -> new LongPolls.PollRequest(queue.open(), queue.store(), max, wait, length))
                .thenCompose(poll -> polls.answer(
                        context,
                        poll,
                        leases -> Map.of(
                                "messages", leases.stream().map(MessageJson::of).toList()))));
    }

    private void settle(Context context, Function<String, Settlement> how) {
        Replies.after(context, () -> settleAll(context, List.of(how.apply(context.pathParam("lease")))), held -> {
            if (!held.get(0)) {
                throw new ApiException(
                        409,
                        "lease_lost",
                        "the lease has run out, was settled already, or is not of this queue; an unfinished message"
                                + " is delivered again");
            }
            context.status(204);
        });
    }

    private void ackBatch(Context context) throws IOException {
        List<String> leases = Fields.body(context, "leases").texts("leases");
        Replies.after(
                context,
                () -> settleAll(context, leases.stream().map(Settlement::ack).toList()),
                held -> {
                    List<String> lost = IntStream.range(0, leases.size())
                            .filter(i -> !held.get(i))
                            .mapToObj(leases::get)
                            .toList();
                    JsonBodies.streamCharged(context, Map.of("lost", lost));
                });
    }

    private CompletableFuture<List<Boolean>> settleAll(Context context, List<Settlement> settlements) {
        ServedStoreQueue queue = queues.findInStore(context.pathParam("name"));
        return queue.store().settling().settle(queue.name(), settlements);
    }

    private static @Nullable Duration length(Fields options) {
        return options.duration("visibility_timeout").orElse(null);
    }
}
