package dev.detent.log;

/** A journal cannot be opened or read. The message is one line, with the cause and the remedy. */
public final class JournalException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public enum Kind {
        /** There is no journal, and none was to be made. */
        MISSING,
        /** A new journal was asked for where there is one. */
        EXISTS,
        NOT_A_JOURNAL,
        LOCKED,
        WRONG_SIDE,
        NEWER_FORMAT,
        /** The folder is a copy or a restored backup that has not been adopted, or the journal has moved away. */
        MOVED,
        DAMAGED,
        FULL,
        /** The database does not answer, or the lease ended while the journal was being opened. */
        AWAY,
        /** The operating system or the database refused or failed. */
        IO,
        /** The calling thread was interrupted. Its flag is still set. */
        INTERRUPTED
    }

    private final Kind kind;

    public JournalException(Kind kind, JournalStore store, String causeAndRemedy) {
        super(store.location() + " " + causeAndRemedy);
        this.kind = kind;
    }

    public Kind kind() {
        return kind;
    }
}
