package dev.detent.inspect;

import dev.detent.api.Outcome;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;

/**
 * How many commands ended with each outcome, in at most {@value #MAX_BUCKETS} equal spans of time. An UNKNOWN that was
 * settled later still counts as one here.
 */
public final class Timeline {
    static final int MAX_BUCKETS = 256;

    private final long[][] counts = new long[Outcome.values().length][MAX_BUCKETS];
    private long startNs;
    private long widthNs = 1000;
    private int buckets;
    private int current;

    Timeline() {}

    /** Widens the buckets until the time fits. If the clock was set back past the start, it joins the first. */
    void moveTo(long utcNs) {
        if (buckets == 0) {
            startNs = utcNs;
        }
        long offsetNs = Math.max(0, utcNs - startNs);
        while (offsetNs / widthNs >= MAX_BUCKETS) {
            for (long[] row : counts) {
                for (int i = 0; i < MAX_BUCKETS / 2; i++) {
                    row[i] = row[2 * i] + row[2 * i + 1];
                }
                Arrays.fill(row, MAX_BUCKETS / 2, MAX_BUCKETS, 0);
            }
            widthNs *= 2;
            buckets = (buckets + 1) / 2;
        }
        current = (int) (offsetNs / widthNs);
        buckets = Math.max(buckets, current + 1);
    }

    @SuppressWarnings("EnumOrdinal")
    void add(Outcome outcome, int commands) {
        counts[outcome.ordinal()][current] += commands;
    }

    public Instant start() {
        return Instant.ofEpochSecond(0, startNs);
    }

    public Duration bucketWidth() {
        return Duration.ofNanos(widthNs);
    }

    @SuppressWarnings("EnumOrdinal")
    public long[] counts(Outcome outcome) {
        return Arrays.copyOf(counts[outcome.ordinal()], buckets);
    }
}
