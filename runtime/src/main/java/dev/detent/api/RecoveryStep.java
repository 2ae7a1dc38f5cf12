package dev.detent.api;

/** A step in the recovery of a device, as the journal records it. The codes are part of the journal's format. */
public enum RecoveryStep {
    DISCONNECTED(1),
    FAILED(2),
    RECOVER_CALLED(3),
    STREAM_TAKEN(4),
    /** The connection was replaced because nothing finished. */
    STALLED(5),
    RESET_BEGUN(6),
    RESET_ENDED(7),
    SYSTEM_ACTION_BEGUN(8),
    /** The device waits for a system action that another device began. */
    SYSTEM_ACTION_JOINED(9),
    SYSTEM_ACTION_ENDED(10),
    SLOW_REDIAL(11),
    /** A command finished, and that restored the budgets. */
    RECOVERED(12);

    private final short code;

    RecoveryStep(int code) {
        this.code = (short) code;
    }

    public short code() {
        return code;
    }
}
