package dev.detent.monitor;

/** How long a number that ought to move has stood still, as seen by whoever samples it. */
public final class StallTimer {
    private boolean waiting;
    private long value;
    private long sinceNs;

    /** Returns 0 if the number has moved since the last sample, or need not. */
    public long sample(long current, boolean oughtToMove, long nowNs) {
        if (!waiting || !oughtToMove || current != value) {
            value = current;
            sinceNs = nowNs;
        }
        waiting = oughtToMove;
        return nowNs - sinceNs;
    }
}
