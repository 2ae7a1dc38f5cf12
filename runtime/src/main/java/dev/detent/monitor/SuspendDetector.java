package dev.detent.monitor;

/**
 * Notices that the machine was suspended. The monotonic clock stands still meanwhile, so a command that was waiting
 * would get its whole time to start again. Only the wall clock shows the loss. It may also just have been set, which at
 * worst ends a waiting command early.
 */
public final class SuspendDetector {
    /** Suspending and waking take longer than this on the monotonic clock, so the first turn afterwards looks. */
    public static final long INTERVAL_NS = 2_000_000;

    /** Less than this may be the wall clock's coarseness. */
    private static final long LEAST_NS = 50_000_000;

    /** The wall clock is read to a millisecond. A suspend is rounded up by that, so that nothing starts late. */
    private static final long READING_ERROR_NS = 1_000_000;

    private final TurnClock clock;
    private long dueNs;

    public SuspendDetector(TurnClock clock) {
        this.clock = clock;
        dueNs = clock.nowNs();
        clock.countUpTo(lead(clock));
    }

    /** The time that the monotonic clock has missed since this was last asked, which is nearly always 0. */
    public long missedNs() {
        if (clock.nowNs() < dueNs) {
            return 0;
        }
        dueNs = clock.nowNs() + INTERVAL_NS;
        long formerLeadNs = clock.countedLeadNs();
        clock.countUpTo(lead(clock));
        return missedBetween(formerLeadNs, clock.countedLeadNs());
    }

    /** For any thread: the time that the monotonic clock has missed since {@link TurnClock#countedLeadNs} was this. */
    public static long missedSince(TurnClock clock, long countedLeadNs) {
        return missedBetween(countedLeadNs, lead(clock));
    }

    private static long missedBetween(long formerLeadNs, long leadNs) {
        return leadNs - formerLeadNs < LEAST_NS ? 0 : leadNs - formerLeadNs + READING_ERROR_NS;
    }

    /** A pause between the two clocks' readings makes the lead look small, and the next look like a jump. */
    private static long lead(TurnClock clock) {
        return Math.max(clock.wallLeadNs(), clock.wallLeadNs());
    }
}
