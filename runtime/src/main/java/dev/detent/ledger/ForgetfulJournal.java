package dev.detent.ledger;

import dev.detent.bytes.ArrayBuffer;
import dev.detent.wal.Journal;

/** For a device without durable records: they reach the ledger in the usual way, and go no further. */
public final class ForgetfulJournal implements Journal {
    private final ArrayBuffer buffer = new ArrayBuffer(512);
    private final long epoch;

    public ForgetfulJournal(long epoch) {
        this.epoch = epoch;
    }

    @Override
    public ArrayBuffer buffer() {
        return buffer;
    }

    @Override
    public int claim(int maxLength) {
        buffer.growTo(maxLength, Journal.MAX_CLAIM);
        return 0;
    }

    @Override
    public void add(int length) {}

    @Override
    public long sequence() {
        return 0;
    }

    @Override
    public void stamp(long utcNs) {}

    @Override
    public void commit() {}

    @Override
    public boolean maintain() {
        return false;
    }

    @Override
    public void requestFlush() {}

    @Override
    public long flushedSequence() {
        return 0;
    }

    @Override
    public void onProgress(Runnable wakeUp) {}

    @Override
    public Status status() {
        return Status.READY;
    }

    @Override
    public String trouble() {
        return "";
    }

    @Override
    public long epoch() {
        return epoch;
    }

    @Override
    public void close() {}
}
