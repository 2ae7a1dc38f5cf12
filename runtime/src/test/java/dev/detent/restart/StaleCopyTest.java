package dev.detent.restart;

import static dev.detent.api.Outcome.NOT_EXECUTED;
import static dev.detent.api.Outcome.UNKNOWN;
import static dev.detent.restart.CrashingPump.Point.AFTER_EFFECT;
import static dev.detent.restart.CrashingPump.Point.BEFORE_EFFECT;
import static dev.detent.testing.Waiting.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.Journals;
import dev.detent.api.Key;
import dev.detent.api.Outcome;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.handler.Records;
import dev.detent.inspect.Inspection;
import dev.detent.log.JournalException;
import dev.detent.record.IntentsDecoder;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** A backup is put to use after the original went on. */
class StaleCopyTest extends RestartFixture {
    @Test
    void aHostsCopyTakesBackItsNotExecuted() throws IOException {
        startBoth();
        pump.rejects = true;
        assertEquals(NOT_EXECUTED, call(PULSE, 1, 1).outcome());
        Path backup = backUpHost();
        pump.rejects = false;
        assertRan(call(PULSE, 1, 1));
        assertRan(call(PULSE, 2, 1));
        restoreHost(backup);

        assertEnded(UNKNOWN, Reason.JOURNAL_GAP, lookup(1));
        assertEnded(UNKNOWN, Reason.JOURNAL_GAP, lookup(2));
        assertTrue(call(PULSE, 1, 1).duplicate());
        assertTrue(call(PULSE, 2, 1).duplicate());
        assertRan(call(PULSE, 3, 1));
        assertEquals(List.of(1, 1), List.of(pump.effectsOf(1), pump.effectsOf(2)));
    }

    @Test
    void keysThatReplayListsAfterAGapIsAcknowledgedCanBeResolved() throws IOException {
        startBoth();
        pump.rejects = true;
        assertEquals(NOT_EXECUTED, call(PULSE, 1, 1).outcome());
        Path backup = backUpHost();
        pump.rejects = false;
        assertRan(call(PULSE, 1, 1));
        restoreHost(backup);
        host.acknowledgeJournalGap();
        assertEquals(1, Inspection.of(folder).summary().unknowns().size());

        String refusal = assertThrows(IllegalStateException.class, () -> doses.resolve(Key.of(1), NOT_EXECUTED, ""))
                .getMessage();
        assertTrue(refusal.contains("could still start"), refusal);
        doses.resolve(Key.of(1), Outcome.EXECUTED, "the cup is full");

        assertEquals(List.of(), Inspection.of(folder).summary().unknowns());
        assertRan(call(PULSE, 1, 1));
        assertEquals(1, pump.effectsOf(1));
    }

    @Test
    void aKeyInDoubtIsNotFoundUnexecutedWhileARequestThatTheCopyLacksCouldStartIt() throws IOException {
        startBoth();
        leaveInDoubt(1, BEFORE_EFFECT);
        restoreHost(backUpHost());
        host.acknowledgeJournalGap();

        String refusal = assertThrows(IllegalStateException.class, () -> doses.resolve(Key.of(1), NOT_EXECUTED, ""))
                .getMessage();

        assertTrue(refusal.contains("could still start"), refusal);
        assertEquals(List.of(1L), unknowns());
    }

    @Test
    void aHostsCopyDoesNotPassOnAFindingThatWasUsedUp() throws IOException {
        startBoth();
        leaveInDoubt(1, BEFORE_EFFECT);
        doses.resolve(Key.of(1), NOT_EXECUTED, "");
        Path backup = backUpHost();
        leaveInDoubt(1, AFTER_EFFECT);
        restoreHost(backup);

        assertEnded(UNKNOWN, Reason.INTERRUPTED, call(PULSE, 1, 1));
        assertEquals(1, pump.effectsOf(1));
    }

    @Test
    void aFindingMadeSinceTheGapStands() throws IOException {
        startBoth();
        leaveInDoubt(1, BEFORE_EFFECT);
        settings.startWithin(Duration.ofMillis(1));
        restoreHost(backUpHost());
        doses.resolve(Key.of(1), NOT_EXECUTED, "");
        settings.startWithin(PATIENCE);
        restartHost();

        assertRan(call(PULSE, 1, 1));
    }

    @Test
    void aKeyThatNeverLeftBeforeACrashMayStillHaveRunInTheGap() throws IOException {
        startBoth();
        Path backup = backUpHost();
        assertRan(call(PULSE, 1, 1));
        pump.close();
        restoreHost(backup);
        var unused = begin(PULSE, 1, 1);
        await(() -> !Folders.batchesWith(folder, IntentsDecoder.TEMPLATE_ID).isEmpty());
        killHost();
        openHost();

        assertEnded(UNKNOWN, Reason.JOURNAL_GAP, lookup(1));
    }

    @Test
    void aDeviceWithoutDurableRecordsGetsNothingUntilTheGapIsAcknowledged() throws IOException {
        pump.records = Records.VOLATILE;
        startBoth();
        Path backup = backUpHost();
        assertRan(call(PULSE, 1, 1));
        pump.kill();
        pump.start();
        restoreHost(backup);
        restartHost();
        assertEnded(UNKNOWN, Reason.JOURNAL_GAP, call(PULSE, 1, 1));
        assertEnded(UNKNOWN, Reason.JOURNAL_GAP, call(PULSE, 2, 1));

        host.close();
        assertTrue(Journals.acknowledge(folder));
        assertFalse(Journals.acknowledge(folder));
        openHost();
        assertRan(call(PULSE, 2, 1));
        assertEquals(List.of(1, 1), List.of(pump.effectsOf(1), pump.effectsOf(2)));
    }

    @Test
    void aDevicesCopyIsNotBelievedWhenItHasNoRecord() throws IOException {
        startBoth();
        assertRan(call(DISPENSE, 1, 1));
        pump.close();
        Path backup = Folders.copy(pump.folder, temp.resolve("backup"));
        pump.start();
        assertRan(call(DISPENSE, 2, 1));
        CompletableFuture<Result> result = interrupt(DISPENSE, 3, AFTER_EFFECT);
        pump.folder = backup;
        assertEquals(
                JournalException.Kind.MOVED,
                assertThrows(JournalException.class, pump::start).kind());
        assertTrue(Journals.adopt(backup));
        pump.start();

        assertEnded(UNKNOWN, Reason.DEVICE_FORGOT, result.join());
        assertTrue(call(DISPENSE, 2, 1).duplicate());
        assertEnded(UNKNOWN, Reason.DEVICE_FORGOT, call(DISPENSE, 3, 1));
        assertEquals(List.of(1, 1), List.of(pump.effectsOf(2), pump.effectsOf(3)));
    }

    private Path backUpHost() throws IOException {
        host.close();
        Path backup = Folders.copy(folder, temp.resolve("backup"));
        openHost();
        return backup;
    }

    private void restoreHost(Path backup) {
        host.close();
        folder = backup;
        assertTrue(Journals.adopt(folder));
        openHost();
        assertTrue(host.hasJournalGap());
    }
}
