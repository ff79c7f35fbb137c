package io.github.prioritypubsub.internal.cli;

import io.github.prioritypubsub.internal.daemon.Config;
import io.github.prioritypubsub.internal.replica.SharedPauses;
import io.github.prioritypubsub.internal.server.status.Status;
import io.github.prioritypubsub.internal.store.Store;
import io.github.prioritypubsub.internal.store.StoreUrl;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

/** {@code pause} and {@code resume}. */
abstract class SwitchCommand implements Runnable {
    @ParentCommand
    private Main main;

    @Parameters(paramLabel = "QUEUE")
    private String queue;

    @Option(names = "--everywhere", description = "On every replica that shares the store, and past a restart.")
    private boolean everywhere;

    @Mixin
    private JsonOption output;

    record SwitchedEverywhere(String queue, boolean pausedEverywhere, int liveReplicas) {}

    @Command(name = "pause", description = "Stop starting a queue's messages, on the one replica on server.listen.")
    static final class Pause extends SwitchCommand {
        @Override
        public void run() {
            setPaused(true);
        }
    }

    @Command(name = "resume", description = "Undo pause, on the one replica on server.listen.")
    static final class Resume extends SwitchCommand {
        @Override
        public void run() {
            setPaused(false);
        }
    }

    final void setPaused(boolean paused) {
        Config config = main.config();
        if (everywhere) {
            switchEverywhere(config, paused);
        } else {
            switchOneReplica(config, paused);
        }
    }

    private void switchOneReplica(Config config, boolean paused) {
        ReplicaClient replica = new ReplicaClient(config);
        Status.Switched result =
                replica.setPaused(QueueLookup.drained(config, queue).label(), paused);
        String caveat = paused
                ? "Running jobs finish. Other replicas go on, and a restart resumes it."
                : "Other replicas are unchanged.";
        output.report(
                main.console(),
                result,
                () -> main.console()
                        .print(did(paused) + " on replica " + result.replica() + " at " + replica.url() + " only. "
                                + (result.pausedEverywhere()
                                        ? "It is paused everywhere, which only resume --everywhere undoes."
                                        : caveat)));
    }

    /** Writes to the store itself, so it works while no daemon runs, and for daemons that open no port. */
    private void switchEverywhere(Config config, boolean paused) {
        String label = QueueLookup.drained(config, queue).label();
        if (!config.usesStore()) {
            throw new UsageException(SharedPauses.NO_STORE);
        } else if (config.store() instanceof StoreUrl.Memory) {
            throw new UsageException("store.url is memory:, which no other process shares; leave out --everywhere");
        }
        int live;
        try (Store store = new Store(config.store())) {
            live = store.roster().setPaused(label, paused).replicas().size();
        }
        output.report(
                main.console(),
                new SwitchedEverywhere(label, paused, live),
                () -> main.console()
                        .print(did(paused) + " on every replica that shares " + config.store() + " (" + live
                                + " live). "
                                + (paused
                                        ? "It takes hold in about a second, and lasts until resume --everywhere."
                                        : "A pause on a single replica stays.")));
        if (live == 0) {
            main.console().note("warning: no replica is live on this store; if some are running, they use another one");
        }
    }

    private String did(boolean paused) {
        return (paused ? "Paused " : "Resumed ") + queue;
    }
}
