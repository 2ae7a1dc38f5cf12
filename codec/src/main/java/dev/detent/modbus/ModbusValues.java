package dev.detent.modbus;

import dev.detent.pdu.Pdu;
import java.nio.ByteOrder;
import java.util.Objects;
import org.agrona.DirectBuffer;

/**
 * Reads typed values from the bytes of a result. An index counts bits or registers from the first that was read.
 * Registers are as on the wire. So are bits, with one more byte that says how many at the end are only padding.
 * An index past the end throws {@link IndexOutOfBoundsException}. Any thread may call these, and only strings allocate.
 */
public final class ModbusValues {
    private ModbusValues() {}

    public static int bitCount(DirectBuffer bytes) {
        int last = bytes.capacity() - 1;
        return last < 0 ? 0 : Byte.SIZE * last - Pdu.u8(bytes, last);
    }

    public static int registerCount(DirectBuffer bytes) {
        return bytes.capacity() / 2;
    }

    public static boolean bit(DirectBuffer bytes, int index) {
        Objects.checkIndex(index, bitCount(bytes));
        return (Pdu.u8(bytes, index >> 3) >> (index & 7) & 1) != 0;
    }

    public static int unsignedShort(DirectBuffer bytes, int index) {
        return Pdu.u16(bytes, 2 * index);
    }

    public static short signedShort(DirectBuffer bytes, int index) {
        return (short) unsignedShort(bytes, index);
    }

    /** For a device that swaps the bytes of a register, pass {@link ByteOrder#LITTLE_ENDIAN}. */
    public static int unsignedShort(DirectBuffer bytes, int index, ByteOrder order) {
        return Short.toUnsignedInt(signedShort(bytes, index, order));
    }

    public static short signedShort(DirectBuffer bytes, int index, ByteOrder order) {
        return bytes.getShort(2 * index, order);
    }

    public static long unsignedInt(DirectBuffer bytes, int index, WordOrder order) {
        return join(bytes, index, 2, order);
    }

    public static int signedInt(DirectBuffer bytes, int index, WordOrder order) {
        return (int) unsignedInt(bytes, index, order);
    }

    public static long signedLong(DirectBuffer bytes, int index, WordOrder order) {
        return join(bytes, index, 4, order);
    }

    public static float float32(DirectBuffer bytes, int index, WordOrder order) {
        return Float.intBitsToFloat(signedInt(bytes, index, order));
    }

    public static double float64(DirectBuffer bytes, int index, WordOrder order) {
        return Double.longBitsToDouble(signedLong(bytes, index, order));
    }

    /** The text in this many registers, as ISO 8859-1 and up to the first zero byte. */
    public static String string(DirectBuffer bytes, int index, int registers) {
        return string(bytes, index, registers, ByteOrder.BIG_ENDIAN);
    }

    /** With {@link ByteOrder#LITTLE_ENDIAN}, the first of each two characters is in the register's low byte. */
    public static String string(DirectBuffer bytes, int index, int registers, ByteOrder order) {
        Objects.checkFromIndexSize(index, registers, registerCount(bytes));
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < 2 * registers; i++) {
            int code = Pdu.u8(bytes, 2 * index + (order == ByteOrder.BIG_ENDIAN ? i : i ^ 1));
            if (code == 0) {
                break;
            }
            text.append((char) code);
        }
        return text.toString();
    }

    private static long join(DirectBuffer bytes, int index, int registers, WordOrder order) {
        long value = 0;
        for (int i = 0; i < registers; i++) {
            value |= (long) unsignedShort(bytes, index + i, order.withinRegister()) << order.shift(i, registers);
        }
        return value;
    }
}
