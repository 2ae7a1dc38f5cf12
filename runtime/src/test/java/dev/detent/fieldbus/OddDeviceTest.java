package dev.detent.fieldbus;

import static dev.detent.api.Outcome.NOT_EXECUTED;
import static dev.detent.api.Outcome.UNKNOWN;
import static dev.detent.testing.Waiting.await;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.detent.ModbusStream;
import dev.detent.api.Key;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.modbus.ModbusRequest;
import dev.detent.modbus.ModbusValues;
import java.io.IOException;
import java.util.Arrays;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Devices that get a part of their replies wrong. Each is named with its bytes, and works with the setting. */
@Tag("system")
class OddDeviceTest extends Bench {
    private String scheme;

    @ParameterizedTest
    @ValueSource(strings = {"modbus-tcp", "modbus-rtu-tcp"})
    void aWriteIsConfirmedWithAnotherValue(String scheme) throws IOException {
        start(scheme, HASTY);
        server.conduct = exchange -> {
            byte[] reply = machine.apply(exchange.pdu);
            exchange.reply(exchange.isWrite() ? new byte[] {6, 0, 10, 0, 99} : reply);
        };
        assertExplained(UNKNOWN, Reason.MALFORMED_REPLY, dose(1), "06 00 0a 00 63", "add ignore=confirmation");
        open(address(1, PATIENT + "&ignore=confirmation"));
        assertSucceeded(dose(2));
        assertEffects(1, 2);
    }

    @ParameterizedTest
    @ValueSource(ints = {-1, 1})
    void theLengthInTheHeaderIsOff(int by) throws IOException {
        start("modbus-tcp", HASTY);
        server.conduct = exchange -> {
            byte[] frame = exchange.frame(machine.apply(exchange.pdu));
            frame[5] += (byte) by;
            exchange.write(frame);
        };
        assertExplained(UNKNOWN, Reason.MALFORMED_REPLY, dose(1), "add ignore=length");
        open(address(1, PATIENT + "&ignore=length"));
        assertSucceeded(dose(2));
        ModbusRequest refused = new ModbusRequest().writeRegister(Machine.REGISTERS, 1);
        assertEnded(NOT_EXECUTED, Reason.REJECTED, doses.call(refused, Key.of(3), PATIENCE));
        assertEffects(1, 2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"modbus-tcp", "modbus-rtu-tcp", "modbus-ascii-tcp"})
    void aReadBringsTwiceTheBytes(String scheme) throws IOException {
        machine.set(31, 0x1234);
        start(scheme, PATIENT + "&ignore=byte-count");
        server.conduct = exchange -> {
            exchange.pdu[4] = (byte) (2 * exchange.pdu[4]);
            exchange.reply(machine.apply(exchange.pdu));
        };
        Result read = doses.call(new ModbusRequest().readHolding(30, 1), PATIENCE);
        assertSucceeded(read);
        assertEquals(2, ModbusValues.registerCount(read.bytes()));
        assertEquals(0x1234, ModbusValues.unsignedShort(read.bytes(), 1));
    }

    @Test
    void anRtuUnitAnswersAsUnitZeroBesideOneThatIsSound() throws IOException {
        start("modbus-rtu-tcp", HASTY);
        server.conduct = exchange ->
                exchange.write(exchange.frame(0, exchange.unit == 1 ? 0 : exchange.unit, machine.apply(exchange.pdu)));
        await(() -> {
            doses.submit(request(1), 1, host.nowNs() + 1_000_000_000);
            host.poll(result -> {});
            return device.trouble().matches(".* back came 00 03 02 .*add ignore=unit-id");
        });
        assertEffects();

        open(address(1, PATIENT + "&ignore=unit-id"));
        ModbusStream sound = new ModbusStream(host.device("sound", address(2, PATIENT)).stream("a"));
        assertSucceeded(sound.call(request(2), Key.of(2), PATIENCE));
        server.onNextWrite(exchange -> {
            exchange.write(exchange.frame(0, 2, Machine.exception(exchange.pdu, 3)));
            server.conduct.handle(exchange);
        });
        assertSucceeded(dose(3));
        assertEffects(2, 3);
        assertThrows(IllegalArgumentException.class, () -> host.device("odd", address(3, "ignore=unit-id")));
    }

    @Test
    void aHeartbeatBeforeOrAfterAReplyDoesNoHarm() throws IOException {
        start("modbus-tcp", PATIENT);
        server.conduct = exchange -> {
            byte[] stray = Arrays.copyOf("\u007fconverter".getBytes(US_ASCII), exchange.pdu[4]);
            exchange.write(Exchange.join(stray, Exchange.join(exchange.frame(machine.apply(exchange.pdu)), stray)));
        };
        for (int number = 1; number <= 20; number++) {
            assertSucceeded(dose(number));
        }
        assertEquals(20, machine.effects().size());
        assertEquals(1, server.connections.get());
    }

    private void start(String chosen, String options) throws IOException {
        scheme = chosen;
        server = new Server(Scheme.of(scheme).frames(), machine);
        open(address(1, options));
    }

    private String address(int unit, String options) {
        String quiet = Scheme.of(scheme).hasSerialFrames() ? "&quiet=5ms" : "";
        return scheme + "://127.0.0.1:" + server.port() + "/" + unit + "?" + options + quiet;
    }
}
