package dev.detent.fieldbus;

import static dev.detent.api.Outcome.NOT_EXECUTED;
import static dev.detent.api.Outcome.UNKNOWN;
import static dev.detent.modbus.WordOrder.HIGH_FIRST;
import static dev.detent.modbus.WordOrder.LOW_FIRST;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.Detent;
import dev.detent.api.Key;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.modbus.Identification;
import dev.detent.modbus.ModbusRequest;
import dev.detent.modbus.ModbusValues;
import dev.detent.pdu.ModbusFunction;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.agrona.DirectBuffer;

/**
 * Every function, at its largest, against a server that others wrote. It has {@link #SIZE} of each kind, discrete input
 * {@code i} is on if {@code i} divides by 3, and input register {@code i} holds {@code 1000 + i}.
 */
abstract class ForeignServerContract extends Bench {
    static final int SIZE = 2100;

    private final ModbusRequest request = new ModbusRequest();
    private long lastKey;

    void checkEveryFunction(String address) {
        checkEveryFunction(builder(), address);
    }

    void checkEveryFunction(Detent.Builder builder, String address) {
        open(builder, "journal", address);
        checkInputs();
        checkCoils();
        checkRegisters();
        checkMaskAndReadWrite();
        checkRaw();
        Result refused = doses.call(request.writeRegister(SIZE + 5, 1), Key.of(++lastKey), PATIENCE);
        assertEnded(NOT_EXECUTED, Reason.REJECTED, refused);
        assertEquals(2, refused.status());
        checkRefusedInPart();
    }

    /** Some of these servers write before they look at the read, or at the last register. */
    private void checkRefusedInPart() {
        Result readFails = doses.call(request.readWrite(SIZE + 5, 1, 30).addShort(7), Key.of(++lastKey), PATIENCE);
        assertTrue(readFails.outcome() == UNKNOWN
                || registers(request.readHolding(30, 1)).equals(List.of(0)));
        request.writeRegisters(SIZE - 1).addShort(7).addShort(7);
        Result tooLong = doses.call(request, Key.of(++lastKey), PATIENCE);
        assertTrue(tooLong.outcome() == UNKNOWN
                || registers(request.readHolding(SIZE - 1, 1)).equals(List.of(0)));
    }

    private void checkInputs() {
        DirectBuffer bits = run(request.readDiscrete(1, 2000));
        IntStream.range(0, 2000).forEach(i -> assertEquals((1 + i) % 3 == 0, ModbusValues.bit(bits, i)));
        assertEquals(IntStream.range(1007, 1132).boxed().toList(), registers(request.readInput(7, 125)));
    }

    private void checkCoils() {
        request.writeCoils(3);
        IntStream.range(0, 1968).forEach(i -> request.addBit(i % 5 == 0));
        run(request);
        run(request.writeCoil(3, false));
        run(request.writeCoil(4, true));
        DirectBuffer bits = run(request.readCoils(3, 1967));
        assertEquals(1967, ModbusValues.bitCount(bits));
        IntStream.range(0, 1967).forEach(i -> assertEquals(i == 1 || (i > 0 && i % 5 == 0), ModbusValues.bit(bits, i)));
    }

    private void checkRegisters() {
        request.writeRegisters(500);
        IntStream.range(60_000, 60_123).forEach(request::addShort);
        run(request);
        assertEquals(IntStream.range(60_000, 60_123).boxed().toList(), registers(request.readHolding(500, 123)));
        run(request.writeRegister(0, -2));
        run(request.writeRegisters(1).addFloat(1.5f, HIGH_FIRST).addInt(0x11223344, LOW_FIRST));
        assertEquals(List.of(0xFFFE, 0x3FC0, 0, 0x3344, 0x1122), registers(request.readHolding(0, 5)));
    }

    private void checkMaskAndReadWrite() {
        run(request.writeRegister(20, 0x12));
        run(request.maskWrite(20, 0xF2, 0x25));
        assertEquals(List.of(0x17), registers(request.readHolding(20, 1)));
        request.readWrite(20, 1, 1000);
        IntStream.range(0, 121).forEach(request::addShort);
        assertEquals(List.of(0x17), registers(request));
        assertEquals(IntStream.range(0, 121).boxed().toList(), registers(request.readHolding(1000, 121)));
    }

    private void checkRaw() {
        run(request.raw(6).addShort(40).addShort(0x4142));
        assertEquals(List.of(0x4142), registers(request.readHolding(40, 1)));
        DirectBuffer reply = run(request.raw(3).addShort(40).addShort(1));
        assertEquals("\u0002AB", reply.getStringWithoutLengthAscii(0, reply.capacity()));
    }

    /** The server knows function 17, which Detent does not, and its objects need two replies. */
    void checkIdentification() {
        DirectBuffer id = run(request.raw(17));
        assertEquals(id.getByte(0), id.capacity() - 1);
        assertEquals("Acme", id.getStringWithoutLengthAscii(1, 4));
        assertEquals(
                Map.of(0, "Acme", 1, "P-7", 2, "1.2", 3, "u".repeat(150), 4, "n".repeat(150)),
                doses.identify(Identification.Scope.REGULAR, PATIENCE));
    }

    private List<Integer> registers(ModbusRequest read) {
        DirectBuffer bytes = run(read);
        return IntStream.range(0, ModbusValues.registerCount(bytes))
                .mapToObj(i -> ModbusValues.unsignedShort(bytes, i))
                .toList();
    }

    private DirectBuffer run(ModbusRequest filled) {
        Result result = doses.call(
                filled, ModbusFunction.named(filled.operation()).writes() ? Key.of(++lastKey) : Key.NONE, PATIENCE);
        assertSucceeded(result);
        return result.bytes();
    }
}
