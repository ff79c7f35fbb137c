package io.github.prioritypubsub.internal.cli;

import io.github.prioritypubsub.internal.daemon.Daemon;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;

/**
 * Handles SIGHUP, and drains on SIGTERM and SIGINT. A shutdown hook cannot do this: the JVM would exit with 143, and a
 * second signal would go unnoticed.
 */
final class Signals {
    private Signals() {}

    /** Starts a daemon and returns once it has stopped. A signal during start-up takes effect as soon as that ends. */
    static void run(Supplier<Daemon> start, Consumer<Daemon> onHangUp) throws InterruptedException {
        CompletableFuture<Daemon> started = new CompletableFuture<>();
        AtomicInteger heard = new AtomicInteger();
        on(List.of("TERM", "INT"), () -> {
            if (heard.incrementAndGet() > 1 && !started.isDone()) {
                System.exit(0);
            }
            started.join().stop();
        });
        on(List.of("HUP"), () -> onHangUp.accept(started.join()));
        Daemon daemon = start.get();
        started.complete(daemon);
        daemon.await();
    }

    /** Each signal runs {@code action} on a new thread. Reflection avoids javac's unsuppressable warning. */
    private static void on(List<String> names, Runnable action) {
        try {
            Class<?> signal = Class.forName("sun.misc.Signal");
            Class<?> handlerType = Class.forName("sun.misc.SignalHandler");
            Object handler = MethodHandleProxies.asInterfaceInstance(
                    handlerType,
                    MethodHandles.dropArguments(
                            MethodHandles.publicLookup()
                                    .findVirtual(Runnable.class, "run", MethodType.methodType(void.class))
                                    .bindTo(action),
                            0,
                            signal));
            for (String name : names) {
                signal.getMethod("handle", signal, handlerType)
                        .invoke(null, signal.getConstructor(String.class).newInstance(name), handler);
            }
        } catch (ReflectiveOperationException e) {
            LoggerFactory.getLogger(Signals.class)
                    .warn("This JVM cannot handle {}, which will end running jobs at once", names, e);
        }
    }
}
