package dev.detent.inspect;

import dev.detent.api.NextStep;
import dev.detent.api.Outcome;
import dev.detent.api.Reason;
import dev.detent.inspect.Story.Contradiction;
import dev.detent.inspect.Story.Doubt;
import dev.detent.inspect.Story.Fact;
import dev.detent.log.Ending;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Draws the conclusions of one key's story: first from its own journal, and then from its device's. */
final class StoryBuilder {
    private final List<Fact> proved = new ArrayList<>();
    private final List<Doubt> open = new ArrayList<>();
    private final List<Contradiction> contradictions = new ArrayList<>();
    private final Set<Fault> faults = EnumSet.noneOf(Fault.class);
    private final List<KeyOutcome> namesakes;
    private final KeyHistory history;

    /** Where the replay of the key's own journal stopped. */
    private final Cursor end;

    /** Null if the journal never saw the key. */
    private final @Nullable KeyOutcome own;

    private List<Event> events;
    private Outcome outcome;
    private @Nullable KeyOutcome onDevice;

    private StoryBuilder(Replayer replay, KeyHistory history) {
        this.history = history;
        end = replay.cursor();
        namesakes = new ArrayList<>(replay.watched.namesakesOf(history.name()));
        events = history.events();
        faults.addAll(history.faults());
        own = history.outcome() == null && history.isBelowFloor()
                ? KeyOutcome.unrecorded(history.name(), Outcome.UNKNOWN, Reason.KEY_EXPIRED, end.firstUtcNs())
                : history.outcome();
        outcome = own == null ? Outcome.UNKNOWN : own.outcome();
    }

    /** Takes replays that have stopped. The second is that of a device's journal, if one was given. */
    static Story of(KeyHistory history, Replayer replay, @Nullable Replayer device) {
        StoryBuilder story = new StoryBuilder(replay, history);
        KeyOutcome recorded = history.outcome();
        if (recorded == null) {
            story.weighAbsence();
        } else {
            story.weigh(recorded);
        }
        if (device != null && history instanceof HostKeyHistory host) {
            host.nameOnDevice().ifPresent(name -> story.crossCheck(host, device, name));
        }
        return story.build();
    }

    private Story build() {
        return new Story(
                // A UUID may have been asked for in the other letter case.
                own == null ? history.name() : own.name(),
                history instanceof HostKeyHistory host ? host.stream().device().address() : "",
                Optional.ofNullable(end.ending()),
                outcome,
                Optional.ofNullable(own),
                Optional.ofNullable(onDevice),
                List.copyOf(namesakes),
                List.copyOf(events),
                List.copyOf(faults),
                List.copyOf(proved),
                List.copyOf(open),
                List.copyOf(contradictions),
                nextStep());
    }

    private NextStep nextStep() {
        if (!contradictions.isEmpty()) {
            return NextStep.CHECK_RECORDS;
        }
        if (history instanceof HostKeyHistory host) {
            return Advice.of(host, end, outcome, namesakes);
        }
        return outcome == Outcome.UNKNOWN ? NextStep.CHECK_RECORDS : NextStep.NOTHING;
    }

    // What the key's own journal proves.

    private void weighAbsence() {
        if (own != null) {
            proved.add(Fact.BELOW_FLOOR);
            open.add(Doubt.NO_RECORD_RETAINED);
        } else if (history.isText() && end.ending() == null && end.firstSequence() > 0) {
            open.add(Doubt.NO_RECORD_RETAINED);
        } else if (faults.contains(Fault.JOURNAL_GAP) || end.mayLackRecords()) {
            faults.add(Fault.JOURNAL_GAP);
            open.add(Doubt.RECORDS_MISSING);
        } else if (history instanceof HostKeyHistory) {
            proved.add(Fact.UNSEEN_BY_HOST);
            open.add(Doubt.OTHER_HOST_OR_REFUSED);
        } else {
            proved.add(Fact.UNSEEN_BY_DEVICE);
            open.add(Doubt.ON_ITS_WAY_OR_UNRECORDED);
        }
    }

