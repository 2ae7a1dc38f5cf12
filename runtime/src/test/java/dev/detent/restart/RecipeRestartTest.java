package dev.detent.restart;

import static dev.detent.api.Outcome.EXECUTED;
import static dev.detent.api.Outcome.NOT_EXECUTED;
import static dev.detent.restart.CrashingPump.Point.AFTER_EFFECT;
import static dev.detent.testing.Waiting.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import dev.detent.Journals;
import dev.detent.api.Reason;
import dev.detent.api.StreamKind;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RecipeRestartTest extends RestartFixture {
    @BeforeEach
    void startRecipe() {
        kind = StreamKind.RECIPE;
        startBoth();
        assertRan(call(DISPENSE, 1, 1));
    }

    @Test
    void runningItAgainFromTheTopRepeatsAndSkipsNothing() {
        assertRan(call(DISPENSE, 2, 1));
        killHost();
        openHost();

        for (int step = 1; step <= 4; step++) {
            assertRan(call(DISPENSE, step, 1));
        }
        assertEquals(List.of(1, 1, 1, 1), effects());
    }

    @Test
    void aStepThatWasLiveCannotBeSkipped() {
        var unused = begin(DISPENSE, 2, CrashingPump.HANG);
        await(() -> pump.effectsOf(2) == 1);
        killHost();
        openHost();

        assertEnded(NOT_EXECUTED, Reason.PREDECESSOR_FAILED, call(DISPENSE, 3, 1));
        assertEquals(List.of(1, 1, 0, 0), effects());
    }

    @Test
    void aFailedStepHoldsItAcrossRestartsUntilItIsResumed() {
        assertEquals(3, call(DISPENSE, 2, CrashingPump.JAM).status());
        killHost();
        openHost();
        restartHost();
        assertEnded(NOT_EXECUTED, Reason.PREDECESSOR_FAILED, call(DISPENSE, 3, 1));

        doses.resume();
        killHost();
        openHost();
        assertRan(call(DISPENSE, 3, 1));
        assertEquals(List.of(1, 1, 1, 0), effects());
    }

    @ParameterizedTest
    @EnumSource
    void afterBothSidesDiedInAStepItGoesOnOnlyWhenResumed(CrashingPump.Point point) {
        var unused = interrupt(DISPENSE, 2, point);
        killHost();
        startBoth();
        reconcile();
        assertEquals(
                point == AFTER_EFFECT ? EXECUTED : NOT_EXECUTED,
                call(DISPENSE, 2, 1).outcome());
        assertEnded(NOT_EXECUTED, Reason.PREDECESSOR_FAILED, call(DISPENSE, 3, 1));

        doses.resume();
        for (int step = 1; step <= 4; step++) {
            assertRan(call(DISPENSE, step, 1));
        }
        assertEquals(List.of(1, 1, 1, 1), effects());
    }

    @Test
    void aJournalThatMayHaveLostAFailedStepHoldsIt() throws IOException {
        host.close();
        Path backup = Folders.copy(folder, temp.resolve("backup"));
        openHost();
        assertEquals(3, call(DISPENSE, 2, CrashingPump.JAM).status());
        host.close();
        folder = backup;
        Journals.adopt(folder);
        openHost();

        assertNotEquals(EXECUTED, call(DISPENSE, 3, 1).outcome());
        assertEquals(List.of(1, 1, 0, 0), effects());
        doses.resume();
        assertRan(call(DISPENSE, 3, 1));
    }

    private List<Integer> effects() {
        return LongStream.rangeClosed(1, 4).mapToObj(pump::effectsOf).toList();
    }
}
