package dev.detent.engine;

import dev.detent.api.KeyKind;
import dev.detent.api.Outcome;
import dev.detent.ledger.HostKey;
import dev.detent.ledger.HostStream;
import dev.detent.monitor.TurnClock;
import dev.detent.protocol.Answer;
import dev.detent.protocol.DeviceProfile;
import dev.detent.protocol.Offer;
import dev.detent.protocol.Request;
import dev.detent.wire.Question;
import dev.detent.wire.Verdict;
import org.jspecify.annotations.Nullable;

/**
 * Asks a device about the next numbers of a stream of text keys, on each connection and before any is sent. Numbers are
 * given out without gaps, so a device that knows one of them has had it from a journal that this one knows nothing of.
 * Any firmware that keeps records gives that away. The numbers then go on above the highest that can be found.
 *
 * <p>Another journal would have begun just above the last number that left a record. If this one has given out numbers
 * since, it first asks about the lowest of those.
 */
final class NumberSearch {
    /** A command that had no effect leaves no record, so one free number proves little. */
    private static final int FREE_IN_A_ROW = 16;

    private static final int FREE_IN_A_ROW_AFTER_A_GAP = 64;

    /** Once a full window has shown that higher numbers are in use. */
    private static final int FREE_IN_A_ROW_BELOW_OTHERS = 1024;

    /** Only keys of another kind can have put a device's floor this high. */
    private static final long HIGHEST_NUMBER = 1L << 61;

    private static final long NOT_ASKED = Long.MAX_VALUE;

    private final HostStream stream;
    private final HostJournal journal;
    private final TurnClock clock;
    private final Connection connection;
    private final ProbeTimer probeTimer;
    private final Timers.Timer timer;
    private final Command standIn = Command.detached();
    private final Request request;

    private boolean done;
    private boolean underWay;
    private long highestUsed;

    /** The own number to ask about, or 0 once the search has gone on to new ones. */
    private long ownNumber;

    private long lastOwnNumber;

    /** Doubles while numbers are in use, and then halves. */
    private long step;

    private boolean climbing;
    private boolean belowOthers;
    private int free;
    private long firstRequestId;
    private long dueNs;
    private int waits;

    NumberSearch(
            EngineContext context,
            HostStream stream,
            Connection connection,
            ProbeTimer probeTimer,
            Timers.Timer timer) {
        this.stream = stream;
        this.connection = connection;
        this.probeTimer = probeTimer;
        this.timer = timer;
        journal = context.journal();
        clock = context.clock();
        request = new Request(stream, standIn);
        request.tag = Tags.ofNumberSearch(stream.index());
    }

    /** Whether a text key may go to this operation. If not, the search is under way, and its end is an answer. */
    boolean permits(Command command, Offer offer, DeviceProfile device) {
        boolean leavesRecord = (command.once() || offer.once())
                && offer.memoryId() != HostKey.UNRECORDED
                && device.keysPerStream() != Integer.MAX_VALUE;
        if (!leavesRecord || (done && !stream.isBehind())) {
            return true;
        }
        if (!underWay) {
            underWay = true;
            done = false;
            request.opcode = offer.opcode();
            highestUsed = stream.lastNumber();
            step = 1;
            climbing = true;
            free = 0;
            ownNumber = firstWithoutRecord();
            lastOwnNumber = Math.min(highestUsed, ownNumber + FREE_IN_A_ROW - 1);
            askAboutNext();
        } else {
            timer.fireBy(dueNs);
        }
        return false;
    }

    /** The lowest of the latest numbers that have all left no record on the device, or 0. */
    private long firstWithoutRecord() {
        long first = 0;
        for (long number = stream.lastNumber(); leftNoRecord(stream.keys().find(0, number)); number--) {
            first = number;
        }
        return first;
    }

    private static boolean leftNoRecord(@Nullable HostKey key) {
        return key != null && !(key.once() && (key.inDoubt() || key.overruled() || key.outcome() == Outcome.EXECUTED));
    }

