package dev.detent.pdu;

import static java.nio.ByteOrder.BIG_ENDIAN;

import java.util.Set;
import org.agrona.DirectBuffer;

/**
 * What is the same in every framing: a function code and its data. A buffer that holds one is exactly as long as it.
 */
public final class Pdu {
    public static final int MAX_LENGTH = 253;
    public static final int NO_EXCEPTION = -1;

    /** Stands for the length of a reply that can have any. */
    public static final int ANY_LENGTH = 0;

    /** Every other reply to a standard function is longer. */
    public static final int EXCEPTION_LENGTH = 2;

    /** Where the values of a request to write several start. */
    public static final int WRITE_DATA = 6;

    /** Where the values of a reply to a read start. */
    public static final int READ_DATA = 2;

    public static final int READ_WRITE_DATA = 10;
    public static final int ADDRESSES = 0x10000;
    public static final int COIL_ON = 0xFF00;
    public static final int EXCEPTION_BIT = 0x80;

    private static final int PLAIN_LENGTH = 5;
    private static final int MASK_LENGTH = 7;
    private static final int IDENTIFICATION_LENGTH = 4;

    private Pdu() {}

    /** Whether these bytes are a request for the function, within its limits. */
    public static boolean isRequest(ModbusFunction function, DirectBuffer pdu) {
        int length = pdu.capacity();
        if (length == 0 || (function != ModbusFunction.RAW && code(pdu) != function.code())) {
            return false;
        }
        return switch (function) {
            case READ_COILS, READ_DISCRETE, READ_HOLDING, READ_INPUT ->
                length == PLAIN_LENGTH && isRange(pdu, 1, function.maxRead());
            case WRITE_COIL -> length == PLAIN_LENGTH && (u16(pdu, 3) == 0 || u16(pdu, 3) == COIL_ON);
            case WRITE_REGISTER -> length == PLAIN_LENGTH;
            case MASK_WRITE -> length == MASK_LENGTH;
            case WRITE_COILS, WRITE_REGISTERS -> endsInValues(function, pdu, WRITE_DATA);
            case READ_WRITE -> endsInValues(function, pdu, READ_WRITE_DATA) && isRange(pdu, 1, function.maxRead());
            case READ_IDENTIFICATION ->
                length == IDENTIFICATION_LENGTH
                        && u8(pdu, 1) == IdentificationReply.MEI_TYPE
                        && u8(pdu, 2) >= 1
                        && u8(pdu, 2) <= 4;
            case RAW -> length <= MAX_LENGTH && code(pdu) > 0 && code(pdu) < EXCEPTION_BIT;
        };
    }

    public static int code(DirectBuffer pdu) {
        return u8(pdu, 0);
    }

    /** Whether a device can carry out a part of the request, and then fail at the rest. */
    public static boolean hasSeveralParts(ModbusFunction function, DirectBuffer request) {
        if (function == ModbusFunction.RAW) {
            return code(request) != ModbusFunction.WRITE_COIL.code()
                    && code(request) != ModbusFunction.WRITE_REGISTER.code();
        }
        return function == ModbusFunction.READ_WRITE || (function.maxWritten() > 1 && u16(request, 3) > 1);
    }

    /** The code of an exception reply, or {@link #NO_EXCEPTION}. */
    static int exception(DirectBuffer reply) {
        return (u8(reply, 0) & EXCEPTION_BIT) == 0 ? NO_EXCEPTION : u8(reply, 1);
    }

    static int quantityRead(DirectBuffer request) {
        return u16(request, 3);
    }

    /** The length of a normal reply to the request, or {@link #ANY_LENGTH}. */
    public static int replyLength(ModbusFunction function, DirectBuffer request, Set<Quirk> quirks) {
        if (function.maxRead() > 0) {
            return quirks.contains(Quirk.BYTE_COUNT)
                    ? ANY_LENGTH
                    : READ_DATA + function.bytesFor(quantityRead(request));
        }
        if (!function.isConfirmed() || quirks.contains(Quirk.CONFIRMATION)) {
            return ANY_LENGTH;
        }
        return function == ModbusFunction.MASK_WRITE ? MASK_LENGTH : PLAIN_LENGTH;
    }

    /**
     * The length of the reply that starts with these bytes, of which there are at least two, or {@link #ANY_LENGTH} if
     * no reply to a known function does. If it is more than is available, it may be only a lower bound.
     */
    static int announcedLength(DirectBuffer bytes, int offset, int available) {
        int code = u8(bytes, offset);
        int second = u8(bytes, offset + 1);
        return switch (code) {
            case 1, 2, 3, 4, 23 -> second == 0 ? ANY_LENGTH : READ_DATA + second;
            case 5, 6, 15, 16 -> PLAIN_LENGTH;
            case 22 -> MASK_LENGTH;
            case 43 ->
                second == IdentificationReply.MEI_TYPE
                        ? 1 + IdentificationReply.length(bytes, offset + 1, available - 1)
                        : ANY_LENGTH;
            default -> code > EXCEPTION_BIT ? EXCEPTION_LENGTH : ANY_LENGTH;
        };
    }

    /** Whether a reply, or an exception, can be to this request. A write's reply repeats the start of the request. */
    static boolean answers(ModbusFunction function, DirectBuffer request, DirectBuffer reply, Set<Quirk> quirks) {
        int length = reply.capacity();
        if (code(reply) != code(request)) {
            return code(reply) == (code(request) | EXCEPTION_BIT) && length == EXCEPTION_LENGTH;
        }
        if (function == ModbusFunction.READ_IDENTIFICATION) {
            return length > EXCEPTION_LENGTH && length == announcedLength(reply, 0, length);
        }
        int expected = replyLength(function, request, quirks);
        if (length != expected) {
            return expected == ANY_LENGTH && (function.maxRead() == 0 || length > READ_DATA);
        }
        return function.maxRead() > 0 ? u8(reply, 1) == length - READ_DATA : startAlike(request, reply, 0, length);
    }

    static boolean startAlike(DirectBuffer one, DirectBuffer other, int otherOffset, int length) {
        for (int i = 0; i < length; i++) {
            if (one.getByte(i) != other.getByte(otherOffset + i)) {
                return false;
            }
        }
        return true;
    }

    public static int u8(DirectBuffer buffer, int offset) {
        return Byte.toUnsignedInt(buffer.getByte(offset));
    }

    public static int u16(DirectBuffer buffer, int offset) {
        return Short.toUnsignedInt(buffer.getShort(offset, BIG_ENDIAN));
    }

    private static boolean isRange(DirectBuffer pdu, int offset, int most) {
        int quantity = u16(pdu, offset + 2);
        return quantity >= 1 && quantity <= most && u16(pdu, offset) + quantity <= ADDRESSES;
    }

    /** An address, a quantity and a byte count come before the values. */
    private static boolean endsInValues(ModbusFunction function, DirectBuffer pdu, int values) {
        return pdu.capacity() > values
                && isRange(pdu, values - 5, function.maxWritten())
                && u8(pdu, values - 1) == function.bytesFor(u16(pdu, values - 3))
                && u8(pdu, values - 1) == pdu.capacity() - values;
    }
}
