package dev.detent.wal;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;

/**
 * The clock by which history ages. It follows the wall clock in small steps, and ignores leaps, because a leap may be
 * a clock that was set wrongly, and deleted history does not come back. So a long time for which the journal was closed
 * does not count either. Steps back count too, or a clock that is set back and forth would add up its corrections.
 *
 * @param wallNs what the wall clock showed at this reading
 */
record AgeClock(long ns, long wallNs) {
    /** For a journal that has no reading yet. Its clock starts at the time of its last batch. */
    static final AgeClock UNSET = new AgeClock(0, 0);

    private static final long SHORTEST_LEAP_NS = Duration.ofMinutes(1).toNanos();
    private static final long DAY_NS = Duration.ofDays(1).toNanos();

    /** The longest step that counts. */
    static long longestStepNs(Duration retention) {
        return Math.max(SHORTEST_LEAP_NS, Math.min(NANOSECONDS.convert(retention) / 2, DAY_NS));
    }

    AgeClock orStartingAt(long utcNs) {
        return equals(UNSET) ? new AgeClock(utcNs, utcNs) : this;
    }

    AgeClock advancedTo(long nowWallNs, Duration retention) {
        long stepNs = nowWallNs - wallNs;
        return new AgeClock(Math.abs(stepNs) <= longestStepNs(retention) ? ns + stepNs : ns, nowWallNs);
    }
}
