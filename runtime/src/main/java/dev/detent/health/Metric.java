package dev.detent.health;

import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/**
 * Names one number of a {@link Health}. Immutable.
 *
 * @param tags such as {@code device}, {@code stream} or {@code reason}
 * @param cumulative whether it only grows while the process lives
 */
public record Metric(String name, Map<String, String> tags, boolean cumulative) {
    public Metric {
        tags = Collections.unmodifiableMap(new TreeMap<>(tags));
    }

    /** The tag's value, or nothing. */
    public String tag(String key) {
        return tags.getOrDefault(key, "");
    }

    /** Reads what {@link #toString} wrote. No name holds a space or an equals sign. */
    static Metric parse(String label, boolean cumulative) {
        String[] words = label.split("[ =]", -1);
        Map<String, String> tags = new HashMap<>();
        for (int i = 1; i + 1 < words.length; i += 2) {
            tags.put(words[i], words[i + 1]);
        }
        return new Metric(words[0], tags, cumulative);
    }

    @Override
    public String toString() {
        StringBuilder label = new StringBuilder(name);
        tags.forEach((key, value) -> label.append(' ').append(key).append('=').append(value));
        return label.toString();
    }
}
