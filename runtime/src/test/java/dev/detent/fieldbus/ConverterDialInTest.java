package dev.detent.fieldbus;

import static dev.detent.api.Outcome.NOT_EXECUTED;
import static dev.detent.api.Outcome.UNKNOWN;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.Device;
import dev.detent.DeviceListener;
import dev.detent.ModbusStream;
import dev.detent.api.DeviceState;
import dev.detent.api.Key;
import dev.detent.api.Reason;
import dev.detent.modbus.ModbusRequest;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Converters that dial the host, send their registration, and then pass frames through. */
@Tag("system")
class ConverterDialInTest extends Bench {
    private static final Duration BRIEF = Duration.ofMillis(100);

    private final List<Socket> sockets = new ArrayList<>();
    private DeviceListener listener;
    private Scheme.Frames frames;

    @AfterEach
    void hangUp() throws IOException {
        for (Socket socket : sockets) {
            socket.close();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"modbus-tcp", "modbus-rtu-tcp", "modbus-ascii-tcp"})
    void eachWriteGoesToTheConverterWithItsRegistrationDespiteHeartbeats(String scheme) throws IOException {
        start(scheme, "site-1", PATIENT);
        ModbusStream binary =
                new ModbusStream(host.device("binary", scheme + ":dial-in:%00%ffA%0d%0A/1?" + PATIENT).stream("a"));
        Machine other = new Machine();
        Machine stranger = new Machine();
        dial("site-12", serving(stranger));
        dial("\0\u00ffA\r\n", serving(other));
        dial("site-1", exchange -> {
            exchange.write((exchange.isWrite() ? "site-1" : "").getBytes(ISO_8859_1));
            exchange.reply(machine.apply(exchange.pdu));
        });
        assertSucceeded(dose(1));
        assertSucceeded(binary.call(request(2), Key.of(2), PATIENCE));
        assertSucceeded(dose(3));
        assertEffects(1, 3);
        assertEquals(List.of(2), other.effects());
        assertEquals(List.of(), stranger.effects());
    }

    @Test
    void aWriteThatWasCutOffIsNotSentAgainAndNoAbsenceUsesUpRecovery() throws IOException {
        start("modbus-rtu-tcp", "site-1", HASTY + "&quiet=5ms");
        assertEnded(NOT_EXECUTED, Reason.UNREACHABLE, doses.call(request(9), Key.of(9), BRIEF));
        // That is more calls without finished work than a dialled device has before it is given up.
        for (int call = 0; call < 10; call++) {
            Socket socket = dial("site-1", serving(machine));
            assertTrue(device.await(DeviceState.CONNECTED, PATIENCE));
            socket.close();
            assertTrue(device.await(DeviceState.DISCONNECTED, PATIENCE));
        }
        dial("site-1", exchange -> {
            byte[] reply = machine.apply(exchange.pdu);
            if (exchange.isWrite()) {
                exchange.hangUp();
            }
            exchange.reply(reply);
        });
        assertEquals(UNKNOWN, dose(1).outcome());
        dial("site-1", serving(machine));
        assertEquals(UNKNOWN, dose(1).outcome());
        assertSucceeded(dose(2));
        assertEffects(1, 2);
    }

    @Test
    void anUnansweredReadKeepsTheConnectionAndAnUnansweredWriteEndsItForEveryUnit() throws IOException {
        start("modbus-tcp", "site-1", PATIENT);
        Device dead = host.device("dead", "modbus-tcp:dial-in:site-1/2?timeout=20ms");
        ModbusStream silent = new ModbusStream(dead.stream("a"));
        dial("site-1", exchange -> {
            if (exchange.unit == 1) {
                exchange.reply(machine.apply(exchange.pdu));
            }
        });
        assertSucceeded(dose(1));
        assertFalse(silent.call(new ModbusRequest().readHolding(0, 1), BRIEF).succeeded());
        assertSucceeded(dose(2));

        assertEquals(UNKNOWN, silent.call(request(3), Key.of(3), PATIENCE).outcome());
        assertTrue(device.await(DeviceState.DISCONNECTED, PATIENCE));
        dial("site-1", serving(machine));
        assertSucceeded(dose(4));
        assertEffects(1, 2, 4);
    }

    private void start(String scheme, String registration, String options) {
        frames = Scheme.of(scheme).frames();
        open(scheme + ":dial-in:" + registration + "/1?" + options);
        listener = host.listenFor(ModbusStream.REGISTRATION, "tcp://127.0.0.1:0");
    }

    private static Server.Conduct serving(Machine unit) {
        return exchange -> exchange.reply(unit.apply(exchange.pdu));
    }

    private Socket dial(String registration, Server.Conduct conduct) throws IOException {
        int port = Integer.parseInt(listener.address().replaceAll(".*:", ""));
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), port);
        sockets.add(socket);
        socket.setTcpNoDelay(true);
        socket.getOutputStream().write(registration.getBytes(ISO_8859_1));
        new Thread(() -> serve(socket, conduct), "modbus-test-converter").start();
        return socket;
    }

    private void serve(Socket socket, Server.Conduct conduct) {
        try {
            DataInputStream in = new DataInputStream(socket.getInputStream());
            while (true) {
                conduct.handle(new Exchange(frames, in, socket.getOutputStream(), socket));
            }
        } catch (IOException ended) {
            // One side has hung up.
        }
    }
}
