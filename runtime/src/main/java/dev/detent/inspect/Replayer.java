package dev.detent.inspect;

import dev.detent.api.Key;
import dev.detent.api.Outcome;
import dev.detent.api.Reason;
import dev.detent.inspect.KeyOutcome.Label;
import dev.detent.inspect.Refusals.Refusal;
import dev.detent.inspect.Summary.Incident;
import dev.detent.ledger.BaseLedger;
import dev.detent.ledger.HostKey;
import dev.detent.log.Damage;
import dev.detent.log.Ending;
import dev.detent.log.Findings;
import dev.detent.log.HistoryHandler;
import dev.detent.record.ForgotDecoder;
import dev.detent.record.HaltedDecoder;
import dev.detent.record.MessageHeaderDecoder;
import dev.detent.record.OpenedDecoder;
import dev.detent.record.Switch;
import dev.detent.wal.StoreReader;
import dev.detent.window.KeyWindow;
import dev.detent.window.KeyedRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/**
 * One pass over a journal. The ledger applies the records, as in crash recovery, and so decides each key's state. This
 * adds what the ledger has no use for: when things happened, what left the window, and what may have been lost.
 */
abstract class Replayer implements HistoryHandler {
    final Cursor cursor;
    final WatchedKeys watched;
    final SummaryBuilder summary = new SummaryBuilder();

    private final StoreReader journal;
    private final BaseLedger ledger;
    private final Consumer<Damage> damageListener;
    private final MessageHeaderDecoder header = new MessageHeaderDecoder();
    private final List<ReplayedStream> streams = new ArrayList<>();
    private final Refusals.Room refusalRoom = new Refusals.Room();
    private Consumer<KeyOutcome> finalOutcomes;
    private @Nullable Consumer<KeyOutcome> follower;

    /** The consumer takes each key as it leaves the window, after which nothing can change its outcome. */
    Replayer(
            StoreReader journal,
            BaseLedger ledger,
            WatchedKeys watched,
            Consumer<KeyOutcome> finalOutcomes,
            Consumer<Damage> damageListener) {
        this.journal = journal;
        this.ledger = ledger;
        this.watched = watched;
        this.finalOutcomes = finalOutcomes;
        this.damageListener = damageListener;
        cursor = new Cursor(ledger);
    }

    /** Takes a record that comes after the checkpoint, and {@linkplain #apply applies} it. */
    abstract void onHistoryRecord(MessageHeaderDecoder record, int length);

    /** Returns null if the ledger has no such stream. */
    abstract @Nullable ReplayedStream newStream(int index);

    abstract String deviceName(int index);

    /** The outcome of a key that the ledger holds, as of the cursor. */
    abstract KeyOutcome describe(ReplayedStream stream, KeyedRecord key);

    /** Gives the ledger whatever has been kept from it so far. */
    void catchUpLedger() {}

    Optional<DirectBuffer> deviceState() {
        return Optional.empty();
    }

    final StoreReader journal() {
        return journal;
    }

    final Cursor cursor() {
        return cursor;
    }

    @Override
    public final void onBatch(long sequence, long utcNs) {
        cursor.moveTo(sequence, utcNs);
        if (cursor.isInHistory()) {
            summary.moveTo(utcNs);
        }
    }

    @Override
    public final void onHistory() {
        cursor.passCheckpoint();
        for (ReplayedStream stream : streams()) {
            KeyWindow<?> keys = stream.keys();
            for (int i = 0; i < keys.size(); i++) {
                KeyedRecord key = keys.at(i);
                cursor.stamp(key);
                KeyHistory history = stream.history(key.high(), key.low());
                if (history != null) {
                    history.onCheckpoint(describe(stream, key));
                }
            }
        }
    }

    @Override
    public final void onDamage(Damage place) {
        catchUpLedger();
        ledger.expectGaps();
        cursor.passGap();
        if (summary.addDamage(place)) {
            damageListener.accept(place);
        }
        Step gap = new Step.Gap(place.toString());
        watched.histories().forEach(history -> history.onGap(gap));
    }

    @Override
    public final void onRecord(DirectBuffer buffer, int offset, int length) {
        header.wrap(buffer, offset);
        if (cursor.isInHistory()) {
            onHistoryRecord(header, length);
        } else {
            apply(header, length);
        }
    }

