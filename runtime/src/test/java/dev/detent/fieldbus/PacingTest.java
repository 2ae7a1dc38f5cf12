package dev.detent.fieldbus;

import static dev.detent.api.Outcome.UNKNOWN;
import static dev.detent.testing.Waiting.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.Detent;
import dev.detent.ModbusStream;
import dev.detent.api.DeviceState;
import dev.detent.api.Key;
import dev.detent.api.Reason;
import dev.detent.api.Settings;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Devices that need pauses, or cannot keep a connection. */
@Tag("system")
class PacingTest extends Bench {
    private static final long MS = 1_000_000;

    @Test
    void everyConnectionIsLeftToSettle() throws IOException {
        server = new Server(false, machine);
        long openedNs = System.nanoTime();
        open(tcp(1, PATIENT + "&settle=100ms"));
        assertSucceeded(dose(1));
        long hungUpNs = System.nanoTime();
        server.hangUp();
        await(() -> device.state() != DeviceState.CONNECTED);
        assertSucceeded(dose(2));
        assertTrue(server.received().get(0).arrivedNs - openedNs >= 100 * MS);
        assertTrue(server.received().get(1).arrivedNs - hungUpNs >= 100 * MS);
    }

    @Test
    void theGapPartsDetentsOwnReadsToo() throws IOException {
        start("modbus-rtu-tcp", "gap=30ms&identity=holding:20:1");
        assertSucceeded(dose(1));
        List<Exchange> requests = server.received();
        assertEquals(5, requests.size());
        for (int i = 1; i < requests.size(); i++) {
            assertTrue(requests.get(i).arrivedNs - requests.get(i - 1).arrivedNs >= 30 * MS);
        }
    }

    @Test
    void thePausesOfAllUnitsOnTheLineDoNotCountAgainstTheirFirstCommandsStart() throws IOException {
        server = new Server(true, machine);
        // The first command waits for 0.4 s, and the second for 0.8 s.
        Settings hurried =
                Settings.builder().startWithin(Duration.ofMillis(300)).build();
        String address = "modbus-rtu-tcp://127.0.0.1:" + server.port() + "/%d?settle=100ms&gap=100ms&" + PATIENT;
        open(Detent.builder().settings(hurried), "journal", address.formatted(1));
        ModbusStream second = new ModbusStream(host.device("second", address.formatted(2)).stream("a"));
        var first = doses.callAsync(request(1), Key.of(1), PATIENCE);
        assertSucceeded(second.call(request(2), Key.of(2), PATIENCE));
        assertSucceeded(first.join());
        assertEquals(2, machine.effects().size());
    }

    @ParameterizedTest
    @ValueSource(strings = {"modbus-tcp", "modbus-rtu-tcp"})
    void aDeviceThatServesOneRequestOnAConnectionGetsEveryWrite(String scheme) throws IOException {
        start(scheme, "connection=per-request&identity=holding:20:1");
        server.conduct = exchange -> {
            exchange.reply(machine.apply(exchange.pdu));
            pause(5);
            exchange.hangUp();
        };
        for (int number = 1; number <= 4; number++) {
            assertSucceeded(dose(number));
        }
        assertEffects(1, 2, 3, 4);
        assertTrue(server.connections.get() >= server.received().size());
    }

    @Test
    void withoutThatSettingTheTroubleNamesIt() throws IOException {
        startTcp(PATIENT);
        assertSucceeded(dose(1));
        server.onNextWrite(Exchange::hangUp);
        assertExplained(UNKNOWN, Reason.NO_REPLY, dose(2), "add connection=per-request");
    }

    @Test
    void anIdleConnectionIsClosedCleanlyAndTheUnitIsIdentifiedAgainOnTheNext() throws IOException {
        start("modbus-tcp", "idle=30ms&identity=holding:20:1");
        assertSucceeded(dose(1));
        await(() -> server.ended.get() == server.connections.get());
        assertEquals(DeviceState.CONNECTED, device.state());
        assertSucceeded(dose(2));
        await(() -> server.ended.get() == server.connections.get());
        assertEquals(0, server.resets.get());

        machine.set(20, 7);
        assertTrue(!dose(3).succeeded());
        assertEffects(1, 2);
    }

    @Test
    void anotherMastersReplyFromTheIdleTimeIsNotTakenForTheNextWrites() throws IOException {
        start("modbus-rtu-tcp", "idle=30ms&echo=no&check=0&quiet=5ms");
        assertSucceeded(dose(1));
        await(() -> server.ended.get() == server.connections.get());
        Server.Conduct sound = server.conduct;
        server.conduct = exchange -> {
            server.conduct = sound;
            exchange.reply(new byte[] {(byte) 0x86, 3});
            pause(20);
            sound.handle(exchange);
        };
        assertSucceeded(dose(2));
        assertEffects(1, 2);
    }

    private void start(String scheme, String options) throws IOException {
        server = new Server(Scheme.of(scheme).frames(), machine);
        open(scheme + "://127.0.0.1:" + server.port() + "/1?" + PATIENT + "&" + options);
    }
}
