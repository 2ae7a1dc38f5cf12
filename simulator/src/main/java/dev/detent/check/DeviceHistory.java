package dev.detent.check;

import dev.detent.api.StreamKind;
import dev.detent.handler.Records;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What one device truly did, as its handlers and its machine tell it. */
public final class DeviceHistory {
    final Records records;
    final int keysPerStream;

    /** Whether only its READ commands have a result. */
    final boolean onlyReadsHaveResults;

    final List<StreamHistory> streams = new ArrayList<>();
    private final History history;
    private final List<Moment> stops = new ArrayList<>();
    private final List<Moment> losses = new ArrayList<>();

    /** The atomic executions that make up the state, since it was last lost. */
    private final List<Execution> changes = new ArrayList<>();

    /** How many of those a later process has been seen to have. */
    private int surviving;

    private boolean stateIsKnown = true;

    /** What the state holds if none of the changes is in it. */
    private long firstState;

    private boolean stateWasLost;

    DeviceHistory(History history, Records records, int keysPerStream, boolean onlyReadsHaveResults) {
        this.history = history;
        this.records = records;
        this.onlyReadsHaveResults = onlyReadsHaveResults;
        this.keysPerStream = keysPerStream;
    }

    public StreamHistory newStream(String name, StreamKind kind, boolean holdsText) {
        StreamHistory stream = new StreamHistory(this, name, kind, holdsText);
        streams.add(stream);
        return stream;
    }

    /** A handler is called, and finds this number in the journaled state. */
    public Execution started(KeyHistory key, int variant, long state) {
        if (!stateIsKnown) {
            learnWhatSurvived(state);
        }
        Execution last = lastChange();
        if (state != (last == null ? firstState : last.number())) {
            throw new Violation(Promise.P3, key, "found a state that no atomic command had left");
        }
        Execution execution = new Execution(key, variant, history.now(), last);
        key.executions.add(execution);
        key.stream.executions.add(execution);
        return execution;
    }

    /** The handler acts, and will end with this status. */
    public void tookEffect(Execution execution, int status) {
        execution.fate = Execution.Fate.EFFECT;
        execution.status = status;
        if (execution.key.kind == OperationKind.ATOMIC) {
            changes.add(execution);
        }
    }

    /** The execution is over. If it did not report, it threw or was abandoned. */
    public void ended(Execution execution, boolean reported) {
        execution.ended = history.now();
        execution.reported = reported;
    }

    /** The device's process has ended. */
    public void stopped(boolean recordsLost) {
        stops.add(history.now());
        if (recordsLost) {
            lostRecords();
        } else {
            changes.subList(surviving, changes.size()).forEach(execution -> execution.fate = Execution.Fate.UNSEEN);
            stateIsKnown = false;
        }
    }

    /** Some or all of the records are gone, and the state with them. */
    public void lostRecords() {
        losses.add(history.now());
        changes.clear();
        surviving = 0;
        stateIsKnown = false;
        stateWasLost = true;
    }

    private void learnWhatSurvived(long state) {
        for (Execution execution : changes.subList(surviving, changes.size())) {
            execution.fate = execution.number() <= state ? Execution.Fate.EFFECT : Execution.Fate.UNDONE;
        }
        changes.removeIf(execution -> execution.fate == Execution.Fate.UNDONE);
        surviving = changes.size();
        firstState = stateWasLost ? state : firstState;
        stateWasLost = false;
        stateIsKnown = true;
    }

    private @Nullable Execution lastChange() {
        return changes.isEmpty() ? null : changes.get(changes.size() - 1);
    }

    boolean stoppedBetween(Moment first, Moment last) {
        return stops.stream().anyMatch(stop -> stop.isBetween(first, last));
    }

    boolean forgotSince(long sinceNs, Moment by) {
        return records == Records.NONE || losses.stream().anyMatch(loss -> loss.ns() >= sinceNs && loss.isBefore(by));
    }

    boolean forgotBetween(Moment first, Moment last) {
        return records == Records.NONE || losses.stream().anyMatch(loss -> loss.isBetween(first, last));
    }
}
