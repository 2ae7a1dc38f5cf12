package dev.detent.log;

/**
 * Reads a journal without holding a lock and without changing a byte. The folder may be read-only, a copy, damaged or in
 * use. Of a live journal, each reading sees at least what was flushed when it began. {@code Journals.reader} makes one,
 * which is for one thread at a time.
 *
 * <p>Damage is reported and read past. {@link JournalException} is thrown only if there is nothing to read, or the
 * operating system refuses.
 */
public interface JournalReader {
    Side side();

    /** Whether the last writer closed the journal. If not, it crashed or is still running. */
    boolean wasClosed();

    /** Reads all retained history, from the oldest intact checkpoint. */
    Findings readAll(HistoryHandler handler);

    /** Reads just enough for the latest state, from the newest intact checkpoint. */
    Findings readLatest(HistoryHandler handler);

    /** Checks all history and every checkpoint. */
    Findings verify();
}
