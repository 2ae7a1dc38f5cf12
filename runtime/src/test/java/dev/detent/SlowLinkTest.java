package dev.detent;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.api.DeviceState;
import dev.detent.api.Key;
import dev.detent.api.Payload;
import dev.detent.api.Settings;
import dev.detent.handler.DeviceDefinition;
import dev.detent.health.Counter;
import dev.detent.wire.AskDecoder;
import dev.detent.wire.ControlDecoder;
import dev.detent.wire.HelloDecoder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every setting is the default. */
class SlowLinkTest {
    @TempDir
    Path folder;

    private FleetFixture fleet;
    private MemoryNetwork network;

    @BeforeEach
    void start() {
        fleet = new FleetFixture(folder, Settings.builder());
        network = fleet.network;
        fleet.detent.listen(FleetFixture.ADDRESS);
    }

    @AfterEach
    void stop() {
        fleet.close();
    }

    private Device connect(boolean dialsIn, DeviceServer.Builder server) {
        fleet.run(dialsIn ? server.dial("far", FleetFixture.ADDRESS) : server.listen("wire:far"));
        Device device = dialsIn ? fleet.detent.device("far") : fleet.detent.device("far", "wire:far");
        fleet.awaitConnected(device);
        return device;
    }

    private void slowTo(long roundTripMs) {
        network.oneWayNs = roundTripMs * 500_000;
        network.nanosPerByte = 1_000_000_000 / 960;
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void at9600BaudAnd600MillisecondsNothingIsSaidTwice(boolean dialsIn) {
        slowTo(600);
        Device device = connect(dialsIn, fleet.device("far"));
        assertTrue(fleet.pulse(device, 1).succeeded());
        assertTrue(network.bytes < 1_000, network.bytes + " bytes");
        for (int key = 2; key <= 10; key++) {
            assertTrue(fleet.pulse(device, key).succeeded());
        }

        assertEquals(10, fleet.effects.size());
        assertEquals(1, network.sent(HelloDecoder.TEMPLATE_ID));
        assertEquals(0, network.sent(AskDecoder.TEMPLATE_ID));
    }

    @Test
    void aLinkThatTurnsSlowIsMeasuredAgain() {
        Device device = connect(false, fleet.device("far"));
        slowTo(600);
        fleet.runFor(Duration.ofSeconds(20));
        int pings = network.sent(ControlDecoder.TEMPLATE_ID);
        fleet.runFor(Duration.ofSeconds(13));

        assertTrue(network.sent(ControlDecoder.TEMPLATE_ID) - pings <= 11);
        assertTrue(fleet.pulse(device, 1).succeeded());
        assertEquals(0, network.sent(AskDecoder.TEMPLATE_ID));
    }

    @Test
    void aRoundTripThatIsLongerThanTheSilenceLimitKeepsItsConnection() {
        slowTo(4_000);
        connect(true, fleet.device("far").heartbeat(Duration.ofSeconds(5)));
        fleet.runFor(Duration.ofMinutes(1));
        assertEquals(0, fleet.detent.counter(Counter.DISCONNECTS));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aHeartbeatOfTwoMinutesCostsLessThanTenMegabytesAMonth(boolean dialsIn) {
        Device device = connect(dialsIn, fleet.device("far").heartbeat(Duration.ofMinutes(2)));
        fleet.stepNs = 20_000_000;
        long before = network.bytes;
        fleet.runFor(Duration.ofHours(1));
        // Each ping takes two TLS records and three TCP segments.
        long headers = network.sent(ControlDecoder.TEMPLATE_ID) * (2 * 22 + 3 * 52L);
        long month = (network.bytes - before + headers) * 24 * 30;

        assertTrue(month > 5_000_000 && month < 10_000_000, month + " bytes");
        assertEquals(1, network.dialsNs.size());
        assertTrue(fleet.pulse(device, 1).succeeded());
    }

    @Test
    void aShortTimeToStartGetsAFreshReadingOfTheDevicesClock() {
        Device device = connect(true, fleet.device("far").heartbeat(Duration.ofMinutes(2)));
        fleet.runFor(Duration.ofSeconds(100));

        // The drift that 100 s allow for would have used all of this.
        assertTrue(device.stream("doors")
                .call(Workbench.PULSE, Key.of(1), Payload.of(1), Duration.ofMillis(50))
                .succeeded());
        assertEquals(List.of("far 1"), fleet.effects);
    }

    @Test
    void aDeviceThatSleptBetweenTwoPingsStartsNothingLate() {
        AtomicLong sleptNs = new AtomicLong();
        Environment machine = new Environment(() -> fleet.nowNs() - sleptNs.get(), fleet::nowNs, () -> 7, log -> {});
        Device device = connect(true, fleet.device("far").environment(machine));
        DeviceServer sleeper = fleet.servers.remove(0);
        fleet.runFor(Duration.ofSeconds(10));
        sleptNs.set(Duration.ofSeconds(10).toNanos());
        fleet.run(sleeper);

        network.oneWayNs = Duration.ofSeconds(1).toNanos();
        device.stream("doors").call(Workbench.PULSE, Key.of(1), Payload.of(1), Duration.ofMillis(500));
        fleet.runFor(Duration.ofSeconds(2));
        assertEquals(List.of(), fleet.effects);

        network.oneWayNs = 0;
        fleet.runFor(Duration.ofMinutes(1));
        assertTrue(fleet.pulse(device, 1).succeeded());
        assertEquals(1, network.dialsNs.size());
    }

    @Test
    void aSlowHeartbeatDoesNotHideADeadConnectionFromACommand() {
        Device device = connect(false, fleet.device("far").heartbeat(Duration.ofMinutes(10)));
        network.forgetConnections();
        fleet.pulse(device, 1);

        assertEquals(2, network.dialsNs.size());
        assertEquals(DeviceState.CONNECTED, device.state());
        assertTrue(fleet.pulse(device, 1).succeeded());
        assertEquals(List.of("far 1"), fleet.effects);
    }

    @Test
    void aHeartbeatThatWouldSetOffTheSilenceHookIsRefused() {
        DeviceServer.Builder server = DeviceServer.builder(DeviceDefinition.builder()
                .read("get", call -> {})
                .onHostSilent(Duration.ofSeconds(3), () -> {})
                .build());
        assertThrows(IllegalArgumentException.class, () -> server.heartbeat(Duration.ofSeconds(2)));
    }
}
