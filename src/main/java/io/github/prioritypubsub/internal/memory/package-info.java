/** What the process can hold: one budget in bytes for messages, and the host's limits on threads and open files. */
@NullMarked
package io.github.prioritypubsub.internal.memory;

import org.jspecify.annotations.NullMarked;
