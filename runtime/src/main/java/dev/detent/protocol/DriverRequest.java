package dev.detent.protocol;

import dev.detent.api.Key;
import dev.detent.api.KeyKind;
import dev.detent.api.Reason;
import dev.detent.driver.Attempt;
import dev.detent.driver.Query;
import dev.detent.hotpath.ByteCopy;
import dev.detent.ledger.Submission;
import dev.detent.limits.Limits;
import dev.detent.monitor.SuspendDetector;
import dev.detent.wire.Verdict;
import java.time.Duration;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A copy of one of the engine's requests, for a driver to keep, and then that driver's answer. The engine's thread
 * fills in the first part, and whichever thread answers first the second.
 */
final class DriverRequest implements Attempt, Query {
    /** Takes the answers, on the engine's thread. */
    interface Owner {
        void onRunning(DriverRequest attempt);

        void onAnswered(DriverRequest request);
    }

    private final DriverLines lines;
    private final String stream;
    private final Runnable runningReport;
    private final Runnable answerReport;
    private final ByteCopy payload = new ByteCopy();
    private final ByteCopy result = new ByteCopy();
    private final AtomicBoolean answered = new AtomicBoolean();

    private boolean query;
    private long id;
    private int tag;
    private long submission;
    private boolean ofAnotherSubmission;
    private String operation = "";
    private KeyKind keyKind = KeyKind.NONE;
    private String keyText = "";
    private long keyHigh;
    private long keyLow;
    private long fingerprint;
    private boolean once;
    private long startByNs;
    private long countedLeadNs;
    private long deadlineNs;
    private BooleanSupplier connected = () -> false;

    /** Null for an attempt that was lost. */
    private @Nullable Verdict verdict;

    private @Nullable Reason reason;
    private String detail = "";
    private int status;
    private boolean recalled;

    DriverRequest(DriverLines lines, String stream, Owner owner) {
        this.lines = lines;
        this.stream = stream;
        runningReport = () -> owner.onRunning(this);
        answerReport = () -> owner.onAnswered(this);
    }

    void set(Request request, String itsOperation, long lastSubmissionSent) {
        Submission command = request.command;
        id = request.id;
        tag = request.tag;
        submission = request.submission;
        ofAnotherSubmission = submission != lastSubmissionSent;
        operation = itsOperation;
        keyText = command.keyText();
        keyKind = keyText.isEmpty() ? command.keyKind() : KeyKind.TEXT;
        keyHigh = command.keyHigh();
        keyLow = command.keyLow();
        fingerprint = command.fingerprint();
        once = command.once();
        answered.setRelease(false);
    }

    void makeAttempt(Submission command, long itsStartByNs, BooleanSupplier stillConnected) {
        query = false;
        recalled = false;
        payload.set(command.payload());
        startByNs = itsStartByNs;
        countedLeadNs = lines.context().clock().countedLeadNs();
        deadlineNs = command.deadlineNs();
        connected = stillConnected;
    }

    void makeQuery(long giveUpAtNs) {
        query = true;
        recalled = true;
        deadlineNs = giveUpAtNs;
    }

    boolean isQuery() {
        return query;
    }

    @Override
    public boolean isAnswered() {
        return answered.get();
    }

    boolean isAbout(Submission command) {
        return keyHigh == command.keyHigh() && keyLow == command.keyLow() && fingerprint == command.fingerprint();
    }

    long submission() {
        return submission;
    }

    /** Whether it tells of a run that an earlier submission caused. */
    boolean isDuplicate() {
        return recalled && ofAnotherSubmission;
    }

    @Nullable
    Verdict verdict() {
        return verdict;
    }

    /** Puts the driver's answer in the engine's terms, with this verdict. */
    Answer describe(Answer answer, Verdict as) {
        describeBare(answer, as);
        answer.reason = reason;
        answer.detail = detail;
        answer.status = status;
        answer.result.wrap(result.view());
        return answer;
    }

    /** Reads nothing that the driver's answer writes. */
    Answer describeBare(Answer answer, Verdict as) {
        answer.requestId = id;
        answer.tag = tag;
        answer.verdict = as;
        answer.reason = null;
        answer.detail = "";
        answer.status = 0;
        answer.repeated = recalled && as != Verdict.NO_RECORD;
        answer.duplicate = answer.repeated && ofAnotherSubmission;
        answer.result.wrap(ByteCopy.EMPTY);
        return answer;
    }

