package dev.detent.command;

import dev.detent.api.Effect;
import dev.detent.api.Operation;
import dev.detent.api.Payload;
import dev.detent.device.SimulatedDevice;
import dev.detent.http.HttpCommand;
import dev.detent.render.RegisterType;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;

/** Turns {@code OPERATION [ARG...]} into an operation and its payload. */
final class Operations {
    /** An operation with its arguments encoded, and the types in which to show the registers that it reads. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared, and the API takes arrays.
    record Action(Operation operation, byte[] payload, List<RegisterType> types) {
        Action(Operation operation, byte[] payload) {
            this(operation, payload, List.of());
        }
    }

    /** The encoder throws {@link IllegalArgumentException} for arguments that do not fit. */
    private record Entry(Operation operation, Function<List<String>, byte[]> encoder) {}

    static final int UNDECODABLE = 0xFFFD;

    private final Map<String, Entry> table = new LinkedHashMap<>();
    private final boolean repeatable;
    private final boolean allowsOthers;
    private final boolean http;
    private final boolean modbus;

    /**
     * @param repeatable whether operations that would be ONCE may run again
     * @param allowsOthers whether a name that is not in the table is left for the device to judge
     * @param http whether the words are {@code METHOD /PATH [BODY]} instead
     * @param modbus whether the device has only the Modbus operations
     */
    Operations(boolean repeatable, boolean allowsOthers, boolean http, boolean modbus) {
        this.http = http;
        this.modbus = modbus;
        this.repeatable = repeatable;
        this.allowsOthers = allowsOthers;
        add(SimulatedDevice.GET, exactly(0, "get"));
        add(SimulatedDevice.SET, exactly(1, "set N"));
        add(SimulatedDevice.ADD, exactly(1, "add N"));
        add(SimulatedDevice.DISPENSE, exactly(1, "dispense N"));
        add(SimulatedDevice.PULSE, exactly(1, "pulse N"));
        add(SimulatedDevice.MOVE, exactly(1, "move MILLIS"));
    }

    private void add(Operation operation, Function<List<String>, byte[]> encoder) {
        table.put(operation.name(), new Entry(asAsked(operation), encoder));
    }

    /** Whether all that follows an operation's first argument is one body, blanks and all. */
    boolean takeABody() {
        return http;
    }

    Action parse(List<String> words) {
        if (http) {
            return request(words);
        }
        String name = words.get(0);
        String lowerCase = name.toLowerCase(Locale.ROOT);
        List<String> arguments = words.subList(1, words.size());
        if (ModbusArguments.NAMES.contains(lowerCase)) {
            return ModbusArguments.parse(lowerCase, arguments, repeatable);
        }
        if (modbus) {
            throw new IllegalArgumentException(
                    "'" + name + "' is not a Modbus operation: use " + String.join(", ", ModbusArguments.NAMES));
        }
        Entry entry = table.get(lowerCase);
        if (entry != null) {
            return new Action(entry.operation, entry.encoder.apply(arguments));
        }
        if (!allowsOthers) {
            throw new IllegalArgumentException("'" + name + "' is not one of " + String.join(", ", table.keySet())
                    + ", " + String.join(", ", ModbusArguments.NAMES)
                    + ": if the device offers it, give --other-operations");
        }
        return new Action(asAsked(Operation.once(name)), numbers(arguments));
    }

    private Action request(List<String> words) {
        if (words.size() < 2 || words.size() > 3) {
            throw new IllegalArgumentException("write METHOD /PATH [BODY], with the body as one quoted word");
        }
        String body = words.size() == 2 ? "" : words.get(2);
        if (body.indexOf(UNDECODABLE) >= 0) {
            throw new IllegalArgumentException("the body is not UTF-8 text: use a UTF-8 locale or file");
        }
        HttpCommand command = HttpCommand.of(words.get(0).toUpperCase(Locale.ROOT), words.get(1), body);
        return new Action(asAsked(command.operation()), command.payload());
    }

    private Operation asAsked(Operation operation) {
        return repeatable && operation.effect() == Effect.ONCE ? Operation.repeatable(operation.name()) : operation;
    }

    private static Function<List<String>, byte[]> exactly(int count, String form) {
        return arguments -> {
            if (arguments.size() != count) {
                throw new IllegalArgumentException(
                        (arguments.size() < count ? "an argument is missing" : "there are too many arguments")
                                + ": write '" + form + "'");
            }
            return numbers(arguments);
        };
    }

    private static byte[] numbers(List<String> arguments) {
        long[] numbers = new long[arguments.size()];
        Arrays.setAll(numbers, i -> Words.number(arguments.get(i)));
        return Payload.of(numbers);
    }
}
