package dev.detent.engine;

import dev.detent.api.Reason;
import dev.detent.api.RecoveryStep;
import dev.detent.ledger.Gaps;
import dev.detent.ledger.HostDevice;
import dev.detent.ledger.HostLedger;
import dev.detent.ledger.HostRecorder;
import dev.detent.ledger.JournalOutput;
import dev.detent.ledger.Marks;
import dev.detent.ledger.Origin;
import dev.detent.protocol.DeviceVerifier;
import dev.detent.protocol.LineContext;
import dev.detent.store.Lease;
import dev.detent.wal.Journal;
import org.jspecify.annotations.Nullable;

/** The journal as the engine sees it: records go in, a flushed sequence comes out, and the ledger holds their sum. */
final class HostJournal {
    private final Journal journal;
    private final Lease lease;
    private final HostLedger ledger;
    private final JournalOutput output;
    private final HostRecorder recorder;
    private final Marks marks;
    private final Gaps gaps;
    private final IndexFeed index;

    /** Records that this process has started. */
    HostJournal(LineContext context, Journal journal, Origin origin, HostLedger ledger) {
        this.journal = journal;
        this.ledger = ledger;
        lease = journal.lease();
        output = new JournalOutput(journal, ledger, context.clock(), context.counters());
        recorder = new HostRecorder(output);
        recorder.opened(context.instance(), journal.epoch(), context.settings().toString());
        marks = new Marks(ledger, recorder, journal);
        gaps = new Gaps(ledger, recorder, journal, context.counters().gap);
        index = new IndexFeed(
                journal, recorder, ledger.unindexed(), context.settings().keysPerStream());
        if (origin == Origin.NEW) {
            recorder.epochAccepted(journal.epoch());
        } else if (origin == Origin.REPLACEMENT) {
            recorder.gapFound("it replaces a journal that was lost");
        }
        gaps.updateGauge();
    }

    HostLedger ledger() {
        return ledger;
    }

    HostRecorder recorder() {
        return recorder;
    }

    Gaps gaps() {
        return gaps;
    }

    IndexFeed index() {
        return index;
    }

    DeviceVerifier verifierOf(HostDevice device) {
        return new DeviceVerifier(device, ledger, recorder, output, marks, gaps);
    }

    /** The batch that holds the last record. */
    long sequence() {
        return journal.sequence();
    }

    long flushedSequence() {
        return journal.flushedSequence();
    }

    /** Whether the batch is flushed. If not, it soon will be: ask again on a later turn. */
    boolean awaitFlush(long sequence) {
        return output.awaitFlush(sequence);
    }

    /** Starts to flush all that is written so far, and returns the sequence to wait for. */
    long flush() {
        awaitFlush(sequence());
        return sequence();
    }

    void write() {
        output.write();
    }

    void commit() {
        output.commit();
    }

    long nextDueNs() {
        return output.nextDueNs();
    }

    /** Whether new work and history may be written. The little room that a full disk has left is for outcomes. */
    boolean hasRoom() {
        return output.hasRoom();
    }

    boolean hasFailed() {
        return output.status() == Journal.Status.FAILED;
    }

    String trouble() {
        return journal.trouble();
    }

    /** Why no command is let in, or null. */
    @Nullable
    Reason obstacle() {
        return switch (output.status()) {
            case READY -> null;
            case BEHIND -> Reason.BUSY;
            case FULL -> Reason.JOURNAL_FULL;
            case AWAY -> Reason.JOURNAL_AWAY;
            case FAILED -> lease.isLost() ? Reason.DEPOSED : Reason.JOURNAL_FAILED;
        };
    }

    /** Whether no other host can have had the journal since this one opened it (R13). It reads the clock afresh. */
    boolean holdsLease() {
        return lease.isHeld();
    }

    Reason whyNoLease() {
        return lease.isLost() ? Reason.DEPOSED : Reason.JOURNAL_AWAY;
    }

    /** A step of recovery is only history, so it is left out when the disk is full. */
    void recordStep(HostDevice device, RecoveryStep step, String evidence) {
        if (hasRoom()) {
            recorder.recovery(device, step, evidence);
        }
    }
}
