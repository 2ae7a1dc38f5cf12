package dev.detent.monitor;

/** What a host shows of one stream. */
public final class StreamVitals {
    public final Tally accepted = new Tally();

    /** Commands that ended EXECUTED. */
    public final Tally finished = new Tally();

    /** Commands that ended in any other way. */
    public final Tally unfinished = new Tally();

    /** Work that a connected device did not end in time. */
    public final Outage overdue = new Outage();

    /** The operation that began that outage. */
    public volatile String overdueOperation = "";

    /** Keys that are UNKNOWN and have not been settled. */
    public final Tally unknowns = new Tally();

    /** Another host has used the stream since this one connected (R2). */
    public volatile boolean taken;

    /** Unknowns, or resolutions that nobody has taken, keep new keys out of the window. */
    public volatile boolean windowFull;

    final String name;

    StreamVitals(String name) {
        this.name = name;
    }

    long live() {
        long ended = finished.get() + unfinished.get();
        return Math.max(0, accepted.get() - ended);
    }
}
