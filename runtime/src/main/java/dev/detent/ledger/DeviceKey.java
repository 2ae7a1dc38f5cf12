package dev.detent.ledger;

import dev.detent.api.KeyKind;
import dev.detent.hotpath.ByteCopy;
import dev.detent.window.KeyedRecord;

/** A device's record of one key. One that is only queued is not in the journal: it has had no effect to remember. */
public final class DeviceKey extends KeyedRecord {
    private static final long NO_JOB = -1;

    private short kind;
    private long fingerprint;
    private long submission;
    private int operation;
    private int status;
    private boolean journaled;
    private boolean finished;
    private long job;

    DeviceKey() {}

    @Override
    protected void reset() {
        journaled = false;
        finished = false;
        job = NO_JOB;
    }

    /** Applies a Progress record, all but its content. */
    void progress(
            short newKind, long newFingerprint, long newSubmission, int newOperation, int newStatus, boolean done) {
        kind = newKind;
        fingerprint = newFingerprint;
        submission = newSubmission;
        operation = newOperation;
        status = newStatus;
        journaled = true;
        finished = done;
    }

    public KeyKind kind() {
        return KeyKind.ofCode(kind);
    }

    public long fingerprint() {
        return fingerprint;
    }

    public long submission() {
        return submission;
    }

    public int operation() {
        return operation;
    }

    public int status() {
        return status;
    }

    /** If not, and no job has it, it started and was interrupted. */
    public boolean finished() {
        return finished;
    }

    /** The result if it finished, and otherwise the payload, for a probe. Allocates. */
    public ByteCopy content() {
        return copyContentTo(new ByteCopy());
    }

    /** The number of the last job of this boot that was given the key, or a negative one. */
    public long job() {
        return job;
    }

    public void giveTo(long jobNumber) {
        job = jobNumber;
    }

    boolean isJournaled() {
        return journaled;
    }
}
