package dev.detent.check;

/** One call of {@code submit} or {@code call}. */
public final class SubmitCall {
    final KeyHistory key;
    final HostMemory memory;
    final Moment at;

    /** Counts the starts of its host. */
    final int process;

    /** Tells apart the payloads that were submitted under one key. */
    final int variant;

    /** In true time. */
    final long startByNs;

    boolean refused;

    /** By then its process had been greeted by the device, on a connection that was made at this time. */
    long greetedNs = Long.MIN_VALUE;

    /** When, before its terminal, the application last acknowledged a gap in this host's journal. */
    long acknowledgedNs = Long.MIN_VALUE;

    /** When the application heard its terminal, or its process ended. */
    Moment ended = Moment.NEVER;

    /** When a halt that was called after it reached the device. */
    Moment halted = Moment.NEVER;

    SubmitCall(KeyHistory key, int variant, HostMemory memory, int process, Moment at, long startByNs) {
        this.key = key;
        this.variant = variant;
        this.memory = memory;
        this.process = process;
        this.at = at;
        this.startByNs = startByNs;
    }

    boolean isLive() {
        return ended.equals(Moment.NEVER);
    }

    @Override
    public String toString() {
        return key + " (submission " + (key.submissions.indexOf(this) + 1) + ")";
    }
}
