package io.github.prioritypubsub.internal.server;

import io.javalin.http.Handler;
import io.javalin.http.NotFoundResponse;
import java.util.function.BooleanSupplier;

/** The sidecar routes that Dapr's SDKs wait for before an application starts. Their answers are empty. */
public final class DaprRoutes implements Router.Routes {
    private final BooleanSupplier wanted;

    /** The routes answer 404 while {@code wanted} is false, which a reload can change. */
    public DaprRoutes(BooleanSupplier wanted) {
        this.wanted = wanted;
    }

    @Override
    public void addTo(Router router) {
        router.open(
                "/v1.0/metadata",
                ifWanted(context -> context.contentType("application/json").result("{}")));
        router.open("/v1.0/healthz", ifWanted(context -> context.status(204)));
        router.open("/v1.0/healthz/outbound", ifWanted(context -> context.status(204)));
    }

    private Handler ifWanted(Handler handler) {
        return context -> {
            if (!wanted.getAsBoolean()) {
                throw new NotFoundResponse();
            }
            handler.handle(context);
        };
    }
}
