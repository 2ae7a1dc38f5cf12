package dev.detent.ledger;

import dev.detent.api.Key;
import dev.detent.api.KeyKind;
import dev.detent.hotpath.ByteCopy;

/** What a device's journal needs to know of a command. */
public class Work {
    private final ByteCopy bytes = new ByteCopy();
    private short keyKind;
    private long keyHigh;
    private long keyLow;
    private long fingerprint;
    private long submission;
    private int operationIndex;

    /** The kind is the code of a {@link KeyKind}. */
    public final void identify(
            short kind, long high, long low, long newFingerprint, long newSubmission, int operation) {
        keyKind = kind;
        keyHigh = high;
        keyLow = low;
        fingerprint = newFingerprint;
        submission = newSubmission;
        operationIndex = operation;
    }

    public final Work copy(DeviceKey key) {
        key.copyContentTo(bytes);
        identify(key.kind().code(), key.high(), key.low(), key.fingerprint(), key.submission(), key.operation());
        return this;
    }

    /** The payload, and once it has ended the result. */
    public final ByteCopy bytes() {
        return bytes;
    }

    /** Allocates. */
    public final Key key() {
        return new Key(KeyKind.ofCode(keyKind), keyHigh, keyLow);
    }

    public final long keyHigh() {
        return keyHigh;
    }

    public final long keyLow() {
        return keyLow;
    }

    public final long fingerprint() {
        return fingerprint;
    }

    public final long submission() {
        return submission;
    }

    final short keyKind() {
        return keyKind;
    }

    final int operationIndex() {
        return operationIndex;
    }
}
