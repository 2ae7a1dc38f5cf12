package dev.detent.window;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.detent.hotpath.ByteCopy;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.agrona.BitUtil;
import org.agrona.DirectBuffer;

/** What a {@link KeyWindow} holds for one key. The window reuses it for another key once this one is gone. */
public abstract class KeyedRecord {
    /** The era of a record that was never stamped. It comes before all others. */
    public static final int NO_ERA = -1;

    private static final byte[] NO_BYTES = {};
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, LITTLE_ENDIAN);

    long high;
    long low;
    int snapshotNumber;

    /** Content of up to eight bytes, little-endian. That is most results, and such a record is a single object. */
    private long shortContent;

    private byte[] longContent = NO_BYTES;
    private int contentLength;
    private int era;
    private long stampedUtcNs;

    public final long high() {
        return high;
    }

    public final long low() {
        return low;
    }

    /** Keeps a copy of the key's result or payload. It allocates only to grow past the longest that it has held. */
    public final void setContent(byte[] source, int offset, int length) {
        contentLength = length;
        if (length == Long.BYTES) {
            shortContent = (long) LONGS.get(source, offset);
        } else if (length < Long.BYTES) {
            shortContent = 0;
            for (int i = 0; i < length; i++) {
                shortContent |= Byte.toUnsignedLong(source[offset + i]) << (Byte.SIZE * i);
            }
        } else {
            System.arraycopy(source, offset, roomFor(length), 0, length);
        }
    }

    public final void setContent(DirectBuffer source, int offset, int length) {
        source.boundsCheck(offset, length);
        contentLength = length;
        if (length > Long.BYTES) {
            source.getBytes(offset, roomFor(length), 0, length);
        } else {
            shortContent = 0;
            for (int i = 0; i < length; i++) {
                shortContent |= Byte.toUnsignedLong(source.getByte(offset + i)) << (Byte.SIZE * i);
            }
        }
    }

    private byte[] roomFor(int length) {
        if (longContent.length < length) {
            longContent = new byte[BitUtil.findNextPositivePowerOfTwo(length)];
        }
        return longContent;
    }

    protected final void clearContent() {
        contentLength = 0;
    }

    public final int contentLength() {
        return contentLength;
    }

    /** Returns the copy. */
    public final ByteCopy copyContentTo(ByteCopy copy) {
        if (contentLength > Long.BYTES) {
            copy.set(longContent, 0, contentLength);
        } else {
            copy.setShort(shortContent, contentLength);
        }
        return copy;
    }

    /** Notes when a journal last said all that its writer knew of the key. Only a reader of history does. */
    public final void stamp(int newEra, long utcNs) {
        era = newEra;
        stampedUtcNs = utcNs;
    }

    /** How many gaps and restarts of the journal came before the stamp. */
    public final int era() {
        return era;
    }

    public final long stampedUtcNs() {
        return stampedUtcNs;
    }

    final boolean is(long otherHigh, long otherLow) {
        return low == otherLow && high == otherHigh;
    }

    public static boolean isBelow(long high, long low, long otherHigh, long otherLow) {
        return high == otherHigh ? isLess(low, otherLow) : isLess(high, otherHigh);
    }

    /** Unsigned, in one comparison. */
    private static boolean isLess(long a, long b) {
        return a + Long.MIN_VALUE < b + Long.MIN_VALUE;
    }

    /** Orders this record's key against another, as unsigned 128-bit numbers. */
    public final int compareTo(long otherHigh, long otherLow) {
        return compare(high, low, otherHigh, otherLow);
    }

    public static int compare(long high, long low, long otherHigh, long otherLow) {
        return high != otherHigh ? Long.compareUnsigned(high, otherHigh) : Long.compareUnsigned(low, otherLow);
    }

    /** Makes the record as new. */
    protected abstract void reset();
}
