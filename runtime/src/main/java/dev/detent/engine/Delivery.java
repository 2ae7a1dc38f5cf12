package dev.detent.engine;

import org.jspecify.annotations.Nullable;

/**
 * Where one command stands with the device, and what might have made it run. Sending raises doubt and only proof clears
 * it. The command can end NOT_EXECUTED only while there is none.
 */
final class Delivery {
    /** What the device owes the command. */
    enum Phase {
        /** Nothing. It has not been sent, or it was withdrawn. */
        IDLE,
        /** An answer to its Execute. */
        SENT,
        /** An answer to a question about it. */
        ASKED,
        /** Its result. The device has said that it is queued or running. */
        RUNNING,
        /** Both its result and an answer to a later question. */
        RUNNING_ASKED
    }

    private enum Event {
        EXECUTE_SENT,
        QUESTION_SENT,
        RUNNING_TO_LAST_REQUEST,
        RUNNING_TO_EARLIER_REQUEST
    }

    private static final Phase[] PHASES = Phase.values();

    /** The phase after each event, in the order of both enums. Null cannot happen. Any phase can go back to IDLE. */
    private static final @Nullable Phase[][] TRANSITIONS = {
        {Phase.SENT, Phase.ASKED, null, null},
        {null, Phase.ASKED, Phase.RUNNING, null},
        {null, Phase.ASKED, Phase.RUNNING, Phase.RUNNING_ASKED},
        {null, Phase.RUNNING_ASKED, Phase.RUNNING, null},
        {null, Phase.RUNNING_ASKED, Phase.RUNNING, Phase.RUNNING_ASKED}
    };

    // The sources of doubt.
    private static final int AT_POSITION = 1;
    private static final int EARLIER_ATTEMPT = 2;
    private static final int OTHER_SUBMISSION = 4;

    private int phase;
    private int doubts;
    private long position;
    private long executeId;
    private long oldestUsefulId;
    private long firstQuestionId;
    private long lastRequestId;
    private long sentNs;
    private long firstRequestId;
    private long firstSentNs;
    private int attempts;
    private boolean questionDue;
    private boolean cancelWanted;
    private boolean passedOver;
    private boolean noRecord;
    private boolean provedByDurableRecords;

    void reset() {
        leaveConnection();
        doubts = 0;
        firstRequestId = 0;
        attempts = 0;
        cancelWanted = false;
        passedOver = false;
    }

    Phase phase() {
        return PHASES[phase];
    }

    @SuppressWarnings("EnumOrdinal") // The number never leaves this object.
    private void on(Event event) {
        Phase next = TRANSITIONS[phase][event.ordinal()];
        if (next == null) {
            throw new IllegalStateException(event + " cannot happen to a command that is " + phase());
        }
        phase = next.ordinal();
    }

    /** An attempt counts against the submission's cap unless it shares that of the command before it. */
    void onExecuteSent(long requestId, long newPosition, long nowNs, boolean counts) {
        on(Event.EXECUTE_SENT);
        if (firstRequestId == 0) {
            firstRequestId = requestId;
            firstSentNs = nowNs;
        }
        attempts += counts ? 1 : 0;
        position = newPosition;
        executeId = requestId;
        // Only an answer to the latest Execute, or to a later request, can prove that nothing ran (R4).
        oldestUsefulId = requestId;
        lastRequestId = requestId;
        sentNs = nowNs;
        noRecord = false;
        doubts |= AT_POSITION;
    }

    void onQuestionSent(long requestId) {
        on(Event.QUESTION_SENT);
        oldestUsefulId = Math.min(oldestUsefulId, requestId);
        firstQuestionId = Math.min(firstQuestionId, requestId);
        lastRequestId = requestId;
        questionDue = false;
    }

    /** Its last answer will carry this same request id, but no earlier answer is news any more. */
    void onRunning(long requestId) {
        on(requestId == lastRequestId ? Event.RUNNING_TO_LAST_REQUEST : Event.RUNNING_TO_EARLIER_REQUEST);
        oldestUsefulId = requestId;
    }

    /** The device has no record of the key. That proves nothing until {@link #proveNotRun}. */
    void onNoRecord() {
        noRecord = true;
    }

