package dev.detent.command;

import dev.detent.matrix.Row;
import dev.detent.matrix.SimulatedRows;
import dev.detent.render.Json;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "matrix",
        description = {
            "Runs the fault matrix, and shows what the host saw beside what the device really did.",
            "Exits 1 if a row does not show what it should."
        },
        footer = {"", "Example:", "  detent matrix"})
final class MatrixCommand extends Subcommand {
    @Option(names = "--markdown", description = "Print the rows as a Markdown table.")
    boolean markdown;

    private boolean allPassed = true;

    @Override
    public Integer call() {
        if (markdown && json) {
            throw new IllegalArgumentException("--markdown and --json exclude each other: choose one");
        }
        if (markdown) {
            console().write("| Fault | The host saw | The device did | Run | Result |\n|---|---|---|---|---|\n");
        }
        SimulatedRows.run(this::show);
        RealRows.run(this::show);
        return allPassed ? OK : FAILED;
    }

    private void show(Row row) {
        allPassed &= row.passed();
        String run = row.real() ? "real processes" : "simulated";
        String verdict = row.passed() ? "passed" : "FAILED";
        if (json) {
            console()
                    .print(new Json()
                            .put("row", row.name())
                            .put("passed", row.passed())
                            .put("host", row.host())
                            .put("device", row.device())
                            .put("run", run)
                            .put("expected", row.expected())
                            .toString());
        } else if (markdown) {
            console().print("| " + String.join(" | ", row.name(), row.host(), row.device(), run, verdict) + " |");
        } else {
            console().print(verdict + "  " + row.name() + " (" + run + ")");
            console().print("        host saw:    " + row.host());
            console().print("        device did:  " + row.device());
            if (!row.passed()) {
                console().print("        expected:    " + row.expected());
            }
        }
    }
}