    private void weigh(KeyOutcome key) {
        boolean byFinding = key.reason() == Reason.OPERATOR;
        switch (key.outcome()) {
            case EXECUTED -> proved.add(byFinding ? Fact.RAN_BY_FINDING : Fact.RAN);
            case NOT_EXECUTED -> proved.add(byFinding ? Fact.NOT_RUN_BY_FINDING : Fact.NOT_RUN);
            case UNKNOWN -> weighDoubt(key);
        }
        if (history instanceof HostKeyHistory host && host.isLive()) {
            if (end.isWriterGone()) {
                faults.add(Fault.HOST_STOPPED);
            }
            if (key.outcome() == Outcome.UNKNOWN) {
                open.add(Doubt.FIRST_REQUEST_UNRECORDED);
            }
        } else if (key.undelivered() && end.ending() != null && end.ending() != Ending.RUNNING) {
            faults.add(Fault.NOT_DELIVERED);
        }
    }

    private void weighDoubt(KeyOutcome key) {
        if (key.recorded() == Outcome.NOT_EXECUTED) {
            faults.add(Fault.JOURNAL_GAP);
            proved.add(Fact.NOT_RUN_BY_THEN);
            open.add(Doubt.LATER_RECORDS_MISSING);
            return;
        }
        if (key.reason() == Reason.INTERRUPTED) {
            faults.add(Fault.INTERRUPTED);
            proved.add(Fact.STARTED);
        } else if (key.reason() == Reason.JOURNAL_GAP) {
            faults.add(Fault.JOURNAL_GAP);
        }
        if (history instanceof HostKeyHistory host && host.isOnce() && host.isInDoubt()) {
            proved.add(Fact.SAME_KEY_IS_SAFE);
        }
        open.add(
                switch (key.reason()) {
                    case KEY_IN_FLIGHT -> Doubt.STILL_LIVE;
                    case INTERRUPTED -> Doubt.WHETHER_IT_TOOK_EFFECT;
                    default -> Doubt.WHETHER_IT_RAN;
                });
    }

    // What its device's journal adds.

    private void crossCheck(HostKeyHistory host, Replayer device, KeyName nameOnDevice) {
        // It is null if the device has no such stream.
        DeviceKeyHistory there = (DeviceKeyHistory) device.watched.history(nameOnDevice);
        KeyOutcome record = there == null ? null : there.outcome();
        namesakes.addAll(device.watched.namesakesOf(nameOnDevice));
        if (!isDeviceOf(host, device)) {
            open.add(Doubt.DEVICE_NOT_MET);
            if (record != null && !host.isText()) {
                namesakes.add(record);
            }
            return;
        }
        if (there == null || record == null || record.recorded() == Outcome.NOT_EXECUTED) {
            boolean forgotten = record == null && there != null && there.isBelowFloor();
            weighAbsenceOnDevice(host, record, whyAbsenceProvesNothing(host, device, forgotten));
        } else if (host.fingerprint() != 0 && there.fingerprint() != 0 && there.fingerprint() != host.fingerprint()) {
            contradictions.add(Contradiction.OTHER_COMMAND);
        } else if (record.outcome() == Outcome.EXECUTED) {
            weighRun(record, there.runs());
        } else {
            weighStart(record);
        }
        if (there != null) {
            events = merge(events, there.events());
            onDevice = record;
        }
    }

    private static boolean isDeviceOf(HostKeyHistory host, Replayer device) {
        long boot = host.lastBootId();
        return host.hasMet(device.journal().epoch())
                || (boot != 0 && (boot == device.cursor().instance() || device.watched.hasEnded(boot)));
    }

    private void weighRun(KeyOutcome record, int runs) {
        if (runs > 1) {
            contradictions.add(Contradiction.SEVERAL_RUNS);
        }
        if (outcome == Outcome.NOT_EXECUTED) {
            proved.clear();
            contradictions.add(Contradiction.RAN_ON_DEVICE);
        } else if (own != null
                && own.reason() == Reason.COMPLETED
                && (own.status() != record.status() || !own.bytes().equals(record.bytes()))) {
            contradictions.add(Contradiction.OTHER_RESULT);
        } else if (outcome == Outcome.UNKNOWN && faults.contains(Fault.NO_REPLY)) {
            faults.add(Fault.REPLY_LOST);
        }
        outcome = Outcome.EXECUTED;
        open.clear();
        proved.add(Fact.DEVICE_RAN_IT);
    }

