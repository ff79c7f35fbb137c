package io.github.prioritypubsub.internal.cli;

import io.github.prioritypubsub.internal.server.ReloadRoute;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.ParentCommand;

@Command(name = "reload", description = "Have the daemon on server.listen apply its config file as it now stands.")
final class ReloadCommand implements Runnable {
    @ParentCommand
    private Main main;

    @Mixin
    private JsonOption output;

    @Override
    public void run() {
        ReplicaClient replica = main.replica();
        ReloadRoute.Reloaded result = replica.reload();
        Console console = main.console();
        output.report(console, result, () -> {
            console.print("Reloaded the replica at " + replica.url() + " only."
                    + (result.changes().isEmpty() ? " No setting changed." : ""));
            result.changes().forEach(change -> console.print("  " + change));
        });
    }
}