    /** Takes the rare records that hosts and devices have in common, and returns false for any other. */
    final boolean onCommonRecord(MessageHeaderDecoder record, int length) {
        switch (record.templateId()) {
            case OpenedDecoder.TEMPLATE_ID -> onOpened(record, length);
            case HaltedDecoder.TEMPLATE_ID -> onHalted(record, length);
            default -> {
                return false;
            }
        }
        return true;
    }

    /** Gives a record to the ledger. If the ledger cannot apply it, reports that as damage and returns false. */
    final boolean apply(MessageHeaderDecoder record, int length) {
        try {
            ledger.onRecord(record.buffer(), record.offset(), length);
            return true;
        } catch (IllegalStateException | IllegalArgumentException e) {
            onDamage(
                    new Damage("batch " + cursor.sequence(), 0, "a record cannot be applied (" + e.getMessage() + ")"));
            return false;
        }
    }

    private void onHalted(MessageHeaderDecoder record, int length) {
        if (apply(record, length)) {
            int at = record.offset() + MessageHeaderDecoder.ENCODED_LENGTH;
            HaltedDecoder halted =
                    new HaltedDecoder().wrap(record.buffer(), at, record.blockLength(), record.version());
            onIncident(
                    deviceName(halted.device()), halted.latch() == Switch.ON ? Step.Plain.HALTED : Step.Plain.RESUMED);
        }
    }

    private void onOpened(MessageHeaderDecoder record, int length) {
        long formerEpoch = ledger.epoch();
        long formerInstance = ledger.instance();
        if (!apply(record, length)) {
            return;
        }
        if (formerEpoch != 0 && formerEpoch != ledger.epoch()) {
            onGap(Step.Plain.NEW_EPOCH);
        }
        cursor.passStart();
        Step started = new Step.Started(ledger.instance());
        summary.addIncident(new Incident(cursor.time(), cursor.sequence(), "", started));
        watched.onEnded(formerInstance);
        watched.histories().forEach(history -> history.onIncident(started));
    }

    /** A record says that others before it may be missing. */
    final void onGap(Step cause) {
        cursor.passGap();
        summary.markGap();
        summary.addIncident(new Incident(cursor.time(), cursor.sequence(), "", cause));
        watched.histories().forEach(history -> history.onGap(cause));
    }

    final void onIncident(String device, Step step) {
        summary.addIncident(new Incident(cursor.time(), cursor.sequence(), device, step));
        watched.historiesOn(device).forEach(history -> history.onIncident(step));
    }

    // Keys that leave the window.

    /** Takes the keys that the ledger will drop when it applies this record. */
    final void takeLeavingKeys(ReplayedStream stream, ForgotDecoder record) {
        KeyWindow<?> keys = stream.keys();
        int end = keys.rankAbove(record.lastHigh(), record.lastLow());
        for (int i = keys.rank(record.firstHigh(), record.firstLow()); i < end; i++) {
            onLeaving(stream, keys.at(i));
        }
    }

    private void onLeaving(ReplayedStream stream, KeyedRecord key) {
        if (!stream.holdsText()) {
            finish(stream, describe(stream, key));
        } else if (ReplayedStream.textOf(key) != null) {
            onTextLeaving(stream, (HostKey) key);
        }
        KeyHistory history = stream.history(key.high(), key.low());
        if (history != null) {
            history.onForgotten();
        }
    }

    /** Unlike any other, a text key that has not run can come back, so its outcome is not final yet. */
    private void onTextLeaving(ReplayedStream stream, HostKey record) {
        KeyOutcome key = describe(stream, record);
        if (key.outcome() == Outcome.EXECUTED) {
            finish(stream, key);
            return;
        }
        Refusal unrun = stream.refusals().findOrAdd(key.key(), stream.history(key.key()) != null);
        if (unrun != null) {
            unrun.stamp(record.era(), cursor.timeOf(record));
            unrun.set(key.recorded(), record.reason(), record.operation(), record.status(), record.attempts());
        }
    }

    /** At or below the floor, a key that was refused can never run. */
    final void finishRefusalsBelowFloor(ReplayedStream stream) {
        KeyWindow<Refusal> refused = stream.refusals().numbered();
        while (refused.size() > 0
                && stream.keys()
                        .isAtOrBelowFloor(refused.at(0).high(), refused.at(0).low())) {
            Refusal lowest = refused.at(0);
            finish(stream, lowest.describe(stream.label(), cursor));
            stream.refusals().remove(lowest.high(), lowest.low());
        }
    }

