package dev.detent.restart;

import static dev.detent.api.Outcome.NOT_EXECUTED;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.Journals;
import dev.detent.api.DeviceState;
import dev.detent.api.Reason;
import dev.detent.log.Durability;
import dev.detent.record.OperationNamedDecoder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** A device whose journal may have lost a halt or a change of state waits for a person. */
class LostHaltTest extends RestartFixture {
    @Test
    void anAdoptedCopyIsHaltedAcrossRestartsUntilItIsResumed() throws IOException {
        startBoth();
        assertRan(call(ADD, 1, 10));
        Path backup = backUpPump();
        pump.start();
        assertRan(call(ADD, 2, 5));
        pump.close();
        adopt(backup);

        pump.start();
        assertEquals(10, register());
        assertEnded(NOT_EXECUTED, Reason.HALTED, call(ADD, 3, 1));
        restartPump();
        assertEnded(NOT_EXECUTED, Reason.HALTED, call(ADD, 3, 1));
        device.resume();
        assertRan(call(SET, 4, 15));
        restartPump();
        assertEquals(16, call(ADD, 3, 1).bytes().getLong(0));
    }

    @Test
    void aCopyCanBeAcknowledgedBeforeItFirstStarts() throws IOException {
        pump.start();
        adopt(backUpPump());

        assertTrue(Journals.acknowledge(pump.folder));
        assertFalse(Journals.acknowledge(pump.folder));

        startBoth();
        assertRan(call(PULSE, 1, 1));
    }

    @Test
    void aFolderThatWasOnlyRenamedIsNotHalted() throws IOException {
        pump.start();
        pump.close();
        pump.folder = Files.move(pump.folder, temp.resolve("renamed"));
        assertFalse(Journals.adopt(pump.folder));

        startBoth();
        assertRan(call(PULSE, 1, 1));
    }

    @Test
    void aPowerCutThatTookEveryRecordStillLeavesTheDeviceHalted() throws IOException {
        pump.options = pump.options.withDurability(Durability.PROCESS_CRASH);
        pump.start();
        pump.kill();
        Folders.lose(pump.folder, Folders.batchesWith(pump.folder, OperationNamedDecoder.TEMPLATE_ID));
        pump.rebooted = true;
        AtomicInteger stops = new AtomicInteger();

        pump.start(pump.define().onHalt(stops::incrementAndGet).build());
        openHost();

        assertEquals(1, stops.get());
        assertEnded(NOT_EXECUTED, Reason.HALTED, call(PULSE, 1, 1));
        assertEquals(0, pump.effectsOf(1));
    }

    @Test
    void aHaltByAnotherHostOutlastsTheLossOfTheJournal() {
        pump.start(pump.define().identity("sn-1").build());
        openHost();
        assertRan(call(PULSE, 1, 1));
        meetAs("operator");
        device.halt();
        assertTrue(device.await(DeviceState.HALTED, PATIENCE));
        meetAs("standby");
        host.close();
        pump.close();
        pump.folder = temp.resolve("wiped");
        AtomicInteger stops = new AtomicInteger();
        pump.start(pump.define().identity("sn-1").onHalt(stops::incrementAndGet).build());

        meetAs("host");
        assertEnded(NOT_EXECUTED, Reason.HALTED, call(PULSE, 2, 1));
        assertEquals(List.of(0, 1), List.of(pump.effectsOf(2), stops.get()));

        assertTrue(device.resume(PATIENCE));
        meetAs("standby");
        assertRan(call(SET, 3, 1));
    }

    private void meetAs(String journal) {
        folder = temp.resolve(journal);
        restartHost();
        assertTrue(device.await(DeviceState.CONNECTED, PATIENCE));
    }

    private Path backUpPump() throws IOException {
        pump.close();
        return Folders.copy(pump.folder, temp.resolve("backup"));
    }

    private void adopt(Path copy) {
        pump.folder = copy;
        assertTrue(Journals.adopt(copy));
    }

    private void restartPump() {
        pump.close();
        pump.start();
        restartHost();
    }
}
