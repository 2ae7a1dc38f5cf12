package dev.detent.ledger;

import dev.detent.wal.Journal;

/** The running process's part in its journal's {@link Lineage}: the marks that it states, and the check of old ones. */
public final class Marks {
    /** Says nothing. */
    public static final long NONE = 0;

    private final Lineage lineage;
    private final Recorder recorder;
    private final Journal journal;
    private final long instance;
    private long firstSequence;

    /** The process must just have written its {@code Opened} record. */
    public Marks(BaseLedger ledger, Recorder recorder, Journal journal) {
        this.recorder = recorder;
        this.journal = journal;
        lineage = ledger.lineage();
        instance = ledger.instance();
        begin(false);
    }

    public long journalId() {
        return lineage.journalId();
    }

    public long term() {
        return journal.lease().term();
    }

    /** The process whose marks these are. For a device it is the boot id. */
    public long instance() {
        return instance;
    }

    /** Only what is flushed is stated, so that no crash can pass for a rollback. */
    public long current() {
        long flushed = journal.flushedSequence();
        return flushed < firstSequence ? NONE : lineage.markOf(flushed);
    }

    /** Whether the other side remembers a mark that this journal has lost. */
    public boolean lacks(long byInstance, long mark) {
        return mark != NONE && (!lineage.holds(byInstance, mark) || mark > lineage.markOf(journal.sequence()));
    }

    /** Says that a loss has been journaled, so that no earlier mark is held against the journal again. */
    void onLossRecorded() {
        begin(true);
    }

    private void begin(boolean afterLoss) {
        lineage.begin(recorder, instance, journal.epoch(), journal.sequence(), afterLoss);
        firstSequence = journal.sequence();
    }
}
