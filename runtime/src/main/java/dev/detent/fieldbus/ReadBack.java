package dev.detent.fieldbus;

import dev.detent.api.KeyKind;
import dev.detent.driver.Answerable;
import dev.detent.limits.Names;
import dev.detent.link.AddressOptions;
import dev.detent.modbus.ModbusRequest;
import dev.detent.modbus.ModbusValues;
import dev.detent.modbus.WordOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.agrona.DirectBuffer;

/**
 * A probe: two registers that hold the tag of a stream's key once that key has run. It looks for the key and not for
 * a written value, because a value may have been there before. Any other reading proves nothing, since the write may
 * still be waiting in the device, or may have been overwritten.
 */
final class ReadBack {
    private static final String FORM = "(?i)[^:]+:(holding|input):[^:]+:(high|low)-first(-swapped)?";

    private final String stream;
    private final WordOrder order;
    private final ModbusRequest read = new ModbusRequest();

    private ReadBack(String declaration, AddressOptions options) {
        String[] parts = declaration.split(":", -1);
        if (!declaration.matches(FORM) || !Names.isValid(parts[0])) {
            throw options.bad("has the probe '" + declaration + "', which must be like doses:holding:100:high-first");
        }
        stream = parts[0];
        order = WordOrder.valueOf(parts[3].toUpperCase(Locale.ROOT).replace('-', '_'));
        int address = options.number("a probe's address", parts[2], 0xFFFE);
        if (parts[1].equalsIgnoreCase("input")) {
            read.readInput(address, 2);
        } else {
            read.readHolding(address, 2);
        }
    }

    static List<ReadBack> allOf(AddressOptions options) {
        List<ReadBack> probes = new ArrayList<>();
        String declared = options.text("probe");
        for (String declaration : declared.isEmpty() ? new String[0] : declared.split(",", -1)) {
            ReadBack probe = new ReadBack(declaration, options);
            if (probes.stream().anyMatch(probe::clashesWith)) {
                throw options.bad("has two probes of one stream, or of the same registers");
            }
            probes.add(probe);
        }
        return probes;
    }

    /** Zero is what registers hold when nothing has been written. */
    boolean covers(Answerable command) {
        return command.once()
                && (command.keyKind() == KeyKind.NUMBER || command.keyKind() == KeyKind.TEXT)
                && command.keyNumber() != 0
                && stream.equals(command.stream());
    }

    ModbusRequest read() {
        return read;
    }

    boolean proves(DirectBuffer registers, Answerable command) {
        // A text key's number is the host's own, so the application cannot have written that.
        long tag = command.keyKind() == KeyKind.TEXT ? command.key().tag() : command.keyNumber();
        return ModbusValues.unsignedInt(registers, 0, order) == tag;
    }

    private boolean clashesWith(ReadBack other) {
        return stream.equals(other.stream) || read.pdu().equals(other.read.pdu());
    }
}
