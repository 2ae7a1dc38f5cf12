package dev.detent.store;

import java.io.IOException;
import org.agrona.DirectBuffer;

/** The writing end of a prepared file. One thread at a time appends; another may force meanwhile. */
public interface Appender extends AutoCloseable {
    /** The length of the longest entry that still fits. Negative or zero if none does. */
    int room();

    /**
     * Adds an entry that fits, from a buffer on the heap, without allocating or waiting for the disk. It then outlives
     * this process.
     *
     * @throws ShortageException on a disk that cannot set room aside. The same entry may be offered again.
     */
    void append(DirectBuffer buffer, int offset, int length) throws IOException;

    /** Says that the writer is idle, and may spend a moment on making the next append quicker. */
    default void warmUp() {}

    /** Says that the writer looks set to stay idle, and may take a page fault now in place of a later append. */
    default void pretouch() {}

    /** The offset just past the last entry. */
    long end();

    /** Makes what was appended before this call outlive a power cut. After a failure, it may never do so. */
    void force() throws IOException;

    /**
     * Ends the appending, and forces nothing. May be repeated. The store may keep memory and descriptors until the file is
     * sealed or deleted, or the store is unlocked.
     */
    @Override
    void close();
}
