package dev.detent.pdu;

import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The functions that Detent sends, with the quantity limits of the Modbus application protocol. */
public enum ModbusFunction {
    READ_COILS(1, "read-coils", 2000, 0),
    READ_DISCRETE(2, "read-discrete", 2000, 0),
    READ_HOLDING(3, "read-holding", 125, 0),
    READ_INPUT(4, "read-input", 125, 0),
    WRITE_COIL(5, "write-coil", 0, 1),
    WRITE_REGISTER(6, "write-register", 0, 1),
    WRITE_COILS(15, "write-coils", 0, 1968),
    WRITE_REGISTERS(16, "write-registers", 0, 123),
    MASK_WRITE(22, "mask-write", 0, 1),
    READ_WRITE(23, "read-write", 125, 121),
    /** Function 43 with MEI type 14. */
    READ_IDENTIFICATION(43, "read-identification", 0, 0),
    /** Any function code with any data. Nothing is known of what it does, so it counts as a write. */
    RAW(0, "raw", 0, 0);

    private static final Map<String, ModbusFunction> BY_OPERATION =
            Stream.of(values()).collect(Collectors.toUnmodifiableMap(ModbusFunction::operation, function -> function));

    private final int code;
    private final String operation;
    private final int maxRead;
    private final int maxWritten;

    ModbusFunction(int code, String operation, int maxRead, int maxWritten) {
        this.code = code;
        this.operation = operation;
        this.maxRead = maxRead;
        this.maxWritten = maxWritten;
    }

    /** The function whose {@link #operation} this is. */
    public static ModbusFunction named(String operation) {
        return Objects.requireNonNull(BY_OPERATION.get(operation), operation);
    }

    /** 0 for {@link #RAW}, whose requests each have their own. */
    public int code() {
        return code;
    }

    /** Its name in journals and on the command line. */
    public String operation() {
        return operation;
    }

    /** The most bits or registers that one request reads; 0 if it reads none. */
    public int maxRead() {
        return maxRead;
    }

    /** The most bits or registers that one request writes; 0 if it writes none. */
    public int maxWritten() {
        return maxWritten;
    }

    public boolean writes() {
        return maxWritten > 0 || this == RAW;
    }

    /** Whether it is of use only with a reply. */
    public boolean reads() {
        return maxRead > 0 || this == READ_IDENTIFICATION;
    }

    /** Whether its reply only repeats the start of the request. */
    public boolean isConfirmed() {
        return maxWritten > 0 && maxRead == 0;
    }

    /** Whether it works on single bits, and not on registers. */
    public boolean isBitwise() {
        return this == READ_COILS || this == READ_DISCRETE || this == WRITE_COIL || this == WRITE_COILS;
    }

    public int bytesFor(int quantity) {
        return isBitwise() ? (quantity + 7) / 8 : 2 * quantity;
    }
}
