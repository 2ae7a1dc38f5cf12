package dev.detent.log;

/** What an open journal does in the background: it flushes, prepares segments, writes checkpoints and keeps the index. */
public interface JournalWork {
    /** Does the work on daemon threads, until the journal is closed. */
    void startThreads();

    /** In place of the threads: runs each step once, and returns how much there was to do. */
    int doBackgroundWork();
}
