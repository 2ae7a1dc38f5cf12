package dev.detent.engine;

import dev.detent.api.Outcome;
import dev.detent.api.Reason;
import dev.detent.ledger.HostKey;
import dev.detent.ledger.HostStream;
import dev.detent.monitor.TurnClock;
import dev.detent.protocol.Answer;
import dev.detent.protocol.Offer;
import dev.detent.protocol.Request;
import dev.detent.wire.Question;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Settles one stream's unknowns in the background (P4): one question at a time, in passes from the lowest key up. */
final class Reconciler {
    private static final long NOT_ASKED = Long.MAX_VALUE;

    private final EngineContext context;
    private final TurnClock clock;
    private final HostStream stream;
    private final KeyTable keys;
    private final ProbeTimer probeTimer;
    private final StreamProgress progress;
    private final Connection connection;
    private final Timers.Timer timer;
    private final Command standIn = Command.detached();
    private final Request request;

    /** The key being asked about. It is null between passes. */
    private @Nullable HostKey subject;

    private long subjectHigh;
    private long subjectLow;
    private long subjectVersion;
    private boolean anotherPass;

    /** Includes keys on which the device has had its last word, because a probe may do better after a restart. */
    private boolean thorough;

    private long firstRequestId = NOT_ASKED;
    private long dueNs;
    private long lookedNs;
    private int waits;

    Reconciler(
            EngineContext context,
            HostStream stream,
            KeyTable keys,
            ProbeTimer probeTimer,
            StreamProgress progress,
            Connection connection,
            Timers.Timer timer) {
        this.context = context;
        this.stream = stream;
        this.keys = keys;
        this.probeTimer = probeTimer;
        this.progress = progress;
        this.connection = connection;
        this.timer = timer;
        clock = context.clock();
        request = new Request(stream, standIn);
        request.tag = Tags.ofBackgroundQuestion(stream.index());
    }

    boolean hasWork() {
        return subject != null || anotherPass;
    }

    void onDoubt() {
        if (!hasWork()) {
            waits = 0;
            wakeAt(clock.nowNs());
        }
        anotherPass = true;
    }

    void askAboutEverything() {
        thorough = true;
        waits = 0;
        startPass();
        if (subject != null) {
            wakeAt(clock.nowNs());
        }
    }

    /** Does what is due on a connection that is up, and returns when to be called again. */
    long onTime() {
        long nowNs = clock.nowNs();
        if (!hasWork()) {
            return TurnClock.NEVER;
        }
        if (nowNs < dueNs) {
            return dueNs;
        }
        skipSubjectIfOvertaken();
        if (subject == null && anotherPass) {
            startPass();
        }
        HostKey key = subject;
        if (key == null) {
            return TurnClock.NEVER;
        }
        boolean allowed = connection.mayAskUnprompted();
        if (allowed) {
            ask(key);
        }
        dueNs = nowNs + context.jitter(probeTimer.waitNs(waits));
        if (!allowed && firstRequestId == NOT_ASKED) {
            // The device has been asked nothing, so this wait must not count against it.
            return dueNs;
        }
        if (waits > 0) {
            // Only a wait in vain counts: recovery must not cut short a pass that the device is answering.
            progress.onStillWaiting(nowNs - lookedNs);
        }
        lookedNs = nowNs;
        waits = Math.min(waits + 1, Long.SIZE);
        return dueNs;
    }

    private void ask(HostKey key) {
        standIn.standFor(stream.keyKind(), key);
        Offer offer = offerFor(key);
        request.opcode = offer == null ? Request.NO_OPCODE : offer.opcode();
        if (connection.ask(request, Question.QUERY)) {
            connection.onAskedUnprompted();
            firstRequestId = Math.min(firstRequestId, request.id);
        }
    }

    boolean awaits(Answer answer) {
        skipSubjectIfOvertaken();
        return subject != null && answer.requestId >= firstRequestId && answer.requestId <= request.id;
    }

    /** Takes an answer that it {@link #awaits}. */
    void onAnswer(Answer answer) {
        HostKey key = Objects.requireNonNull(subject);
        connection.onUnpromptedAnswered();
        Reason reason = Verdicts.reasonOf(answer.verdict);
        switch (answer.verdict) {
            case DONE -> resolve(key, Outcome.EXECUTED, reason, answer);
            case RUNNING -> anotherPass = true;
            case IN_DOUBT, CONFLICT, EXPIRED -> {
                if (reason == Reason.KEY_CONFLICT && stream.holdsText()) {
                    context.journal().gaps().onUseByOthers(stream);
                }
                giveUp(key, reason, answer);
            }
            default -> {
                Offer offer = offerFor(key);
                if (offer == null || !offer.deduplicates(key)) {
                    giveUp(key, Reason.DEVICE_FORGOT, answer);
                } else if (!offer.remembers(key)) {
                    // This proves nothing, but submitting the key again can still settle it, so no operator is called.
                    waits = 0;
                } else if ((!offer.durable() || stream.holdsText())
                        && context.journal().gaps().in(stream)) {
                    // Our own attempts did not run, but one that the journal lacks may have, on an earlier boot or
                    // under another number.
                    resolve(key, Outcome.UNKNOWN, Reason.JOURNAL_GAP, answer);
                } else {
                    resolve(key, Outcome.NOT_EXECUTED, reason, answer);
                }
            }
        }
        moveOn();
    }

    private @Nullable Offer offerFor(HostKey key) {
        return connection.offer(context.journal().ledger().operations().get(key.operation()));
    }

    private void giveUp(HostKey key, Reason reason, Answer answer) {
        if (key.resolvable()) {
            resolve(key, Outcome.UNKNOWN, reason, answer);
        }
        waits = 0;
    }

    private void resolve(HostKey key, Outcome outcome, Reason reason, Answer answer) {
        keys.resolve(key, outcome, reason, answer.status, answer.result);
        if (outcome == Outcome.EXECUTED) {
            progress.onHandled();
        }
        waits = 0;
    }

    /** After a new submission or a finding, an answer to an older question would prove nothing (R4). */
    private void skipSubjectIfOvertaken() {
        if (subject != null && subject.version() != subjectVersion) {
            moveOn();
        }
    }

    private void startPass() {
        anotherPass = false;
        pickFrom(0);
    }

    private void moveOn() {
        pickFrom(keys.rankAbove(subjectHigh, subjectLow));
        wakeAt(clock.nowNs() + (subject != null ? 0 : probeTimer.waitNs(waits)));
    }

    private void pickFrom(int rank) {
        subject = null;
        firstRequestId = NOT_ASKED;
        for (int i = rank; i < keys.size() && subject == null; i++) {
            HostKey key = keys.at(i);
            if (key.listed() && !key.isLive() && (thorough || key.resolvable())) {
                subject = key;
                subjectHigh = key.high();
                subjectLow = key.low();
                subjectVersion = key.version();
            }
        }
        thorough &= subject != null;
    }

    private void wakeAt(long timeNs) {
        dueNs = timeNs;
        timer.fireBy(timeNs);
    }
}
