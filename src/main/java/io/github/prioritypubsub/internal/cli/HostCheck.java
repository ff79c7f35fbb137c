package io.github.prioritypubsub.internal.cli;

import io.github.prioritypubsub.internal.memory.HostLimits;
import io.github.prioritypubsub.internal.memory.VirtualThreads;
import java.util.ArrayList;
import java.util.List;

/** Whether this host can carry a number of jobs that each hold a thread and a connection. */
final class HostCheck {
    /** A running job's buffers take heap, and its thread's stack takes memory beside the heap. */
    private static final long HEAP_PER_SLOT = 128 << 10;

    /** A virtual thread's stack is small, and lies in the heap. */
    private static final long HEAP_PER_VIRTUAL_SLOT = 32 << 10;

    private HostCheck() {}

    static List<String> warnings(int concurrency, HostLimits limits, long heap, boolean virtualThreads) {
        List<String> warnings = new ArrayList<>();
        for (HostLimits.Limit limit : List.of(limits.descriptors(), limits.threads())) {
            if (limit.slots() < concurrency) {
                warnings.add(limit.advice());
            }
        }
        long slots = heap / HEAP_PER_SLOT;
        if (virtualThreads && slots > VirtualThreads.AFTER) {
            slots = VirtualThreads.AFTER + (heap - VirtualThreads.AFTER * HEAP_PER_SLOT) / HEAP_PER_VIRTUAL_SLOT;
        }
        if (concurrency > slots) {
            warnings.add("a heap of " + (heap >> 20) + " MiB carries only about " + slots
                    + " slots; give the daemon more memory, or lower poller.concurrency");
        }
        return warnings;
    }
}
