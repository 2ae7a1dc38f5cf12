package dev.detent.wal;

import dev.detent.store.ShortageException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** All that the writer and the background steps tell one another. A field has one writer unless it says so. */
final class Progress {
    /** The last batch that the store has. */
    final AtomicLong appended;

    final AtomicLong flushed;
    volatile long flushWanted;

    /** The newest segment. */
    volatile Segment prepared;
    /** The segment that is being written. */
    volatile Segment active;
    /**
     * Segments before this one are complete, and as durable as their batches need to be. The flusher moves it, or the
     * writer where batches do not wait for the disk.
     */
    volatile Segment unforced;
    /** Segments before this one are closed. */
    volatile Segment unsealed;

    /** How much room the writer wants prepared beyond the active segment. */
    volatile int spareBytesWanted;
    /** The longest batch that found its segment full. */
    volatile int longestWaitingBatch;

    /** The size of the newest checkpoint. */
    volatile long checkpointBytes;

    /** A checkpoint for the archivist to write. The writer sets it, and the archivist clears it. */
    volatile @Nullable CheckpointWriter pendingCheckpoint;

    /** Whether a checkpoint is overdue, and there is no segment to roll to. */
    volatile boolean checkpointNeedsSegment;

    /** Whether the archivist will look at the mark again without being woken. The flusher sets it too. */
    volatile boolean markIsWatched;

    /** Why the preparer cannot add a segment. */
    volatile @Nullable ShortageException shortage;

    /** Why the active segment did not take a batch that it had room for. */
    volatile @Nullable ShortageException refusedWrite;

    /** Spaces the writer's tries after a refusal. The preparer sets it, and the writer clears it. */
    volatile boolean mayWriteAgain;

    volatile Runnable listener = () -> {};

    private final AtomicReference<@Nullable String> failure = new AtomicReference<>();

    Progress(Segment first, long sequence, long checkpointBytes) {
        this.checkpointBytes = checkpointBytes;
        appended = new AtomicLong(sequence);
        flushed = new AtomicLong(sequence);
        prepared = first;
        active = first;
        unforced = first;
        unsealed = first;
    }

    /** Wakes a writer that sleeps until something changes. */
    void announce() {
        listener.run();
    }

    /** Stops the journal for good, from any thread. The first cause is kept. */
    void fail(String cause) {
        failure.compareAndSet(null, cause);
    }

    boolean hasFailed() {
        return failure.get() != null;
    }

    @Nullable
    String failure() {
        return failure.get();
    }
}
