package dev.detent.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Instant;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The application's name for an intent within a stream. It must be the same each time the intent is submitted, from
 * any process, so derive it from stored data. {@linkplain #text(String) Text keys} may come in any order. All others
 * must roughly grow, because a stream forgets its lowest first. Immutable. Make one with the static methods.
 *
 * @param text the id of a text key, whose halves are then a hash of it. It is empty for the other kinds.
 */
public record Key(KeyKind kind, long high, long low, String text) {
    /** For commands that have no key. */
    public static final Key NONE = new Key(KeyKind.NONE, 0, 0);

    /** The most that a text key can take up in UTF-8. */
    public static final int MAX_TEXT_BYTES = 255;

    private static final long MAX_MILLIS = (1L << 48) - 1;

    public Key {
        if (kind == KeyKind.TEXT) {
            ByteBuffer hash = ByteBuffer.wrap(sha256(KeyText.identityOf(text)));
            high = hash.getLong();
            low = hash.getLong();
        } else if (!text.isEmpty()) {
            throw new IllegalArgumentException("a " + kind + " key has no text");
        }
    }

    /** A key as a device sees it. A device never sees a text key, but only the number that its host gave it. */
    public Key(KeyKind kind, long high, long low) {
        this(kind.asSent(), high, low, "");
    }

    /**
     * Any id, such as an order's reference or a random UUID, in any order and however late. Letter case and blanks
     * count, except that a UUID is the same key in either case.
     *
     * @throws IllegalArgumentException if it is empty, or longer than {@link #MAX_TEXT_BYTES}
     */
    public static Key text(String id) {
        return new Key(KeyKind.TEXT, 0, 0, id);
    }

    /** A number such as an order's. */
    public static Key of(long number) {
        return new Key(KeyKind.NUMBER, 0, notNegative(number));
    }

    /** A step within an order. */
    public static Key of(long order, long step) {
        return new Key(KeyKind.PAIR, notNegative(order), notNegative(step));
    }

    /** A version 7 UUID. Other versions do not grow: pass them to {@link #text(String)}. */
    public static Key of(UUID id) {
        if (id.version() != 7) {
            throw new IllegalArgumentException("the UUID " + id + " is not version 7, so it does not grow with time:"
                    + " use Key.text(id.toString())");
        }
        return new Key(KeyKind.UUID_V7, id.getMostSignificantBits(), id.getLeastSignificantBits());
    }

    /**
     * Any text, ordered by when the intent was first created, to the millisecond. Use the stored time, never the time
     * of a retry. The text is kept as an 80-bit hash.
     */
    public static Key of(Instant createdAt, String text) {
        return timed(createdAt, sha256(text.getBytes(UTF_8)));
    }

    /**
     * Reads {@code 1042}, {@code 1042.3}, a UUIDv7, a ULID, {@code 2026-01-31T09:30:00Z+any text}, or what {@link
     * #toString} wrote. An id in none of these forms is a text key.
     */
    public static Key parse(String text) {
        return KeyText.parse(text);
    }

    /**
     * Like {@link #parse(String)}, for a stream that holds keys of this kind: in a stream of text, 1042 is text too. To
     * submit the key, pass a constant and not the stream's own kind. A stream has no kind in a new journal, so the same
     * id would become another key there.
     */
    public static Key parse(String text, KeyKind ofStream) {
        return ofStream == KeyKind.TEXT ? KeyText.parseText(text) : parse(text);
    }

    /**
     * What stands for this key in the two registers that a Modbus probe reads back: its number, or 32 bits of a text key's
     * hash, which are never all zero.
     */
    public long tag() {
        return kind == KeyKind.TEXT ? Math.max(1, low >>> Integer.SIZE) : low;
    }

    private static byte[] sha256(byte[] bytes) {
        try {
            return MessageDigest.getInstance("SHA-256").digest(bytes);
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("every JDK has SHA-256", e);
        }
    }

    static Key timed(Instant createdAt, byte[] hash) {
        if (createdAt.isBefore(Instant.EPOCH) || createdAt.isAfter(Instant.ofEpochMilli(MAX_MILLIS))) {
            throw new IllegalArgumentException("a key's time must lie between 1970 and 10889, unlike " + createdAt);
        }
        ByteBuffer bytes = ByteBuffer.wrap(hash);
        long high = createdAt.toEpochMilli() << 16 | Short.toUnsignedLong(bytes.getShort());
        return new Key(KeyKind.TIMED, high, bytes.getLong());
    }

    private static long notNegative(long number) {
        if (number < 0) {
            throw new IllegalArgumentException("a key cannot be negative, as " + number + " is");
        }
        return number;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Key key && kind == key.kind && high == key.high && low == key.low;
    }

    @Override
    public int hashCode() {
        return Long.hashCode(31 * high + low);
    }

    @Override
    public String toString() {
        return KeyText.format(this);
    }
}
