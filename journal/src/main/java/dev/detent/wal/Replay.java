package dev.detent.wal;

import dev.detent.log.Damage;
import dev.detent.log.RecordHandler;
import dev.detent.store.EntryHandler;
import dev.detent.store.Store;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.function.Consumer;

/**
 * Follows the sequence of batches through segments, for recovery and readers alike. Bytes that are no
 * batch are never judged by themselves: what counts is whether a batch is missing, and whether it had been flushed.
 */
final class Replay implements EntryHandler {
    /** As the flushed sequence: every gap is damage, and the end is wherever the batches stop. */
    static final long UNKNOWN = Long.MAX_VALUE;

    /** A point in a journal's history: the sequence and time of the last batch before it. */
    record Position(long sequence, long utcNs) {}

    private final Store store;
    private final Batch batch;
    private final RecordHandler handler;
    private final Consumer<Damage> onDamage;
    private final long flushed;
    private long sequence;
    private long utcNs;
    private long batches;
    private long records;
    private boolean atTornTail;
    private boolean overtaken;
    private String segment = "";
    private String goodSegment = "";
    private long goodEnd;
    private long segmentEnd;

    Replay(Store store, Batch batch, Position start, long flushed, RecordHandler handler, Consumer<Damage> onDamage) {
        this.store = store;
        this.batch = batch;
        this.sequence = start.sequence();
        this.utcNs = start.utcNs();
        this.flushed = flushed;
        this.handler = handler;
        this.onDamage = onDamage;
    }

    /** For a writer, which must not go on past damage. */
    static Consumer<Damage> refusing(Store store) {
        return damage -> {
            throw Failures.damaged(store, damage);
        };
    }

    /** Returns the offset past the last batch that this segment added, or 0 if it added none. */
    long read(long id) throws IOException {
        segment = Listing.segment(id);
        segmentEnd = 0;
        if (goodSegment.isEmpty()) {
            goodSegment = segment;
        }
        if (!atTornTail) {
            try {
                store.read(segment, this);
            } catch (NoSuchFileException e) {
                // A live writer deleted it since it was listed. That matters only if it leaves a gap.
                overtaken = true;
            }
        }
        return segmentEnd;
    }

    /** Checks that nothing flushed is missing from the end. */
    void finish() {
        if (flushed != UNKNOWN && sequence < flushed) {
            reportMissing(flushed, "");
        }
    }

    Position position() {
        return new Position(sequence, utcNs);
    }

    long batches() {
        return batches;
    }

    long records() {
        return records;
    }

    @Override
    public Verdict onEntry(byte[] bytes, int offset, int length, long end) {
        if (!batch.wrap(bytes, offset, length)) {
            return Verdict.REJECT;
        }
        long found = batch.sequence();
        if (found <= sequence) {
            // Old bytes of a recycled file, or a copy from an open that was cut short as it carried a segment forward.
            return Verdict.ACCEPT;
        }
        if (found != sequence + 1) {
            if (sequence >= flushed) {
                atTornTail = true;
                return Verdict.STOP;
            }
            reportMissing(found - 1, segment.equals(goodSegment) ? "" : " before " + segment);
        }
        sequence = found;
        utcNs = batch.utcNs();
        batches++;
        records += batch.records();
        goodSegment = segment;
        goodEnd = end;
        segmentEnd = end;
        handler.onBatch(sequence, utcNs);
        batch.deliverRecords(handler);
        return Verdict.ACCEPT;
    }

    @Override
    public boolean searchesOn() {
        return sequence < flushed;
    }

    private void reportMissing(long last, String where) {
        long first = sequence + 1;
        String which = first == last ? "batch " + first + " is" : "batches " + first + " to " + last + " are";
        String file = goodSegment.isEmpty() ? "segment-*" : goodSegment;
        String fate = overtaken ? " gone, deleted while the journal was being read" : " missing or unreadable" + where;
        overtaken = false;
        onDamage.accept(new Damage(file, goodEnd, "flushed " + which + fate));
    }
}
