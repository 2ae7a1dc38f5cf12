package dev.detent.modbus;

import static java.nio.ByteOrder.BIG_ENDIAN;

import dev.detent.pdu.IdentificationReply;
import dev.detent.pdu.ModbusFunction;
import dev.detent.pdu.Pdu;
import java.nio.ByteOrder;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * One Modbus request, which always goes in one frame. It is for one thread, which can fill it in again as soon as it is
 * submitted, and then nothing is allocated.
 *
 * <p>Each method that names a function starts afresh. Addresses count from zero, as on the wire. An address, quantity
 * or value out of range throws {@link IllegalArgumentException}. A write is ONCE unless it is made {@link #repeatable}.
 */
public final class ModbusRequest {
    /** The most registers that a {@link #post} carries. */
    public static final int MAX_POSTED = 16;

    private final UnsafeBuffer buffer = new UnsafeBuffer(new byte[Pdu.MAX_LENGTH]);
    private final UnsafeBuffer view = new UnsafeBuffer(buffer, 0, 0);
    private ModbusFunction function = ModbusFunction.READ_HOLDING;
    private int length;

    /** Where added values start, or 0 if the function takes none. */
    private int values;

    private int room;
    private boolean repeatable;
    private boolean post;

    /** Function 1: reads 1 to 2,000 coils. */
    public ModbusRequest readCoils(int address, int count) {
        return read(ModbusFunction.READ_COILS, address, count);
    }

    /** Function 2: reads 1 to 2,000 discrete inputs. */
    public ModbusRequest readDiscrete(int address, int count) {
        return read(ModbusFunction.READ_DISCRETE, address, count);
    }

    /** Function 3: reads 1 to 125 holding registers. */
    public ModbusRequest readHolding(int address, int count) {
        return read(ModbusFunction.READ_HOLDING, address, count);
    }

    /** Function 4: reads 1 to 125 input registers. */
    public ModbusRequest readInput(int address, int count) {
        return read(ModbusFunction.READ_INPUT, address, count);
    }

    /** Reads objects from the given one on, as many as fit in a reply. {@link Identification#of} takes the result. */
    public ModbusRequest readIdentification(Identification.Scope scope, int firstObject) {
        start(ModbusFunction.READ_IDENTIFICATION).put(IdentificationReply.MEI_TYPE << Byte.SIZE | scope.code);
        buffer.putByte(length++, (byte) check("an object's id", firstObject, 0, 0xFF));
        return this;
    }

    /** Function 5: writes one coil. */
    public ModbusRequest writeCoil(int address, boolean on) {
        return start(ModbusFunction.WRITE_COIL).put(address(address)).put(on ? Pdu.COIL_ON : 0);
    }

    /** The value may be signed or unsigned: -32,768 to 65,535. */
    public ModbusRequest writeRegister(int address, int value) {
        return start(ModbusFunction.WRITE_REGISTER).put(address(address)).put(register(value));
    }

    /** Follow it with {@link #addBit}, once for each coil. */
    public ModbusRequest writeCoils(int address) {
        return start(ModbusFunction.WRITE_COILS).expectValues(address);
    }

    /** Follow it with the values, from {@link #addShort} to {@link #addString}. */
    public ModbusRequest writeRegisters(int address) {
        return start(ModbusFunction.WRITE_REGISTERS).expectValues(address);
    }

    /** The register keeps its bits that are set in {@code andMask}, and takes the others from {@code orMask}. */
    public ModbusRequest maskWrite(int address, int andMask, int orMask) {
        return start(ModbusFunction.MASK_WRITE)
                .put(address(address))
                .put(register(andMask))
                .put(register(orMask));
    }

    /** Follow it with the values. The device writes them first, and then reads. */
    public ModbusRequest readWrite(int readAddress, int count, int writeAddress) {
        return read(ModbusFunction.READ_WRITE, readAddress, count).expectValues(writeAddress);
    }

    /** A command for the device's mailbox. Follow it with its arguments, 1 to {@link #MAX_POSTED} registers. */
    public ModbusRequest post() {
        writeRegisters(0);
        room = MAX_POSTED;
        post = true;
        return this;
    }

    /**
     * Any function, such as a vendor's own, or a standard one with values that the specification forbids. Follow it with
     * its data, from {@link #addByte} to {@link #addString}. Whatever it does, it counts as a write. The result is the
     * reply's data, after its function code.
     */
    public ModbusRequest raw(int functionCode) {
        byte code = (byte) check("a function code", functionCode, 1, Pdu.EXCEPTION_BIT - 1);
        start(ModbusFunction.RAW).buffer.putByte(0, code);
        return this;
    }

    /** Only for a {@link #raw} request. The value may be signed or unsigned: -128 to 255. */
    public ModbusRequest addByte(int value) {
        if (function != ModbusFunction.RAW) {
            throw new IllegalArgumentException(function.operation() + " takes no added bytes");
        }
        byte checked = (byte) check("a byte's value", value, Byte.MIN_VALUE, 0xFF);
        buffer.putByte(growRaw(1), checked);
        return this;
    }

    public ModbusRequest addBit(boolean on) {
        int index = grow(1, true);
        int at = values + index / 8;
        int earlier = index % 8 == 0 ? 0 : buffer.getByte(at);
        buffer.putByte(at, (byte) (earlier | (on ? 1 << (index % 8) : 0)));
        return this;
    }

    /** The value may be signed or unsigned: -32,768 to 65,535. */
    public ModbusRequest addShort(int value) {
        return addShort(value, BIG_ENDIAN);
    }

    /** For a device that swaps the bytes of a register, pass {@link ByteOrder#LITTLE_ENDIAN}. */
    public ModbusRequest addShort(int value, ByteOrder order) {
        short checked = (short) register(value);
        buffer.putShort(growRegisters(1), checked, order);
        return this;
    }

    /** The value may be signed or unsigned: -2<sup>31</sup> to 2<sup>32</sup> - 1. */
    public ModbusRequest addInt(long value, WordOrder order) {
        return add(check("a 32-bit value", value, Integer.MIN_VALUE, 0xFFFF_FFFFL), 2, order);
    }

    public ModbusRequest addLong(long value, WordOrder order) {
        return add(value, 4, order);
    }

    public ModbusRequest addFloat(float value, WordOrder order) {
        return addInt(Float.floatToRawIntBits(value), order);
    }

    public ModbusRequest addDouble(double value, WordOrder order) {
        return addLong(Double.doubleToRawLongBits(value), order);
    }

    /** Fills this many registers with the text, two characters each, and then zeros. It must be ISO 8859-1, and fit. */
    public ModbusRequest addString(CharSequence text, int registers) {
        return addString(text, registers, BIG_ENDIAN);
    }

    /** With {@link ByteOrder#LITTLE_ENDIAN}, the first of each two characters is in the register's low byte. */
    public ModbusRequest addString(CharSequence text, int registers, ByteOrder order) {
        check("a text's number of registers", registers, 1, Pdu.MAX_LENGTH / 2);
        check("the text's length", text.length(), 0, 2L * registers);
        for (int i = 0; i < text.length(); i++) {
            check("the code of a text's character", text.charAt(i), 1, 0xFF);
        }
        int at = growRegisters(registers);
        for (int i = 0; i < 2 * registers; i++) {
            buffer.putByte(at + (order == BIG_ENDIAN ? i : i ^ 1), (byte) (i < text.length() ? text.charAt(i) : 0));
        }
        return this;
    }

    /** Declares that this write sets a state, so that it needs no key and is sent again if its reply is lost. */
    public ModbusRequest repeatable() {
        if (post) {
            throw new IllegalArgumentException("a post runs once, and is already sent again if it is lost");
        }
        repeatable = true;
        return this;
    }

    /** The function's name in journals and on the command line, such as {@code read-holding}. */
    public String operation() {
        return function.operation();
    }

    public boolean isRepeatable() {
        return repeatable;
    }

    public boolean isPost() {
        return post;
    }

    /** The function code and its data, until the next change. Throws if the request is not complete. */
    public DirectBuffer pdu() {
        if (view.capacity() != length) {
            view.wrap(buffer, 0, length);
        }
        if (!Pdu.isRequest(function, view)) {
            throw new IllegalArgumentException("the request is not complete: choose a function, and add any values");
        }
        return view;
    }

    /** A copy of {@link #pdu}. */
    public byte[] toBytes() {
        byte[] bytes = new byte[length];
        pdu().getBytes(0, bytes);
        return bytes;
    }

    private ModbusRequest start(ModbusFunction chosen) {
        function = chosen;
        buffer.putByte(0, (byte) chosen.code());
        length = 1;
        values = 0;
        repeatable = false;
        post = false;
        return this;
    }

    private ModbusRequest read(ModbusFunction chosen, int address, int count) {
        start(chosen).put(address(address));
        return put((int) check("the count", count, 1, Math.min(chosen.maxRead(), Pdu.ADDRESSES - address)));
    }

    private ModbusRequest expectValues(int address) {
        put(address(address)).put(0);
        values = ++length;
        room = Math.min(function.maxWritten(), Pdu.ADDRESSES - address);
        return this;
    }

    private ModbusRequest add(long value, int registers, WordOrder order) {
        int at = growRegisters(registers);
        for (int i = 0; i < registers; i++) {
            buffer.putShort(at + 2 * i, (short) (value >>> order.shift(i, registers)), order.withinRegister());
        }
        return this;
    }

    /** Makes room for more registers, and returns the offset of the first. */
    private int growRegisters(int more) {
        return function == ModbusFunction.RAW ? growRaw(2 * more) : values + 2 * grow(more, false);
    }

    private int growRaw(int bytes) {
        check("the bytes of data", length - 1L + bytes, 0, Pdu.MAX_LENGTH - 1);
        length += bytes;
        return length - bytes;
    }

    /** Makes room for more bits or registers, and returns the index of the first. */
    private int grow(int more, boolean bits) {
        if (values == 0 || function.isBitwise() != bits) {
            throw new IllegalArgumentException(
                    function.operation() + " takes no added " + (bits ? "bits" : "registers"));
        }
        int index = Pdu.u16(buffer, values - 3);
        check(bits ? "the number of coils" : "the number of registers", index + more, 1, room);
        int bytes = function.bytesFor(index + more);
        buffer.putShort(values - 3, (short) (index + more), BIG_ENDIAN);
        buffer.putByte(values - 1, (byte) bytes);
        length = values + bytes;
        return index;
    }

    private ModbusRequest put(int word) {
        buffer.putShort(length, (short) word, BIG_ENDIAN);
        length += 2;
        return this;
    }

    private static int address(int address) {
        return (int) check("an address", address, 0, Pdu.ADDRESSES - 1);
    }

    private static int register(int value) {
        return (int) check("a register's value", value, Short.MIN_VALUE, 0xFFFF);
    }

    private static long check(String what, long value, long least, long most) {
        if (value < least || value > most) {
            throw new IllegalArgumentException(what + " must be " + least + " to " + most + ", not " + value);
        }
        return value;
    }
}
