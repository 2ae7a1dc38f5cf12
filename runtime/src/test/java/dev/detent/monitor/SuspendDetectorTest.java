package dev.detent.monitor;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

class SuspendDetectorTest {
    private static final long MILLISECOND = 1_000_000;

    private long monotonicNs;
    private long sleptNs;
    private final TurnClock clock =
            new TurnClock(() -> monotonicNs, () -> (monotonicNs + sleptNs) / MILLISECOND * MILLISECOND);

    @Test
    void aCoarseWallClockNeverMakesASuspendLookShorter() {
        SuspendDetector suspends = new SuspendDetector(clock);
        long leadNs = clock.countedLeadNs();
        monotonicNs = MILLISECOND - 1;
        assertEquals(0, SuspendDetector.missedSince(clock, leadNs));

        sleptNs = 20_000 * MILLISECOND;

        assertTrue(SuspendDetector.missedSince(clock, leadNs) >= sleptNs);
        assertTrue(suspends.missedNs() >= sleptNs);
    }
}
