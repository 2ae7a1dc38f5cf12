package dev.detent.inspect;

import dev.detent.log.Damage;
import dev.detent.log.HistoryHandler;
import java.time.Instant;
import java.util.function.DoubleConsumer;
import org.agrona.DirectBuffer;

/** Passes a journal on to a replayer up to a time or a sequence, and reports the progress towards that point. */
final class StopPoint implements HistoryHandler {
    /** It is thrown through the journal's reader, which has no other way to stop. */
    static final class Reached extends RuntimeException {
        private static final long serialVersionUID = 1;

        Reached() {
            super(null, null, false, false);
        }
    }

    private static final int PROGRESS_STEPS = 200;

    private final Replayer replayer;
    private final Cursor cursor;
    private final Instant lastTime;
    private final long lastSequence;
    private final long flushedSequence;
    private final DoubleConsumer progress;
    private long reportAt;

    StopPoint(Replayer replayer, Instant lastTime, long lastSequence, long flushedSequence, DoubleConsumer progress) {
        this.replayer = replayer;
        this.cursor = replayer.cursor();
        this.lastTime = lastTime;
        this.lastSequence = lastSequence;
        this.flushedSequence = flushedSequence;
        this.progress = progress;
    }

    @Override
    public void onBatch(long sequence, long utcNs) {
        Instant time = Instant.ofEpochSecond(0, utcNs);
        if (sequence > lastSequence || time.isAfter(lastTime)) {
            if (cursor.isInHistory()) {
                throw new Reached();
            }
            throw new IllegalArgumentException(
                    "the journal's history begins at " + time + ", after batch " + sequence + ": choose a later point");
        }
        if (cursor.isInHistory() && sequence >= reportAt) {
            long batches = Math.max(1, Math.min(flushedSequence, lastSequence) - cursor.firstSequence());
            reportAt = sequence + batches / PROGRESS_STEPS + 1;
            progress.accept(Math.min(1, (double) (sequence - cursor.firstSequence()) / batches));
        }
        replayer.onBatch(sequence, utcNs);
    }

    @Override
    public void onRecord(DirectBuffer buffer, int offset, int length) {
        replayer.onRecord(buffer, offset, length);
    }

    @Override
    public void onHistory() {
        replayer.onHistory();
    }

    @Override
    public void onDamage(Damage damage) {
        if (cursor.isInHistory() && cursor.sequence() >= lastSequence) {
            throw new Reached();
        }
        replayer.onDamage(damage);
    }
}
