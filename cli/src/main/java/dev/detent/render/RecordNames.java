package dev.detent.render;

import dev.detent.api.Key;
import dev.detent.api.KeyKind;
import dev.detent.api.Outcome;
import dev.detent.api.Reason;
import dev.detent.api.RecoveryStep;
import dev.detent.api.StreamKind;
import dev.detent.wire.Question;
import dev.detent.wire.Verdict;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Follows a journal's records, and puts names in place of their codes and keys. */
public final class RecordNames {
    /** For each field that holds a code, the names of the codes. */
    public static final Map<String, Map<Long, String>> CODES = Map.of(
            "outcome", table(Outcome.values(), Outcome::code),
            "reason", table(Reason.values(), Reason::code),
            "keyKind", table(KeyKind.values(), KeyKind::code),
            "kind", table(StreamKind.values(), StreamKind::code),
            "step", table(RecoveryStep.values(), RecoveryStep::code),
            "question", table(Question.values(), Question::value),
            "verdict", table(Verdict.values(), Verdict::value));

    private final Map<Object, Object> streamNames = new HashMap<>();
    private final Map<Object, KeyKind> keyKinds = new HashMap<>();

    /** The record's fields. Once its stream's name and kind of key are known, {@code key} replaces the two halves. */
    public Map<String, Object> spellOut(RecordSchema.Decoded record) {
        Map<String, Object> fields = new LinkedHashMap<>(record.fields());
        fields.replaceAll((field, value) -> {
            String name = CODES.getOrDefault(field, Map.of()).get(value);
            return name == null ? value : name;
        });
        Object stream = fields.get("stream");
        if (record.type().equals("StreamNamed")) {
            streamNames.put(stream, fields.get("name"));
        }
        KeyKind kind = fields.get("keyKind") instanceof String own ? KeyKind.valueOf(own) : keyKinds.get(stream);
        if (kind != null && kind != KeyKind.NONE) {
            keyKinds.put(stream, kind);
        }
        fields.replaceAll((field, value) -> value instanceof List<?> items
                ? items.stream()
                        .map(item -> spellOutItem(record.type(), item, stream, kind))
                        .toList()
                : value);
        return withKey(fields, stream, kind);
    }

    private Object spellOutItem(String type, Object item, @Nullable Object stream, @Nullable KeyKind kind) {
        if (!(item instanceof RecordSchema.Entry entry)) {
            return item;
        }
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("keyHigh", entry.keyHigh());
        fields.put("keyLow", entry.keyLow());
        String content = entry.content();
        int digits = 2 * Long.BYTES;
        if (type.equals("FinishedRun") && content.length() >= digits) {
            fields.put("fingerprint", Long.reverseBytes(HexFormat.fromHexDigitsToLong(content, 0, digits)));
            content = content.substring(digits);
        }
        fields.put("content", content);
        return withKey(fields, stream, kind);
    }

    private Map<String, Object> withKey(Map<String, Object> fields, @Nullable Object stream, @Nullable KeyKind kind) {
        if (kind == null
                || kind == KeyKind.NONE
                || !streamNames.containsKey(stream)
                || !(fields.get("keyHigh") instanceof Long high && fields.get("keyLow") instanceof Long low)) {
            return fields;
        }
        fields.remove("keyHigh");
        fields.remove("keyLow");
        Map<String, Object> keyed = new LinkedHashMap<>();
        keyed.put("key", streamNames.get(stream) + ":" + new Key(kind, high, low));
        keyed.putAll(fields);
        return keyed;
    }

    /** Without the constants that the generated enums have for "no value". */
    private static <E extends Enum<E>> Map<Long, String> table(E[] constants, ToIntFunction<E> code) {
        return Arrays.stream(constants)
                .filter(constant -> !constant.name().matches("NULL_VAL|SBE_UNKNOWN"))
                .collect(Collectors.toUnmodifiableMap(constant -> (long) code.applyAsInt(constant), Enum::name));
    }
}