    private void weighStart(KeyOutcome record) {
        if (outcome == Outcome.NOT_EXECUTED && own != null && own.reason() != Reason.OPERATOR) {
            // Its withdrawal need not be flushed, so this is no contradiction.
            open.add(Doubt.WITHDRAWAL_NOT_FLUSHED);
        } else if (outcome == Outcome.UNKNOWN) {
            proved.add(Fact.DEVICE_WAS_REACHED);
            if (record.reason() == Reason.INTERRUPTED) {
                faults.add(Fault.INTERRUPTED);
            }
        }
    }

    private void weighAbsenceOnDevice(HostKeyHistory host, @Nullable KeyOutcome withdrawn, @Nullable Doubt doubt) {
        if (withdrawn != null && withdrawn.reason() != Reason.NO_RECORD) {
            faults.add(Fault.REFUSED);
        }
        if (outcome == Outcome.NOT_EXECUTED || own == null) {
            proved.add(Fact.DEVICE_AGREES);
        } else if (doubt != null) {
            open.add(doubt);
        } else if (outcome == Outcome.EXECUTED) {
            contradictions.add(Contradiction.MISSING_ON_DEVICE);
        } else {
            outcome = Outcome.NOT_EXECUTED;
            open.clear();
            if (withdrawn == null && !host.isLive()) {
                faults.add(Fault.REQUEST_LOST);
            }
            proved.add(Fact.DEVICE_PROVES_NOT_RUN);
        }
    }

    /**
     * Returns null if it does prove that the key has not run. The conditions are those for a live device's "no record"
     * (R4), with the end of its process as the fence.
     */
    private @Nullable Doubt whyAbsenceProvesNothing(HostKeyHistory host, Replayer device, boolean forgotten) {
        Cursor deviceEnd = device.cursor();
        long store = device.journal().epoch();
        if (!host.isOnce() || host.lastMemoryId() != store || deviceEnd.epoch() != store) {
            return Doubt.NOT_SENT_TO_THIS_STORE;
        }
        if (deviceEnd.hasPassedGap() || store == 0) {
            return Doubt.DEVICE_LOST_RECORDS;
        }
        if (forgotten) {
            return Doubt.DEVICE_FORGOT_KEY;
        }
        long boot = host.lastBootId();
        boolean bootEnded = device.watched.hasEnded(boot) || (deviceEnd.isWriterGone() && deviceEnd.instance() == boot);
        if (boot == 0 || !bootEnded) {
            return Doubt.DEVICE_PROCESS_MAY_LIVE;
        }
        if (!deviceEnd.isWriterGone()) {
            return Doubt.DEVICE_MAY_HAVE_GONE_ON;
        }
        if (end.hasPassedGap() || !end.isWriterGone()) {
            return Doubt.HOST_MAY_HAVE_GONE_ON;
        }
        boolean hostMayHaveReconnected = host.isLive() && end.ending() == Ending.CRASHED;
        if (hostMayHaveReconnected && deviceEnd.ending() == Ending.CLOSED && deviceEnd.utcNs() < host.startByUtcNs()) {
            return Doubt.DEVICE_MAY_HAVE_RESTARTED;
        }
        return null;
    }

    /** Merges by time, but the two clocks may differ. The device acts after the first request, and before its result comes. */
    private static List<Event> merge(List<Event> host, List<Event> device) {
        int earliest = 0;
        int latest = host.size();
        for (int i = host.size() - 1; i >= 0; i--) {
            Step step = host.get(i).step();
            if (step instanceof Step.Sent) {
                earliest = i + 1;
            } else if (step instanceof Step.Settled settled
                    && settled.byDevice()
                    && settled.outcome() == Outcome.EXECUTED) {
                latest = i;
            }
        }
        earliest = Math.max(earliest, Math.min(1, host.size()));
        List<Event> merged = new ArrayList<>();
        int next = 0;
        for (Event event : device) {
            int bound = event.step() == Step.Plain.LEFT_WINDOW ? host.size() : Math.max(earliest, latest);
            while (next < bound && (next < earliest || !host.get(next).time().isAfter(event.time()))) {
                merged.add(host.get(next++));
            }
            merged.add(event);
        }
        merged.addAll(host.subList(next, host.size()));
        return merged;
    }
}
