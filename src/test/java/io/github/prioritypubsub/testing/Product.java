package io.github.prioritypubsub.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The packaged jar as a process, with dummy credentials and nothing but loopback to talk to. */
public final class Product implements AutoCloseable {
    public static final Path JAR = Path.of("target", "priority-pubsub.jar").toAbsolutePath();
    public static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();

    private final Process process;
    private final Path out;
    private final Path err;

    private Product(Process process, Path out, Path err) {
        this.process = process;
        this.out = out;
        this.err = err;
    }

    /** Starts the daemon on {@code config}. */
    public static Product daemon(Path directory, Map<String, Object> config) {
        return start(command(directory, "-config", write(directory, config).toString()));
    }

    /** Runs a command to its end. */
    public static Product run(Path directory, String... args) {
        try (Product product = start(command(directory, args))) {
            product.awaitExit();
            return product;
        }
    }

    /** Writes a config to a new file in {@code directory}. */
    public static Path write(Path directory, Map<String, Object> config) {
        try {
            return Files.writeString(Files.createTempFile(directory, "config", ".json"), Json.write(config));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A command line whose environment and input a test may change before {@link #start}. */
    public static ProcessBuilder command(Path directory, String... args) {
        List<String> arguments = new ArrayList<>(StartupCache.FLAGS);
        arguments.addAll(List.of("-jar", JAR.toString()));
        arguments.addAll(List.of(args));
        return java(directory, arguments);
    }

    /** Gives a {@link #command} the heap that the launcher would in a container of this size. */
    public static ProcessBuilder inContainer(int memoryMib, ProcessBuilder command) {
        command.command().removeIf(flag -> flag.startsWith("-Xmx"));
        command.command()
                .addAll(
                        1,
                        List.of(
                                "-XX:MaxRAM=" + memoryMib + "m",
                                "-XX:MaxRAMPercentage=50",
                                "-XX:+ExitOnOutOfMemoryError"));
        return command;
    }

    /** Any JVM, with the launcher's main flags, in the environment that {@link #command} has. */
    public static ProcessBuilder java(Path directory, List<String> arguments) {
        List<String> command = new ArrayList<>(List.of(
                JAVA,
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Xmx256m",
                "--enable-native-access=ALL-UNNAMED",
                "-Dsun.misc.unsafe.memory.access=allow",
                "-Dpriority-pubsub.native-aes=true",
                "-Dpriority-pubsub.virtual-threads=true"));
        command.addAll(arguments);
        ProcessBuilder builder = new ProcessBuilder(command).directory(directory.toFile());
        Map<String, String> environment = builder.environment();
        environment.keySet().removeIf(name -> name.matches("(AWS|GOOGLE|PUBSUB|OTEL)_.*"));
        environment.putAll(Map.of(
                "AWS_ACCESS_KEY_ID", "test",
                "AWS_SECRET_ACCESS_KEY", "test",
                "AWS_REGION", "us-east-1",
                "AWS_ENDPOINT_URL", "http://127.0.0.1:9",
                "AWS_EC2_METADATA_DISABLED", "true",
                "NO_GCE_CHECK", "true",
                "HOME", directory.toString()));
        return builder;
    }

    public static Product start(ProcessBuilder command) {
        try {
            Path out = Files.createTempFile(command.directory().toPath(), "stdout", ".log");
            Path err = Files.createTempFile(command.directory().toPath(), "stderr", ".log");
            return new Product(
                    command.redirectOutput(out.toFile())
                            .redirectError(err.toFile())
                            .start(),
                    out,
                    err);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public Process process() {
        return process;
    }

    /** Standard output so far: the results of commands. */
    public String out() {
        return read(out);
    }

    /** Standard error so far: logs and errors. */
    public String log() {
        return read(err);
    }

    public void awaitLog(String text) {
        Wait.await().untilAsserted(() -> assertThat(log()).contains(text));
    }

    /** Sends SIGTERM. */
    public void terminate() {
        process.toHandle().destroy();
    }

    /** Sends a signal by its name, such as {@code STOP}. */
    public void signal(String name) throws IOException {
        Process kill = new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid()).start();
        assertThat(kill.onExit().join().exitValue()).isZero();
    }

    /** Sends SIGTERM and returns the exit status. */
    public int stop() {
        terminate();
        return awaitExit();
    }

    public int awaitExit() {
        Wait.await()
                .untilAsserted(() -> assertThat(process.isAlive()).as(this::log).isFalse());
        return process.exitValue();
    }

    /** Sends SIGKILL and waits for the end. */
    public void kill() {
        process.destroyForcibly().onExit().join();
    }

    @Override
    public void close() {
        kill();
    }

    private static String read(Path file) {
        try {
            return new String(Files.readAllBytes(file), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
