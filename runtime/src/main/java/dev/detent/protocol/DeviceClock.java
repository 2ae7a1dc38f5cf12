package dev.detent.protocol;

import dev.detent.monitor.TurnClock;

/**
 * A lower bound on a device's clock (R9). A reading was taken before it arrived, and the device's clock has since run
 * at least at the drift bound's rate, so a deadline put on that clock comes early and never late.
 */
final class DeviceClock {
    /** A reading that is better by less than this is not worth a look at our own clock. */
    private static final long WORTHWHILE_NS = 2_000;

    private final TurnClock clock;
    private final double drift;
    private final long maxAgeNs;
    private boolean known;
    private long readingNs;
    private long arrivalNs;

    DeviceClock(TurnClock clock, int driftPpm, long maxAgeNs) {
        this.clock = clock;
        this.drift = driftPpm / 1e6;
        this.maxAgeNs = maxAgeNs;
    }

    void onReading(long deviceNs) {
        long nowNs = clock.nowNs();
        boolean aging = !known || nowNs - arrivalNs > maxAgeNs / 2;
        if (aging || deviceNs - toDevice(nowNs) > WORTHWHILE_NS) {
            // The turn's time was read before the frame came, so it would flatter the reading.
            nowNs = clock.read();
            if (aging || deviceNs > toDevice(nowNs)) {
                known = true;
                readingNs = deviceNs;
                arrivalNs = nowNs;
            }
        }
    }

    boolean isFresh() {
        return known && clock.nowNs() - arrivalNs <= maxAgeNs;
    }

    /** Whether an older reading will do, because the drift since then is a small part of the time to the deadline. */
    boolean canServe(long deadlineNs, long oldestNs) {
        long ageNs = clock.nowNs() - arrivalNs;
        return known && ageNs <= oldestNs && ageNs * drift <= (deadlineNs - clock.nowNs()) / 16.0;
    }

    long toDevice(long hostNs) {
        long aheadNs = hostNs - arrivalNs;
        return readingNs + aheadNs - (long) Math.ceil(Math.abs(aheadNs) * drift);
    }
}
