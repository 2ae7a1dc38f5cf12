package dev.detent.engine;

import dev.detent.api.Reason;
import dev.detent.api.StreamKind;
import dev.detent.health.Counter;
import dev.detent.ledger.HostKey;
import dev.detent.ledger.HostStream;
import dev.detent.monitor.Counters;
import dev.detent.monitor.TurnClock;
import dev.detent.protocol.Answer;
import dev.detent.protocol.DeviceProfile;
import dev.detent.protocol.Offer;
import dev.detent.protocol.Request;
import dev.detent.wire.Question;
import org.jspecify.annotations.Nullable;

/**
 * Sends one stream's commands in order, and the questions about them. It owns the stream's positions. "Persist, then
 * send" is written here and nowhere else.
 */
final class StreamSender {
    private final HostStream stream;
    private final KeyTable keys;
    private final CommandQueue queue;
    private final IntentWriter intents;
    private final Terminals terminals;
    private final ProbeTimer probeTimer;
    private final NumberSearch numberSearch;
    private final @Nullable Recipe recipe;
    private final Connection connection;
    private final HaltLatch halt;
    private final HostJournal journal;
    private final CommandTable commands;
    private final TurnClock clock;
    private final Counters counters;
    private final int maxAttempts;
    private final boolean keepsOnlyLatest;
    private final long submissionBase;
    private final Request request;

    /** The last position given out on this connection, and the request that carried it. */
    private long lastPosition;

    private long lastExecuteId;

    /** The device missed a position. Nothing new is sent until it is known how far it got. */
    private boolean paused;

    /** Nothing is sent until a new connection has answered for what the last one left in doubt (R6). */
    private boolean settling;

    /** Whether this connection has answered for one of the stream's commands, and since the last probe. */
    private boolean answering;

    private boolean hasQuestionsDue;

    /** Commands that go again because one before them was lost share its attempt. */
    private boolean resending;

    StreamSender(
            EngineContext context,
            HostStream stream,
            KeyTable keys,
            CommandQueue queue,
            IntentWriter intents,
            Terminals terminals,
            ProbeTimer probeTimer,
            NumberSearch numberSearch,
            @Nullable Recipe recipe,
            Connection connection,
            HaltLatch halt) {
        this.stream = stream;
        this.keys = keys;
        this.queue = queue;
        this.intents = intents;
        this.terminals = terminals;
        this.probeTimer = probeTimer;
        this.numberSearch = numberSearch;
        this.recipe = recipe;
        this.connection = connection;
        this.halt = halt;
        journal = context.journal();
        commands = context.commands();
        clock = context.clock();
        counters = context.counters();
        maxAttempts = context.settings().attempts().tries();
        keepsOnlyLatest = stream.kind() == StreamKind.LATEST;
        submissionBase = context.instance() + ((long) stream.index() << 40);
        request = new Request(stream, Command.detached());
        request.replaces = keepsOnlyLatest;
    }

    boolean hasWork() {
        return queue.hasCursor() || hasQuestionsDue;
    }

    /** Sends what can go. Returns whether to try again on the next turn, even if nothing happens to the stream. */
    boolean send(DeviceProfile device) {
        if (hasQuestionsDue && !askWhatIsDue()) {
            return true;
        }
        settling = settling && isAnyInquiring();
        resending = false;
        Step step = settling ? Step.SLEEP : Step.NEXT;
        for (Command next = queue.cursor(); step == Step.NEXT && next != null; next = queue.cursor()) {
            step = advance(next, device);
        }
        return step == Step.RETRY;
    }

