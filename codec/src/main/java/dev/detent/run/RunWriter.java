package dev.detent.run;

import static dev.detent.run.RunLayout.HEAD_BYTES;
import static dev.detent.run.RunLayout.INTS;
import static dev.detent.run.RunLayout.KEY_BYTES;
import static dev.detent.run.RunLayout.LENGTH_BITS;
import static dev.detent.run.RunLayout.LONGS;
import static dev.detent.run.RunLayout.WHOLE_KEY;

/** Writes the entries of a run as the last variable field of a message. The caller makes the room. Reused. */
public final class RunWriter {
    /** What an entry takes beyond its content if its key is the last one's, or near it. */
    public static final int MIN_OVERHEAD = HEAD_BYTES;

    /** The most that an entry takes beyond its content. */
    public static final int MAX_OVERHEAD = HEAD_BYTES + KEY_BYTES;

    private byte[] bytes = new byte[0];
    private int fieldOffset;
    private int limit;
    private long lastHigh;
    private long lastLow;

    /** Starts a run in the field whose length goes at this offset. */
    public void begin(byte[] array, int offset) {
        bytes = array;
        fieldOffset = offset;
        limit = offset + Integer.BYTES;
        lastHigh = 0;
        lastLow = 0;
    }

    /** Starts entries at the start of the array, for {@link #addAll} to put after an entry with this key. */
    public void beginAfter(byte[] array, long keyHigh, long keyLow) {
        bytes = array;
        limit = 0;
        lastHigh = keyHigh;
        lastLow = keyLow;
    }

    /** Adds the entries of a writer that {@linkplain #beginAfter began after} the key of this one's last entry. */
    public void addAll(RunWriter later) {
        System.arraycopy(later.bytes, 0, bytes, limit, later.limit);
        limit += later.limit;
        lastHigh = later.lastHigh;
        lastLow = later.lastLow;
    }

    /** Adds an entry, and returns the offset of its content. */
    public int add(long keyHigh, long keyLow, byte[] content, int offset, int length) {
        int at = claim(keyHigh, keyLow, length);
        if (length == Long.BYTES) {
            // The commonest result is one number, and the call below costs more than that.
            LONGS.set(bytes, at, (long) LONGS.get(content, offset));
        } else {
            System.arraycopy(content, offset, bytes, at, length);
        }
        return at;
    }

    /** Adds an entry, and returns the offset at which the caller is to put its content. */
    public int claim(long keyHigh, long keyLow, int length) {
        long step = keyLow - lastLow;
        int at = limit + HEAD_BYTES;
        if (keyHigh != lastHigh || step <= WHOLE_KEY || step >= -WHOLE_KEY) {
            step = WHOLE_KEY;
            LONGS.set(bytes, at, keyHigh);
            LONGS.set(bytes, at + Long.BYTES, keyLow);
            at += KEY_BYTES;
        }
        INTS.set(bytes, limit, (int) step << LENGTH_BITS | length);
        lastHigh = keyHigh;
        lastLow = keyLow;
        limit = at + length;
        return at;
    }

    /** Where the entries so far end. */
    public int limit() {
        return limit;
    }

    /** Writes the field's length, and returns where the message ends. */
    public int finish() {
        INTS.set(bytes, fieldOffset, limit - fieldOffset - Integer.BYTES);
        return limit;
    }
}
