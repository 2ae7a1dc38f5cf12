package dev.detent.wal;

import dev.detent.log.RecordHandler;
import dev.detent.store.Draft;
import dev.detent.store.Store;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.agrona.DirectBuffer;

/**
 * Gathers the records of a checkpoint in memory that it reuses, and writes them as a file: an empty batch with the
 * position, parts numbered from 1, and an empty part as the end. One thread at a time uses it.
 */
final class CheckpointWriter implements RecordHandler {
    private static final int PART_BYTES = 32 * 1024;

    private final int tag;
    private final List<BatchBuilder> parts = new ArrayList<>();
    private int partsUsed;
    private long bytes;
    private long id;
    private long sequence;
    private long utcNs;

    CheckpointWriter(int tag) {
        this.tag = tag;
        parts.add(new BatchBuilder(tag, PART_BYTES));
    }

    /** Starts over, for the state after a batch, from which a segment goes on. */
    CheckpointWriter begin(long segment, long lastSequence, long lastUtcNs) {
        id = segment;
        sequence = lastSequence;
        utcNs = lastUtcNs;
        partsUsed = 0;
        bytes = 0;
        return this;
    }

    long id() {
        return id;
    }

    long bytes() {
        return bytes;
    }

    @Override
    public void onRecord(DirectBuffer buffer, int offset, int length) {
        if (partsUsed == 0 || parts.get(partsUsed - 1).nextOffset() + length > PART_BYTES) {
            if (partsUsed == parts.size()) {
                parts.add(new BatchBuilder(tag, PART_BYTES));
            }
            parts.get(partsUsed++).clear();
        }
        parts.get(partsUsed - 1).copy(buffer, offset, length);
        bytes += Journal.RECORD_OVERHEAD + length;
    }

    /** May be tried again. The parts are dated by the journal's {@link AgeClock}. */
    void write(Store store, long ageClockNs) throws IOException {
        BatchBuilder empty = new BatchBuilder(tag, Batch.HEADER_BYTES);
        try (Draft draft = store.draft(Listing.checkpoint(id))) {
            draft.append(empty.buffer(), 0, empty.finish(sequence, utcNs));
            for (int i = 0; i < partsUsed; i++) {
                draft.append(parts.get(i).buffer(), 0, parts.get(i).finish(i + 1, ageClockNs));
            }
            draft.append(empty.buffer(), 0, empty.finish(partsUsed + 1, ageClockNs));
            draft.publish();
        }
    }
}