    private Step advance(Command command, DeviceProfile device) {
        Delivery delivery = command.delivery();
        if (delivery.position() != 0 || delivery.isRunning() || command.isJoiner()) {
            command.leaveRun();
            delivery.passOver();
            queue.moveCursorPast(command);
            return Step.NEXT;
        }
        if (delivery.isInquiring()) {
            return Step.SLEEP;
        }
        Offer offer = connection.offer(command.definition());
        if (offer == null) {
            return giveUp(command, Reason.UNKNOWN_OPERATION);
        }
        if (command.hasTextKey() && (command.awaitsNumber() || !numberSearch.permits(command, offer, device))) {
            return Step.SLEEP;
        }
        Reason veto = veto(command, offer, device);
        if (veto != null) {
            if (offer.once() && !command.once() && command.heldKey() != null && delivery.inDoubt()) {
                // Only now is it known not to be repeatable. As a ONCE key it is listed, and can be resolved.
                intents.arm(command, HostKey.UNRECORDED);
            }
            return giveUp(command, veto);
        }
        if (command.isOverruled() && !delivery.hasNoRecord()) {
            return ask(command) ? Step.SLEEP : Step.RETRY;
        }
        if (IntentWriter.needsArming(command, offer) && !arm(command, offer)) {
            return Step.SLEEP;
        }
        if (halt.isSignalling() && !command.isRead()) {
            return Step.SLEEP;
        }
        return journal.awaitFlush(command.intentSequence()) ? pace(command, offer, device) : Step.RETRY;
    }

    private Step giveUp(Command command, Reason veto) {
        Delivery delivery = command.delivery();
        if (command.once() && delivery.inDoubt() && !delivery.hasNoRecord()) {
            // It cannot go, but the device may know what became of an earlier attempt.
            askSoon(command);
            return askWhatIsDue() ? Step.SLEEP : Step.RETRY;
        }
        terminals.end(command, veto);
        return Step.NEXT;
    }

    /** Why the command must not be sent now or later, or null. */
    private @Nullable Reason veto(Command command, Offer offer, DeviceProfile device) {
        Delivery delivery = command.delivery();
        boolean once = command.once() || offer.once();
        if (once && command.heldKey() == null) {
            return Reason.KEY_REQUIRED;
        }
        if (once && delivery.inDoubt() && !(command.once() && offer.deduplicates(command.keyRecord()))) {
            return Reason.DEVICE_FORGOT;
        }
        if (command.forbidden() != null) {
            return command.forbidden();
        }
        if (once && mayLackKeysOfGap(command, offer, device)) {
            return Reason.JOURNAL_GAP;
        }
        if (command.intentSequence() != 0 && journal.hasFailed()) {
            return Reason.JOURNAL_FAILED;
        }
        if (command.payload().length() > device.maxPayload()) {
            return Reason.PAYLOAD_TOO_LARGE;
        }
        if (recipe != null && !recipe.mayRunOn(command, device.bootId())) {
            return Reason.PREDECESSOR_FAILED;
        }
        if (clock.nowNs() >= command.startByNs()) {
            return Reason.DEADLINE;
        }
        return delivery.wasEverSent() || delivery.wasPassedOver() ? vetoResend(command) : null;
    }

    /**
     * Durable records answer for a gap, and volatile ones until the device restarts. A device without records never
     * does, and no device does for a text key, which may have had another number.
     */
    private boolean mayLackKeysOfGap(Command command, Offer offer, DeviceProfile device) {
        if (offer.durable() || command.hasTextKey()) {
            return command.hasTextKey() && journal.gaps().in(stream);
        }
        return offer.memoryId() == HostKey.UNRECORDED
                ? journal.gaps().in(stream)
                : journal.gaps().outlastsBoot(stream, device.bootId());
    }

    private @Nullable Reason vetoResend(Command command) {
        if (terminals.hasEndedOneThatMayHaveStartedAfter(command)) {
            return Reason.OVERTAKEN;
        }
        for (Command later = command.next(); later != null; later = later.next()) {
            if (later.delivery().mayHaveStarted()) {
                return Reason.OVERTAKEN;
            }
        }
        if (clock.nowNs() + probeTimer.meanRoundTripNs() >= command.deadlineNs()) {
            return Reason.DEADLINE;
        }
        return !resending && command.delivery().attempts() >= maxAttempts ? Reason.ATTEMPTS_SPENT : null;
    }

    /** Returns false if it has to wait. */
    private boolean arm(Command command, Offer offer) {
        if (!connection.takesOneAtATime()) {
            intents.armFrom(command);
        } else if (queue.isHead(command)) {
            // Each is armed only as its turn comes, so that a crash leaves those behind it out of doubt.
            intents.arm(command, offer.memoryIdToArm());
        } else {
            return false;
        }
        return true;
    }

