package dev.detent.render;

import dev.detent.modbus.Identification;
import dev.detent.modbus.ModbusValues;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.agrona.DirectBuffer;

/** What a Modbus operation read, as named fields: bits as 0 and 1, and registers unsigned unless they have types. */
final class ModbusReadings {
    private static final List<String> OBJECTS =
            List.of("vendor", "product-code", "revision", "vendor-url", "product", "model", "application");

    private ModbusReadings() {}

    /** Empty for any other operation, and for bytes that cannot be its reply. The types are taken in turn, and the last is repeated. */
    static Map<String, Object> of(String operation, DirectBuffer bytes, List<RegisterType> types) {
        return switch (operation) {
            case "read-coils", "read-discrete" -> areBits(bytes) ? Map.of("values", bits(bytes)) : Map.of();
            case "read-holding", "read-input", "read-write", "post" ->
                bytes.capacity() % 2 == 0 ? Map.of("values", registers(bytes, types)) : Map.of();
            case "read-identification" -> identification(bytes);
            case "raw" -> Map.of("bytes", Text.hex(bytes));
            default -> Map.of();
        };
    }

    /** Only the last byte of bits has any padding. */
    private static boolean areBits(DirectBuffer bytes) {
        return ModbusValues.bitCount(bytes) > Byte.SIZE * Math.max(0, bytes.capacity() - 2);
    }

    private static List<Integer> bits(DirectBuffer bytes) {
        return IntStream.range(0, ModbusValues.bitCount(bytes))
                .mapToObj(i -> ModbusValues.bit(bytes, i) ? 1 : 0)
                .toList();
    }

    private static List<Object> registers(DirectBuffer bytes, List<RegisterType> types) {
        List<Object> values = new ArrayList<>();
        int count = ModbusValues.registerCount(bytes);
        boolean typed = !types.isEmpty();
        for (int index = 0; index < count; ) {
            RegisterType type = typed ? types.get(Math.min(values.size(), types.size() - 1)) : RegisterType.PLAIN;
            // A device that sends another length than was asked for can leave registers over.
            if (index + type.registers() > count) {
                typed = false;
            } else {
                Object value = type.read(bytes, index);
                values.add(value instanceof String text ? Json.text(text) : value);
                index += type.registers();
            }
        }
        return values;
    }

    private static Map<String, Object> identification(DirectBuffer bytes) {
        Identification read;
        try {
            read = Identification.of(bytes);
        } catch (IndexOutOfBoundsException notIdentification) {
            return Map.of();
        }
        Map<String, Object> objects = new LinkedHashMap<>();
        read.objects()
                .forEach((id, value) ->
                        objects.put(id < OBJECTS.size() ? OBJECTS.get(id) : id.toString(), Json.text(value)));
        Map<String, Object> fields = new LinkedHashMap<>(Map.of("objects", objects));
        read.next().ifPresent(next -> fields.put("next", next));
        return fields;
    }
}
