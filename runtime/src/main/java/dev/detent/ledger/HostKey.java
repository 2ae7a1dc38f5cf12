package dev.detent.ledger;

import dev.detent.api.Key;
import dev.detent.api.Outcome;
import dev.detent.api.Reason;
import dev.detent.hotpath.ByteCopy;
import dev.detent.record.IndexEntryDecoder;
import dev.detent.record.KeyFlagsDecoder;
import dev.detent.record.KeyStateDecoder;
import dev.detent.record.NewsFlagsDecoder;
import dev.detent.record.Switch;
import dev.detent.window.KeyedRecord;
import org.jspecify.annotations.Nullable;

/**
 * What the host knows of one key: what the journal's records say of it, and which commands of this process use it. The
 * second part is never journaled.
 */
public final class HostKey extends KeyedRecord {
    /** The memory id of a key that no attempt can have run. */
    public static final long NOT_IN_DOUBT = 0;

    /** The memory id of a key that may have run without leaving a record. It matches no device. */
    public static final long UNRECORDED = -1;

    private static final int NO_SPEAKER = -1;

    /** The fingerprint of a key whose intent a repaired journal has lost. */
    public static final long LOST_FINGERPRINT = 0;

    static final int LOST_OPERATION = -1;

    /** The outcome's code while a submission is live. */
    static final short LIVE = 0;

    private long fingerprint;
    private long memoryId;
    private long startWithinNs;
    private long version;
    private int operation;
    private int status;
    private int attempts;

    /** Codes, because storing a reference costs a garbage collector's barrier. */
    private short outcome;

    private short reason = Reason.KEY_IN_FLIGHT.code();
    private boolean once;
    private boolean listed;
    private boolean resolvable;
    private boolean undelivered;
    private boolean overruled;
    private boolean duplicate;

    /** Whoever takes a text key's record out of its window clears this, which saves all other keys the work. */
    private @Nullable Key textKey;

    private int speaker;
    private int joiners;
    private int holders;
    private long settledSequence;
    private long quietAtNs;
    private boolean maybeHeard;

    HostKey() {}

    /** The state of a text key as the index has it, all but its result. It is in no window. */
    static HostKey indexed(IndexEntryDecoder entry) {
        HostKey key = detached(Outcome.ofCode(entry.outcome()), Reason.ofCode(entry.reason()), entry.status());
        key.fingerprint = entry.fingerprint();
        key.attempts = entry.attempts();
        key.once = entry.flags().once();
        key.overruled = entry.flags().overruled();
        // The device has long been free to forget it.
        key.memoryId = entry.inDoubt() == Switch.ON ? UNRECORDED : NOT_IN_DOUBT;
        return key;
    }

    /** The state of a text key of which nothing is known but that a gap may hide it. It is in no window. */
    static HostKey hiddenByGap() {
        HostKey key = detached(Outcome.UNKNOWN, Reason.JOURNAL_GAP, 0);
        key.fingerprint = LOST_FINGERPRINT;
        key.once = true;
        return key;
    }

    private static HostKey detached(Outcome outcome, Reason reason, int status) {
        HostKey key = new HostKey();
        key.reset();
        key.announce(outcome.code(), reason.code(), status);
        return key;
    }

    @Override
    protected void reset() {
        memoryId = NOT_IN_DOUBT;
        attempts = 0;
        once = false;
        listed = false;
        resolvable = false;
        undelivered = false;
        overruled = false;
        duplicate = false;
        speaker = NO_SPEAKER;
        joiners = 0;
        holders = 0;
        settledSequence = 0;
        quietAtNs = Long.MIN_VALUE;
        maybeHeard = false;
    }

    /** For a new record of a key that is known only from later news. It may have run, on any device memory. */
    void loseIntent() {
        fingerprint = LOST_FINGERPRINT;
        operation = LOST_OPERATION;
        memoryId = UNRECORDED;
        startWithinNs = 0;
        once = true;
        announce(LIVE, Reason.KEY_IN_FLIGHT.code(), 0);
        undelivered = false;
    }

