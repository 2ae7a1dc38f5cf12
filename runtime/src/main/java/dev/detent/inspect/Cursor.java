package dev.detent.inspect;

import dev.detent.ledger.BaseLedger;
import dev.detent.log.Ending;
import dev.detent.window.KeyedRecord;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How far a replay has come in its journal, and which gaps and restarts it has passed on the way. */
final class Cursor {
    private final BaseLedger ledger;
    private long sequence;
    private long utcNs;
    private long firstSequence;
    private long firstUtcNs;
    private boolean inHistory;
    private @Nullable Ending ending;

    /** Each gap and each start of a process begins an era. A key is stamped with the era of its last record. */
    private int era;

    private int lastGapEra;
    private int lastStartEra;

    Cursor(BaseLedger ledger) {
        this.ledger = ledger;
    }

    void moveTo(long batchSequence, long batchUtcNs) {
        sequence = batchSequence;
        utcNs = batchUtcNs;
        if (firstUtcNs == 0) {
            firstUtcNs = utcNs;
        }
        stampRecordsWith(utcNs);
    }

    /** The checkpoint has been read, and the records from here on are history. */
    void passCheckpoint() {
        inHistory = true;
        firstSequence = sequence;
    }

    /** Records from before this point may be missing. */
    void passGap() {
        lastGapEra = ++era;
        stampRecordsWith(utcNs);
    }

    void passStart() {
        lastStartEra = ++era;
        stampRecordsWith(utcNs);
    }

    /** Takes null for a point after which the journal goes on. */
    void stopAt(@Nullable Ending end) {
        ending = end;
    }

    /** Has the ledger give this time to the keys that its next records change. */
    void stampRecordsWith(long recordUtcNs) {
        ledger.stampWith(era, recordUtcNs);
    }

    void stamp(KeyedRecord key) {
        key.stamp(era, utcNs);
    }

    long sequence() {
        return sequence;
    }

    long utcNs() {
        return utcNs;
    }

    Instant time() {
        return Instant.ofEpochSecond(0, utcNs);
    }

    /** The last batch that is no longer retained, or 0 if history is complete. */
    long firstSequence() {
        return firstSequence;
    }

    long firstUtcNs() {
        return firstUtcNs;
    }

    boolean isInHistory() {
        return inHistory;
    }

    /** How the journal ends, or null if the cursor is not at its end. */
    @Nullable
    Ending ending() {
        return ending;
    }

    /** Whether the process that wrote last has ended, and all that it wrote has been read. */
    boolean isWriterGone() {
        return ending == Ending.CLOSED || ending == Ending.CRASHED;
    }

    /** Whether records may be missing between the checkpoint and this point. */
    boolean hasPassedGap() {
        return lastGapEra > 0;
    }

    /** Whether records may be missing anywhere, the journal's end included. */
    boolean mayLackRecords() {
        return hasPassedGap() || ending == Ending.UNCERTAIN;
    }

    /** Whether records that came after the key's last one may be missing. */
    boolean mayLackRecordsAfter(KeyedRecord key) {
        return hasPassedGapSince(key) || ending == Ending.UNCERTAIN;
    }

    boolean hasPassedGapSince(KeyedRecord key) {
        return key.era() < lastGapEra;
    }

    boolean hasPassedStartSince(KeyedRecord key) {
        return key.era() < lastStartEra;
    }

    /** When the key's last record was written. A key whose intent and outcome are both lost has no time of its own. */
    long timeOf(KeyedRecord key) {
        return key.era() == KeyedRecord.NO_ERA ? utcNs : key.stampedUtcNs();
    }

    /** The instance or boot id of the process that wrote this part of the journal. */
    long instance() {
        return ledger.instance();
    }

    /** The journal's epoch when that process opened it. */
    long epoch() {
        return ledger.epoch();
    }

    String operation(int index) {
        List<String> names = ledger.operations();
        return index >= 0 && index < names.size() ? names.get(index) : "lost-operation";
    }
}