    /** Holds a command back while the device could only refuse it. */
    private Step pace(Command command, Offer offer, DeviceProfile device) {
        long position = lastPosition + 1;
        long base = keepsOnlyLatest ? position : lowestPosition(command, position);
        paused &= base < position;
        long places = device.queueDepth() - (position - base);
        if (paused || places <= 0) {
            return Step.SLEEP;
        }
        if (command.once()) {
            if (!journal.awaitFlush(keys.forgottenSequence())) {
                return Step.RETRY;
            }
            HostKey kept = keys.advanceKeepMark();
            // Waiting helps only if the lowest kept key does not itself wait for this command.
            if (crowdsWindow(command, device)
                    && (!kept.isLive() || commands.get(kept.speaker()).order() < command.order())) {
                journal.awaitFlush(kept.settledSequence());
                return Step.RETRY;
            }
        }
        int count = runLength(command, offer, device, (int) Math.min(places, Run.MAX_COMMANDS));
        return execute(command, count, offer, base) ? Step.NEXT : Step.RETRY;
    }

    private long lowestPosition(Command unsent, long ownPosition) {
        for (Command command = queue.head(); command != unsent && command != null; command = command.next()) {
            if (command.delivery().position() != 0) {
                return command.delivery().position();
            }
        }
        return ownPosition;
    }

    /** The host sends no further than half of the device's window beyond the keep mark (R8). */
    boolean crowdsWindow(Command command, DeviceProfile device) {
        return command.once() && keys.isAboveKeepMarkBy(command.keyRecord(), halfWindow(device));
    }

    /** A leader's followers may have any of the stream's keys. */
    private boolean mayCrowdWindow(Command leader, DeviceProfile device) {
        return leader.once() && keys.isAnyAboveKeepMarkBy(halfWindow(device));
    }

    private static int halfWindow(DeviceProfile device) {
        return Math.max(1, device.keysPerStream() / 2);
    }

    /** How many commands can go in one message. A later one joins only if all that let the first go holds for it too. */
    private int runLength(Command first, Offer offer, DeviceProfile device, int most) {
        // In a run the device computes the fingerprints, and it does not know a text key's id.
        boolean alone =
                keepsOnlyLatest || first.hasTextKey() || !first.delivery().isUntouched();
        if (first.span() > 1 && (alone || !fits(first, device, most, device.runBytes()))) {
            first.leaveRun();
        }
        long flushedSequence = journal.flushedSequence();
        int bytes = first.entryBytes();
        int count = first.span();
        for (Command next = alone ? null : first.afterRun(); next != null; next = next.afterRun()) {
            if (!next.continuesRunOf(first, count)
                    || !fits(next, device, most - count, device.runBytes() - bytes)
                    || !next.delivery().isUntouched()
                    || next.intentSequence() > flushedSequence
                    || next.forbidden() != null
                    || next.isRead() != first.isRead()
                    || next.isJoiner()
                    || next.isOverruled()
                    || IntentWriter.needsArming(next, offer)) {
                break;
            }
            bytes += next.entryBytes();
            count += next.span();
        }
        request.runBytes = bytes;
        return count;
    }

    /** Whether the device has room for a command and its followers. All else that holds for it holds for them. */
    private boolean fits(Command command, DeviceProfile device, int places, int bytes) {
        return command.span() <= places
                && command.entryBytes() <= bytes
                && command.longestPayload() <= device.maxPayload()
                && !(command.span() == 1 ? crowdsWindow(command, device) : mayCrowdWindow(command, device));
    }

    private boolean execute(Command first, int count, Offer offer, long base) {
        describe(first, offer, lastPosition + 1);
        request.basePosition = base;
        request.keepHigh = keys.keepHigh();
        request.keepLow = keys.keepLow();
        if (count > 1) {
            request.tag = Tags.ofRun(stream.index());
        }
        if (!connection.execute(request, count)) {
            return false;
        }
        boolean isResend = first.delivery().wasEverSent();
        boolean counts = !isResend || !resending;
        resending = isResend;
        if (isResend) {
            counters.increment(Counter.RESENDS);
            journalRetry(first, (short) 0);
        }
        long nowNs = clock.nowNs();
        Command command = first;
        for (int i = 0; ; command = command.following()) {
            command.onExecuteSent(request.id + i, request.position + i, nowNs, counts);
            i += command.span();
            if (i == count) {
                break;
            }
        }
        lastPosition += count;
        lastExecuteId = request.id + count - 1;
        queue.moveCursorPast(command);
        probeTimer.onRequest();
        return true;
    }

