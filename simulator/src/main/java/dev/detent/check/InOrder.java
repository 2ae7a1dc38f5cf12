package dev.detent.check;

import dev.detent.api.StreamKind;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** P5, with the rules of recipes. Order is among one host's submissions. */
final class InOrder {
    private InOrder() {}

    static void check(StreamHistory stream) {
        checkOneAtATime(stream);
        Map<Integer, SubmitCall> lastByHost = new HashMap<>();
        Execution previous = null;
        for (Execution execution : stream.executions) {
            if (execution.tookEffect()) {
                checkOrder(execution, lastByHost);
                if (stream.kind == StreamKind.RECIPE && !stream.wasShared(execution.at)) {
                    checkFollowsSuccess(execution);
                    if (previous != null) {
                        checkFollows(previous, execution);
                    }
                }
                previous = execution;
            }
        }
    }

    private static void checkOneAtATime(StreamHistory stream) {
        for (int i = 1; i < stream.executions.size(); i++) {
            Execution before = stream.executions.get(i - 1);
            Execution execution = stream.executions.get(i);
            boolean overlaps = execution.at.isBefore(before.ended);
            boolean followsUndoneChange = before.fate == Execution.Fate.UNDONE
                    && execution.tookEffect()
                    && execution.key.kind != OperationKind.READ;
            if ((overlaps || followsUndoneChange) && !stream.device.stoppedBetween(before.at, execution.at)) {
                String what = overlaps ? " had ended" : " was safe from the crash that undid it";
                throw new Violation(Promise.P5, execution.key, "started before " + before.key + what);
            }
        }
    }

    /** Credits each execution to the oldest submission that fits, which is the choice that fits most later ones. */
    private static void checkOrder(Execution execution, Map<Integer, SubmitCall> lastByHost) {
        List<SubmitCall> sources = execution.key.sourcesOf(execution);
        boolean oneHost = sources.stream()
                .allMatch(other -> other.memory.host() == sources.get(0).memory.host());
        for (SubmitCall source : sources) {
            SubmitCall last = lastByHost.get(source.memory.host());
            if (last == null || !source.at.isBefore(last.at)) {
                if (oneHost) {
                    lastByHost.put(source.memory.host(), source);
                }
                return;
            }
        }
        throw new Violation(Promise.P5, execution.key, "took effect after a command that was submitted later");
    }

    /** The step that last took effect succeeded, and the device has not restarted since. */
    private static void checkFollows(Execution previous, Execution execution) {
        StreamHistory stream = execution.key.stream;
        if (previous.key == execution.key
                || wasResumed(stream, previous.key.sourcesOf(previous).get(0).at, execution.at)) {
            return;
        }
        if (previous.status != 0 && !previous.key.wasFoundExecuted(execution.at)) {
            throw new Violation(Promise.P5, execution.key, "ran in a recipe after " + previous.key + " had failed");
        }
        if (stream.device.stoppedBetween(previous.at, execution.at)) {
            throw new Violation(Promise.P5, execution.key, "ran in a recipe that began before the device restarted");
        }
    }

    /** A new step runs only if the one submitted just before it by the same process has succeeded. */
    private static void checkFollowsSuccess(Execution execution) {
        StreamHistory stream = execution.key.stream;
        SubmitCall step = execution.key.submissions.get(0);
        int index = stream.submissions.indexOf(step);
        if (index == 0 || execution.key.submissions.size() > 1) {
            return;
        }
        SubmitCall before = stream.submissions.get(index - 1);
        boolean succeeded = before.key.wasFoundExecuted(execution.at)
                || before.key.executions.stream().anyMatch(other -> other.mayHaveTakenEffect() && other.status == 0);
        if (!before.refused
                && before.process == step.process
                && !succeeded
                && !wasResumed(stream, before.at, execution.at)) {
            throw new Violation(
                    Promise.P5, execution.key, "ran in a recipe after " + before.key + " had not succeeded");
        }
    }

    private static boolean wasResumed(StreamHistory stream, Moment first, Moment last) {
        return stream.resumptions.stream()
                .anyMatch(resumption -> first.isBefore(resumption.returned())
                        && resumption.called().isBefore(last));
    }
}
