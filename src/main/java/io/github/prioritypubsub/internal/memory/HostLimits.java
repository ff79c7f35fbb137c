package io.github.prioritypubsub.internal.memory;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The descriptors and threads that Linux allows this process. Another system tells nothing, and counts as unlimited. */
public record HostLimits(Limit descriptors, Limit threads) {
    private static final long UNLIMITED = Long.MAX_VALUE;

    /** The most that is kept from the slots, for brokers, the store and the server. */
    private static final long SPARE = 256;

    /**
     * One limit, as it stood when it was read.
     *
     * @param unit what it counts, in the plural
     * @param setting where people raise it
     */
    public record Limit(String unit, long most, long used, String setting) {
        public long free() {
            return Math.max(0, most - used);
        }

        /** The jobs that it can carry at once, at least one. Each takes one of what it counts. */
        public int slots() {
            return (int) Math.max(1, Math.min(Integer.MAX_VALUE, free() - Math.min(free() / 2, SPARE)));
        }

        /** What it allows, and what to do about that. */
        public String advice() {
            return "the limit of " + most + " " + unit + " carries only " + slots() + " slots; raise " + setting
                    + ", or lower poller.concurrency";
        }
    }

    public static HostLimits read() {
        HostLimits limits = read(Path.of("/proc/self"), Path.of("/sys/fs/cgroup"));
        return VirtualThreads.AVAILABLE ? limits.withVirtualThreads() : limits;
    }

    /** Only the first workers take the system's threads, so a limit that allows those allows any number of slots. */
    HostLimits withVirtualThreads() {
        return threads.slots() < VirtualThreads.AFTER
                ? this
                : new HostLimits(descriptors, new Limit(threads.unit(), UNLIMITED, threads.used(), threads.setting()));
    }

    static HostLimits read(Path process, Path cgroups) {
        String limits = text(process.resolve("limits"));
        String status = text(process.resolve("status"));
        String[] open = process.resolve("fd").toFile().list();
        Limit descriptors = new Limit(
                "open files", number(limits, "Max open files", UNLIMITED), open == null ? 0 : open.length, "ulimit -n");

        List<Limit> threads = cgroupLimits(text(process.resolve("cgroup")), cgroups);
        // This limit does not bind root. It counts the user's other processes too, which are not seen here.
        long perUser = number(status, "Uid:", 0) == 0 ? UNLIMITED : number(limits, "Max processes", UNLIMITED);
        threads.add(new Limit("threads", perUser, number(status, "Threads:", 0), "ulimit -u"));
        return new HostLimits(
                descriptors,
                threads.stream().min(Comparator.comparingLong(Limit::free)).orElseThrow());
    }

    /** The tighter of the limits, if it cannot carry {@code concurrency}. */
    public Optional<Limit> below(int concurrency) {
        return Stream.of(descriptors, threads)
                .filter(limit -> limit.slots() < concurrency)
                .min(Comparator.comparingInt(Limit::slots));
    }

    /** Those of the process's control group and of each one above it, under either version of cgroups. */
    private static List<Limit> cgroupLimits(String memberships, Path cgroups) {
        List<Limit> limits = new ArrayList<>();
        Matcher member = Pattern.compile("(?m)^\\d+:(pids|):/(.*)$").matcher(memberships);
        while (member.find()) {
            Path top = cgroups.resolve(member.group(1));
            for (Path group = top.resolve(member.group(2));
                    group != null && group.startsWith(top);
                    group = group.getParent()) {
                limits.add(new Limit(
                        "threads",
                        number(text(group.resolve("pids.max")), "", UNLIMITED),
                        number(text(group.resolve("pids.current")), "", 0),
                        "the container's or service's limit on processes (pids.max)"));
            }
        }
        return limits;
    }

    /** The number that follows {@code label} at the start of a line. Words such as "unlimited" are no number. */
    private static long number(String text, String label, long otherwise) {
        Matcher line = Pattern.compile("(?m)^" + label + "[ \t]*(\\d{1,18})\\b").matcher(text);
        return line.find() ? Long.parseLong(line.group(1)) : otherwise;
    }

    private static String text(Path file) {
        try {
            return Files.readString(file, StandardCharsets.ISO_8859_1);
        } catch (IOException absent) {
            return "";
        }
    }
}
