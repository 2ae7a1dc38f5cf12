package dev.detent.monitor;

import org.agrona.concurrent.EpochNanoClock;
import org.agrona.concurrent.NanoClock;
import org.agrona.concurrent.SystemEpochNanoClock;

/** The time as of its last reading, so that a turn pays for one reading and not for one per command. */
public final class TurnClock extends Padding {
    public static final long NEVER = Long.MAX_VALUE;

    private static final long ANCHOR_LIFE_NS = 1_000_000_000;

    /** More than the error of {@link #wallLeadNs}. */
    private static final long WALL_STEP_NS = 2_000_000;

    private final NanoClock monotonic;
    private final EpochNanoClock wall;
    private long nowNs;
    private long sleptNs;
    private long anchorNs;
    private long utcLeadNs;
    private long countedLeadNs;

    /** With the fields above, these fill the cache line after {@link #nowNs}, so that no other object shares it. */
    @SuppressWarnings("unused")
    private long p1, p2;

    public TurnClock(NanoClock monotonic, EpochNanoClock wall) {
        this.monotonic = monotonic;
        this.wall = wall;
        nowNs = monotonic.nanoTime();
        anchorNs = nowNs;
        utcLeadNs = wall.nanoTime() - nowNs;
    }

    public long read() {
        nowNs = monotonic.nanoTime();
        return nowNs;
    }

    /** For any thread: a fresh reading, which leaves the turn's time as it is. */
    public long peek() {
        return monotonic.nanoTime();
    }

    public long nowNs() {
        return nowNs;
    }

    /** The time that frames state and that start deadlines are on. Unlike {@link #nowNs}, it counts sleep (R9). */
    public long statedNs() {
        return nowNs + sleptNs;
    }

    /** When {@link #statedNs} reaches this. */
    public long whenStated(long statedNs) {
        return statedNs == NEVER ? NEVER : statedNs - sleptNs;
    }

    /** The machine was suspended for this long. */
    public void onSlept(long missedNs) {
        sleptNs += missedNs;
    }

    /** For stamping the journal. No decision rests on it, so the wall clock may jump. */
    public long utcNs() {
        if (nowNs - anchorNs > ANCHOR_LIFE_NS) {
            anchor();
        }
        return nowNs + utcLeadNs;
    }

    /** How far the wall clock is ahead of the monotonic one just now, to a millisecond. */
    public long wallLeadNs() {
        // The system's finer reading allocates.
        long wallNs = wall instanceof SystemEpochNanoClock ? System.currentTimeMillis() * 1_000_000 : wall.nanoTime();
        return wallNs - monotonic.nanoTime();
    }

    /** The lead when the {@link SuspendDetector} last looked. Deadlines allow for any suspend before that. */
    public long countedLeadNs() {
        return countedLeadNs;
    }

    void countUpTo(long leadNs) {
        countedLeadNs = leadNs;
    }

    /** Takes the finer reading only if the wall clock has been set, or the machine suspended. */
    private void anchor() {
        anchorNs = nowNs;
        if (Math.abs(wallLeadNs() - utcLeadNs) > WALL_STEP_NS) {
            utcLeadNs = wall.nanoTime() - monotonic.nanoTime();
        }
    }
}
