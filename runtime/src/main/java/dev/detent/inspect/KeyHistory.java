package dev.detent.inspect;

import dev.detent.api.KeyKind;
import dev.detent.api.Outcome;
import dev.detent.log.Side;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What one journal shows of one key, step by step. */
abstract class KeyHistory {
    /** Of a longer history, the beginning and the end are kept. */
    private static final int MAX_EVENTS = 200;

    private static final int FIRST_EVENTS = 50;

    final Cursor cursor;
    final PayloadText text;

    private final Side side;
    private final KeyName name;
    private final List<Event> events = new ArrayList<>();
    private final Set<Fault> faults = EnumSet.noneOf(Fault.class);
    private @Nullable KeyOutcome outcome;
    private long fingerprint;
    private boolean unsettled;
    private long omitted;

    KeyHistory(Side side, KeyName name, Cursor cursor, PayloadText text) {
        this.side = side;
        this.name = name;
        this.cursor = cursor;
        this.text = text;
    }

    /** Copies from the ledger what will be needed after the key has left it. */
    abstract void takeState();

    /** Whether its stream's floor has passed it, so that it can no longer start. */
    abstract boolean isBelowFloor();

    final KeyName name() {
        return name;
    }

    final boolean isText() {
        return name.key().kind() == KeyKind.TEXT;
    }

    final List<Event> events() {
        return Collections.unmodifiableList(events);
    }

    final Set<Fault> faults() {
        return Collections.unmodifiableSet(faults);
    }

    /** It is known by the end of the replay, unless the journal has no record of the key. */
    final @Nullable KeyOutcome outcome() {
        return outcome;
    }

    /** The hash of its operation and payload, or 0 if that is not known. */
    final long fingerprint() {
        return fingerprint;
    }

    /** Whether it is live or in doubt, so that what happens to its device or process is part of its history. */
    final boolean isUnsettled() {
        return unsettled;
    }

    final void setState(long newFingerprint, boolean isUnsettled) {
        fingerprint = newFingerprint;
        unsettled = isUnsettled;
    }

    final void conclude(KeyOutcome last) {
        // A text key can come again once its index is lost, and what ran has still run.
        if (outcome == null || outcome.outcome() != Outcome.EXECUTED) {
            outcome = last;
        }
    }

    final void onCheckpoint(KeyOutcome state) {
        takeState();
        add(new Step.Restated(state.operation(), state.outcome(), state.reason(), false));
    }

    /** Something has happened to the key's device, or to the process that writes the journal. */
    void onIncident(Step step) {
        if (!unsettled) {
            return;
        }
        Event last = events.isEmpty() ? null : events.get(events.size() - 1);
        long times = last == null ? 0 : timesIn(last.step(), step);
        if (last == null || times == 0) {
            add(step);
        } else {
            Step all = new Step.Repeated(step, times + 1, cursor.time());
            events.set(events.size() - 1, new Event(side, last.time(), last.sequence(), all));
        }
    }

    private static long timesIn(Step earlier, Step step) {
        if (earlier instanceof Step.Repeated repeated) {
            return repeated.step().equals(step) ? repeated.times() : 0;
        }
        return earlier.equals(step) ? 1 : 0;
    }

    final void onGap(Step cause) {
        if (unsettled) {
            blame(Fault.JOURNAL_GAP);
            add(cause);
        }
    }

    final void onForgotten() {
        unsettled = false;
        add(isText() ? Step.Plain.LEFT_FOR_INDEX : Step.Plain.LEFT_WINDOW);
    }

    final void blame(Fault fault) {
        faults.add(fault);
    }

    /** Adds a step that happened at the cursor. */
    final Event add(Step step) {
        Event event = new Event(side, cursor.time(), cursor.sequence(), step);
        events.add(event);
        if (events.size() > MAX_EVENTS) {
            Event dropped = events.remove(FIRST_EVENTS);
            // The first time, the note also takes the place of a step.
            omitted += omitted == 0 ? 2 : 1;
            events.set(FIRST_EVENTS, new Event(side, dropped.time(), dropped.sequence(), new Step.Omitted(omitted)));
        }
        return event;
    }

    /** Adds a step that happened earlier. */
    final void insert(int index, Instant time, long sequence, Step step) {
        events.add(index, new Event(side, time, sequence, step));
    }
}
