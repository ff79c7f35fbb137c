package io.github.prioritypubsub.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.prioritypubsub.testing.Product;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The launcher in a stand-in checkout, whose build copies the packaged jar. */
class LauncherIT {
    @TempDir
    Path directory;

    @Test
    void startsAtTheSameTimeBuildOnceAndAChangedSourceBuildsAgain() throws IOException {
        Path checkout = checkout("echo building; echo >>builds; cp \"$PACKAGED\" target/priority-pubsub.jar");
        Files.createSymbolicLink(
                Files.createDirectory(checkout.resolve("target")).resolve("build.lock"), Path.of("999999999"));
        try (Product first = launch(checkout, "-XX:+UseParallelGC");
                Product second = launch(checkout, "")) {
            for (Product start : List.of(first, second)) {
                assertThat(start.awaitExit()).as(start.log()).isZero();
                assertThat(start.out()).startsWith("priority-pubsub ").hasLineCount(1);
            }
        }
        assertThat(checkout.resolve("builds")).content().hasLineCount(1);

        Files.setLastModifiedTime(checkout.resolve("target/priority-pubsub.jar"), FileTime.from(Instant.EPOCH));
        try (Product again = launch(checkout, "-Xmx64m\n-XshowSettings:vm")) {
            assertThat(again.awaitExit()).isZero();
            assertThat(again.log()).contains("building", "64.00M");
        }
    }

    @Test
    void theFirstStartLeavesACacheThatHoldsTheClassesOfADelivery() throws IOException {
        Path launcher =
                Files.createDirectories(directory.resolve("an install/bin")).resolve("priority-pubsub");
        Files.copy(Path.of("scripts/priority-pubsub"), launcher);
        Files.copy(
                Product.JAR,
                Files.createDirectory(directory.resolve("an install/lib")).resolve("priority-pubsub.jar"));
        ProcessBuilder command = Product.command(directory).command("bash", launcher.toString(), "--version");
        command.environment().put("JAVA_OPTS", "-XX:+PrintSharedArchiveAndExit");
        for (boolean first : List.of(true, false)) {
            try (Product start = Product.start(command)) {
                start.awaitExit();
                assertThat(start.log().contains("Preparing the start-up cache")).isEqualTo(first);
                assertThat(start.log().contains("sqs.model.DeleteMessageBatchRequest"))
                        .isTrue();
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"'', true", "plugins.jar, false"})
    void plugInsNeverRunOnVirtualThreads(String plugIns, boolean virtual) throws IOException {
        Path checkout = checkout("cp \"$PACKAGED\" target/priority-pubsub.jar");
        ProcessBuilder command = command(checkout, "-XshowSettings:properties");
        command.environment().put("PRIORITY_PUBSUB_CLASSPATH", plugIns);
        try (Product start = Product.start(command)) {
            assertThat(start.awaitExit()).isZero();
            assertThat(start.log().contains("priority-pubsub.virtual-threads = true"))
                    .isEqualTo(virtual);
        }
    }

    @Test
    void aFailedBuildLeavesNoJarAndNoLock() throws IOException {
        Path checkout = checkout("echo half >target/priority-pubsub.jar; exit 1");
        try (Product start = launch(checkout, "")) {
            assertThat(start.awaitExit()).isOne();
            assertThat(start.log()).contains("the build failed");
        }
        assertThat(checkout.resolve("target")).isEmptyDirectory();
    }

    private Path checkout(String build) throws IOException {
        Path checkout = directory.resolve("a checkout");
        Files.createDirectories(checkout.resolve("src/main"));
        Files.createFile(checkout.resolve("pom.xml"));
        // With options of its own, the launcher spends no time on a start-up cache.
        Files.createFile(Files.createDirectory(checkout.resolve("lib")).resolve("priority-pubsub.options"));
        Files.copy(
                Path.of("scripts/priority-pubsub"),
                Files.createDirectory(checkout.resolve("scripts")).resolve("priority-pubsub"));
        Files.writeString(checkout.resolve("mvnw"), "#!/bin/sh\n" + build + "\n")
                .toFile()
                .setExecutable(true);
        return checkout;
    }

    private Product launch(Path checkout, String javaOptions) {
        return Product.start(command(checkout, javaOptions));
    }

    private ProcessBuilder command(Path checkout, String javaOptions) {
        ProcessBuilder command = Product.command(directory)
                .command("bash", checkout.resolve("scripts/priority-pubsub").toString(), "--version");
        command.environment().putAll(Map.of("PACKAGED", Product.JAR.toString(), "JAVA_OPTS", javaOptions));
        return command;
    }
}
