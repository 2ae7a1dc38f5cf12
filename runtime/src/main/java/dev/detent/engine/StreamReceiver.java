package dev.detent.engine;

import dev.detent.api.Outcome;
import dev.detent.api.Reason;
import dev.detent.ledger.Gaps;
import dev.detent.ledger.HostKey;
import dev.detent.monitor.TurnClock;
import dev.detent.protocol.Answer;
import dev.detent.protocol.DeviceProfile;
import dev.detent.protocol.Offer;
import dev.detent.run.RunReader;
import dev.detent.wire.Verdict;

/**
 * Takes the answers about one stream's commands, and works out what each proves. There are exactly three ways for doubt to be cleared,
 * and they are all here:
 *
 * <ol>
 *   <li>The device has no record of the key, and its memory is unbroken since the intent (R4).
 *   <li>The device rejected the attempt at the command's position.
 *   <li>The device never took that position, and has since answered a later request, which fences it (R2).
 * </ol>
 */
final class StreamReceiver {
    private static final RunReader NO_RESULTS = new RunReader();

    private final CommandQueue queue;
    private final IntentWriter intents;
    private final StreamSender sender;
    private final NumberSearch numberSearch;
    private final Terminals terminals;
    private final ProbeTimer probeTimer;
    private final StreamProgress progress;
    private final Connection connection;
    private final KeyTable keys;
    private final Gaps gaps;
    private final TurnClock clock;

    StreamReceiver(
            EngineContext context,
            KeyTable keys,
            CommandQueue queue,
            IntentWriter intents,
            StreamSender sender,
            NumberSearch numberSearch,
            Terminals terminals,
            ProbeTimer probeTimer,
            StreamProgress progress,
            Connection connection) {
        this.queue = queue;
        this.intents = intents;
        this.sender = sender;
        this.numberSearch = numberSearch;
        this.terminals = terminals;
        this.probeTimer = probeTimer;
        this.progress = progress;
        this.connection = connection;
        this.keys = keys;
        gaps = context.journal().gaps();
        clock = context.clock();
    }

    /** Takes a run of plain successes. The answer has what they share, and the first one's request id. */
    void onSuccesses(Answer answer, RunReader results) {
        long requestId = answer.requestId - 1;
        long sentNs = 0;
        int finished = 0;
        while (results.next()) {
            Command command = queue.findSentAs(++requestId);
            if (command == null || !command.delivery().accepts(requestId)) {
                progress.onUnawaited(true);
                continue;
            }
            sentNs = command.delivery().sentNs();
            command.concludeAsSuccess(results);
            int followers = terminals.executed(command, results);
            requestId += followers;
            finished += 1 + followers;
        }
        if (finished > 0) {
            answer.requestId = requestId;
            probeTimer.onRoundTrip(clock.nowNs() - sentNs);
            onFinished(finished);
            learnHowFarTheStreamGot(answer, onHeard(answer));
        }
    }

    /** Takes an answer that the command waits for. */
    void onAnswer(Command command, Answer answer) {
        boolean probeAnswered = onHeard(answer);
        if (answer.duplicate && isFirstTryOfItsKey(command)) {
            connection.onRecordOfOthers(command.hostStream());
        }
        switch (answer.verdict) {
            case DONE -> onDone(command, answer);
            case RUNNING -> onRunning(command, answer);
            case IN_DOUBT, CONFLICT, EXPIRED -> onLastWord(command, answer);
            default -> onNoRecord(command, answer);
        }
        learnHowFarTheStreamGot(answer, probeAnswered);
    }

    /** A crash loses the count of attempts, and a finding then clears the doubt that would show them. */
    private static boolean isFirstTryOfItsKey(Command command) {
        HostKey key = command.heldKey();
        return key != null
                && key.attempts() == 0
                && !key.overruled()
                && !command.delivery().hasInheritedDoubt();
    }

    /** Returns whether this answers a probe. */
    private boolean onHeard(Answer answer) {
        sender.onAnswer();
        boolean probeAnswered = probeTimer.onAnswer(answer.requestId);
        if (probeAnswered) {
            connection.onUnpromptedAnswered();
        }
        return probeAnswered;
    }

    private void onDone(Command command, Answer answer) {
        Delivery delivery = command.delivery();
        if (answer.repeated && delivery.wasQuestioned() && delivery.wasEverSent()) {
            // The first answer was lost, and fetching it again counts.
            command.countAttempts(1);
        } else if (!answer.repeated && delivery.position() != 0) {
            probeTimer.onRoundTrip(clock.nowNs() - delivery.sentNs());
        }
        command.conclude(Outcome.EXECUTED, Reason.COMPLETED, answer.status);
        command.result().set(answer.result);
        command.markDuplicate(answer.duplicate);
        terminals.executed(command, NO_RESULTS);
        onFinished(1);
    }

    private void onFinished(int commands) {
        terminals.finishSuccesses();
        connection.onFinished(commands);
        progress.onHandled();
    }

    private void onRunning(Command command, Answer answer) {
        command.delivery().onRunning(answer.requestId);
        if (answer.duplicate || !command.delivery().inDoubt()) {
            onRecordExists(command);
        }
    }

