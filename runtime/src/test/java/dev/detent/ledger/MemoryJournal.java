package dev.detent.ledger;

import dev.detent.bytes.ArrayBuffer;
import dev.detent.record.MessageHeaderDecoder;
import dev.detent.wal.Journal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.agrona.concurrent.UnsafeBuffer;

/** Keeps its batches in a list, and flushes when the test says so. */
public final class MemoryJournal implements Journal {
    public final List<List<UnsafeBuffer>> batches = new ArrayList<>();
    public Status status = Status.READY;
    public boolean flushesAtOnce = true;

    private final ArrayBuffer buffer = new ArrayBuffer(MAX_CLAIM);
    private List<UnsafeBuffer> open = new ArrayList<>();
    private int claimed;
    private long flushed;

    public void flush() {
        flushed = batches.size();
    }

    /** What a restart would find. */
    public DeviceLedger replay() {
        DeviceLedger ledger = new DeviceLedger();
        batches.forEach(batch -> batch.forEach(record -> ledger.onRecord(record, 0, record.capacity())));
        return ledger;
    }

    @Override
    public ArrayBuffer buffer() {
        return buffer;
    }

    @Override
    public int claim(int maxLength) {
        if (maxLength > MAX_CLAIM) {
            throw new IllegalArgumentException("a claim of " + maxLength + " bytes");
        }
        claimed = maxLength;
        return 0;
    }

    @Override
    public void add(int length) {
        if (length > claimed) {
            throw new IllegalStateException("a record of " + length + " bytes in a claim of " + claimed);
        }
        open.add(new UnsafeBuffer(Arrays.copyOf(buffer.byteArray(), length)));
    }

    @Override
    public long sequence() {
        return batches.size() + (open.isEmpty() ? 0L : 1L);
    }

    @Override
    public void commit() {
        if (!open.isEmpty()) {
            batches.add(open);
            open = new ArrayList<>();
        }
        if (flushesAtOnce) {
            flush();
        }
    }

    @Override
    public boolean maintain() {
        return false;
    }

    @Override
    public long flushedSequence() {
        return flushed;
    }

    @Override
    public Status status() {
        return status;
    }

    @Override
    public long epoch() {
        return 1;
    }

    @Override
    public String trouble() {
        return "";
    }

    @Override
    public void stamp(long utcNs) {}

    @Override
    public void requestFlush() {}

    @Override
    public void onProgress(Runnable wakeUp) {}

    @Override
    public void close() {}

    /** The type of every record so far. */
    public List<Integer> recordTypes() {
        return Stream.concat(batches.stream().flatMap(List::stream), open.stream())
                .map(record -> new MessageHeaderDecoder().wrap(record, 0).templateId())
                .toList();
    }
}
