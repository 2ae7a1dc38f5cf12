package dev.detent.world;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.detent.store.Appender;
import dev.detent.store.EntryHandler;
import dev.detent.store.Store;
import dev.detent.store.StoreContract;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;

class SimulatedStoreTest extends StoreContract {
    private final World world = new World(1, false);
    private final Map<String, SimulatedMachine> machines = new HashMap<>();

    @Override
    protected Store storeAt(String folder) {
        return new SimulatedStore(machine(folder).disk(), () -> {});
    }

    @Test
    void aPowerCutTakesOnlyWhatWasNotForced() throws IOException {
        Appender file = storeAt("first").prepare("file", 100, Store.Tuning.FAST_FORCE);
        append(file, 1);
        file.force();
        append(file, 2);
        assertEquals(List.of(1), afterPowerCut());
    }

    @Test
    void noLaterFlushWritesWhatAFailedOneLeft() throws IOException {
        Appender file = storeAt("first").prepare("file", 100, Store.Tuning.FAST_FORCE);
        append(file, 1);
        world.setRate(FaultType.DISK_ERROR, 1);
        assertThrows(IOException.class, file::force);
        world.stopFaults();
        file.force();
        assertEquals(List.of(), afterPowerCut());
    }

    private SimulatedMachine machine(String name) {
        return machines.computeIfAbsent(name, unused -> new SimulatedMachine(world, name, 0));
    }

    private static void append(Appender file, int number) throws IOException {
        file.append(new UnsafeBuffer(new byte[] {(byte) number, 0, 0, 0, 0, 0, 0, 0}), 0, Store.MIN_ENTRY);
    }

    private List<Integer> afterPowerCut() throws IOException {
        world.setRate(FaultType.WRITE_DROPPED, 1);
        machine("first").disk().cutPower();
        List<Integer> numbers = new ArrayList<>();
        storeAt("first").read("file", (bytes, offset, length, end) -> {
            numbers.add((int) bytes[offset]);
            return EntryHandler.Verdict.ACCEPT;
        });
        return numbers;
    }
}
