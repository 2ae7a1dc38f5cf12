package dev.detent.ledger;

import dev.detent.bytes.ArrayBuffer;
import dev.detent.log.RecordHandler;
import dev.detent.wal.Journal;

final class CheckpointOutput implements RecordOutput {
    private final ArrayBuffer buffer = new ArrayBuffer(512);
    private RecordHandler checkpoint = (record, offset, length) -> {};

    void sendTo(RecordHandler next) {
        checkpoint = next;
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
    public void add(int offset, int length) {
        checkpoint.onRecord(buffer, offset, length);
    }

    @Override
    public void addApplied(int offset, int length) {
        add(offset, length);
    }
}
