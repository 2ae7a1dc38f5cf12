package dev.detent.limits;

import java.time.Duration;

/** The ceilings of the settings, and the range checks that Detent's own builders share. */
public final class Limits {
    /** The largest payload, result or atomic state that can be configured. */
    public static final int MAX_BYTES = 64 * 1024;

    /** The largest key window that can be configured. */
    public static final int MAX_KEYS_PER_STREAM = 64 * 1024;

    /** Longer deadlines are cut to this, and longer settings refused. */
    public static final Duration MAX_DURATION = Duration.ofDays(30);

    private Limits() {}

    public static int check(String setting, int value, int least, int most) {
        if (value < least || value > most) {
            throw new IllegalArgumentException(setting + " must be from " + least + " to " + most + ", not " + value);
        }
        return value;
    }

    /** Returns the duration in nanoseconds. */
    public static long check(String setting, Duration value) {
        if (value.isNegative() || value.isZero() || value.compareTo(MAX_DURATION) > 0) {
            throw new IllegalArgumentException(setting + " must be above zero and at most 30 days, not " + value);
        }
        return value.toNanos();
    }
}