    /** Applies an Intent record. */
    void intend(long newFingerprint, long newMemoryId, long newStartWithinNs, int newOperation, boolean isOnce) {
        fingerprint = newFingerprint;
        memoryId = newMemoryId;
        startWithinNs = newStartWithinNs;
        operation = newOperation;
        once = isOnce;
        announce(LIVE, Reason.KEY_IN_FLIGHT.code(), 0);
    }

    /** Applies an Armed record. */
    void arm(long newMemoryId) {
        memoryId = newMemoryId;
        once = true;
        // It is live. Its intent said so, but a repaired journal may lack that and hold an older outcome.
        outcome = LIVE;
        reason = Reason.KEY_IN_FLIGHT.code();
        undelivered = true;
        overruled = false;
    }

    /** Applies a Settled record, all but its result. */
    void settle(short newOutcome, short newReason, int newStatus, int newAttempts, long newMemoryId, byte flags) {
        announce(newOutcome, newReason, newStatus);
        attempts = newAttempts;
        memoryId = newMemoryId;
        listed = NewsFlagsDecoder.listed(flags);
        resolvable = NewsFlagsDecoder.resolvable(flags);
        duplicate = NewsFlagsDecoder.duplicate(flags);
        undelivered &= !NewsFlagsDecoder.delivered(flags);
        if (NewsFlagsDecoder.quiet(flags)) {
            startWithinNs = 0;
        }
    }

    /** Applies one entry of a Successes record, all but its result. */
    void succeed(boolean delivered) {
        announce(Outcome.EXECUTED.code(), Reason.COMPLETED.code(), 0);
        attempts = 1;
        memoryId = NOT_IN_DOUBT;
        listed = false;
        resolvable = false;
        duplicate = false;
        undelivered &= !delivered;
    }

    /** Applies a Delivered record, or one entry of a run of them. */
    void deliver() {
        undelivered = false;
    }

    /** Applies a Finding record. */
    void takeFinding(Outcome finding) {
        memoryId = NOT_IN_DOUBT;
        listed = false;
        resolvable = false;
        overruled = finding == Outcome.NOT_EXECUTED;
        announce(finding.code(), Reason.OPERATOR.code(), 0);
    }

    /** Applies a KeyState record, all but its result. */
    void restore(KeyStateDecoder record) {
        short code = record.outcome() == LIVE
                ? LIVE
                : Outcome.ofCode(record.outcome()).code();
        announce(code, Reason.ofCode(record.reason()).code(), record.status());
        fingerprint = record.fingerprint();
        memoryId = record.memoryId();
        startWithinNs = record.startWithinNs();
        attempts = record.attempts();
        operation = record.operation();
        KeyFlagsDecoder flags = record.flags();
        once = flags.once();
        listed = flags.listed();
        resolvable = flags.resolvable();
        undelivered = flags.undelivered();
        overruled = flags.overruled();
    }

    /** For a key that has no operation's index: one that comes from the index of text keys, or whose intent is lost. */
    void setOperation(int index) {
        operation = index;
    }

    void setTextKey(@Nullable Key key) {
        textKey = key;
    }

    /** Replaces the key's outcome with one that the application has yet to take. */
    private void announce(short newOutcome, short newReason, int newStatus) {
        outcome = newOutcome;
        reason = newReason;
        status = newStatus;
        clearContent();
        undelivered = once;
        version++;
    }

    /** Its text key has a new number, because nothing ran under this one. Any news of it is out of date. */
    void voidNumber() {
        textKey = null;
        announce(Outcome.NOT_EXECUTED.code(), Reason.KEY_SPENT.code(), 0);
        memoryId = NOT_IN_DOUBT;
        listed = false;
        resolvable = false;
        undelivered = false;
        overruled = false;
    }

    /** That memory may have lost the key's record, so its "no record" will prove nothing. */
    void voidMemory(long lostMemoryId) {
        if (memoryId == lostMemoryId) {
            memoryId = UNRECORDED;
        }
    }

