package dev.detent.postgresql;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.detent.store.Appender;
import java.io.IOException;
import java.util.Arrays;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/** Gathers a file's entries in memory. A force writes all that have gathered as one row, and so as one commit. */
final class ChunkWriter implements Appender {
    /** A row is cut after the entry that passes this, so that no statement keeps the lease from being renewed. */
    static final int CHUNK_BYTES = 256 * 1024;

    private static final String PUT = ", put AS (INSERT INTO detent_chunk SELECT journal, ?, ?, ? FROM owner"
            + " ON CONFLICT (journal, file, start) DO UPDATE SET bytes = excluded.bytes)";

    private final FencedLease fencedLease;
    private final long file;
    private final UnsafeBuffer entries;
    private final long start;
    private volatile int appended;
    private int forced;

    /** It takes this many bytes of entries and their lengths, from an offset in the file on. */
    ChunkWriter(FencedLease fencedLease, long file, long start, int bytes) {
        this.fencedLease = fencedLease;
        this.file = file;
        this.start = start;
        entries = new UnsafeBuffer(new byte[bytes + Integer.BYTES]);
    }

    @Override
    public int room() {
        return entries.capacity() - appended - Integer.BYTES;
    }

    @Override
    public void append(DirectBuffer buffer, int offset, int length) {
        int at = appended;
        entries.putInt(at, length, LITTLE_ENDIAN);
        entries.putBytes(at + Integer.BYTES, buffer, offset, length);
        appended = at + Integer.BYTES + length;
    }

    @Override
    public long end() {
        return start + appended;
    }

    /** After a failure it writes the same row again, perhaps longer. A row that is merely visible may not be durable. */
    @Override
    public synchronized void force() throws IOException {
        for (int last = appended; forced < last; ) {
            int cut = forced;
            while (cut < last && cut - forced < CHUNK_BYTES) {
                cut += Integer.BYTES + entries.getInt(cut, LITTLE_ENDIAN);
            }
            fencedLease.write(PUT, file, start + forced, Arrays.copyOfRange(entries.byteArray(), forced, cut));
            forced = cut;
        }
    }

    @Override
    public void close() {}
}
