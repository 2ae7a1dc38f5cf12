package dev.detent.check;

import java.util.List;

/** P6, and the halt. These hold for each call of a handler, whatever came of it. */
final class NeverLate {
    private NeverLate() {}

    static void check(KeyHistory key) {
        for (Execution execution : key.executions) {
            List<SubmitCall> sources = key.sourcesOf(execution);
            if (sources.isEmpty()) {
                throw new Violation(Promise.P6, key, "started when no accepted submission of it could still start");
            }
            if (key.kind != OperationKind.READ
                    && sources.stream().allMatch(source -> source.halted.isBefore(execution.at))) {
                throw new Violation(Promise.P6, key, "started after a later halt had reached the device");
            }
        }
    }
}
