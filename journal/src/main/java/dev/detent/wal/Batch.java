package dev.detent.wal;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.detent.bytes.ArrayBuffer;
import dev.detent.log.RecordHandler;
import dev.detent.log.Side;
import java.util.zip.CRC32C;

/** The layout of a batch, and a view of one that is being read. */
final class Batch {
    static final int CHECKSUM = 0;
    static final int TAG = 4;
    static final int SEQUENCE = 8;
    static final int UTC_NS = 16;
    static final int HEADER_BYTES = 24;

    /** Stands for a tag that is not known. The first intact batch then supplies it. */
    static final int ANY_TAG = 0;

    private final ArrayBuffer buffer = new ArrayBuffer(0);
    private final CRC32C crc = new CRC32C();
    private int tag;
    private int start;
    private int end;
    private int records;

    Batch(int tag) {
        this.tag = tag;
    }

    /** The checksum of an entry, over all but the first four bytes, where it is kept. */
    static int checksum(CRC32C crc, byte[] bytes, int offset, int length) {
        crc.reset();
        crc.update(bytes, offset + Integer.BYTES, length - Integer.BYTES);
        return (int) crc.getValue();
    }

    /** Looks at an entry, and tells whether it is an intact batch of this journal. */
    boolean wrap(byte[] bytes, int offset, int length) {
        if (length < HEADER_BYTES) {
            return false;
        }
        buffer.wrap(bytes);
        start = offset;
        end = offset + length;
        int found = buffer.getInt(offset + TAG, LITTLE_ENDIAN);
        boolean intact = (tag == ANY_TAG ? found < 0 : found == tag)
                && buffer.getInt(offset + CHECKSUM, LITTLE_ENDIAN) == checksum(crc, bytes, offset, length)
                && countRecords();
        if (intact) {
            tag = found;
        }
        return intact;
    }

    int tag() {
        return tag;
    }

    long sequence() {
        return buffer.getLong(start + SEQUENCE, LITTLE_ENDIAN);
    }

    long utcNs() {
        return buffer.getLong(start + UTC_NS, LITTLE_ENDIAN);
    }

    int records() {
        return records;
    }

    void deliverRecords(RecordHandler handler) {
        int at = start + HEADER_BYTES;
        while (at < end) {
            int length = buffer.getInt(at, LITTLE_ENDIAN);
            at += Journal.RECORD_OVERHEAD;
            handler.onRecord(buffer, at, length);
            at += length;
        }
    }

    private boolean countRecords() {
        records = 0;
        int at = start + HEADER_BYTES;
        while (end - at >= Journal.RECORD_OVERHEAD) {
            int length = buffer.getInt(at, LITTLE_ENDIAN);
            at += Journal.RECORD_OVERHEAD;
            if (length < 0 || length > Math.min(end - at, Journal.MAX_CLAIM)) {
                return false;
            }
            at += length;
            records++;
        }
        return at == end;
    }

    /** Makes the number that all of a journal's entries carry: never 0, with the side in its lowest bit. */
    static int newTag(Side side, long random) {
        return ((int) random & ~1) | Integer.MIN_VALUE | (side == Side.DEVICE ? 1 : 0);
    }

    static Side sideOf(int tag) {
        return (tag & 1) == 0 ? Side.HOST : Side.DEVICE;
    }
}