    private void finish(ReplayedStream stream, KeyOutcome key) {
        stream.counts().add(key);
        finalOutcomes.accept(key);
    }

    final Consumer<KeyOutcome> finalOutcomes() {
        return finalOutcomes;
    }

    // Keys that never enter it.

    final void refuse(
            ReplayedStream stream, long high, long low, Outcome outcome, Reason reason, int operation, int status) {
        Refusal refusal = stream.refusals().findOrAdd(high, low, stream.history(high, low) != null);
        note(refusal, stream.label(), outcome, reason, operation, status);
    }

    final void refuse(ReplayedStream stream, Key text, Outcome outcome, Reason reason, int operation, int status) {
        Refusal refusal = stream.refusals().findOrAdd(text, stream.history(text) != null);
        note(refusal, stream.label(text), outcome, reason, operation, status);
    }

    private void note(
            @Nullable Refusal refusal, Label label, Outcome outcome, Reason reason, int operation, int status) {
        if (refusal != null) {
            cursor.stamp(refusal);
            refusal.set(outcome, reason, operation, status, 0);
            if (follower != null) {
                follower.accept(refusal.describe(label, cursor));
            }
        }
    }

    // The end of the pass.

    /** Takes what the journal's reader found, or null if it was stopped before the journal's end. */
    final void stop(@Nullable Findings findings) {
        catchUpLedger();
        if (findings == null) {
            return;
        }
        if (ledger.epoch() != 0 && journal.epoch() != 0 && ledger.epoch() != journal.epoch()) {
            // It has been repaired or adopted, and not opened since.
            summary.markGap();
            cursor.stopAt(Ending.UNCERTAIN);
        } else {
            cursor.stopAt(journal.ending(findings));
        }
    }

    /** Hands over the keys that could still change when the pass stopped. */
    final void forEachRemaining(Consumer<KeyOutcome> action) {
        for (ReplayedStream stream : streams()) {
            KeyWindow<?> keys = stream.keys();
            for (int i = 0; i < keys.size(); i++) {
                if (!stream.holdsText() || ReplayedStream.textOf(keys.at(i)) != null) {
                    action.accept(describe(stream, keys.at(i)));
                }
            }
            KeyWindow<Refusal> refused = stream.refusals().numbered();
            for (int i = 0; i < refused.size(); i++) {
                action.accept(refused.at(i).describe(stream.label(), cursor));
            }
            stream.refusals().forEachText((text, unrun) -> action.accept(unrun.describe(stream.label(text), cursor)));
        }
    }

    /** Counts and hands over a key that was still there at the end. */
    final void finish(KeyOutcome key) {
        summary.of(key.device(), key.stream()).add(key);
        finalOutcomes.accept(key);
    }

    final Summary summarize() {
        return summary.build(journal.side(), cursor, refusalRoom.denied(), deviceState());
    }

    /** From now on, each outcome is handed over as it is recorded, and not when its key leaves the window. */
    final void beginFollowing() {
        follower = finalOutcomes;
        finalOutcomes = key -> {};
        cursor.stopAt(null);
    }

    final boolean isFollowing() {
        return follower != null;
    }

    /** The ledger has just been given an outcome for this key. */
    final void onOutcome(ReplayedStream stream, long high, long low) {
        stream.refusals().remove(high, low);
        KeyedRecord key = follower == null ? null : stream.keys().find(high, low);
        if (follower != null && key != null) {
            follower.accept(describe(stream, key));
        }
    }

    // Streams.

    /** Returns null only after damage, for a stream that no record has named. */
    final @Nullable ReplayedStream stream(int index) {
        return index < streams.size() || index < streams().size() ? streams.get(index) : null;
    }

    /** First takes up the streams that the ledger has been told of since the last call. */
    private List<ReplayedStream> streams() {
        for (ReplayedStream next = newStream(streams.size()); next != null; next = newStream(streams.size())) {
            streams.add(next);
        }
        return streams;
    }

    final ReplayedStream streamOf(int index, Label label, Supplier<KeyWindow<?>> keys, BooleanSupplier holdsText) {
        return new ReplayedStream(
                index, label, keys, holdsText, summary.of(label.device(), label.stream()), new Refusals(refusalRoom));
    }

    final void watch(ReplayedStream stream, KeyHistory history) {
        stream.watch(history);
        watched.add(history);
    }
}
