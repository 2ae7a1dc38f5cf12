package dev.detent.restart;

import static dev.detent.api.Outcome.NOT_EXECUTED;
import static dev.detent.api.Outcome.UNKNOWN;
import static dev.detent.testing.Waiting.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.api.Key;
import dev.detent.api.Payload;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A disk is put back to a snapshot, which no file can show: only the other side remembers what came later. */
class SnapshotTest extends RestartFixture {
    @BeforeEach
    void hideThatCopiesAreCopies() {
        pump.portable = true;
    }

    @Test
    void aRolledBackDevicesNoRecordProvesNothing() throws IOException {
        startBoth();
        assertRan(call(PULSE, 1, 1));
        Path snapshot = snapshotOfPump();
        CompletableFuture<Result> result = interrupt(PULSE, 2, CrashingPump.Point.AFTER_EFFECT);

        pump.folder = snapshot;
        pump.start();

        assertEnded(UNKNOWN, Reason.DEVICE_FORGOT, result.join());
        assertEnded(NOT_EXECUTED, Reason.HALTED, call(PULSE, 3, 1));
        device.resume();
        assertRan(call(PULSE, 3, 1));
        assertEnded(UNKNOWN, Reason.DEVICE_FORGOT, call(PULSE, 2, 1));
        assertEquals(List.of(1, 1), List.of(pump.effectsOf(2), pump.effectsOf(3)));
    }

    @Test
    void aSnapshotOfARunningDeviceIsNoticedHoweverMuchItHasWrittenSince() throws IOException {
        startBoth();
        assertRan(call(PULSE, 1, 1));
        Path snapshot = Folders.copy(pump.folder, temp.resolve("snapshot"));
        for (int key = 2; key <= 9; key++) {
            pause();
            assertRan(call(PULSE, key, 1));
        }
        var unused = interrupt(PULSE, 10, CrashingPump.Point.AFTER_EFFECT);
        host.close();

        pump.folder = snapshot;
        for (int start = 0; start < 40; start++) {
            pump.start();
            pump.close();
        }
        startBoth();

        assertEnded(UNKNOWN, Reason.DEVICE_FORGOT, call(PULSE, 10, 1));
        assertEquals(1, pump.effectsOf(10));
    }

    @Test
    void aRolledBackHostHasAGapUntilItIsAcknowledgedOnce() throws IOException {
        startBoth();
        pump.rejects = true;
        assertEnded(NOT_EXECUTED, Reason.REJECTED, call(PULSE, 1, 1));
        pump.rejects = false;
        host.close();
        Path snapshot = Folders.copy(folder, temp.resolve("snapshot"));
        openHost();
        assertRan(call(PULSE, 1, 1));
        assertRan(call(PULSE, 2, 1));
        host.close();
        pump.kill();
        pump.start();

        folder = snapshot;
        openHost();
        register();
        pump.close();
        restartHost();

        assertTrue(host.hasJournalGap());
        assertEnded(UNKNOWN, Reason.JOURNAL_GAP, lookup(1));
        assertEnded(UNKNOWN, Reason.JOURNAL_GAP, doses.call(PULSE, Key.of(2), Payload.of(1), Duration.ofMillis(20)));
        await(() -> host.health().get("journal_gap") == 1);

        host.acknowledgeJournalGap();
        pump.start();
        restartHost();
        register();
        assertFalse(host.hasJournalGap());
        assertEquals(List.of(1, 1), List.of(pump.effectsOf(1), pump.effectsOf(2)));
    }

    @Test
    void crashesOfEitherSideAreNoRollback() {
        startBoth();
        for (int key = 1; key <= 6; key++) {
            assertRan(call(PULSE, key, 1));
            if (key % 2 == 0) {
                killHost();
                openHost();
            } else {
                pump.kill();
                pump.start();
            }
        }
        assertRan(call(PULSE, 7, 1));
        assertFalse(host.hasJournalGap());
    }

    private Path snapshotOfPump() throws IOException {
        pump.close();
        Path snapshot = Folders.copy(pump.folder, temp.resolve("snapshot"));
        pump.start();
        return snapshot;
    }

    /** Long enough for the next answer to carry a mark. */
    private static void pause() {
        long endNs = System.nanoTime() + 2_000_000;
        await(() -> System.nanoTime() > endNs);
    }
}
