package dev.detent.check;

import static dev.detent.api.Outcome.EXECUTED;
import static dev.detent.api.Outcome.NOT_EXECUTED;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.detent.api.Outcome;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.api.StreamKind;
import dev.detent.handler.Records;
import java.lang.reflect.Proxy;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** An operator's finding excuses what follows from it, and nothing else that goes wrong with the key. */
class FindingExcusesTest {
    private final History history = new History(() -> 0);
    private final HostHistory host = history.newHost();
    private final DeviceHistory device = history.newDevice(Records.DURABLE, 8, false);
    private final KeyHistory key = newKey(device.newStream("doses", StreamKind.ORDERED, false), 1);

    @Test
    void aWrongFindingExcusesOneFurtherEffect() {
        actWithoutReporting(key);
        find(key, NOT_EXECUTED);
        actWithoutReporting(key);
        assertHolds();

        actWithoutReporting(key);
        assertBreaks(Promise.P2);
    }

    @Test
    void aWrongFindingThatItRanExcusesNoSecondEffect() {
        find(key, EXECUTED);
        actWithoutReporting(key);
        actWithoutReporting(key);

        assertBreaks(Promise.P2);
    }

    @Test
    void aWrongFindingExcusesNotExecutedOnlyForTheEffectThatItDenied() {
        SubmitCall first = actWithoutReporting(key);
        find(key, NOT_EXECUTED);
        host.heard(first, result(NOT_EXECUTED, Reason.OPERATOR));
        assertHolds();

        host.heard(actWithoutReporting(key), result(NOT_EXECUTED, Reason.NO_RECORD));
        assertBreaks(Promise.P3);
    }

    @Test
    void anOperatorIsNotQuotedAsSayingTheOpposite() {
        SubmitCall call = submit(key);
        find(key, NOT_EXECUTED);
        host.heard(call, result(EXECUTED, Reason.OPERATOR));

        assertBreaks(Promise.P3);
    }

    @Test
    void aRecipeDoesNotGoOnFromAStepThatWasFoundNotToHaveRun() {
        StreamHistory recipe = device.newStream("batches", StreamKind.RECIPE, false);
        KeyHistory first = newKey(recipe, 1);
        submit(first);
        find(first, NOT_EXECUTED);
        actWithoutReporting(newKey(recipe, 2));

        assertBreaks(Promise.P5);
    }

    private static KeyHistory newKey(StreamHistory stream, int number) {
        return stream.newKey(number, OperationKind.BLIND, true);
    }

    private SubmitCall submit(KeyHistory submitted) {
        return host.submitting(submitted, 0, 1, 0);
    }

    /** The handler acts and throws, so that the device has no finished record to overrule a finding. */
    private SubmitCall actWithoutReporting(KeyHistory submitted) {
        SubmitCall call = submit(submitted);
        host.sent(submitted, 1);
        Execution execution = device.started(submitted, 0, 0);
        device.tookEffect(execution, 0);
        device.ended(execution, false);
        return call;
    }

    private void find(KeyHistory subject, Outcome finding) {
        host.resolving(subject, finding, () -> true);
    }

    private static Result result(Outcome outcome, Reason reason) {
        Map<String, Object> fields =
                Map.of("outcome", outcome, "reason", reason, "attempts", 1, "duplicate", false, "redelivered", false);
        return (Result) Proxy.newProxyInstance(
                Result.class.getClassLoader(),
                new Class<?>[] {Result.class},
                (proxy, method, arguments) -> fields.get(method.getName()));
    }

    private void assertHolds() {
        assertDoesNotThrow(() -> history.judge(1));
    }

    private void assertBreaks(Promise promise) {
        assertEquals(
                promise, assertThrows(Violation.class, () -> history.judge(1)).promise());
    }
}
