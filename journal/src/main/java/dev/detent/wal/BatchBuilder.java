package dev.detent.wal;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.detent.bytes.ArrayBuffer;
import java.util.zip.CRC32C;
import org.agrona.DirectBuffer;

/** Gathers records into a batch, in a buffer that grows only if it was made smaller than the largest batch. */
final class BatchBuilder {
    static final int MAX_BYTES = Batch.HEADER_BYTES + Journal.RECORD_OVERHEAD + Journal.MAX_CLAIM;

    private final CRC32C crc = new CRC32C();
    private final ArrayBuffer buffer;
    private final int tag;
    private int position = Batch.HEADER_BYTES;

    BatchBuilder(int tag, int capacity) {
        this.tag = tag;
        buffer = new ArrayBuffer(Math.min(capacity, MAX_BYTES));
    }

    ArrayBuffer buffer() {
        return buffer;
    }

    boolean isEmpty() {
        return position == Batch.HEADER_BYTES;
    }

    /** Where the bytes of the next record go. */
    int nextOffset() {
        return position + Journal.RECORD_OVERHEAD;
    }

    void ensureCapacity(int capacity) {
        buffer.growTo(capacity, MAX_BYTES);
    }

    /** Adds the record that was encoded at {@link #nextOffset}. */
    void add(int length) {
        buffer.putInt(position, length, LITTLE_ENDIAN);
        position += Journal.RECORD_OVERHEAD + length;
    }

    void copy(DirectBuffer record, int offset, int length) {
        checkRecordLength(length);
        ensureCapacity(nextOffset() + length);
        buffer.putBytes(nextOffset(), record, offset, length);
        add(length);
    }

    /** Completes the batch at the start of the buffer, and returns its length. */
    int finish(long sequence, long utcNs) {
        int length = position;
        buffer.putInt(Batch.TAG, tag, LITTLE_ENDIAN);
        buffer.putLong(Batch.SEQUENCE, sequence, LITTLE_ENDIAN);
        buffer.putLong(Batch.UTC_NS, utcNs, LITTLE_ENDIAN);
        buffer.putInt(Batch.CHECKSUM, Batch.checksum(crc, buffer.byteArray(), 0, length), LITTLE_ENDIAN);
        return length;
    }

    void clear() {
        position = Batch.HEADER_BYTES;
    }

    static void checkRecordLength(int length) {
        if (length < 0 || length > Journal.MAX_CLAIM) {
            throw new IllegalArgumentException("a record takes 0 to " + Journal.MAX_CLAIM + " bytes, not " + length);
        }
    }
}
