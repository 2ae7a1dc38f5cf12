package dev.detent.wal;

import dev.detent.bytes.ArrayBuffer;
import dev.detent.log.Durability;
import dev.detent.store.Lease;

/**
 * The writing end of a journal. Records gather in a batch, and a batch survives a crash whole or not at all, and only
 * together with every batch before it.
 *
 * <p>One thread writes. Only {@link #close} blocks, and writing allocates nothing and never throws because of the disk:
 * trouble shows in {@link #status}, and in a {@link #flushedSequence} that stops moving.
 */
public interface Journal extends AutoCloseable {
    /** The most that one {@link #claim} can ask for. */
    int MAX_CLAIM = 144 * 1024;

    /** What each record takes up in a batch beyond its own bytes. */
    int RECORD_OVERHEAD = 4;

    /** Whether new work should be taken on. Records that end work already begun are accepted in every state. */
    enum Status {
        READY,
        /** Writing has outrun the disk. Passes by itself. */
        BEHIND,
        /** The disk has no more room, or the process no more descriptors. Passes once it has. */
        FULL,
        /** The store does not answer, or the lease on it has run out. Passes once it is back, unless it was taken. */
        AWAY,
        /** A write or flush failed, or the lease is lost. Nothing more counts as flushed until the journal is opened again. */
        FAILED
    }

    /** The buffer that {@link #claim} points into: always the same object, though a claim may move its memory. */
    ArrayBuffer buffer();

    /**
     * Makes room in the open batch, first committing it if need be, and returns the offset at which to encode a record.
     * Records share a batch if the first one's claim covers them all, with their overhead.
     */
    int claim(int maxLength);

    /** Adds the record that was encoded at the last claim. Its bytes stay readable until the next claim or commit. */
    void add(int length);

    /** The sequence of the batch that holds the last record added, committed or not. */
    long sequence();

    /** Sets the time, in nanoseconds since 1970, that batches are stamped with from now on. */
    void stamp(long utcNs);

    /** Hands the open batch, if it holds anything, and any that waited for room to the store. Cheap when idle. */
    void commit();

    /**
     * Does a short step of the journal's upkeep, such as a part of a checkpoint, and may commit. Call it in every turn,
     * between commands, when the ledger holds exactly the records that were added. Cheap when there is nothing to do.
     *
     * @return whether more steps are wanted, so that the writer should not sleep yet
     */
    boolean maintain();

    /** Asks for everything committed so far to be flushed soon. Cheap to repeat. */
    void requestFlush();

    /** Batches up to this sequence survive what the journal's {@link Durability} covers. Any thread may ask. */
    long flushedSequence();

    /**
     * Sets what to run when the flushed sequence or the status may have changed without a call by the writer, or when
     * {@link #commit} has work again, so that an idle writer can sleep until then. It runs on the journal's own threads
     * after the change is visible, and must neither block nor throw.
     */
    void onProgress(Runnable wakeUp);

    Status status();

    /** Why the status is not {@code READY}, with the remedy. */
    String trouble();

    /**
     * A random number, never 0, that names this unbroken history. It changes, durably and before the journal opens,
     * whenever records that counted as flushed may have been lost.
     */
    long epoch();

    default Lease lease() {
        return Lease.PERMANENT;
    }

    /** The way to the index, which only a journal on a store has. */
    default Indexer indexer() {
        throw new UnsupportedOperationException("this journal has no index");
    }

    /** Commits, flushes and lets go of the folder. */
    @Override
    void close();
}
