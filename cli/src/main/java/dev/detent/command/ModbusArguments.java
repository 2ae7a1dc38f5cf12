package dev.detent.command;

import dev.detent.fieldbus.ModbusOperations;
import dev.detent.modbus.Identification.Scope;
import dev.detent.modbus.ModbusRequest;
import dev.detent.pdu.ModbusFunction;
import dev.detent.pdu.Pdu;
import dev.detent.render.RegisterType;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.agrona.DirectBuffer;

/** Turns the words after a Modbus operation into its request. */
final class ModbusArguments {
    private static final String POST = "post";
    private static final String AS = "as";
    private static final int POST_RESULT_REGISTERS = 8;

    static final List<String> NAMES = Stream.concat(
                    Arrays.stream(ModbusFunction.values()).map(ModbusFunction::operation), Stream.of(POST))
            .toList();

    private final ModbusRequest request = new ModbusRequest();
    private final String name;
    private final Iterator<String> words;
    private int registersRead;

    private ModbusArguments(String name, List<String> arguments) {
        this.name = name;
        words = arguments.iterator();
    }

    /** A post is never repeatable: its mailbox already makes it safe to send again. */
    static Operations.Action parse(String name, List<String> arguments, boolean repeatable) {
        int as = arguments.stream()
                .map(word -> word.toLowerCase(Locale.ROOT))
                .toList()
                .indexOf(AS);
        ModbusArguments parser = new ModbusArguments(name, as < 0 ? arguments : arguments.subList(0, as));
        ModbusRequest request = name.equals(POST)
                ? parser.withRegisters(parser.request.post())
                : parser.fill(Words.constant(ModbusFunction.class, name));
        if (parser.words.hasNext()) {
            throw new IllegalArgumentException(name + " has too many arguments, from '" + parser.words.next() + "' on");
        }
        if (repeatable && !request.isPost()) {
            request.repeatable();
        }
        List<RegisterType> types = as < 0 ? List.of() : parser.types(arguments.subList(as + 1, arguments.size()));
        return new Operations.Action(ModbusOperations.of(request), request.toBytes(), types);
    }

    /** The last type is repeated, and together they must cover just what is read. */
    private List<RegisterType> types(List<String> names) {
        int left = request.isPost() ? POST_RESULT_REGISTERS : registersRead;
        if (left == 0 || names.isEmpty()) {
            throw new IllegalArgumentException("'as' goes after a read of registers, and is followed by their types");
        }
        List<RegisterType> types = names.stream().map(RegisterType::parse).toList();
        int covered = types.stream().mapToInt(RegisterType::registers).sum();
        if (covered > left || (left - covered) % types.get(types.size() - 1).registers() != 0) {
            throw new IllegalArgumentException(String.join(" ", names) + " cannot fill the " + left + " registers that "
                    + name + " reads: COUNT is in registers, two for 32 bits and four for 64");
        }
        return types;
    }

    private ModbusRequest fill(ModbusFunction function) {
        return switch (function) {
            case READ_COILS -> request.readCoils(address(), number("COUNT"));
            case READ_DISCRETE -> request.readDiscrete(address(), number("COUNT"));
            case READ_HOLDING -> request.readHolding(address(), registerCount());
            case READ_INPUT -> request.readInput(address(), registerCount());
            case WRITE_COIL -> request.writeCoil(address(), bit());
            case WRITE_REGISTER -> writeRegister(address());
            case WRITE_COILS -> withBits(request.writeCoils(address()));
            case WRITE_REGISTERS -> withRegisters(request.writeRegisters(address()));
            case MASK_WRITE -> request.maskWrite(address(), number("AND mask"), number("OR mask"));
            case READ_WRITE -> withRegisters(request.readWrite(address(), registerCount(), number("ADDRESS to write")));
            case READ_IDENTIFICATION ->
                request.readIdentification(
                        words.hasNext() ? Words.constant(Scope.class, words.next()) : Scope.BASIC,
                        words.hasNext() ? number("OBJECT") : 0);
            case RAW -> withBytes(request.raw(number("CODE")));
        };
    }

    private int address() {
        return number("ADDRESS");
    }

    private int registerCount() {
        registersRead = number("COUNT");
        return registersRead;
    }

    private ModbusRequest writeRegister(int address) {
        DirectBuffer typed = withRegister(new ModbusRequest().writeRegisters(0)).pdu();
        if (typed.capacity() > Pdu.WRITE_DATA + Short.BYTES) {
            throw new IllegalArgumentException("that value needs more than one register: use write-registers");
        }
        return request.writeRegister(address, typed.getShort(Pdu.WRITE_DATA, ByteOrder.BIG_ENDIAN));
    }

    private ModbusRequest withBytes(ModbusRequest raw) {
        while (words.hasNext()) {
            String word = next("data");
            if (!word.matches("(0x)?\\p{XDigit}+") || word.length() % 2 != 0) {
                throw new IllegalArgumentException(
                        "'" + word + "' is not data: write whole bytes in hex, like 0010 55");
            }
            for (byte value : HexFormat.of().parseHex(word.replace("0x", ""))) {
                raw.addByte(value);
            }
        }
        return raw;
    }

    private ModbusRequest withBits(ModbusRequest write) {
        do {
            write.addBit(bit());
        } while (words.hasNext());
        return write;
    }

    private ModbusRequest withRegisters(ModbusRequest write) {
        do {
            withRegister(write);
        } while (words.hasNext());
        return write;
    }

    /** A plain number, or {@code TYPE:VALUE}. */
    private ModbusRequest withRegister(ModbusRequest write) {
        String[] parts = nextAsWritten("VALUE").split(":", 2);
        if (parts.length == 1) {
            return write.addShort(number(parts[0].toLowerCase(Locale.ROOT), "VALUE"));
        }
        RegisterType.parse(parts[0]).add(write, parts[1]);
        return write;
    }

    private boolean bit() {
        String word = next("VALUE");
        return switch (word) {
            case "1", "on", "true" -> true;
            case "0", "off", "false" -> false;
            default -> throw new IllegalArgumentException("'" + word + "' is not a coil's value: write 1 or 0");
        };
    }

    private int number(String what) {
        return number(next(what), what);
    }

    /** A leading zero does not make it octal. */
    private int number(String word, String what) {
        if (!word.matches("[-+]?\\d{1,9}|0x\\p{XDigit}{1,7}")) {
            throw new IllegalArgumentException(
                    "'" + word + "' cannot be the " + what + " of " + name + ": write a number like 1000 or 0x3E8"
                            + (what.equals("VALUE") ? ", or give its type, as in float32-abcd:1.5" : ""));
        }
        return word.startsWith("0x") ? Integer.decode(word) : Integer.parseInt(word);
    }

    private String next(String what) {
        return nextAsWritten(what).toLowerCase(Locale.ROOT);
    }

    private String nextAsWritten(String what) {
        if (!words.hasNext()) {
            throw new IllegalArgumentException(name + " is missing its " + what);
        }
        return words.next();
    }
}
