package dev.detent.fieldbus;

import dev.detent.limits.Names;
import dev.detent.link.AddressOptions;
import dev.detent.modbus.ModbusRequest;
import java.util.HexFormat;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/** The registers in which a unit shows what sets it apart from every other, such as its serial number. */
final class IdentityRegisters {
    private static final String FORM = "(holding|input):\\d+:\\d+";

    /** Each register is four characters of a name. */
    private static final int MOST = Names.MAX_LENGTH / 4;

    private final ModbusRequest read = new ModbusRequest();

    private IdentityRegisters(String[] parts, AddressOptions options) {
        int count = options.number("an identity's count of registers", parts[2], MOST);
        if (count == 0) {
            throw options.bad("has an identity of no registers");
        }
        int address = options.number("an identity's address", parts[1], 0x10000 - count);
        if (parts[0].equals("input")) {
            read.readInput(address, count);
        } else {
            read.readHolding(address, count);
        }
    }

    /** Null if the address declares none. */
    static @Nullable IdentityRegisters of(AddressOptions options) {
        String declared = options.word("identity", "", FORM, "like holding:200:4");
        return declared.isEmpty() ? null : new IdentityRegisters(declared.split(":", -1), options);
    }

    ModbusRequest read() {
        return read;
    }

    static String nameOf(DirectBuffer registers) {
        byte[] bytes = new byte[registers.capacity()];
        registers.getBytes(0, bytes);
        return HexFormat.of().formatHex(bytes);
    }
}