    /** The device has not taken its position, and now never will. It keeps its place until later ones are fenced too. */
    void onPositionMissed(long requestId) {
        clearDoubtAtPosition();
        oldestUsefulId = requestId;
    }

    /** Gives up its position, with whatever doubt is left about it. */
    @SuppressWarnings("EnumOrdinal")
    void withdraw() {
        if ((doubts & AT_POSITION) != 0) {
            doubts = (doubts & ~AT_POSITION) | EARLIER_ATTEMPT;
        }
        phase = Phase.IDLE.ordinal();
        position = 0;
        executeId = 0;
        oldestUsefulId = Long.MAX_VALUE;
        firstQuestionId = Long.MAX_VALUE;
        lastRequestId = 0;
        questionDue = false;
    }

    void leaveConnection() {
        withdraw();
        noRecord = false;
        // Another host may run the key before the next connection.
        provedByDurableRecords = false;
    }

    void wantQuestion() {
        questionDue = true;
    }

    void wantCancel() {
        cancelWanted = true;
    }

    /** Later commands may now be sent before it is. */
    void passOver() {
        passedOver = true;
    }

    void inheritDoubt() {
        doubts |= OTHER_SUBMISSION;
    }

    /** The device rejected the attempt at the current position, or never took it and never will. */
    void clearDoubtAtPosition() {
        doubts &= ~AT_POSITION;
    }

    /** The device has no record of the key, and has forgotten nothing since the first attempt. */
    void proveNotRun(boolean byDurableRecords) {
        doubts = 0;
        provedByDurableRecords = byDurableRecords;
    }

    /**
     * Whether an answer with the command's tag is its own, and news. Request ids only grow, but a follower gets its tag
     * after it was sent, so others may have used that between its Execute and its first question.
     */
    boolean accepts(long requestId) {
        boolean isOwn = requestId == executeId || requestId >= firstQuestionId;
        return requestId >= oldestUsefulId && requestId <= lastRequestId && isOwn;
    }

    /** Whether nothing at all has happened to it, so that it can go as part of a run. */
    boolean isUntouched() {
        return (firstRequestId | lastRequestId | doubts) == 0 && !questionDue && !passedOver;
    }

    /** Whether the device owes it anything. */
    boolean isEngaged() {
        return phase() != Phase.IDLE;
    }

    /** Whether its latest request has had no answer. */
    boolean isAwaited() {
        return isEngaged() && phase() != Phase.RUNNING;
    }

    boolean isRunning() {
        return phase() == Phase.RUNNING || phase() == Phase.RUNNING_ASKED;
    }

    /** Whether it has no position, and waits to hear what the device knows of its key. */
    boolean isInquiring() {
        return position == 0 && !isRunning() && (isEngaged() || questionDue);
    }

    /** Whether its latest request was a question. */
    boolean wasQuestioned() {
        return lastRequestId != executeId;
    }

    boolean inDoubt() {
        return doubts != 0;
    }

    boolean hasInheritedDoubt() {
        return (doubts & OTHER_SUBMISSION) != 0;
    }

    /** Whether one of this submission's own attempts may have started. */
    boolean mayHaveStarted() {
        return (doubts & (AT_POSITION | EARLIER_ATTEMPT)) != 0;
    }

    /** Whether the device on this connection has said that it has no record of the key. */
    boolean hasNoRecord() {
        return noRecord;
    }

    /** Such a proof holds even if our own journal has a gap, for as long as no other host can have had the stream. */
    boolean isProvedByDurableRecords() {
        return provedByDurableRecords;
    }

    boolean wasEverSent() {
        return firstRequestId != 0;
    }

    boolean wasPassedOver() {
        return passedOver;
    }

    boolean isQuestionDue() {
        return questionDue;
    }

    boolean isCancelWanted() {
        return cancelWanted;
    }

    /** Its position under this connection's token, or 0 if it has none. */
    long position() {
        return position;
    }

    /** The request id of the Execute at that position, or 0. */
    long executeId() {
        return executeId;
    }

    long lastRequestId() {
        return lastRequestId;
    }

    long sentNs() {
        return sentNs;
    }

    /** Its first Execute, which has no journal record of its own, or 0. */
    long firstRequestId() {
        return firstRequestId;
    }

    long firstSentNs() {
        return firstSentNs;
    }

    int attempts() {
        return attempts;
    }
}
