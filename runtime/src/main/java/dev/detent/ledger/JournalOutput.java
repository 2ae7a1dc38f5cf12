package dev.detent.ledger;

import dev.detent.bytes.ArrayBuffer;
import dev.detent.log.RecordHandler;
import dev.detent.monitor.Counters;
import dev.detent.monitor.TurnClock;
import dev.detent.wal.Journal;

/**
 * The one way in which live state changes: a record is encoded, applied and journaled. Most are applied from their
 * bytes. For the few that every command writes, the recorder calls the ledger's own step and saves decoding them.
 */
public final class JournalOutput implements RecordOutput {
    /** Records that nothing waits for are flushed this late, so that their flush does not delay one that is urgent. */
    private static final long LAZY_FLUSH_NS = 50_000_000;

    /** While nothing is written, the journal is looked at this often, so that an idle turn is short. */
    private static final long REST_NS = 10_000;

    private final Journal journal;
    private final ArrayBuffer buffer;
    private final RecordHandler ledger;
    private final TurnClock clock;
    private final Counters counters;
    private long flushAtNs = TurnClock.NEVER;
    private Journal.Status status = Journal.Status.READY;
    private boolean written;
    private boolean maintaining;
    private long restsUntilNs;

    public JournalOutput(Journal journal, RecordHandler ledger, TurnClock clock, Counters counters) {
        this.journal = journal;
        this.buffer = journal.buffer();
        this.ledger = ledger;
        this.clock = clock;
        this.counters = counters;
        commitAndCheck();
    }

    /** As of the last {@link #commit}. */
    public Journal.Status status() {
        return status;
    }

    /** Whether new work and history may be written. The little room that a full disk has left is for outcomes. */
    public boolean hasRoom() {
        return status == Journal.Status.READY || status == Journal.Status.BEHIND;
    }

    @Override
    public ArrayBuffer buffer() {
        return buffer;
    }

    @Override
    public int claim(int maxLength) {
        return journal.claim(maxLength);
    }

    @Override
    public void add(int offset, int length) {
        // In this order, a record that cannot be applied never reaches the journal, where it would stop recovery too.
        ledger.onRecord(buffer, offset, length);
        addApplied(offset, length);
    }

    @Override
    public void addApplied(int offset, int length) {
        written = true;
        journal.add(length);
    }

    /** Only hands what has gathered to the store, for when somebody waits for a frame. {@link #commit} must follow. */
    public void write() {
        if (written) {
            journal.stamp(clock.utcNs());
            journal.commit();
        }
    }

    /** Call at least once a turn, and only between commands: a checkpoint may begin here. */
    public void commit() {
        if (written || maintaining || clock.nowNs() >= restsUntilNs) {
            endTurn();
        }
    }

    /**
     * When the journal next needs a turn, apart from the progress that it reports itself. For a thread that is about to
     * sleep: it looks at the journal afresh, because {@link #commit} may have rested.
     */
    public long nextDueNs() {
        Journal.Status before = status;
        long flushed = journal.flushedSequence();
        endTurn();
        return maintaining || status != before || journal.flushedSequence() != flushed ? clock.nowNs() : flushAtNs;
    }

    private void endTurn() {
        commitAndCheck();
        maintaining = journal.maintain();
    }

    private void commitAndCheck() {
        restsUntilNs = written ? Long.MIN_VALUE : clock.nowNs() + REST_NS;
        written = false;
        journal.stamp(clock.utcNs());
        journal.commit();
        Journal.Status now = journal.status();
        if (now != status) {
            status = now;
            counters.onJournalStopped(!hasRoom());
        }
        counters.onWritten(journal.sequence());
        if (journal.flushedSequence() >= journal.sequence()) {
            flushAtNs = TurnClock.NEVER;
        } else if (flushAtNs == TurnClock.NEVER) {
            flushAtNs = clock.nowNs() + LAZY_FLUSH_NS;
        } else if (clock.nowNs() >= flushAtNs) {
            flushAtNs = TurnClock.NEVER;
            journal.requestFlush();
        }
    }

    /** Whether the batch is flushed. If not, it soon will be: ask again on a later turn. */
    public boolean awaitFlush(long sequence) {
        if (journal.flushedSequence() >= sequence) {
            return true;
        }
        commitAndCheck();
        if (journal.flushedSequence() >= sequence) {
            return true;
        }
        journal.requestFlush();
        return false;
    }
}
