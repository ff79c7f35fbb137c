/** TLS for brokers and the subscriber: the PEM files that say whom to trust and who the client is, and a fast cipher. */
@NullMarked
package io.github.prioritypubsub.internal.tls;

import org.jspecify.annotations.NullMarked;
