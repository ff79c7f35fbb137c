package io.github.prioritypubsub.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.prioritypubsub.internal.config.ConfigException;
import io.github.prioritypubsub.internal.config.Durations;
import io.github.prioritypubsub.internal.daemon.Config;
import io.github.prioritypubsub.internal.daemon.PluginException;
import io.github.prioritypubsub.internal.queue.BrokerException;
import io.github.prioritypubsub.internal.replica.Version;
import io.github.prioritypubsub.internal.tls.NativeAes;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.TypeConversionException;
import picocli.CommandLine.UnmatchedArgumentException;

/** The entry point: it parses the command line, runs a command or the daemon, and reports failures. */
@Command(
        name = "priority-pubsub",
        description = "Drains queues in priority order into an HTTP application. With no command, runs the daemon.",
        sortOptions = false,
        footer = {"", "Exit status: 0 success or clean shutdown, 1 failure, 2 bad usage or config."},
        subcommands = {
            DemoCommand.class,
            ValidateCommand.class,
            CheckCommand.class,
            SendCommand.class,
            PublishCommand.class,
            QueueCommand.class,
            DeadLettersCommand.class,
            StatusCommand.class,
            ReloadCommand.class,
            SwitchCommand.Pause.class,
            SwitchCommand.Resume.class,
        })
public final class Main implements Callable<Integer> {
    private Console console;
    private final Map<String, String> environment;
    private @Nullable Config config;
    private boolean ownsProcess;
    private @Nullable DaemonOutput daemonOutput;

    @Mixin
    private SharedOptions options = new SharedOptions();

    @Mixin
    private DaemonOptions daemonOptions = new DaemonOptions();

    @Option(
            names = {"-h", "--help", "-help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    @Option(names = "--version", versionHelp = true, description = "Show the version.")
    boolean version;

    /** Also called by picocli, to write the completion script. */
    private Main() {
        this(Console.system(), System.getenv());
        ownsProcess = true;
    }

    Main(Console console, Map<String, String> environment) {
        this.console = console;
        this.environment = environment;
    }

    public static void main(String[] args) {
        if (Boolean.getBoolean("priority-pubsub.native-aes")) {
            NativeAes.install();
        }
        // No option has these types, and picocli would load their classes to offer converters for them.
        System.setProperty("picocli.converters.excludes", "java.sql.*,java.time.*");
        BareLogback.select();
        System.exit(new Main().execute(args));
    }

    @Override
    public Integer call() throws InterruptedException {
        daemonOptions.run(options.configFile(), environment);
        return ExitCode.OK;
    }

    int execute(String... args) {
        try {
            return parserFor(args).execute(args);
        } finally {
            if (daemonOutput != null) {
                daemonOutput.close();
            }
        }
    }

    /** Picocli builds the model of every command up front, which a start of the daemon should not wait for. */
    private CommandLine parserFor(String... args) {
        CommandLine daemonOnly = parser(CommandSpec.wrapWithoutInspection(this)
                .addMixin("options", CommandSpec.forAnnotatedObject(options))
                .addMixin("daemonOptions", CommandSpec.forAnnotatedObject(daemonOptions)));
        try {
            daemonOnly.parseArgs(args);
            return daemonOnly;
        } catch (ParameterException notJustTheDaemon) {
            // Picocli would take the values that were just parsed for the defaults.
            options = new SharedOptions();
            daemonOptions = new DaemonOptions();
            return parser(CommandSpec.forAnnotatedObject(this).version("priority-pubsub " + Version.NUMBER));
        }
    }

    private CommandLine parser(CommandSpec commands) {
        return new CommandLine(commands)
                // A body such as "@ann" is text, not a file of arguments.
                .setExpandAtFiles(false)
                .setPosixClusteredShortOptionsAllowed(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .registerConverter(Duration.class, Main::duration)
                .setOut(new PrintWriter(console.out(), true, UTF_8))
                .setErr(new PrintWriter(console.err(), true, UTF_8))
                .setParameterExceptionHandler((fault, ignored) -> misused(fault))
                .setExecutionExceptionHandler((fault, command, parsed) -> failed(fault))
                .setExecutionStrategy(parsed -> {
                    Logging.configure(options.logLevel(), options.logFormat(), logSink(parsed));
                    if (parsed.hasSubcommand() && daemonOptions.anyGiven()) {
                        throw new ParameterException(
                                parsed.commandSpec().commandLine(),
                                "--watch, --exit-when-empty and --log-deliveries are for the daemon, and go with no command");
                    }
                    return new CommandLine.RunLast().execute(parsed);
                });
    }

    private Logging.Sink logSink(ParseResult parsed) {
        boolean runsDaemon =
                !parsed.hasSubcommand() || parsed.subcommand().commandSpec().userObject() instanceof DemoCommand;
        if (!ownsProcess || !runsDaemon) {
            return (text, warning) -> console.err().print(text);
        }
        daemonOutput = new DaemonOutput();
        console = daemonOutput.console(console);
        return daemonOutput::log;
    }

    /** Read once: the file may be a pipe, or change between a command's question and its answer. */
    Config config() {
        if (config == null) {
            config = Config.load(options.configFile(), environment);
        }
        return config;
    }

    /** Reads only the {@code server} section, so that a daemon can be asked while the rest of its file is bad. */
    ReplicaClient replica() {
        return new ReplicaClient(options.configFile().toString(), Config.loadServer(options.configFile(), environment));
    }

    Map<String, String> environment() {
        return environment;
    }

    Console console() {
        return console;
    }

    private int misused(ParameterException fault) {
        console.note("error: " + fault.getMessage());
        UnmatchedArgumentException.printSuggestions(fault, console.err());
        console.note("Try '" + fault.getCommandLine().getCommandSpec().qualifiedName() + " --help'.");
        return ExitCode.USAGE;
    }

    private int failed(Exception fault) {
        boolean misuse = fault instanceof ConfigException || fault instanceof UsageException;
        boolean explained = misuse
                || fault instanceof BrokerException
                || fault instanceof CommandException
                || fault instanceof PluginException;
        String message = explained ? String.valueOf(fault.getMessage()) : fault.toString();
        Logger log = LoggerFactory.getLogger(Main.class);
        if (options.logFormat() == Logging.Format.JSON) {
            log.error("{}", message);
        } else {
            console.note("error: " + message);
        }
        if (!explained || fault instanceof PluginException) {
            log.debug("The failure in full", fault);
        }
        return misuse ? ExitCode.USAGE : ExitCode.SOFTWARE;
    }

    private static Duration duration(String text) {
        return Durations.parse(text).orElseThrow(() -> new TypeConversionException("expected " + Durations.EXPECTED));
    }
}
