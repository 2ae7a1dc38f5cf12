package dev.detent.api;

/** How the commands of a stream depend on each other. In every kind they start in the order of submission. */
public enum StreamKind {
    /** Independent commands, pipelined. */
    ORDERED(1),
    /**
     * Keyed steps, one at a time. After a step that did not succeed, or a restart of the device, later steps end with
     * {@link Reason#PREDECESSOR_FAILED} until that step is submitted again and succeeds, or the stream is resumed.
     */
    RECIPE(2),
    /** Setpoints: a newer one replaces an older one that has not started, and a lost one is never waited for. */
    LATEST(3);

    private static final Codes<StreamKind> CODES = new Codes<>(values(), StreamKind::code);

    private final short code;

    StreamKind(int code) {
        this.code = (short) code;
    }

    /** The number that stands for it in journals. */
    public short code() {
        return code;
    }

    /** The reverse of {@link #code}. Throws {@link IllegalArgumentException} for a code that none has. */
    public static StreamKind ofCode(int code) {
        return CODES.get(code);
    }
}
