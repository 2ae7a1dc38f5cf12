package dev.detent.endpoint;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.ledger.DeviceLedger;
import dev.detent.ledger.DeviceRecorder;
import dev.detent.ledger.JournalOutput;
import dev.detent.ledger.MemoryJournal;
import dev.detent.monitor.Counters;
import dev.detent.monitor.TurnClock;
import org.junit.jupiter.api.Test;

class WorkingStateTest {
    private final MemoryJournal journal = new MemoryJournal();
    private final DeviceLedger ledger = new DeviceLedger();
    private final DeviceRecorder recorder =
            new DeviceRecorder(new JournalOutput(journal, ledger, new TurnClock(() -> 0, () -> 0), new Counters()));
    private final WorkingState state = new WorkingState(ledger, recorder, 32);

    @Test
    void undoingGoesBackToWhatWasKeptThoughThatIsNotJournaledYet() {
        state.allowWrites(true);
        state.putLong(8, 1);
        state.keep();
        state.putLong(8, 2);
        state.putLong(24, 2);

        state.undo();

        assertEquals(1, state.getLong(8));
        assertEquals(0, state.getLong(24));
    }

    @Test
    void oneRecordHoldsAllThatWasKeptAndNothingElse() {
        state.allowWrites(true);
        state.putLong(0, 1);
        state.keep();
        state.putLong(16, 2);
        state.keep();
        state.putLong(8, 3);

        assertTrue(state.record(0));
        assertFalse(state.record(0));

        journal.commit();
        assertEquals(1, journal.batches.get(0).size());
        WorkingState restarted = new WorkingState(journal.replay(), recorder, 32);
        assertEquals("1 0 2", restarted.getLong(0) + " " + restarted.getLong(8) + " " + restarted.getLong(16));
    }

    @Test
    void writesAreRefusedOutsideAHandlerThatMayWriteAndBeyondTheEnd() {
        assertThrows(IllegalStateException.class, () -> state.putLong(0, 1));
        state.allowWrites(true);
        assertThrows(IndexOutOfBoundsException.class, () -> state.putLong(25, 1));
        state.keep();
        assertFalse(state.record(0));
    }
}
