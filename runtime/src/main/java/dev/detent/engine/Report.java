package dev.detent.engine;

import dev.detent.api.Outcome;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.hotpath.ByteCopy;
import dev.detent.ledger.HostKey;
import dev.detent.run.RunReader;
import org.agrona.DirectBuffer;

/** The half of a {@link Command} that tells the application what became of it. Reused. */
abstract class Report implements Result {
    private final ByteCopy result = new ByteCopy();
    private short outcome;
    private short reason;
    private int status;
    private int attempts;
    private boolean resolvable;
    private boolean duplicate;
    private boolean redelivered;
    private long keyVersion;
    private String detail = "";

    /** The flag spares each new command the store of a reference. */
    private boolean hasDetail;

    /** Drops what the last command gathered on its way. The rest is set when the new one is concluded. */
    final void clearHistory() {
        attempts = 0;
        hasDetail = false;
    }

    final void setAttempts(int earlier) {
        attempts = earlier;
    }

    final void countAttempts(int more) {
        attempts += more;
    }

    final void explain(String text) {
        detail = text;
        hasDetail = true;
    }

    void conclude(Outcome newOutcome, Reason newReason, int newStatus) {
        outcome = newOutcome.code();
        reason = newReason.code();
        status = newStatus;
        resolvable = false;
        duplicate = false;
        redelivered = false;
        result.clear();
    }

    final void concludeAsSuccess(RunReader entry) {
        conclude(Outcome.EXECUTED, Reason.COMPLETED, 0);
        result.set(entry.bytes(), entry.offset(), entry.length());
    }

    /** Reports what is known of a key. */
    final void concludeAs(HostKey known) {
        Outcome recorded = known.outcome();
        conclude(recorded == null ? Outcome.UNKNOWN : recorded, known.reason(), known.status());
        known.copyContentTo(result);
        attempts = known.attempts();
        resolvable = known.resolvable() || known.isLive();
        redelivered = known.maybeHeard();
    }

    /** Reports an earlier submission's outcome, and carries that news to the application. */
    final void concludeAsRepeatOf(HostKey known) {
        concludeAs(known);
        duplicate = known.outcome() == Outcome.EXECUTED;
        carry(known);
    }

    /** Another submission of its key is still live, and has the last word. */
    final void concludeAsInFlight() {
        conclude(Outcome.UNKNOWN, Reason.KEY_IN_FLIGHT, 0);
        resolvable = true;
        keyVersion = 0;
    }

    final void markDuplicate(boolean ranForAnother) {
        duplicate = ranForAnother;
    }

    /** Takes what the key's record adds to the outcome, before the application sees it. */
    final void annotateFrom(HostKey settled) {
        resolvable = settled.resolvable();
        redelivered = duplicate && settled.maybeHeard();
    }

    /** Once the application has had this outcome, it has heard the key's news as that stands now. */
    final void carry(HostKey settled) {
        keyVersion = settled.version();
    }

    /** The version of the key's news that its outcome carries. */
    final long keyVersion() {
        return keyVersion;
    }

    final ByteCopy result() {
        return result;
    }

    @Override
    public Outcome outcome() {
        return Outcome.ofCode(outcome);
    }

    @Override
    public Reason reason() {
        return Reason.ofCode(reason);
    }

    @Override
    public String detail() {
        return hasDetail ? detail : "";
    }

    @Override
    public int status() {
        return status;
    }

    @Override
    public DirectBuffer bytes() {
        return result.view();
    }

    @Override
    public int attempts() {
        return attempts;
    }

    @Override
    public boolean resolvable() {
        return resolvable;
    }

    @Override
    public boolean duplicate() {
        return duplicate;
    }

    @Override
    public boolean redelivered() {
        return redelivered;
    }

    @Override
    public Result copy() {
        return SavedResult.of(this);
    }

    @Override
    public String toString() {
        return copy().toString();
    }
}
