package io.github.prioritypubsub.internal.cli;

import io.github.prioritypubsub.internal.cli.Checks.Finding;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.ParentCommand;

@Command(
        name = "check",
        description = "Check identity, queues, dead-letter targets and subscribers, without receiving.")
final class CheckCommand implements Callable<Integer> {
    @ParentCommand
    private Main main;

    @Mixin
    private JsonOption output;

    record Report(boolean ok, List<Finding> checks) {}

    @Override
    public Integer call() throws InterruptedException, ExecutionException {
        List<Finding> findings = Checks.run(main.config());
        Report report = new Report(findings.stream().allMatch(finding -> finding.error() == null), findings);
        output.report(main.console(), report, () -> findings.forEach(this::print));
        return report.ok() ? ExitCode.OK : ExitCode.SOFTWARE;
    }

    private void print(Finding finding) {
        Console console = main.console();
        String verdict = finding.error() != null ? "FAIL" : finding.warnings().isEmpty() ? "ok  " : "warn";
        console.print(verdict + "  " + finding.subject());
        finding.facts().forEach(fact -> console.print("        " + fact));
        finding.warnings().forEach(warning -> console.print("        warning: " + warning));
        if (finding.error() != null) {
            console.print("        error: " + finding.error());
        }
    }
}
