package io.github.prioritypubsub.internal.memory;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** The threads that many slots need, at a fraction of the memory of the system's own. */
public final class VirtualThreads {
    /**
     * Before Java 24, one that waits inside {@code synchronized} holds up the others, and client libraries do that. The
     * launcher sets the property only without plug-ins, since one that computes would hold up the renewal of leases.
     */
    public static final boolean AVAILABLE =
            Runtime.version().feature() >= 24 && Boolean.getBoolean("priority-pubsub.virtual-threads");

    /**
     * The first this many workers run on the system's threads. Those share the cores fairly, whereas a virtual thread
     * keeps its core while it computes or calls into SQLite.
     */
    public static final int AFTER = 256;

    private VirtualThreads() {}

    /** Starts a thread for each task. Found by name, since the code is built for Java 17. */
    public static ExecutorService newExecutor() {
        try {
            return (ExecutorService)
                    Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("this JVM has no virtual threads", e);
        }
    }
}
