package dev.detent.wal;

import java.util.function.LongSupplier;

/**
 * Lets the threads on a command's path spin for a moment before they sleep, for as long as that pays.
 *
 * <p>A spin yields, because with few cores the thread that it waits for may need this one. But a yield to a thread that
 * computes gives away a whole time slice, whereas a sleeper gets the core as soon as it is woken. So a slow yield stops
 * all spinning for a while, and for longer each time that it soon happens again.
 */
public final class Spinner {
    /** Busy cores are a property of the machine, so what one thread learns serves them all. */
    public static final Spinner SHARED = new Spinner(System::nanoTime, Thread::yield);

    private static final long SPIN_NS = 200_000;
    private static final long SLOW_YIELD_NS = 500_000;
    private static final long SHORTEST_BAN_NS = 5_000_000;
    private static final long LONGEST_BAN_NS = 1_000_000_000;
    private static final int GROWTH = 4;

    /** After this many quick yields, the last slow one is forgotten. */
    private static final int PROBATION_YIELDS = 2000;

    private final LongSupplier clock;
    private final Runnable yieldCore;
    private volatile long bannedUntilNs;
    private long banNs;

    /** Threads may lose each other's updates, which only lengthens the probation. */
    private int probation;

    Spinner(LongSupplier clock, Runnable yieldCore) {
        this.clock = clock;
        this.yieldCore = yieldCore;
        bannedUntilNs = clock.getAsLong();
    }

    /**
     * Spins once, or returns false if the thread should sleep. Any thread may call this.
     *
     * @param idleSinceNs when it last had work, by {@link System#nanoTime}
     */
    public boolean spin(long idleSinceNs) {
        long startNs = clock.getAsLong();
        if (startNs - idleSinceNs >= SPIN_NS || startNs - bannedUntilNs < 0) {
            return false;
        }
        yieldCore.run();
        long endNs = clock.getAsLong();
        if (endNs - startNs >= SLOW_YIELD_NS) {
            ban(startNs, endNs);
        } else if (probation > 0) {
            probation--;
        }
        return true;
    }

    private synchronized void ban(long startNs, long endNs) {
        // One pause of the machine slows the yields of several threads, and counts once.
        if (startNs - bannedUntilNs >= 0) {
            banNs = probation > 0 ? Math.min(GROWTH * banNs, LONGEST_BAN_NS) : SHORTEST_BAN_NS;
            probation = PROBATION_YIELDS;
            bannedUntilNs = endNs + banNs;
        }
    }
}
