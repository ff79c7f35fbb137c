package io.github.prioritypubsub.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.prioritypubsub.internal.memory.HostLimits;
import org.junit.jupiter.api.Test;

class HostCheckTest {
    private static final HostLimits HOST = new HostLimits(
            new HostLimits.Limit("open files", 128, 8, "ulimit -n"),
            new HostLimits.Limit("threads", 1020, 20, "ulimit -u"));

    @Test
    void aConcurrencyThatFitsDrawsNoWarning() {
        assertThat(HostCheck.warnings(60, HOST, 64 << 20, false)).isEmpty();
    }

    @Test
    void everyLimitThatIsTooLowIsNamedWithWhatItCarries() {
        assertThat(HostCheck.warnings(800, HOST, 64 << 20, false))
                .satisfiesExactly(
                        files -> assertThat(files).contains("60 slots", "ulimit -n"),
                        threads -> assertThat(threads).contains("744 slots", "ulimit -u"),
                        memory -> assertThat(memory).contains("512 slots", "more memory"));
    }

    @Test
    void virtualThreadsLetTheHeapOfA384MibContainerCarryFiveThousandSlots() {
        assertThat(HostCheck.warnings(5000, HOST, 185 << 20, true)).noneMatch(warning -> warning.contains("heap"));
        assertThat(HostCheck.warnings(5000, HOST, 185 << 20, false)).anyMatch(warning -> warning.contains("heap"));
    }
}
