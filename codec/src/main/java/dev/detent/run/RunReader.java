package dev.detent.run;

import static dev.detent.run.RunLayout.HEAD_BYTES;
import static dev.detent.run.RunLayout.INTS;
import static dev.detent.run.RunLayout.KEY_BYTES;
import static dev.detent.run.RunLayout.LENGTH_BITS;
import static dev.detent.run.RunLayout.LENGTH_MASK;
import static dev.detent.run.RunLayout.LONGS;
import static dev.detent.run.RunLayout.WHOLE_KEY;
import static java.nio.ByteOrder.LITTLE_ENDIAN;

import org.agrona.DirectBuffer;

/** Walks the entries of a run. It trusts their layout, which {@link #count} checks. Reused. */
public final class RunReader {
    private byte[] bytes = new byte[0];
    private byte[] copy = bytes;
    private int end;
    private int offset;
    private int length;
    private long keyHigh;
    private long keyLow;

    /** How many entries the field whose length is at this offset holds, or -1 if they do not fill it exactly. */
    public static int count(byte[] array, int fieldOffset) {
        int at = fieldOffset + Integer.BYTES;
        int end = at + (int) INTS.get(array, fieldOffset);
        int count = 0;
        for (; at + HEAD_BYTES <= end; count++) {
            int head = (int) INTS.get(array, at);
            at += HEAD_BYTES + (head >> LENGTH_BITS == WHOLE_KEY ? KEY_BYTES : 0) + (head & LENGTH_MASK);
        }
        return at == end ? count : -1;
    }

    /** Stands before the first entry of the field whose length is at this offset. */
    public RunReader wrap(byte[] array, int fieldOffset) {
        bytes = array;
        offset = fieldOffset + Integer.BYTES;
        end = offset + (int) INTS.get(array, fieldOffset);
        length = 0;
        keyHigh = 0;
        keyLow = 0;
        return this;
    }

    /** The same for a buffer of any kind. One that is not on the heap has the field copied out. */
    public RunReader wrap(DirectBuffer buffer, int fieldOffset) {
        int fieldLength = Integer.BYTES + buffer.getInt(fieldOffset, LITTLE_ENDIAN);
        buffer.boundsCheck(fieldOffset, fieldLength);
        byte[] array = buffer.byteArray();
        if (array != null) {
            return wrap(array, buffer.wrapAdjustment() + fieldOffset);
        }
        if (copy.length < fieldLength) {
            copy = new byte[2 * fieldLength];
        }
        buffer.getBytes(fieldOffset, copy, 0, fieldLength);
        return wrap(copy, 0);
    }

    public boolean hasNext() {
        return offset + length < end;
    }

    /** The length of the next entry's content. There must be one. */
    public int nextLength() {
        return (int) INTS.get(bytes, offset + length) & LENGTH_MASK;
    }

    /** Moves to the next entry, and returns false if there is none. */
    public boolean next() {
        int at = offset + length;
        if (at >= end) {
            return false;
        }
        int head = (int) INTS.get(bytes, at);
        at += HEAD_BYTES;
        int step = head >> LENGTH_BITS;
        if (step == WHOLE_KEY) {
            keyHigh = (long) LONGS.get(bytes, at);
            keyLow = (long) LONGS.get(bytes, at + Long.BYTES);
            at += KEY_BYTES;
        } else {
            keyLow += step;
        }
        offset = at;
        length = head & LENGTH_MASK;
        return true;
    }

    public long keyHigh() {
        return keyHigh;
    }

    public long keyLow() {
        return keyLow;
    }

    /** The array that holds the entry's content. */
    public byte[] bytes() {
        return bytes;
    }

    public int offset() {
        return offset;
    }

    public int length() {
        return length;
    }
}
