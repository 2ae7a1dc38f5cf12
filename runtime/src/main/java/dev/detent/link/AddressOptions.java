package dev.detent.link;

import dev.detent.limits.Durations;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;

/** The {@code NAME=VALUE} settings after an address's question mark. Each is taken once, and none may be left. */
public final class AddressOptions {
    private final Address address;
    private final String example;
    private final String place;
    private final Map<String, String> given = new LinkedHashMap<>();
    private final StringJoiner known = new StringJoiner(", ");

    /** The example is a sound address of this kind, for errors to show. */
    public AddressOptions(Address address, String example) {
        this.address = address;
        this.example = example;
        String[] parts = address.rest().split("\\?", 2);
        place = parts[0];
        for (String setting : parts.length == 1 || parts[1].isEmpty() ? new String[0] : parts[1].split("&", -1)) {
            String[] pair = setting.split("=", 2);
            if (pair.length < 2 || given.put(pair[0].toLowerCase(Locale.ROOT), pair[1]) != null) {
                throw bad("needs each setting once, as NAME=VALUE");
            }
        }
    }

    /** What stands between the scheme and the settings. */
    public String place() {
        return place;
    }

    public boolean has(String name) {
        return given.containsKey(name);
    }

    /** The value as it was written, or nothing. */
    public String text(String name) {
        known.add(name);
        return Objects.requireNonNullElse(given.remove(name), "");
    }

    public String word(String name, String otherwise, String form, String inWords) {
        boolean present = has(name);
        String value = text(name).toLowerCase(Locale.ROOT);
        if (present && !value.matches(form)) {
            throw bad("has " + name + "=" + value + ", which must be " + inWords);
        }
        return present ? value : otherwise;
    }

    /** A wait, of less than a thousand seconds. */
    public long nanos(String name, String otherwise) {
        return toDuration(name, word(name, otherwise, "[1-9]\\d{0,5}ms|[1-9]\\d{0,2}s", "a time like 500ms or 2s"))
                .toNanos();
    }

    /** A time of up to 30 days, or zero if it is not given. */
    public Duration duration(String name) {
        return toDuration(name, word(name, "0s", "[1-9]\\d{0,6}(ms|s|m|h|d)", "a time like 500ms, 2s, 10m or 24h"));
    }

    private Duration toDuration(String name, String time) {
        try {
            return time.startsWith("0") ? Duration.ZERO : Durations.parse(time);
        } catch (IllegalArgumentException tooLong) {
            throw bad("has " + name + "=" + time + ", which must be at most 30d");
        }
    }

    public int number(String what, String text, int most) {
        if (!text.matches("\\d{1,9}") || Integer.parseInt(text) > most) {
            throw bad("needs " + what + " from 0 to " + most + (text.isEmpty() ? "" : ", not '" + text + "'"));
        }
        return Integer.parseInt(text);
    }

    public void checkNoneLeft() {
        if (!given.isEmpty()) {
            throw bad("has " + given.keySet() + ", but its settings are " + known);
        }
    }

    public IllegalArgumentException bad(String cause) {
        return new IllegalArgumentException("'" + address + "' " + cause + ": write it like " + example);
    }
}
