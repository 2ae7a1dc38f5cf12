package dev.detent.ledger;

import dev.detent.log.RecordHandler;
import dev.detent.log.Side;
import dev.detent.wal.Salvage;
import org.agrona.DirectBuffer;

/**
 * Builds a ledger from what is left of a journal. Every record that survived is applied. Devices, streams, operations
 * and intents that it refers to, and that were lost, get stand-ins.
 */
public final class LedgerSalvage implements Salvage {
    private final BaseLedger ledger;
    private long utcNs;
    private long refusedRecords;

    public LedgerSalvage(Side side) {
        ledger = side == Side.HOST ? new HostLedger() : new DeviceLedger();
        ledger.expectGaps();
    }

    @Override
    public void onBatch(long sequence, long batchUtcNs) {
        utcNs = batchUtcNs;
    }

    @Override
    public void onRecord(DirectBuffer buffer, int offset, int length) {
        try {
            ledger.onRecord(buffer, offset, length);
        } catch (RuntimeException refused) {
            // Such a record is why an undamaged journal may need repair. It counts as lost.
            refusedRecords++;
        }
    }

    @Override
    public long utcNs() {
        return utcNs;
    }

    @Override
    public long indexInstalments() {
        return ledger.indexInstalments();
    }

    /** How many records were intact and made no sense. */
    public long refusedRecords() {
        return refusedRecords;
    }

    @Override
    public Checkpoint beginCheckpoint(RecordHandler out) {
        ledger.closeGaps();
        return ledger.beginCheckpoint(out);
    }
}
