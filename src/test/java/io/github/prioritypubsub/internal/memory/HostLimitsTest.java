package io.github.prioritypubsub.internal.memory;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class HostLimitsTest {
    @TempDir
    Path host;

    @Test
    void aSystemThatTellsNothingCarriesAnyConcurrency() {
        assertThat(read().below(Integer.MAX_VALUE)).isEmpty();
    }

    @Test
    void theSoftLimitOnDescriptorsLeavesHalfOfAFewToTheBrokers() throws IOException {
        write("self/limits", "Max processes  unlimited  unlimited  processes\nMax open files  128  4096  files\n");
        for (int i = 0; i < 8; i++) {
            write("self/fd/" + i, "");
        }

        assertThat(read().below(60)).isEmpty();
        assertThat(read().below(61).orElseThrow().advice()).contains("128 open files", "only 60 slots", "ulimit -n");
    }

    @Test
    void theLimitOnAUsersProcessesDoesNotBindRoot() throws IOException {
        write("self/limits", "Max processes  1020  2000  processes\n");
        write("self/status", "Uid:\t0\t0\t0\t0\nThreads:\t20\n");
        assertThat(read().below(5000)).isEmpty();

        write("self/status", "Uid:\t10001\t10001\t10001\t10001\nThreads:\t20\n");
        assertThat(read().below(5000).orElseThrow().advice()).contains("1020 threads", "744 slots", "ulimit -u");
        assertThat(read().withVirtualThreads().below(5000)).isEmpty();
    }

    @Test
    void theTightestControlGroupAboveTheProcessBinds() throws IOException {
        write("self/cgroup", "0::/pod/daemon\n");
        write("cgroup/pod/daemon/pids.max", "max\n");
        write("cgroup/pod/pids.max", "100\n");
        write("cgroup/pod/pids.current", "60\n");

        assertThat(read().below(300).orElseThrow().advice()).contains("100 threads", "20 slots", "pids.max");
        assertThat(read().withVirtualThreads()).isEqualTo(read());
    }

    @Test
    void aContainerUnderTheFirstVersionOfCgroupsSeesItsGroupAtTheTop() throws IOException {
        write("self/cgroup", "9:memory:/docker/1\n8:pids:/docker/1\n");
        write("cgroup/pids/pids.max", "30\n");
        write("cgroup/pids/pids.current", "31\n");

        assertThat(read().threads().slots()).isOne();
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void thisProcessHasFilesOpenAndALimit() {
        HostLimits.Limit descriptors = HostLimits.read().descriptors();

        assertThat(descriptors.used()).isBetween(3L, descriptors.most());
        assertThat(descriptors.most()).isLessThan(Long.MAX_VALUE);
    }

    private HostLimits read() {
        return HostLimits.read(host.resolve("self"), host.resolve("cgroup"));
    }

    private void write(String name, String text) throws IOException {
        Path file = host.resolve(name);
        Files.createDirectories(file.getParent());
        Files.writeString(file, text);
    }
}
