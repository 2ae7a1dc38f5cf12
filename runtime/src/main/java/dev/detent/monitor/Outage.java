package dev.detent.monitor;

/**
 * A run of failures with no success between them, and how long work has waited in vain since the first. A single
 * failure has no length, and nor has the time in which nothing was tried. One thread writes, and any may read.
 */
public final class Outage {
    private boolean running;
    private volatile long lastNs;
    private final Tally lengthNs = new Tally();

    public boolean isRunning() {
        return running;
    }

    public long lengthNs() {
        return lengthNs.get();
    }

    /** Starts the outage, or adds as much of the wait as came after the last failure. */
    public void onFailure(long waitedNs, long nowNs) {
        long addedNs = running ? Math.min(waitedNs, nowNs - lastNs) : 0;
        running = true;
        lastNs = nowNs;
        lengthNs.set(lengthNs.get() + addedNs);
    }

    public void end() {
        if (running) {
            running = false;
            lengthNs.set(0);
        }
    }

    /** The length, unless the application has given up: being idle is healthy. */
    long currentLengthNs(boolean hasWork, long idleAfterNs, long nowNs) {
        return hasWork || nowNs - lastNs <= idleAfterNs ? lengthNs.get() : 0;
    }
}
