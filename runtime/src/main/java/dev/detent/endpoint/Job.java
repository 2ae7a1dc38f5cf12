package dev.detent.endpoint;

import dev.detent.hotpath.ByteCopy;
import dev.detent.ledger.Work;
import dev.detent.wire.Verdict;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A command that the device has accepted, from its queueing to its last answer. Reused. */
@SuppressWarnings(
        "EnumOrdinal") // Enums are kept as numbers, because storing a reference costs the collector's barrier.
final class Job extends Work {
    private static final JobPhase[] PHASES = JobPhase.values();
    private static final Verdict[] VERDICTS = Verdict.values();

    private int phase = JobPhase.ANSWERED.ordinal();
    private int opcode;
    private long token;
    private long position;
    private long acceptedNs;
    private long startByNs;
    private boolean hasRecord;
    private boolean continuesRun;

    /** The journal batch that must be flushed before it leaves its phase. */
    private long gate;

    private @Nullable LaterCompletion completion;
    private int verdict;
    private int status;

    // These come from the latest request about it, which its last answer has to echo.
    private @Nullable ReturnAddress address;
    private long requestId;
    private int tag;
    private boolean duplicate;
    private boolean answersInRun;

    /**
     * Makes it the request's present command.
     *
     * @param recorded whether its key has a place in the stream's window
     * @param follows whether the job before it is the command before it in the same run
     */
    void queue(InboundRequest request, int operationIndex, boolean recorded, boolean follows, long nowNs) {
        moveTo(JobPhase.QUEUED);
        identify(
                request.keyKind(),
                request.keyHigh(),
                request.keyLow(),
                request.fingerprint(),
                request.submission(),
                operationIndex);
        request.copyPayloadTo(bytes());
        opcode = request.opcode();
        token = request.address().session().token();
        position = request.position();
        acceptedNs = nowNs;
        startByNs = request.startByNs();
        hasRecord = recorded;
        continuesRun = follows;
        answerTo(request);
        answersInRun = request.isRun();
    }

    /** Its turn has come. Its handler may run once this batch is flushed. */
    void prepare(long batch) {
        moveTo(JobPhase.STARTING);
        gate = batch;
    }

    void finishLater(LaterCompletion later) {
        moveTo(JobPhase.RUNNING);
        completion = later;
    }

    /** It has had an effect, or may have. The result takes the payload's place. */
    void end(Verdict how, int newStatus, ByteCopy result) {
        moveTo(JobPhase.ENDED);
        conclude(how, newStatus);
        bytes().set(result);
    }

    /** Holds its answer back until this batch is flushed. */
    void answerAfter(long batch) {
        gate = batch;
    }

    /** It has had no effect, so it loses its record and its answer waits for nothing. */
    void reject(Verdict why, int newStatus) {
        moveTo(JobPhase.ANSWERED);
        conclude(why, newStatus);
        bytes().clear();
        hasRecord = false;
    }

    void markAnswered() {
        moveTo(JobPhase.ANSWERED);
    }

    /** A later request has asked about it, and will get its last answer. */
    @SuppressWarnings(
            "ReferenceEquality") // It only saves storing the same reference again, and the collector's barrier.
    void answerTo(InboundRequest request) {
        if (address != request.address()) {
            address = request.address();
        }
        requestId = request.requestId();
        tag = request.tag();
        duplicate = request.submission() != submission();
        answersInRun = false;
    }

    private void conclude(Verdict how, int newStatus) {
        verdict = how.ordinal();
        status = newStatus;
        completion = null;
    }

    private void moveTo(JobPhase next) {
        assert phase().leadsTo(next) : "a job cannot go from " + phase() + " to " + next;
        phase = next.ordinal();
    }

    JobPhase phase() {
        return PHASES[phase];
    }

    boolean isIn(JobPhase other) {
        return phase == other.ordinal();
    }

    boolean hasNotStarted() {
        return isIn(JobPhase.QUEUED) || isIn(JobPhase.STARTING);
    }

    /** Whether an AnswerRun may carry its last answer: it came in a run, succeeded, and nobody has asked since. */
    boolean fitsAnswerRun() {
        return answersInRun && isIn(JobPhase.ENDED) && verdict == Verdict.DONE.ordinal() && status == 0;
    }

    /** If so, it has the operation and tag of the job before it, and the next request id and submission. */
    boolean continuesRun() {
        return continuesRun;
    }

    boolean hasRecord() {
        return hasRecord;
    }

    int opcode() {
        return opcode;
    }

    long token() {
        return token;
    }

    long position() {
        return position;
    }

    long acceptedNs() {
        return acceptedNs;
    }

    long startByNs() {
        return startByNs;
    }

    long gate() {
        return gate;
    }

    /** Only while it is RUNNING. */
    LaterCompletion completion() {
        return Objects.requireNonNull(completion);
    }

    Verdict verdict() {
        return VERDICTS[verdict];
    }

    int status() {
        return status;
    }

    ReturnAddress address() {
        return Objects.requireNonNull(address);
    }

    long requestId() {
        return requestId;
    }

    int tag() {
        return tag;
    }

    /** Whether the latest request about it came from another submission. */
    boolean isDuplicate() {
        return duplicate;
    }
}
