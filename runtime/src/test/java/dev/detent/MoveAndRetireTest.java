package dev.detent;

import static dev.detent.Workbench.PULSE;
import static dev.detent.Workbench.assertEnded;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.api.DeviceState;
import dev.detent.api.Key;
import dev.detent.api.Outcome;
import dev.detent.api.Payload;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.api.Settings;
import dev.detent.health.Counter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MoveAndRetireTest {
    @TempDir
    Path folder;

    private FleetFixture fleet;
    private Device pump;

    @BeforeEach
    void start() {
        fleet = new FleetFixture(folder, Settings.builder().devices(2, 4));
        fleet.network.oneWayNs = 5_000_000;
        fleet.run(fleet.device("pump").listen("wire:a"));
        pump = fleet.detent.device("pump", "wire:a");
        assertTrue(fleet.pulse(pump, 1).succeeded());
    }

    @AfterEach
    void stop() {
        fleet.close();
    }

    /** It has run, and its answer is on the wire. */
    private CompletableFuture<Result> inFlight(long key) {
        CompletableFuture<Result> result =
                pump.stream("doors").callAsync(PULSE, Key.of(key), Payload.of(key), Duration.ofSeconds(5));
        fleet.runUntil(() -> fleet.effects.contains("pump " + key));
        return result;
    }

    private Result await(CompletableFuture<Result> result) {
        fleet.runUntil(result::isDone);
        return result.join();
    }

    @Test
    void aCommandInFlightIsAskedAboutAtTheNewAddress() {
        fleet.network.reroute("wire:a", "wire:b");
        CompletableFuture<Result> result = inFlight(2);
        pump.moveTo("wire:b");

        assertTrue(await(result).succeeded());
        assertTrue(fleet.pulse(pump, 3).succeeded());
        assertEquals(List.of("pump 1", "pump 2", "pump 3"), fleet.effects);
        fleet.restartHost();
        assertEquals(Map.of("pump", "wire:b"), fleet.detent.devices());
    }

    @Test
    void aMoveToOtherHardwareSendsNothingUnlessItIsAReplacement() {
        fleet.run(fleet.device("newcomer").listen("wire:b"));
        CompletableFuture<Result> result = inFlight(2);
        pump.moveTo("wire:b");
        assertEquals(Outcome.UNKNOWN, await(result).outcome());
        assertEnded(Outcome.NOT_EXECUTED, Reason.WRONG_DEVICE, fleet.pulse(pump, 3));

        pump.replace("wire:b");
        assertEnded(Outcome.UNKNOWN, Reason.DEVICE_FORGOT, fleet.pulse(pump, 2));
        assertTrue(fleet.pulse(pump, 3).succeeded());
        assertEquals(List.of("pump 1", "pump 2", "newcomer 3"), fleet.effects);
    }

    @Test
    void aMoveThatIsRefusedChangesNothing() {
        fleet.detent.device("mixer", "wire:b");
        assertThrows(IllegalArgumentException.class, () -> pump.moveTo("wire:b"));
        assertThrows(IllegalArgumentException.class, () -> pump.moveTo("dial-in:not a name"));
        assertEquals(DeviceState.CONNECTED, pump.state());
        assertEquals("wire:a", fleet.detent.devices().get("pump"));
    }

    @Test
    void aRetiredDeviceKeepsItsDoubtsAndRunsNothingTwiceWhenItComesBack() {
        assertTrue(pump.stream("texts")
                .call(PULSE, Key.text("a"), Payload.of(10), Duration.ofSeconds(5))
                .succeeded());
        for (int key = 21; key <= 28; key++) {
            assertTrue(fleet.pulse(pump, key).succeeded());
        }
        fleet.effects.clear();
        CompletableFuture<Result> result = inFlight(2);
        pump.retire();

        assertEnded(Outcome.UNKNOWN, Reason.DEVICE_RETIRED, await(result));
        assertEnded(Outcome.NOT_EXECUTED, Reason.DEVICE_RETIRED, fleet.pulse(pump, 3));
        assertEquals(
                Reason.KEY_EXPIRED,
                pump.stream("doors").lookup(Key.of(1)).orElseThrow().reason());
        int dials = fleet.network.dialsNs.size();
        pump.recover();
        fleet.restartHost();
        fleet.runFor(Duration.ofSeconds(1));
        assertEquals(dials, fleet.network.dialsNs.size());
        assertEquals(Map.of(), fleet.detent.devices());
        assertEquals(
                List.of(Key.of(2)),
                fleet.detent.unknowns().stream().map(Result::key).toList());

        // It comes back with no memory of its own.
        fleet.servers.get(0).close();
        fleet.run(fleet.device("pump").listen("wire:a"));
        pump = fleet.detent.device("pump", "wire:a");
        pump.reinstate("wire:a");
        assertEquals(Outcome.UNKNOWN, fleet.pulse(pump, 1).outcome());
        assertEquals(Outcome.UNKNOWN, fleet.pulse(pump, 2).outcome());
        assertTrue(pump.stream("texts")
                .call(PULSE, Key.text("a"), Payload.of(10), Duration.ofSeconds(5))
                .duplicate());
        assertTrue(fleet.pulse(pump, 3).succeeded());
        assertEquals(List.of("pump 2", "pump 3"), fleet.effects);
    }

    @Test
    void neitherOpeningNorMovingBringsARetiredDeviceBack() {
        pump.retire();
        assertEnded(Outcome.NOT_EXECUTED, Reason.DEVICE_RETIRED, fleet.pulse(fleet.detent.device("pump", "wire:a"), 2));

        fleet.restartHost();
        pump = fleet.detent.movedDevice("pump", "wire:b");
        assertThrows(IllegalStateException.class, () -> pump.moveTo("wire:a"));
        assertThrows(IllegalStateException.class, () -> pump.replace("wire:a"));
        assertEquals(DeviceState.RETIRED, pump.state());
        assertEnded(Outcome.NOT_EXECUTED, Reason.DEVICE_RETIRED, fleet.pulse(pump, 2));
        assertEquals(List.of("pump 1"), fleet.effects);
    }

    @Test
    void retiringFreesItsPlaceItsAddressItsMetricsAndItsStalls() {
        Device ghost = fleet.detent.device("ghost", "wire:b");
        for (int key = 0; key < 5; key++) {
            fleet.pulse(ghost, key);
        }
        assertFalse(fleet.detent.health().stalls().isEmpty());
        assertThrows(IllegalStateException.class, () -> fleet.detent.device("third", "wire:c"));
        ghost.retire();

        assertFalse(fleet.detent.health().readings().toString().contains("ghost"));
        assertEquals(
                Map.of(DeviceState.CONNECTED, 1L, DeviceState.RETIRED, 1L),
                fleet.detent.health().deviceCounts());
        fleet.detent.device("third", "wire:b");
        assertThrows(IllegalArgumentException.class, () -> ghost.reinstate("wire:b"));
    }

    /** After a restart the other device is not open, as in every run of the command line. */
    @Test
    void aDeviceIsNotReinstatedAtTheAddressOfAnotherThatIsInService() {
        fleet.detent.device("ghost", "wire:b").retire();
        fleet.restartHost();
        Device ghost = fleet.detent.device("ghost", "wire:b");

        assertThrows(IllegalArgumentException.class, () -> ghost.reinstate("wire:a"));
        assertEquals(DeviceState.RETIRED, ghost.state());

        fleet.detent.movedDevice("pump", "wire:c");
        ghost.reinstate("wire:a");
        assertEquals(Map.of("pump", "wire:c", "ghost", "wire:a"), fleet.detent.devices());
    }

    @Test
    void aRetiredDeviceWithNothingToSettleIsNotLoadedUntilItIsAskedFor() {
        fleet.run(fleet.device("mixer").listen("wire:b"));
        fleet.detent.device("mixer", "wire:b").stream("doors");
        fleet.runFor(Duration.ofMillis(200));
        pump.retire();
        fleet.restartHost();
        assertEquals(Map.of(DeviceState.DISCONNECTED, 1L), fleet.detent.health().deviceCounts());

        Device mixer = fleet.detent.device("mixer", "wire:b");
        assertTrue(fleet.pulse(mixer, 1).succeeded());
        assertTrue(mixer.stream("new")
                .call(PULSE, Key.of(5), Payload.of(5), Duration.ofSeconds(5))
                .succeeded());
        assertTrue(fleet.detent.lookup("pump", "doors", Key.of(1)).orElseThrow().succeeded());
        pump = fleet.detent.device("pump", "wire:a");
        pump.reinstate("wire:a");
        assertTrue(fleet.pulse(pump, 1).duplicate());
        assertTrue(fleet.pulse(pump, 2).succeeded());
        assertEquals(List.of("pump 1", "mixer 1", "mixer 5", "pump 2"), fleet.effects);
    }

    @Test
    void aRetiredDeviceIsNoNewcomerUnderTheSerialNumberThatItDialsAs() {
        DeviceListener listener = fleet.detent.listen(FleetFixture.ADDRESS, name -> true);
        Device locker = fleet.detent.device("locker", "dial-in:SN-1");
        fleet.dial("SN-1");
        fleet.awaitConnected(locker);
        locker.retire();
        fleet.runFor(Duration.ofSeconds(3));
        assertEquals("'SN-1' was turned away: it is retired", listener.lastRefusal());

        fleet.restartHost();
        fleet.detent.listen(FleetFixture.ADDRESS, name -> true);
        fleet.runUntil(() -> fleet.detent.counter(Counter.CALLS_REFUSED) > 0);
        assertEquals(Map.of("pump", "wire:a"), fleet.detent.devices());
        locker = fleet.detent.device("locker", "dial-in:SN-1");
        locker.reinstate("dial-in:SN-1");
        fleet.awaitConnected(locker);
    }

    @Test
    void aRetiredDeviceThatDialsIsTurnedAwayUntilItIsReinstated() {
        DeviceListener listener = fleet.detent.listen(FleetFixture.ADDRESS, name -> true);
        fleet.dial("locker");
        Device locker = fleet.detent.device("locker");
        fleet.awaitConnected(locker);
        locker.retire();
        fleet.runUntil(() -> listener.lastRefusal().endsWith("it is retired"));

        locker.reinstate("dial-in:locker");
        fleet.awaitConnected(locker);
        assertTrue(fleet.pulse(locker, 7).succeeded());
    }
}