    /** Takes back whatever a later record, now lost, could have made untrue. */
    void allowForLostRecords() {
        // The finding was about an earlier attempt. Passed on now, it would clear the device's record of a later one.
        overruled = false;
        if (once && outcome == LIVE) {
            undelivered = true;
        }
        if (outcome() != Outcome.EXECUTED && !inDoubt()) {
            outcome = Outcome.UNKNOWN.code();
            reason = Reason.JOURNAL_GAP.code();
            status = 0;
            listed = false;
            resolvable = false;
        }
    }

    /** The text key whose number this is, or null if that has a later number or the stream has other keys. */
    public @Nullable Key textKey() {
        return textKey;
    }

    public long fingerprint() {
        return fingerprint;
    }

    /** The device memory that holds the key's record if it ran. While that lasts, "no record" is a proof. */
    public long memoryId() {
        return memoryId;
    }

    /** Whether some attempt may have run. */
    public boolean inDoubt() {
        return memoryId != NOT_IN_DOUBT;
    }

    /** How long after a restart a request sent before it might still start. */
    public long startWithinNs() {
        return startWithinNs;
    }

    /** Grows with each piece of news, and is never 0. */
    public long version() {
        return version;
    }

    public int operation() {
        return operation;
    }

    /** Null while a submission is live. */
    public @Nullable Outcome outcome() {
        return outcome == LIVE ? null : Outcome.ofCode(outcome);
    }

    public Reason reason() {
        return Reason.ofCode(reason);
    }

    public int status() {
        return status;
    }

    /** Allocates. */
    public ByteCopy result() {
        return copyContentTo(new ByteCopy());
    }

    public int attempts() {
        return attempts;
    }

    public boolean once() {
        return once;
    }

    /** Whether it is UNKNOWN, and kept until that is settled. */
    public boolean listed() {
        return listed;
    }

    public boolean resolvable() {
        return resolvable;
    }

    /** Whether the last outcome in the journal was that of an earlier submission. A checkpoint does not keep this. */
    public boolean duplicate() {
        return duplicate;
    }

    public boolean undelivered() {
        return undelivered;
    }

    /** Whether the device must hear of an operator's "not executed" before the key runs. */
    public boolean overruled() {
        return overruled;
    }

    public boolean isForgettable() {
        return holders == 0 && !listed && !undelivered;
    }

    /** Whether a live command speaks for the key. */
    public boolean isLive() {
        return speaker != NO_SPEAKER;
    }

    /** That command's index. */
    public int speaker() {
        return speaker;
    }

    public void giveTo(int command) {
        speaker = command;
    }

    public void onSpeakerEnded() {
        speaker = NO_SPEAKER;
    }

    /** Whether other live commands wait for the speaker's outcome. */
    public boolean hasJoiners() {
        return joiners > 0;
    }

    public void addJoiner() {
        joiners++;
    }

    public void removeJoiner() {
        joiners--;
    }

    /** Whether a command, or news on its way to the application, points to this record and keeps it in the window. */
    public boolean isHeld() {
        return holders > 0;
    }

    public void hold() {
        holders++;
    }

    public void release() {
        holders--;
    }

    /** The journal batch with the key's latest outcome. */
    public long settledSequence() {
        return settledSequence;
    }

    public void onSettledIn(long sequence) {
        settledSequence = sequence;
    }

    /** When the last request that was sent can no longer start. */
    public long quietAtNs() {
        return quietAtNs;
    }

    public void quietAt(long timeNs) {
        quietAtNs = timeNs;
    }

    /** Whether the application may have heard the latest news without the journal knowing. */
    public boolean maybeHeard() {
        return maybeHeard;
    }

    public void markMaybeHeard() {
        maybeHeard = true;
    }

    /** The journal now knows what the application has heard. An UNKNOWN that is still listed can come again. */
    public void onHeard() {
        maybeHeard &= listed;
    }
}