    private void describe(Command command, @Nullable Offer offer, long position) {
        request.command = command;
        request.submission = submissionBase + command.order();
        request.tag = command.index();
        request.opcode = offer == null ? Request.NO_OPCODE : offer.opcode();
        request.position = position;
    }

    // Questions.

    void askSoon(Command command) {
        command.delivery().wantQuestion();
        hasQuestionsDue = true;
    }

    private boolean askWhatIsDue() {
        boolean heldBack = false;
        for (Command command = queue.head(); command != null; command = command.next()) {
            Delivery delivery = command.delivery();
            if (delivery.isQuestionDue() && !answering && !delivery.isCancelWanted()) {
                heldBack = true;
            } else if (delivery.isQuestionDue() && !ask(command)) {
                return false;
            }
        }
        hasQuestionsDue = heldBack;
        if (heldBack) {
            // A device that is not answering gets only probes, which the question budget pays for.
            probeTimer.probeSoon();
        }
        return true;
    }

    /** Silence never resends a command. It sends one question, about the oldest that the device should answer for. */
    void probe() {
        Command oldest = queue.head();
        while (oldest != null
                && !oldest.delivery().isEngaged()
                && !oldest.delivery().isQuestionDue()) {
            oldest = oldest.next();
        }
        if (oldest == null) {
            probeTimer.stop();
            return;
        }
        if (connection.mayAskUnprompted() && ask(oldest)) {
            connection.onAskedUnprompted();
            answering = false;
            probeTimer.onProbeSent(request.id);
        }
        probeTimer.backOff();
    }

    private boolean ask(Command command) {
        Delivery delivery = command.delivery();
        Question question = Question.QUERY;
        if (command.isOverruled()) {
            question = Question.RESOLVE;
        } else if (delivery.isCancelWanted() && connection.canCancel()) {
            question = Question.CANCEL;
        }
        describe(command, connection.offer(command.definition()), delivery.position());
        if (!connection.ask(request, question)) {
            return false;
        }
        delivery.onQuestionSent(request.id);
        journalRetry(command, question.value());
        probeTimer.onRequest();
        return true;
    }

    private void journalRetry(Command command, short question) {
        HostKey key = command.heldKey();
        if (key != null && journal.hasRoom()) {
            long remainingNs = Math.max(1, command.deadlineNs() - clock.nowNs());
            journal.recorder().retried(stream, key, request.id, remainingNs, question);
        }
    }

    private boolean isAnyInquiring() {
        for (Command command = queue.head(); command != null; command = command.next()) {
            if (command.delivery().isInquiring()) {
                return true;
            }
        }
        return false;
    }

    // What answers and disconnects do to positions.

    void onAnswer() {
        answering = true;
    }

    void onPositionMissed() {
        paused = true;
    }

    /** Whether the answer shows positions that the device has not taken, and fences every Execute sent so far (R2). */
    boolean hasLostPositions(Answer answer) {
        return answer.taken < lastPosition && answer.requestId >= lastExecuteId;
    }

    /** Gives out the positions after this one again. */
    void rewindTo(long position) {
        lastPosition = position;
        paused = false;
        queue.rewindCursor();
    }

    /** Positions restart with the next token, and what is in doubt is asked about before anything is sent (R6). */
    void onDisconnected() {
        for (Command command = queue.head(); command != null; command = command.next()) {
            command.delivery().leaveConnection();
            if (command.once() && command.delivery().mayHaveStarted()) {
                askSoon(command);
                settling = true;
            }
        }
        answering = false;
        probeTimer.onDisconnected();
        numberSearch.onDisconnected();
        rewindTo(0);
    }
}
