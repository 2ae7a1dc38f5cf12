package dev.detent.hotpath;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.detent.bytes.ArrayBuffer;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.agrona.BitUtil;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** A reusable copy of a payload or result. It allocates only to grow past the longest that it has held. */
public final class ByteCopy {
    public static final DirectBuffer EMPTY = new UnsafeBuffer(new byte[0]);

    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, LITTLE_ENDIAN);

    private byte[] bytes = new byte[32];
    private int length;

    /** Most copies are never viewed, and they lie closer together without one. */
    private @Nullable UnsafeBuffer view;

    public void set(byte[] source, int offset, int newLength) {
        resize(newLength);
        copy(source, offset, bytes, 0, newLength);
    }

    /** Like {@link System#arraycopy}, without its call for the commonest result, which is one number. */
    public static void copy(byte[] source, int offset, byte[] destination, int at, int count) {
        if (count == Long.BYTES) {
            LONGS.set(destination, at, (long) LONGS.get(source, offset));
        } else {
            System.arraycopy(source, offset, destination, at, count);
        }
    }

    public void copyTo(byte[] destination, int at) {
        copy(bytes, 0, destination, at, length);
    }

    public void set(ByteCopy source) {
        set(source.bytes, 0, source.length);
    }

    public void set(DirectBuffer source, int offset, int newLength) {
        resize(newLength);
        ArrayBuffer.copy(source, offset, bytes, 0, newLength);
    }

    public void set(DirectBuffer source) {
        set(source, 0, source.capacity());
    }

    /** Makes it eight bytes, little-endian. */
    public void set(long value) {
        setShort(value, Long.BYTES);
    }

    /** Makes it the first bytes of a little-endian number. */
    public void setShort(long value, int newLength) {
        length = newLength;
        LONGS.set(bytes, 0, value);
    }

    public void clear() {
        length = 0;
    }

    public int length() {
        return length;
    }

    /** Holds the bytes at its start, and may be longer. */
    public byte[] array() {
        return bytes;
    }

    /** The eight bytes from here on, little-endian. */
    public long longAt(int offset) {
        return (long) LONGS.get(bytes, offset);
    }

    /** The bytes, exactly as long as the buffer, until the next change. For one thread at a time. */
    public DirectBuffer view() {
        if (view == null) {
            view = new UnsafeBuffer(bytes, 0, length);
        } else if (view.capacity() != length || view.byteArray() != bytes) {
            view.wrap(bytes, 0, length);
        }
        return view;
    }

    private void resize(int newLength) {
        if (newLength > bytes.length) {
            bytes = new byte[BitUtil.findNextPositivePowerOfTwo(newLength)];
        }
        length = newLength;
    }
}
