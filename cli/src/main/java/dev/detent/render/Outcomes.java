package dev.detent.render;

import dev.detent.api.Key;
import dev.detent.api.Outcome;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.http.HttpCommand;
import dev.detent.http.HttpStream;
import java.util.List;
import java.util.Map;
import org.agrona.DirectBuffer;

/** One outcome, as every command shows it. */
public final class Outcomes {
    private static final int USUAL_LINE_CHARS = 96;

    private Outcomes() {}

    /** {@code doses:1042 dispense EXECUTED value=7}, or the reason and what it means. */
    public static String text(Result result) {
        return text(result, List.of());
    }

    /** The types are those of the registers that it read, if any. */
    public static String text(Result result, List<RegisterType> types) {
        StringBuilder line = new StringBuilder(USUAL_LINE_CHARS);
        if (!result.key().equals(Key.NONE)) {
            line.append(key(result)).append(' ');
        }
        line.append(result.operation()).append(' ').append(result.outcome());
        if (result.status() != 0) {
            line.append(" status=").append(result.status());
        }
        values(result, types)
                .forEach((name, value) ->
                        line.append(' ').append(name).append('=').append(value));
        if (result.attempts() > 1) {
            line.append(" attempts=").append(result.attempts());
        }
        line.append(result.duplicate() ? " duplicate" : "").append(result.redelivered() ? " redelivered" : "");
        if (result.outcome() != Outcome.EXECUTED || result.reason() != Reason.COMPLETED) {
            line.append(' ')
                    .append(result.reason())
                    .append(": ")
                    .append(result.reason().explanation());
        }
        return result.detail().isEmpty() ? line.toString() : line + " (" + result.detail() + ")";
    }

    public static Json json(Result result) {
        return json(result, List.of());
    }

    public static Json json(Result result, List<RegisterType> types) {
        Json json = new Json()
                .put("device", result.device())
                .put("key", result.key().equals(Key.NONE) ? null : key(result))
                .put("outcome", result.outcome())
                .put("reason", result.reason())
                .put("status", result.status())
                .put("value", null);
        values(result, types).forEach(json::put);
        if (!result.detail().isEmpty()) {
            json.put("detail", result.detail());
        }
        return json.put("attempts", result.attempts())
                .put("duplicate", result.duplicate())
                .put("redelivered", result.redelivered())
                .put("operation", result.operation());
    }

    /** {@code STREAM:ID}. */
    public static String key(Result result) {
        return result.stream() + ":" + result.key();
    }

    /** Eight bytes are a little-endian number, as the simulated device's results are. Others are shown in hex. */
    private static Map<String, Object> values(Result result, List<RegisterType> types) {
        DirectBuffer bytes = result.bytes();
        if (bytes.capacity() == 0) {
            return Map.of();
        }
        if (HttpCommand.METHODS.contains(result.operation())) {
            return Map.of("body", Json.text(HttpStream.text(result)));
        }
        Map<String, Object> read = ModbusReadings.of(result.operation(), bytes, types);
        if (!read.isEmpty()) {
            return read;
        }
        return bytes.capacity() == Long.BYTES ? Map.of("value", result.value()) : Map.of("bytes", Text.hex(bytes));
    }
}
