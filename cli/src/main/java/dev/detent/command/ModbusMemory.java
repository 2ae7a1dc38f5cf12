package dev.detent.command;

import dev.detent.pdu.ModbusFunction;
import dev.detent.pdu.Pdu;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * The 65,536 coils and holding registers of a simulated Modbus unit, which are zero at first. Its discrete inputs show the
 * coils, and its input registers show the holding registers.
 */
final class ModbusMemory {
    private static final int ILLEGAL_FUNCTION = 1;
    private static final int ILLEGAL_VALUE = 3;

    private final BitSet coils = new BitSet();
    private final short[] registers = new short[Pdu.ADDRESSES];
    private final Consumer<String> writes;

    /** @param writes is told of each write that is carried out, as {@code OPERATION ADDRESS VALUE...} */
    ModbusMemory(Consumer<String> writes) {
        this.writes = writes;
    }

    static byte[] exception(byte[] request, int code) {
        return new byte[] {(byte) (request[0] | Pdu.EXCEPTION_BIT), (byte) code};
    }

    /** Carries out a request's PDU, and returns that of the reply. */
    byte[] serve(byte[] request) {
        ModbusFunction function = Arrays.stream(ModbusFunction.values())
                .filter(known -> known.code() == request[0] && known.maxRead() + known.maxWritten() > 0)
                .findAny()
                .orElse(null);
        if (function == null || !Pdu.isRequest(function, new UnsafeBuffer(request))) {
            return exception(request, function == null ? ILLEGAL_FUNCTION : ILLEGAL_VALUE);
        }
        ByteBuffer in = ByteBuffer.wrap(request).position(1);
        int address = in.getChar();
        int operand = in.getChar();
        switch (function) {
            case WRITE_COIL -> writeCoils(function, address, 1, i -> operand != 0);
            case WRITE_COILS ->
                writeCoils(function, address, operand, BitSet.valueOf(in.position(Pdu.WRITE_DATA))::get);
            case WRITE_REGISTER -> writeRegisters(function, address, operand);
            case MASK_WRITE ->
                writeRegisters(function, address, (registers[address] & operand) | (in.getChar() & ~operand));
            case WRITE_REGISTERS -> writeRegisters(function, address, valuesFrom(in, Pdu.WRITE_DATA));
            case READ_WRITE -> writeRegisters(function, in.getChar(), valuesFrom(in, Pdu.READ_WRITE_DATA));
            default -> {}
        }
        return function.isConfirmed()
                ? Arrays.copyOf(request, Pdu.replyLength(function, new UnsafeBuffer(request), Set.of()))
                : read(function, address, operand);
    }

    private byte[] read(ModbusFunction function, int address, int count) {
        int length = function.bytesFor(count);
        ByteBuffer reply = ByteBuffer.allocate(Pdu.READ_DATA + length)
                .put((byte) function.code())
                .put((byte) length);
        if (function.isBitwise()) {
            reply.put(coils.get(address, address + count).toByteArray());
        } else {
            reply.asShortBuffer().put(registers, address, count);
        }
        return reply.array();
    }

    private void writeCoils(ModbusFunction function, int address, int count, IntPredicate values) {
        StringBuilder line = new StringBuilder(function.operation() + " " + address);
        for (int i = 0; i < count; i++) {
            coils.set(address + i, values.test(i));
            line.append(values.test(i) ? " 1" : " 0");
        }
        writes.accept(line.toString());
    }

    private void writeRegisters(ModbusFunction function, int address, int... values) {
        StringBuilder line = new StringBuilder(function.operation() + " " + address);
        for (int i = 0; i < values.length; i++) {
            registers[address + i] = (short) values[i];
            line.append(' ').append(Short.toUnsignedInt(registers[address + i]));
        }
        writes.accept(line.toString());
    }

    private static int[] valuesFrom(ByteBuffer request, int offset) {
        return request.position(offset).asCharBuffer().chars().toArray();
    }
}
