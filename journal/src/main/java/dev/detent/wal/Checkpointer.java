package dev.detent.wal;

import dev.detent.log.JournalOptions;
import org.jspecify.annotations.Nullable;

/**
 * Takes checkpoints of the writer's own ledger, on the writer's thread, and leaves the writing to the archivist.
 *
 * <p>A checkpoint begins with a roll, so that it holds the state from which a segment goes on. One that is due waits
 * until the segment is nearly full, and the roll then wastes little.
 */
final class Checkpointer {
    private static final long NOT_DUE = 0;

    private final Ledger ledger;
    private final CheckpointWriter checkpointWriter;
    private final Writer writer;
    private final Progress progress;
    private final Worker archivist;
    private final JournalOptions options;
    private Ledger.@Nullable Checkpoint taking;
    private long begunAtBytes;
    private long dueAtBytes;
    private long dueInSegment = NOT_DUE;

    Checkpointer(
            Ledger ledger,
            Recovery.Result start,
            Writer writer,
            Progress progress,
            Worker archivist,
            JournalOptions options) {
        this.ledger = ledger;
        this.checkpointWriter = start.checkpointWriter();
        this.writer = writer;
        this.progress = progress;
        this.archivist = archivist;
        this.options = options;
        dueAtBytes = start.archive().bytesUntilCheckpoint();
    }

    /** Whether to commit the open batch and {@link #begin}. */
    boolean isDue() {
        // For most of each segment a checkpoint is due, and waits for the segment's end.
        if (writer.writtenBytes() < dueAtBytes || (dueInSegment == writer.segmentId() && !writer.isNearlyFull())) {
            return false;
        }
        if (taking != null || progress.pendingCheckpoint != null) {
            return false;
        }
        if (dueInSegment == NOT_DUE) {
            dueInSegment = writer.segmentId();
        }
        boolean overdue = writer.segmentId() > dueInSegment;
        boolean canRoll = writer.canRoll();
        if (progress.checkpointNeedsSegment != (overdue && !canRoll)) {
            progress.checkpointNeedsSegment = overdue && !canRoll;
        }
        return canRoll && (overdue || writer.isNearlyFull());
    }

    /** The ledger must hold exactly the batches up to this one. */
    void begin(long sequence, long utcNs) {
        if (writer.canRoll()) {
            writer.roll();
            dueInSegment = NOT_DUE;
            begunAtBytes = writer.writtenBytes();
            taking = ledger.beginCheckpoint(checkpointWriter.begin(writer.segmentId(), sequence, utcNs));
        }
    }

    /** Returns whether more steps are wanted. */
    boolean step() {
        Ledger.Checkpoint checkpoint = taking;
        if (checkpoint == null) {
            return false;
        }
        if (!checkpoint.step()) {
            return true;
        }
        taking = null;
        dueAtBytes = begunAtBytes + Sizes.bytesBetweenCheckpoints(options, checkpointWriter.bytes());
        progress.pendingCheckpoint = checkpointWriter;
        archivist.wake();
        return false;
    }
}
