package io.github.prioritypubsub.internal.cli;

import io.github.prioritypubsub.internal.config.ConfigException;
import io.github.prioritypubsub.internal.config.ConfigFile;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;

/**
 * Notices that a config has changed. It compares the bytes, because file events and times miss a swapped link, as
 * Kubernetes uses for a ConfigMap, and a change on a network mount.
 */
final class ConfigWatch {
    static final Duration LOOK_EVERY = Duration.ofMillis(500);

    private final Path file;
    private Optional<ByteBuffer> reported;
    private Optional<ByteBuffer> seen;

    ConfigWatch(Path file) {
        ConfigFile.refusePipe(file);
        this.file = file;
        reported = look();
        seen = reported;
    }

    /**
     * True once for each change, after two looks have found the same bytes. A half-written YAML file can be a valid
     * config, so one look is not enough.
     */
    boolean settledOnChange() {
        Optional<ByteBuffer> before = seen;
        seen = look();
        boolean settled = seen.equals(before) && !seen.equals(reported);
        if (settled) {
            reported = seen;
        }
        return settled;
    }

    /** Empty while it cannot be read. The reload then says why. */
    private Optional<ByteBuffer> look() {
        try {
            return Optional.of(ByteBuffer.wrap(ConfigFile.bytes(file)));
        } catch (ConfigException e) {
            return Optional.empty();
        }
    }
}