    private void onLastWord(Command command, Answer answer) {
        command.explain(answer.detail);
        Delivery delivery = command.delivery();
        boolean numberTaken = answer.verdict == Verdict.CONFLICT && command.hasTextKey();
        if ((answer.verdict == Verdict.EXPIRED || numberTaken) && !delivery.wasQuestioned()) {
            // It answers the Execute itself, which so was turned away.
            delivery.clearDoubtAtPosition();
        }
        if (command.heldKey() != null && !delivery.inDoubt() && onUnrunKeyRefused(command, answer.verdict)) {
            return;
        }
        if (numberTaken) {
            gaps.onUseByOthers(command.hostStream());
        }
        onRecordExists(command);
        terminals.rejected(command, Verdicts.reasonOf(answer), answer.status);
    }

    /** The device will not take a key that this journal has not run. Returns false if it may have run all the same. */
    private boolean onUnrunKeyRefused(Command command, Verdict verdict) {
        boolean passed = verdict == Verdict.EXPIRED;
        // A floor that none of this journal's keys can have raised is another journal's, which may have run this key.
        boolean passedByOwn = passed && keys.hasRunAbove(command.keyRecord());
        // A finding speaks for the key, and a device with a single record never takes that back.
        boolean usedUp = command.isOverruled() && (passed || (verdict == Verdict.IN_DOUBT && keepsOneKey()));
        if (!command.hasTextKey()) {
            boolean spent = (usedUp || (passedByOwn && command.wasUnrun())) && !terminals.gapMayHide(command);
            if (spent) {
                terminals.rejected(command, Reason.KEY_SPENT, 0);
            }
            return spent;
        }
        if (usedUp || (command.isOverruled() && verdict == Verdict.CONFLICT)) {
            // It is given a new number, as after any answer to the finding.
            command.delivery().onNoRecord();
            command.delivery().withdraw();
            queue.rewindCursor();
        } else if (passedByOwn) {
            terminals.rejected(command, Reason.OVERTAKEN, 0);
        } else if (verdict != Verdict.IN_DOUBT) {
            gaps.onUseByOthers(command.hostStream());
            terminals.rejected(command, Reason.JOURNAL_GAP, 0);
        } else {
            return false;
        }
        return true;
    }

    private boolean keepsOneKey() {
        DeviceProfile device = connection.profile();
        return device != null && device.keysPerStream() == 1;
    }

    /** The device knows of an attempt that we may not have known of. */
    private void onRecordExists(Command command) {
        command.delivery().inheritDoubt();
        Offer offer = connection.offer(command.definition());
        HostKey key = command.heldKey();
        if (key != null && !key.inDoubt() && offer != null) {
            intents.arm(command, offer.memoryId());
        }
    }

    private void onNoRecord(Command command, Answer answer) {
        Delivery delivery = command.delivery();
        Offer offer = connection.offer(command.definition());
        HostKey key = command.heldKey();
        delivery.onNoRecord();
        if (offer != null && key != null && command.once() && offer.remembers(key)) {
            delivery.proveNotRun(offer.durable());
        }
        if (answer.verdict == Verdict.RECORDS_FULL && command.hasTextKey() && isCrowdedOutByOthers(command)) {
            numberSearch.onNoRoomFor(command.keyLow());
        }
        if (answer.verdict != Verdict.NO_RECORD) {
            delivery.clearDoubtAtPosition();
            terminals.rejected(command, Verdicts.reasonOf(answer), answer.status);
        } else if (delivery.position() > answer.taken) {
            delivery.onPositionMissed(answer.requestId);
            sender.onPositionMissed();
        } else {
            delivery.withdraw();
            queue.rewindCursor();
        }
    }

    /** The lower keys that the device must keep would have left it room, and this journal has run no higher one. */
    private boolean isCrowdedOutByOthers(Command command) {
        DeviceProfile device = connection.profile();
        return device != null && !sender.crowdsWindow(command, device) && !keys.hasRunAbove(command.keyRecord());
    }

    private void learnHowFarTheStreamGot(Answer answer, boolean probeAnswered) {
        Command head = queue.head();
        if (head != null && (probeAnswered || lostItsAnswer(head.delivery(), answer))) {
            askAgainForLostAnswers(answer);
        }
        if (sender.hasLostPositions(answer)) {
            takeBackAfter(answer.taken);
        }
    }

    private void askAgainForLostAnswers(Answer later) {
        for (Command command = queue.head(); command != null; command = command.next()) {
            if (lostItsAnswer(command.delivery(), later)) {
                sender.askSoon(command);
            }
        }
    }

    /** A device answers in order, so an earlier request that should have had its answer by now has lost it. */
    private static boolean lostItsAnswer(Delivery delivery, Answer later) {
        return delivery.lastRequestId() < later.requestId
                && delivery.isAwaited()
                && !delivery.isQuestionDue()
                && delivery.position() <= (delivery.wasQuestioned() ? later.taken : later.answered);
    }

    /** Every Execute is fenced, so what the device has not taken by now can be given new positions. */
    private void takeBackAfter(long taken) {
        for (Command command = queue.head(); command != null; command = command.next()) {
            if (command.delivery().position() > taken) {
                command.delivery().clearDoubtAtPosition();
                command.delivery().withdraw();
            }
        }
        sender.rewindTo(taken);
    }
}
