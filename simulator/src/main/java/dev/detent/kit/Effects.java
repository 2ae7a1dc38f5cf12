package dev.detent.kit;

import dev.detent.Detent;
import dev.detent.api.Key;
import dev.detent.api.KeyKind;
import dev.detent.api.Outcome;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.check.Promise;
import dev.detent.check.Violation;
import dev.detent.driver.Attempt;
import dev.detent.inspect.Inspection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** How often the hardware acted for each key that was sent. */
final class Effects {
    private record Name(String stream, Key key) {
        @Override
        public String toString() {
            return stream + ":" + key;
        }
    }

    private final Map<Name, Integer> counts = new LinkedHashMap<>();

    /** A driver sees a text key both as its text and as its number, and may pass on either. */
    private final Map<Name, Name> textKeysOfDriver = new HashMap<>();

    private int total;

    void onSent(String stream, Key key) {
        if (!key.equals(Key.NONE)) {
            counts.putIfAbsent(new Name(stream, key), 0);
        }
    }

    void onSent(Attempt attempt) {
        String stream = attempt.stream();
        onSent(stream, attempt.key());
        if (attempt.keyKind() == KeyKind.TEXT) {
            textKeysOfDriver.put(new Name(stream, Key.of(attempt.keyNumber())), new Name(stream, attempt.key()));
        }
    }

    void add(String stream, Key key) {
        total++;
        counts.computeIfPresent(nameOf(stream, key), (name, count) -> count + 1);
    }

    private Name nameOf(String stream, Key key) {
        Name given = new Name(stream, key);
        return textKeysOfDriver.getOrDefault(given, given);
    }

    int of(String stream, Key key, Inspection host) {
        Name name = nameOf(stream, key);
        if (key.kind() == KeyKind.TEXT && !counts.containsKey(name)) {
            return textKeysByNumber(host).entrySet().stream()
                    .filter(numbered -> numbered.getValue().equals(name))
                    .mapToInt(numbered -> counts.getOrDefault(numbered.getKey(), 0))
                    .sum();
        }
        return counts.getOrDefault(name, 0);
    }

    int total() {
        return total;
    }

    /** A device sees only the number that the host gave a text key, and the host's journal has the last of each. */
    private static Map<Name, Name> textKeysByNumber(Inspection host) {
        Map<Name, Name> textKeys = new HashMap<>();
        host.replay(known -> {
            if (known.key().kind() == KeyKind.TEXT) {
                textKeys.put(
                        new Name(known.stream(), Key.of(known.keyNumber())), new Name(known.stream(), known.key()));
            }
        });
        return textKeys;
    }

    /** Holds what the host has on record against the effects. */
    void verify(Detent detent, Inspection host, String device, Predicate<String> actsWhenItSucceeds) {
        Map<Name, Name> textKeys = textKeysByNumber(host);
        Set<String> textStreams = textKeys.values().stream().map(Name::stream).collect(Collectors.toSet());
        counts.forEach((sent, count) -> {
            Name name = textKeys.getOrDefault(sent, sent);
            if (sent.key.kind() != KeyKind.TEXT && textStreams.contains(sent.stream) && !textKeys.containsKey(sent)) {
                if (count > 0) {
                    throw new Violation(Promise.P3, sent, "took effect, and its text key has given that number up");
                }
                return;
            }
            if (count > 1) {
                throw new Violation(Promise.P2, name, "took effect " + count + " times");
            }
            Result known = detent.lookup(device, name.stream, name.key)
                    .orElseThrow(() -> new Violation(Promise.P7, name, "was sent, and is not in the host's journal"));
            if (count > 0 && known.outcome() == Outcome.NOT_EXECUTED) {
                throw new Violation(Promise.P3, name, "took effect, and is on record as NOT_EXECUTED");
            }
            if (count == 0
                    && known.succeeded()
                    && known.reason() != Reason.OPERATOR
                    && actsWhenItSucceeds.test(known.operation())) {
                throw new Violation(Promise.P3, name, "had no effect, and is on record as having succeeded");
            }
        });
    }
}
