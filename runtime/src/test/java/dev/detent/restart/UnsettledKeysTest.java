package dev.detent.restart;

import static dev.detent.api.Outcome.EXECUTED;
import static dev.detent.api.Outcome.NOT_EXECUTED;
import static dev.detent.api.Outcome.UNKNOWN;
import static dev.detent.testing.Waiting.await;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.detent.api.Key;
import dev.detent.api.Operation;
import dev.detent.api.Payload;
import dev.detent.api.Reason;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Keys that wait for an operator or for the application must be in plain sight, and have a way out. */
class UnsettledKeysTest extends RestartFixture {
    @Test
    void aWindowFullOfUnknownsIsAStallAlsoAfterARestart() {
        settings.keysPerStream(2);
        startBoth();
        leaveInDoubt(1, CrashingPump.Point.AFTER_EFFECT);
        leaveInDoubt(2, CrashingPump.Point.AFTER_EFFECT);

        assertEnded(NOT_EXECUTED, Reason.RECORDS_FULL, call(PULSE, 3, 1));
        awaitStallWith(2);
        restartHost();
        awaitStallWith(2);
        assertEquals(0, pump.effectsOf(3));

        doses.resolve(Key.of(1), EXECUTED, "the cup is full");
        await(() -> host.pollResolutions(news -> {}) > 0);
        await(() -> host.health().stalls().isEmpty() && host.health().get("stream_unknowns") == 1);
        assertRan(call(PULSE, 3, 1));
        assertEquals(1, pump.effectsOf(3));
    }

    @Test
    void aWindowFullOfUntakenNewsIsAStallUntilThatIsTaken() {
        settings.keysPerStream(2);
        startBoth();
        for (int key = 1; key <= 2; key++) {
            leaveInDoubt(key, CrashingPump.Point.AFTER_EFFECT);
            doses.resolve(Key.of(key), EXECUTED, "the cup is full");
        }

        assertEnded(NOT_EXECUTED, Reason.RECORDS_FULL, call(PULSE, 3, 1));
        awaitStallWith(0);
        assertEquals(0, pump.effectsOf(3));

        await(() -> host.pollResolutions(news -> {}) > 0);
        await(() -> host.health().stalls().isEmpty());
        assertRan(call(PULSE, 3, 1));
        assertEquals(1, pump.effectsOf(3));
    }

    @Test
    void aKeySentAsRepeatableToAOnceOperationCanBeResolved() {
        Operation lax = Operation.repeatable("pulse").startingWithin(Duration.ofSeconds(1));
        openHost();
        var unused = doses.callAsync(lax, Key.of(1), Payload.of(1), PATIENCE);
        await(() -> doses.lookup(Key.of(1)).isPresent());
        // It waits for a flush, so the intent outlasts the crash.
        host.acknowledgeJournalGap();
        killHost();
        startBoth();
        register();

        assertEnded(UNKNOWN, Reason.DEVICE_FORGOT, call(lax, 1, 1));
        assertEquals(List.of(1L), unknowns());
        assertEquals(0, pump.effectsOf(1));

        await(this::takesTheFinding);
        assertRan(call(lax, 1, 1));
        assertEquals(1, pump.effectsOf(1));
    }

    private boolean takesTheFinding() {
        try {
            doses.resolve(Key.of(1), NOT_EXECUTED, "the cup is empty");
            return true;
        } catch (IllegalStateException tooEarly) {
            return false;
        }
    }

    private void awaitStallWith(long unknowns) {
        await(() -> host.health().stalls().toString().matches(".*window .*device pump, stream doses.*")
                && host.health().get("stream_unknowns") == unknowns);
    }
}
