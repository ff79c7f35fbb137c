package io.github.prioritypubsub.internal.cli;

import java.io.IOException;
import picocli.CommandLine.Option;

/** The {@code --yes} of every command that deletes. */
final class YesOption {
    @Option(
            names = {"--yes", "-y"},
            description = "Do not ask first.")
    private boolean yes;

    /** Returns if the option was given or the user answers yes, and otherwise throws. */
    void confirm(Console console, String question) throws IOException {
        if (!yes) {
            console.confirm(question);
        }
    }
}
