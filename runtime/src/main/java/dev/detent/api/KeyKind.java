package dev.detent.api;

/** The forms that a {@link Key} can take. They do not sort among each other, so a stream keeps to one. */
public enum KeyKind {
    /** The command has no key. */
    NONE(0),
    /** {@link Key#of(long)}. */
    NUMBER(1),
    /** {@link Key#of(long, long)}. */
    PAIR(2),
    /** {@link Key#of(java.util.UUID)}. */
    UUID_V7(3),
    /** A ULID, from {@link Key#parse(String)}. */
    ULID(4),
    /** {@link Key#of(java.time.Instant, String)}. */
    TIMED(5),
    /** Any id. The host gives each a number, which is all that the device sees. */
    TEXT(6);

    private static final Codes<KeyKind> CODES = new Codes<>(values(), KeyKind::code);

    private final short code;

    KeyKind(int code) {
        this.code = (short) code;
    }

    /** The number that stands for it in journals and on the wire. */
    public short code() {
        return code;
    }

    /** The kind of key that a device is sent in place of this one. */
    public KeyKind asSent() {
        return this == TEXT ? NUMBER : this;
    }

    /** The reverse of {@link #code}. Throws {@link IllegalArgumentException} for a code that none has. */
    public static KeyKind ofCode(int code) {
        return CODES.get(code);
    }
}
