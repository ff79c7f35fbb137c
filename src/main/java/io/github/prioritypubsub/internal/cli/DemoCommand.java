package io.github.prioritypubsub.internal.cli;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import io.github.prioritypubsub.internal.daemon.Daemon;
import io.github.prioritypubsub.internal.demo.Demo;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

@Command(
        name = "demo",
        description = "Run the daemon on a scratch store with a sample subscriber and the dashboard. Needs no config.")
final class DemoCommand implements Callable<Integer> {
    @ParentCommand
    private Main main;

    @Spec
    private CommandSpec spec;

    @Option(names = "--once", description = "Exit when the sample messages are drained.")
    private boolean once;

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (spec.commandLine().getParseResult().originalArgs().stream()
                .noneMatch(arg -> arg.startsWith("--log-level"))) {
            // The demo prints what happens, and the daemon's log would repeat it.
            ((Logger) LoggerFactory.getLogger("io.github.prioritypubsub")).setLevel(Level.ERROR);
        }
        try (Demo demo = new Demo(command(System.getProperty("java.class.path")), main.console()::print)) {
            Signals.run(() -> demo.start(once), Daemon::stop);
            demo.checkTour();
        }
        return ExitCode.OK;
    }

    /**
     * The command that the demo's hints show. The launcher runs the jar from {@code target} in a checkout, and
     * otherwise from {@code lib}.
     */
    static String command(String classPath) {
        Path jar = Path.of(classPath.split(File.pathSeparator, 2)[0]);
        return jar.endsWith("target/priority-pubsub.jar") ? "scripts/priority-pubsub" : "priority-pubsub";
    }
}
