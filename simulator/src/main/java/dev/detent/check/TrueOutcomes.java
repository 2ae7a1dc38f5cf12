package dev.detent.check;

import dev.detent.api.Outcome;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.check.KeyHistory.Report;
import dev.detent.handler.Records;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/**
 * P3. Not covered: a wrong finding, both sides losing their memory of a key, and a NOT_EXECUTED for a key that
 * another journal sent, from a host that has not heard from the device since.
 */
final class TrueOutcomes {
    /** Only a device that has looked the key up gives these. */
    private static final Set<Reason> FROM_THE_DEVICE =
            EnumSet.of(Reason.NO_RECORD, Reason.REJECTED, Reason.QUEUE_FULL, Reason.STORE_UNAVAILABLE);

    private TrueOutcomes() {}

    static void check(KeyHistory key) {
        for (Report report : key.reports) {
            Outcome outcome = report.result().outcome();
            if (outcome == Outcome.EXECUTED && report.result().reason() != Reason.OPERATOR) {
                checkExecuted(key, report);
            } else if (outcome == Outcome.EXECUTED && !key.wasFoundExecuted(report.at())) {
                throw new Violation(Promise.P3, key, "was reported EXECUTED by an operator, and none had said so");
            } else if (outcome == Outcome.NOT_EXECUTED) {
                checkNotExecuted(key, report);
            }
        }
    }

    private static void checkExecuted(KeyHistory key, Report report) {
        Result result = report.result();
        byte[] bytes = new byte[result.bytes().capacity()];
        result.bytes().getBytes(0, bytes);
        List<Execution> effects = new ArrayList<>(key.executions);
        effects.removeIf(
                execution -> !execution.mayHaveTakenEffect() || report.at().isBefore(execution.at));
        if (effects.isEmpty()) {
            throw new Violation(Promise.P3, key, "was reported EXECUTED, and had no effect");
        }
        Execution execution = effects.stream()
                .filter(other -> other.status == result.status() && Arrays.equals(other.result(), bytes))
                .filter(other -> report.of() == null || report.of().variant == other.variant)
                .findFirst()
                .orElseThrow(() -> new Violation(Promise.P3, key, "was reported with another's status or result"));
        if (key.kind == OperationKind.READ && execution.saw != null && execution.saw.fate == Execution.Fate.UNDONE) {
            throw new Violation(Promise.P3, key, "revealed a state that a crash then undid");
        }
    }

    /** Each effect, earlier or later, must be able to come from a submission that the report does not speak for. */
    private static void checkNotExecuted(KeyHistory key, Report report) {
        for (Execution execution : key.effects()) {
            if (!key.wasDenied(execution, report.at())
                    && key.sourcesOf(execution).stream().allMatch(source -> speaksFor(report, source, execution))) {
                String when = execution.at.isBefore(report.at()) ? "had taken effect" : "took effect afterwards";
                throw new Violation(
                        Promise.P3,
                        key,
                        "was reported NOT_EXECUTED/" + report.result().reason() + ", and " + when);
            }
        }
    }

    private static boolean speaksFor(Report report, SubmitCall source, Execution execution) {
        SubmitCall own = report.of();
        if (!source.key.once) {
            return source == own;
        }
        if (own == null ? !source.ended.isBefore(report.at()) : own.at.isBefore(source.at)) {
            return false;
        }
        if (source.memory.equals(report.memory())) {
            return true;
        }
        DeviceHistory device = source.key.stream.device;
        boolean deviceForgot = device.forgotBetween(execution.at, report.at());
        if (source.memory.isSameJournal(report.memory())) {
            // Across a gap that nobody has acknowledged, a host takes only the word of durable records.
            return device.records != Records.DURABLE || !deviceForgot || source.key.stream.holdsText;
        }
        return (own != null && wasWarned(own, report, execution))
                || (FROM_THE_DEVICE.contains(report.result().reason())
                        && !source.key.stream.holdsText
                        && !deviceForgot
                        && ranBeforeAsked(execution, report));
    }

    /** Whether the device had told the host that its journal does not know all of this stream's past. */
    private static boolean wasWarned(SubmitCall own, Report report, Execution execution) {
        boolean told = execution.at.ns() < own.greetedNs
                || (report.result().reason() == Reason.STREAM_TAKEN && execution.at.isBefore(own.at));
        return told
                && own.acknowledgedNs < execution.key.connectedSinceNs
                && !execution.key.stream.device.forgotBetween(execution.at, report.at());
    }

    /** An answer that is on its way cannot know what another host has done since. */
    private static boolean ranBeforeAsked(Execution execution, Report report) {
        return execution.key.submissions.stream()
                .noneMatch(other -> other.memory.host() == report.memory().host() && other.at.isBefore(execution.at));
    }
}
