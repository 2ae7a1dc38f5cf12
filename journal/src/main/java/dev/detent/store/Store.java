package dev.detent.store;

import dev.detent.log.JournalStore;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * A folder of named files, each a series of opaque entries, and one number called the mark. A store checks nothing: it
 * may hand back entries that are torn or damaged.
 *
 * <p>Reading needs no lock and changes nothing; every change needs the lock. Threads may work on different files at
 * once. A change that lacks room or descriptors throws {@link ShortageException}, and may be tried again.
 */
public interface Store extends JournalStore {
    /** No entry is shorter than this. */
    int MIN_ENTRY = 8;

    /** No entry is longer than this. */
    int MAX_ENTRY = 160 * 1024;

    /** What {@link #readMark} returns if there is no mark. */
    long NO_MARK = -1;

    /** What matters most about a file that is being prepared. */
    enum Tuning {
        FAST_FORCE,
        FAST_APPEND
    }

    /** The store behind what an application has passed. */
    static Store of(JournalStore journal) {
        if (journal instanceof Store store) {
            return store;
        }
        throw new IllegalArgumentException(journal.location() + " is not one of Detent's own journal stores");
    }

    /** The names in the folder, sorted, including those that others put there. Empty if there is no folder. */
    List<String> list() throws IOException;

    /** The bytes that a file takes up. */
    long size(String name) throws IOException;

    /**
     * Offers a file's entries in order.
     *
     * @throws java.nio.file.NoSuchFileException if there is no such file
     */
    void read(String name, EntryHandler handler) throws IOException;

    /** The room that is left, as far as the store can tell before it tries. */
    default long freeBytes() {
        return Long.MAX_VALUE;
    }

    long readMark() throws IOException;

    /**
     * Becomes the only writer, making the folder if need be.
     *
     * @throws StoreLockedException if there is another
     */
    void lock() throws IOException;

    /**
     * Changes nothing, and so works on a folder that is read-only.
     *
     * @throws StoreLockedException if there is a writer
     */
    void checkUnlocked() throws IOException;

    /** Lets go of the lock, if it is held. The store can be locked again. */
    void unlock();

    /** The hold that the last {@link #lock} gave. A store with a lease keeps nothing that was not forced. */
    default Lease lease() {
        return Lease.PERMANENT;
    }

    /** How operators reach the writer of a store that is no folder. */
    default Optional<Mailbox> mailbox() {
        return Optional.empty();
    }

    /** Whether even forced writes may be gone, as after a database's failover. It lasts until {@link #onLossRecorded}. */
    default boolean mayHaveLostWrites() throws IOException {
        return false;
    }

    default void onLossRecorded() throws IOException {}

    /** Where the folder really is, for messages about its copies. */
    String place() throws IOException;

    /** Takes a new fingerprint of files that will not change, durably. Needs the lock, and a mark. */
    String fingerprint() throws IOException;

    /** As {@link #fingerprint}, for files that are about to be written. */
    default String fingerprintForWriting() throws IOException {
        return fingerprint();
    }

    /** Whether these are the very files that the fingerprint was taken of, and no copy or restored backup. */
    default boolean matches(String fingerprint) throws IOException {
        return fingerprint().equals(fingerprint);
    }

    /** Makes all other fingerprints match no more, so that a backup that holds one of them is noticed. An empty one spares none. */
    default void revokeFingerprintsExcept(String fingerprint) throws IOException {}

    default Uptime uptime() {
        return Uptime.UNKNOWN;
    }

    /** Differs whenever unforced writes may have been lost, as by a reboot. Empty if the store cannot tell. */
    String cacheId();

    /**
     * Makes a new file, durably, with about this much room set aside, and at least enough for one such entry. If it
     * reuses a {@linkplain #recycle recycled} file, a search or a power cut may turn up entries of that one.
     */
    Appender prepare(String name, int bytes, Tuning tuning) throws IOException;

    /** Starts a file that appears whole or not at all, in place of any other of that name. */
    Draft draft(String name) throws IOException;

    /** Drops whatever lies past an offset, if anything, in a file that has no open appender, and forces the rest. */
    void seal(String name, long end) throws IOException;

    /** Seals a prepared file. The store may move its entries elsewhere, and keep the rest for the next one. */
    default void recycle(String name, long end) throws IOException {
        seal(name, end);
    }

    /** Removes a file durably, if it is there. */
    void delete(String name) throws IOException;

    /** Opens the store's one index, which is empty if nothing was ever added. This changes nothing. */
    Index openIndex() throws IOException;

    /** Sets the mark durably, and opens it for further changes. */
    Mark openMark(long value) throws IOException;
}
