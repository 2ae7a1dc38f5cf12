package dev.detent.modbus;

import static dev.detent.modbus.WordOrder.HIGH_FIRST;
import static dev.detent.modbus.WordOrder.LOW_FIRST;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.detent.pdu.Pdu;
import java.nio.ByteOrder;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

public class ModbusRequestTest {
    private final ModbusRequest request = new ModbusRequest();

    public static String hex(DirectBuffer buffer) {
        byte[] bytes = new byte[buffer.capacity()];
        buffer.getBytes(0, bytes);
        return HexFormat.of().formatHex(bytes);
    }

    @Test
    void wideValuesGoInOneFrameInTheOrderAskedFor() {
        request.writeRegisters(0x0102).addLong(0x1122334455667788L, LOW_FIRST).addInt(0xAABBCCDDL, HIGH_FIRST);
        assertEquals("10010200060c" + "7788556633441122" + "aabbccdd", hex(request.pdu()));
    }

    @ParameterizedTest
    @CsvSource({
        "HIGH_FIRST, 11223344",
        "LOW_FIRST, 33441122",
        "HIGH_FIRST_SWAPPED, 22114433",
        "LOW_FIRST_SWAPPED, 44332211"
    })
    void eachOrderPutsTheBytesWhereManualsSay(WordOrder order, String bytes) {
        assertEquals(
                "100000000204" + bytes,
                hex(request.writeRegisters(0).addInt(0x11223344, order).pdu()));
    }

    @Test
    void aStringIsFilledUpWithZerosAndOneThatDoesNotFitChangesNothing() {
        request.writeRegisters(0).addString("ab\u00e9", 3).addString("abc", 2, ByteOrder.LITTLE_ENDIAN);
        assertThrows(IllegalArgumentException.class, () -> request.addString("abc", 1));
        assertThrows(IllegalArgumentException.class, () -> request.addString("\u20ac", 1));
        assertEquals("10000000050a" + "6162e9000000" + "62610063", hex(request.pdu()));
        DirectBuffer registers = new UnsafeBuffer(request.pdu(), Pdu.WRITE_DATA, 10);
        assertEquals("ab\u00e9", ModbusValues.string(registers, 0, 3));
        assertEquals("abc", ModbusValues.string(registers, 3, 2, ByteOrder.LITTLE_ENDIAN));
    }

    @Test
    void aRawRequestTakesAnyDataThatFitsInAFrame() {
        assertEquals(
                "41ff0102", hex(request.raw(0x41).addByte(-1).addShort(0x0102).pdu()));
        IntStream.range(3, 252).forEach(i -> request.addByte(0));
        assertThrows(IllegalArgumentException.class, () -> request.addByte(0));
        assertThrows(IllegalArgumentException.class, () -> request.raw(0x80));
    }

    @Test
    void aReusedRequestKeepsNothingOfTheLast() {
        request.writeRegisters(0).addShort(-1).repeatable();
        request.writeCoils(9).addBit(true).addBit(false).addBit(true);
        assertEquals("0f000900030105", hex(request.pdu()));
        assertFalse(request.isRepeatable());
    }

    @ParameterizedTest
    @EnumSource(WordOrder.class)
    void valuesAreReadAsTheyWereWritten(WordOrder order) {
        DirectBuffer pdu = request.writeRegisters(0)
                .addShort(-3)
                .addInt(-70_000, order)
                .addLong(Long.MIN_VALUE + 5, order)
                .addFloat(-0.1f, order)
                .addDouble(Math.PI, order)
                .pdu();
        DirectBuffer values = new UnsafeBuffer(pdu, Pdu.WRITE_DATA, pdu.capacity() - Pdu.WRITE_DATA);
        assertEquals(-3, ModbusValues.signedShort(values, 0));
        assertEquals(-70_000, ModbusValues.signedInt(values, 1, order));
        assertEquals((1L << 32) - 70_000, ModbusValues.unsignedInt(values, 1, order));
        assertEquals(Long.MIN_VALUE + 5, ModbusValues.signedLong(values, 3, order));
        assertEquals(-0.1f, ModbusValues.float32(values, 7, order));
        assertEquals(Math.PI, ModbusValues.float64(values, 9, order));
    }

    @Test
    void whatIsPastALimitIsRefusedAndNeverCutOrSplit() {
        List<Executable> attempts = List.of(
                () -> request.readCoils(0, 2001),
                () -> request.readHolding(0, 126),
                () -> request.readInput(0, 0),
                () -> request.readHolding(65_535, 2),
                () -> request.writeCoil(-1, true),
                () -> request.writeRegister(0, 65_536),
                () -> request.writeRegister(0, -32_769),
                () -> request.writeRegister(0, 1).addShort(1),
                () -> request.writeRegisters(0).addBit(true),
                () -> request.writeRegisters(0).pdu(),
                () -> request.writeRegisters(0).addInt(1L << 32, LOW_FIRST),
                () -> request.writeRegisters(65_535).addInt(1, LOW_FIRST),
                () -> addShorts(request.writeRegisters(0), 124),
                () -> addShorts(request.readWrite(0, 1, 0), 122),
                () -> addShorts(request.post(), 17),
                () -> request.post().repeatable(),
                () -> {
                    request.writeCoils(0);
                    IntStream.range(0, 1969).forEach(i -> request.addBit(true));
                });
        attempts.forEach(attempt -> assertThrows(IllegalArgumentException.class, attempt));
    }

    @Test
    void aRefusedValueLeavesNoEarlierRequestToBeSentInItsPlace() {
        request.writeRegister(1, 1);
        assertThrows(IllegalArgumentException.class, () -> request.writeRegister(2, 70_000));
        assertThrows(IllegalArgumentException.class, request::pdu);
    }

    private static void addShorts(ModbusRequest to, int count) {
        IntStream.range(0, count).forEach(to::addShort);
    }
}
