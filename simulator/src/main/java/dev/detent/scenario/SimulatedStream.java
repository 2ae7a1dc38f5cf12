package dev.detent.scenario;

import dev.detent.api.Key;
import dev.detent.api.KeyKind;
import dev.detent.api.StreamKind;
import dev.detent.check.StreamHistory;
import dev.detent.world.SeededRandom;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One stream of one device, with the keys that have been used in it. */
final class SimulatedStream {
    private static final long STRAY = Long.MAX_VALUE;

    /** Ways to make keys. All but text grow as numbers do. */
    private enum KeyForm {
        NUMBER,
        /** Some steps are too long for a run's short form of a key, and some just fit. */
        FAR_APART,
        PAIR,
        /** Both halves pass the sign bit. */
        WIDE,
        /** The low half carries into the high. */
        CARRYING,
        /** In no order, and of any length. */
        TEXT;

        Key keyOf(long number) {
            return switch (this) {
                case NUMBER -> Key.of(number);
                case FAR_APART -> Key.of(number == STRAY ? STRAY : number << 12);
                case PAIR -> Key.of(number / 100, number % 100);
                case WIDE -> new Key(KeyKind.ULID, Long.MAX_VALUE - 10 + number / 16, (number % 16) << 60);
                case CARRYING -> new Key(KeyKind.ULID, number < 160 ? 7 : 8, number - 160);
                case TEXT ->
                    Key.text(Long.toHexString(number * 0x9E3779B97F4A7C15L) + "é".repeat((int) (number % 7 * 19)));
            };
        }
    }

    final String name;
    final DeviceNode device;
    final StreamKind kind;
    final StreamHistory history;
    final List<Intent> keyed = new ArrayList<>();
    final Map<Key, Intent> byKey = new HashMap<>();

    private final SeededRandom random;
    private final KeyForm form;
    private final int longestStep;
    private final int disorder;
    private long lastNumber = 100;

    SimulatedStream(String name, DeviceNode device, StreamKind kind, SeededRandom random) {
        this.name = name;
        this.device = device;
        this.kind = kind;
        this.random = random;
        form = random.oneOf(List.of(KeyForm.NUMBER, KeyForm.TEXT, random.oneOf(List.of(KeyForm.values()))));
        history = device.history.newStream(name, kind, holdsText());
        longestStep = random.oneOf(1, 8, 20);
        disorder = longestStep * random.oneOf(0, 0, 2, 5);
    }

    /** Its device then sees only the numbers that hosts give the keys. */
    boolean holdsText() {
        return form == KeyForm.TEXT;
    }

    /** A key above all before it, but for a stray one. */
    Key risingKey() {
        lastNumber += random.between(1, longestStep);
        return form.keyOf(lastNumber);
    }

    /** A new key that only roughly grows. */
    Key looseKey() {
        lastNumber += random.between(1, longestStep);
        Key key = form.keyOf(random.chance(0.005) ? STRAY : lastNumber - random.between(0, disorder));
        return byKey.containsKey(key) ? risingKey() : key;
    }
}
