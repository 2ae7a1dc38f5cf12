package dev.detent.wal;

import dev.detent.log.RecordHandler;

/** State that is a function of a journal's records alone, so that a checkpoint can stand in for them. */
public interface Ledger extends RecordHandler {
    /** A checkpoint that is being taken. */
    @FunctionalInterface
    interface Checkpoint {
        /** One whose records were all given as it began. */
        Checkpoint COMPLETE = () -> true;

        /** Does a short piece of the work, between commands, and tells whether the checkpoint is now complete. */
        boolean step();
    }

    /**
     * Begins a checkpoint. The records given to {@code out} bring an empty ledger to exactly this one's state at this
     * moment. They may be given now, in the steps, or at any time in between on the writer's thread, such as just
     * before a key changes. None is given after the last step, and no other checkpoint begins before it.
     */
    Checkpoint beginCheckpoint(RecordHandler out);

    /** How many instalments the records say that the journal's index has. */
    default long indexInstalments() {
        return 0;
    }

    /** Takes a whole checkpoint at once. */
    default void checkpoint(RecordHandler out) {
        Checkpoint checkpoint = beginCheckpoint(out);
        boolean complete;
        do {
            complete = checkpoint.step();
        } while (!complete);
    }
}
