package dev.detent.testing;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Waits in real time for something that another thread or process does. */
public final class Waiting {
    /** Only a test that fails waits this long, so it allows for a machine that is very busy. */
    private static final Duration LIMIT = Duration.ofMinutes(2);

    private static final long SHORTEST_PAUSE_NS = 100_000;
    private static final long LONGEST_PAUSE_NS = 5_000_000;

    private Waiting() {}

    public static void await(BooleanSupplier condition) {
        await("the condition holds", condition);
    }

    public static void await(String what, BooleanSupplier condition) {
        for (long startNs = System.nanoTime(); !condition.getAsBoolean(); ) {
            long waitedNs = System.nanoTime() - startNs;
            if (waitedNs > LIMIT.toNanos()) {
                throw new AssertionError("waited in vain until " + what);
            }
            LockSupport.parkNanos(Math.min(SHORTEST_PAUSE_NS + waitedNs / 16, LONGEST_PAUSE_NS));
        }
    }
}