    private void askAboutNext() {
        HostKey own = ownNumber == 0 ? null : stream.keys().find(0, ownNumber);
        if (own == null) {
            ownNumber = 0;
            standIn.standFor(highestUsed + step + free);
        } else {
            // With its fingerprint, because a power cut can bring back the record of a command that was rejected.
            standIn.standFor(KeyKind.NUMBER, own);
        }
        firstRequestId = NOT_ASKED;
        waits = 0;
        ask();
    }

    private void ask() {
        if ((waits == 0 || connection.mayAskUnprompted()) && connection.ask(request, Question.QUERY)) {
            firstRequestId = Math.min(firstRequestId, request.id);
            if (waits > 0) {
                connection.onAskedUnprompted();
            }
        }
        dueNs = clock.nowNs() + probeTimer.waitNs(waits);
        waits = Math.min(waits + 1, Long.SIZE);
        timer.fireBy(dueNs);
    }

    /** Asks again if the answer is overdue, and returns when to be called next. */
    long onTime() {
        if (underWay && clock.nowNs() >= dueNs) {
            ask();
        }
        return underWay ? dueNs : TurnClock.NEVER;
    }

    boolean awaits(Answer answer) {
        return underWay && answer.requestId >= firstRequestId && answer.requestId <= request.id;
    }

    /** Takes an answer that it {@link #awaits}. */
    void onAnswer(Answer answer) {
        if (waits > 1) {
            connection.onUnpromptedAnswered();
        }
        if (ownNumber != 0) {
            onOwnNumberAnswered(answer.verdict);
            return;
        }
        switch (answer.verdict) {
            case DONE, RUNNING, IN_DOUBT, CONFLICT, EXPIRED -> onUsed(standIn.keyLow());
            default -> onFree();
        }
        boolean afterGap = belowOthers || stream.isBehind() || highestUsed > stream.lastNumber();
        int enough = belowOthers ? FREE_IN_A_ROW_BELOW_OTHERS : afterGap ? FREE_IN_A_ROW_AFTER_A_GAP : FREE_IN_A_ROW;
        if (free < enough && highestUsed < HIGHEST_NUMBER) {
            askAboutNext();
            return;
        }
        // If they are higher still, the next search starts where this one ends.
        highestUsed += belowOthers ? free : 0;
        belowOthers = false;
        underWay = false;
        done = true;
        if (afterGap) {
            journal.recorder().textStream(stream, highestUsed, false);
        }
    }

    private void onOwnNumberAnswered(Verdict verdict) {
        boolean used = verdict == Verdict.CONFLICT || verdict == Verdict.EXPIRED;
        if (used) {
            onUseByOthers();
            // Skipping a number keeps the next search from finding the same use again.
            highestUsed = stream.lastNumber() + 1;
        }
        ownNumber = used || ownNumber == lastOwnNumber ? 0 : ownNumber + 1;
        askAboutNext();
    }

    /** The device had no room for this number, because its window is full of another journal's higher ones. */
    void onNoRoomFor(long number) {
        if (number > highestUsed) {
            belowOthers = true;
            done = false;
        }
    }

    private void onUsed(long number) {
        belowOthers = false;
        onUseByOthers();
        highestUsed = number;
        climbing |= step == 1;
        step = climbing ? 2 * step : step / 2;
        free = 0;
    }

    /** A known gap explains it, but only a device that names other journals can rule out one that came after the gap. */
    private void onUseByOthers() {
        if (stream.isBehind()) {
            connection.onRecordOfOthers(stream);
        } else {
            journal.gaps().onUseByOthers(stream);
        }
    }

    private void onFree() {
        climbing = false;
        free += step == 1 ? 1 : 0;
        step = Math.max(1, step / 2);
    }

    /** Another host may use the stream before the next connection. */
    void onDisconnected() {
        underWay = false;
        done = false;
    }
}