    /** For an attempt that was lost: makes an answer say that it is in doubt, and why. */
    void explain(Answer answer) {
        answer.verdict = Verdict.IN_DOUBT;
        answer.reason = reason;
        answer.status = status;
    }

    void doneAs(DriverRequest confirmed) {
        done(confirmed.status, confirmed.result.view());
    }

    @Override
    public String stream() {
        return stream;
    }

    @Override
    public String operation() {
        return operation;
    }

    @Override
    public Key key() {
        return switch (keyKind) {
            case NONE -> Key.NONE;
            case TEXT -> Key.text(keyText);
            default -> new Key(keyKind, keyHigh, keyLow);
        };
    }

    @Override
    public KeyKind keyKind() {
        return keyKind;
    }

    @Override
    public long keyNumber() {
        return keyLow;
    }

    @Override
    public long fingerprint() {
        return fingerprint;
    }

    @Override
    public boolean once() {
        return once;
    }

    @Override
    public DirectBuffer payload() {
        return payload.view();
    }

    @Override
    public byte[] payloadBytes() {
        return Arrays.copyOf(payload.array(), payload.length());
    }

    @Override
    public long deadlineNs() {
        return deadlineNs;
    }

    @Override
    public Duration timeLeft() {
        return Duration.ofNanos(Math.max(0, deadlineNs - lines.readClockNs()));
    }

    @Override
    public boolean mayStart() {
        if (!connected.getAsBoolean() || !lines.context().lease().isHeld()) {
            rejected(Reason.UNREACHABLE, 0);
        } else if (lines.readClockNs()
                        + SuspendDetector.missedSince(lines.context().clock(), countedLeadNs)
                >= startByNs) {
            answer(Verdict.LATE, null, 0, ByteCopy.EMPTY);
        }
        return !isAnswered();
    }

    @Override
    public void done(int itsStatus, DirectBuffer itsResult) {
        answer(Verdict.DONE, null, itsStatus, itsResult);
    }

    @Override
    public void done(int itsStatus, byte[] itsResult) {
        done(itsStatus, new UnsafeBuffer(itsResult));
    }

    @Override
    public void done() {
        done(0, ByteCopy.EMPTY);
    }

    @Override
    public void inDoubt(Reason why, int itsStatus, String itsDetail) {
        Verdict as = switch (why) {
            case KEY_CONFLICT -> Verdict.CONFLICT;
            case KEY_EXPIRED -> Verdict.EXPIRED;
            default -> Verdict.IN_DOUBT;
        };
        answer(as, why, itsStatus, ByteCopy.EMPTY, Objects.requireNonNull(itsDetail));
    }

    @Override
    public void running() {
        if (query) {
            answer(Verdict.RUNNING, null, 0, ByteCopy.EMPTY);
        } else if (!isAnswered()) {
            lines.report(runningReport);
        }
    }

    @Override
    public void failed(Throwable error) {
        lines.log(error);
        // A query is left to come again, since nothing has been learned.
        if (query || once) {
            lost(Reason.DRIVER_FAILED, 0);
        } else {
            inDoubt(Reason.DRIVER_FAILED, 0);
        }
    }

    @Override
    public void rejected(Reason why, int itsStatus) {
        answer(Verdict.REJECTED, Objects.requireNonNull(why), itsStatus, ByteCopy.EMPTY);
    }

    @Override
    public void lost(Reason why, int itsStatus) {
        answer(null, Objects.requireNonNull(why), itsStatus, ByteCopy.EMPTY);
    }

    @Override
    public void recalled() {
        recalled = true;
    }

    @Override
    public void noRecord() {
        answer(Verdict.NO_RECORD, null, 0, ByteCopy.EMPTY);
    }

    private void answer(@Nullable Verdict as, @Nullable Reason why, int itsStatus, DirectBuffer itsResult) {
        answer(as, why, itsStatus, itsResult, "");
    }

    private void answer(
            @Nullable Verdict as, @Nullable Reason why, int itsStatus, DirectBuffer itsResult, String itsDetail) {
        // That it ran matters more than the end of a result which no journal record can hold.
        int length = Math.min(itsResult.capacity(), Limits.MAX_BYTES);
        if (answered.compareAndSet(false, true)) {
            verdict = as;
            reason = why;
            detail = itsDetail;
            status = itsStatus;
            result.set(itsResult, 0, length);
            lines.report(answerReport);
        }
    }
}
