package dev.detent.api;

/** What became of a command. For a ONCE command it speaks for the key, over all attempts and submissions. */
public enum Outcome {
    /** It ran, though perhaps not well: see {@link Result#succeeded}. */
    EXECUTED(1),
    /** It has not run, and nothing already sent can still make it run. */
    NOT_EXECUTED(2),
    /** It may have run, or may still. Submitting the same key again is safe; using a new key is not. */
    UNKNOWN(3);

    private static final Codes<Outcome> CODES = new Codes<>(values(), Outcome::code);

    private final short code;

    Outcome(int code) {
        this.code = (short) code;
    }

    /** The number that stands for it in journals. */
    public short code() {
        return code;
    }

    /** The reverse of {@link #code}. Throws {@link IllegalArgumentException} for a code that none has. */
    public static Outcome ofCode(int code) {
        return CODES.get(code);
    }
}
