package io.github.prioritypubsub.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What a process uses, as Linux reports it. */
public record Usage(ProcessHandle process) {
    public Duration cpu() {
        return process.info().totalCpuDuration().orElseThrow();
    }

    public double peakRssMib() throws IOException {
        return status("VmHWM:") / 1024;
    }

    public double rssMib() throws IOException {
        return status("VmRSS:") / 1024;
    }

    public double threads() throws IOException {
        return status("Threads:");
    }

    /** How many system calls it has made to write, to sockets and files alike. */
    public double writes() throws IOException {
        return number("io", "syscw:");
    }

    public double sockets() throws IOException {
        try (Stream<Path> descriptors = Files.list(proc().resolve("fd"))) {
            return (double) descriptors.filter(Usage::isSocket).count();
        }
    }

    /** Makes the JVM run a full collection. */
    public double liveHeapMib() throws IOException {
        String jcmd = Path.of(Product.JAVA).resolveSibling("jcmd").toString();
        Process histogram = new ProcessBuilder(jcmd, Long.toString(process.pid()), "GC.class_histogram")
                .redirectErrorStream(true)
                .start();
        String text = new String(histogram.getInputStream().readAllBytes(), UTF_8);
        Matcher total = Pattern.compile("Total +\\d+ +(\\d+)").matcher(text);
        if (!total.find()) {
            throw new IOException("jcmd gave no total: " + text);
        }
        return Double.parseDouble(total.group(1)) / (1 << 20);
    }

    private double status(String key) throws IOException {
        return number("status", key);
    }

    private double number(String file, String key) throws IOException {
        return Files.readAllLines(proc().resolve(file)).stream()
                .filter(line -> line.startsWith(key))
                .mapToDouble(line -> Double.parseDouble(line.replaceAll("\\D", "")))
                .findFirst()
                .orElseThrow();
    }

    private Path proc() {
        return Path.of("/proc", Long.toString(process.pid()));
    }

    private static boolean isSocket(Path descriptor) {
        try {
            return Files.readSymbolicLink(descriptor).toString().startsWith("socket:");
        } catch (NoSuchFileException closedMeanwhile) {
            return false;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
