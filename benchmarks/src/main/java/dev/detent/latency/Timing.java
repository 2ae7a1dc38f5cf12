package dev.detent.latency;

import java.io.Serializable;

/**
 * How long a subject runs in one JVM.
 *
 * @param warmUpLimitMs the warm-up ends sooner once the compiler has gone quiet
 */
public record Timing(long warmUpLimitMs, int samples, long sampleMs) implements Serializable {
    public static final Timing FULL = new Timing(12_000, 3, 1_000);
    public static final Timing QUICK = new Timing(4_000, 3, 500);

    public long totalMs() {
        return warmUpLimitMs + samples * sampleMs;
    }
}
