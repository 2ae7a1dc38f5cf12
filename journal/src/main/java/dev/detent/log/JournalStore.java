package dev.detent.log;

/**
 * Where a journal is kept, such as a {@code PostgresJournal}. Pass it wherever a journal's folder could stand. Only
 * Detent's own modules implement it.
 */
public interface JournalStore {
    /** The name of the place, for messages. It holds no password. */
    String location();
}
