package io.github.prioritypubsub.internal.server;

import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import io.javalin.http.HandlerType;
import io.javalin.http.MethodNotAllowedResponse;
import java.util.List;
import java.util.Map;

/** Adds routes to the server. They need the token unless they are added as {@link #open}. */
public final class Router {
    private final RoutesConfig routes;
    private final Guard guard;
    private final ErrorShape shape;
    private final List<String> added;

    record ErrorJson(String code, String message) {}

    /** A group of routes. */
    public interface Routes {
        void addTo(Router router);
    }

    /** How a group of routes writes its failures. */
    public interface ErrorShape {
        ErrorShape NATIVE = (failure, context) -> JsonBodies.reply(
                context, failure.status(), Map.of("error", new ErrorJson(failure.code(), failure.getMessage())));

        void write(ApiException failure, Context context);
    }

    Router(RoutesConfig routes, Guard guard, ErrorShape shape, List<String> added) {
        this.routes = routes;
        this.guard = guard;
        this.shape = shape;
        this.added = added;
    }

    /** The same router, for routes that imitate another system's errors. */
    public Router failingAs(ErrorShape other) {
        return new Router(routes, guard, other, added);
    }

    /** A GET that anyone may call. */
    public void open(String path, Handler handler) {
        added.add("GET " + path);
        routes.get(path, handler);
        routes.head(path, handler);
    }

    /** A POST that anyone may call. */
    void openPost(String path, Handler handler) {
        added.add("POST " + path);
        routes.post(path, handler);
    }

    public void get(String path, Handler handler) {
        guarded(HandlerType.GET, path, handler);
        // Javalin answers HEAD with 200 by default. The GET handler must not run for it: BlockQueue's leases messages.
        routes.head(path, context -> {
            guard.admit(context);
            throw new MethodNotAllowedResponse();
        });
    }

    public void post(String path, Handler handler) {
        guarded(HandlerType.POST, path, handler);
    }

    public void put(String path, Handler handler) {
        guarded(HandlerType.PUT, path, handler);
    }

    public void delete(String path, Handler handler) {
        guarded(HandlerType.DELETE, path, handler);
    }

    private void guarded(HandlerType method, String path, Handler handler) {
        added.add(method.name() + " " + path);
        routes.addHttpHandler(method, path, context -> {
            guard.admit(context);
            context.attribute(Failures.SHAPE, shape);
            handler.handle(context);
        });
    }
}
