package dev.detent.world;

import static dev.detent.world.World.MILLISECOND;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.Detent;
import dev.detent.Device;
import dev.detent.api.DeviceState;
import dev.detent.api.Key;
import dev.detent.api.Operation;
import dev.detent.api.Outcome;
import dev.detent.api.Result;
import dev.detent.api.Settings;
import dev.detent.handler.DeviceDefinition;
import dev.detent.log.JournalOptions;
import dev.detent.log.OpenMode;
import java.time.Duration;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class RollbackTest {
    private static final JournalOptions JOURNAL = JournalOptions.defaults().withSegmentBytes(64 * 1024);

    private final World world = new World(0, false);
    private final SimulatedMachine host = new SimulatedMachine(world, "host", 0);
    private final SimulatedMachine pump = new SimulatedMachine(world, "pump", 0);
    private int doses;

    /** A slow serial line prefers frames of 256 bytes, which one command can fill. */
    @Test
    void aHostLearnsOfItsRollbackThoughEachCommandFillsAFrame() {
        world.network().frameLength = 256;
        DeviceDefinition definition =
                DeviceDefinition.builder().guarded("dose", call -> doses++).build();
        Service server = new Service(pump, new DeviceProcess(pump, definition, JOURNAL), ending -> {});
        server.start();
        runHost(device -> {});
        Disk.Copy snapshot = host.disk().copy();
        runHost(device -> {
            for (int order = 1; order <= 5; order++) {
                assertTrue(dose(device, order).succeeded());
            }
        });
        host.disk().rollBackTo(snapshot);

        runHost(device -> {
            assertTrue(device.await(DeviceState.CONNECTED, Duration.ofSeconds(1)));
            server.stop();
            assertTrue(device.await(DeviceState.DISCONNECTED, Duration.ofSeconds(5)));
            assertEquals(Outcome.UNKNOWN, dose(device, 3).outcome());
        });
        assertEquals(5, doses);
    }

    /** The new boot has heard a Hello from this host, and then answers a frame that was meant for the old boot. */
    @Test
    void aRestartedDeviceIsNotTakenForOneThatWasRolledBack() {
        DeviceDefinition definition =
                DeviceDefinition.builder().guarded("dose", call -> doses++).build();
        Service server = new Service(pump, new DeviceProcess(pump, definition, JOURNAL), ending -> {});
        server.start();
        world.setRate(FaultType.FRAME_STRAYED, 1);

        runDetent(detent -> {
            Device device = detent.device("pump", pump.address());
            assertTrue(dose(device, 1).succeeded());
            pump.end(SimulatedMachine.Ending.POWER_CUT);
            server.start();
            SimulatedMachine valve = new SimulatedMachine(world, "valve", 0);
            world.network().swapAddresses(pump, valve);
            world.after(200 * MILLISECOND, world.network()::restoreAddresses);
            // Long enough for the Hello to leave before the command, and too short for its answer.
            detent.device("valve", valve.address()).await(DeviceState.CONNECTED, Duration.ofNanos(150_000));

            assertEquals(Outcome.EXECUTED, dose(device, 2).outcome());
        });
        assertEquals(2, doses);
    }

    private static Result dose(Device device, int order) {
        return device.stream("doses").call(Operation.once("dose"), Key.of(order), new byte[200], Duration.ofSeconds(1));
    }

    private void runHost(Consumer<Device> application) {
        runDetent(detent -> application.accept(detent.device("pump", pump.address())));
    }

    private void runDetent(Consumer<Detent> application) {
        SimulatedProcess process = host.start();
        process.run(() -> {
            try (Detent detent = process.configure(Detent.builder())
                    .settings(Settings.builder().journal(JOURNAL).build())
                    .open(process.store(), OpenMode.OPEN_OR_CREATE)) {
                application.accept(detent);
            }
        });
        host.end(SimulatedMachine.Ending.EXIT);
        world.runFor(100 * MILLISECOND);
    }
}
