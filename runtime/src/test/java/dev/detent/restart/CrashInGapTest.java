package dev.detent.restart;

import static dev.detent.api.Outcome.UNKNOWN;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.Detent;
import dev.detent.api.DeviceState;
import dev.detent.api.Key;
import dev.detent.api.Operation;
import dev.detent.api.Payload;
import dev.detent.api.Reason;
import dev.detent.handler.Records;
import dev.detent.log.OpenMode;
import org.junit.jupiter.api.Test;

/** A host whose journal has a gap dies with a command waiting. */
class CrashInGapTest extends RestartFixture {
    @Test
    void aDeviceWithoutDurableRecordsCannotClearAKeyThatTheLostJournalRan() {
        pump.records = Records.VOLATILE;
        startBoth();
        assertRan(call(PULSE, 1, 1));
        host.close();
        pump.kill();

        pump.start(pump.define()
                .queueDepth(2)
                .repeatable("hold", call -> call.finishLater())
                .build());
        folder = temp.resolve("new");
        Detent.builder()
                .settings(settings.build())
                .replacingLostJournal()
                .open(folder, OpenMode.CREATE)
                .close();
        openHost();
        assertTrue(device.await(DeviceState.CONNECTED, PATIENCE));
        // These fill the device's queue, so that the pulse has its intent and no outcome.
        for (int i = 0; i < 3; i++) {
            var unused = doses.callAsync(Operation.repeatable("hold"), Key.NONE, Payload.of(0), PATIENCE);
        }
        var unused = begin(PULSE, 1, 1);
        doses.resume();
        killHost();
        openHost();
        reconcile();

        assertEnded(UNKNOWN, Reason.JOURNAL_GAP, lookup(1));
        assertEquals(1, pump.effectsOf(1));
    }
}
