package io.github.prioritypubsub.internal.cli;

import java.nio.file.Path;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The options that the daemon and every command take. */
final class SharedOptions {
    @Option(
            names = {"--config", "-config"},
            paramLabel = "FILE",
            scope = ScopeType.INHERIT,
            description = "The config file, in JSON or YAML (config.json).")
    private Path configFile = Path.of("config.json");

    @Option(
            names = "--log-level",
            paramLabel = "LEVEL",
            scope = ScopeType.INHERIT,
            description = "debug, info (default), warn or error.")
    private Logging.Threshold logLevel = Logging.Threshold.INFO;

    @Option(
            names = "--log-format",
            paramLabel = "FORMAT",
            scope = ScopeType.INHERIT,
            description = "text (default) or json.")
    private Logging.Format logFormat = Logging.Format.TEXT;

    Path configFile() {
        return configFile;
    }

    Logging.Threshold logLevel() {
        return logLevel;
    }

    Logging.Format logFormat() {
        return logFormat;
    }
}
