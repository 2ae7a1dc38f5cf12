package dev.detent.engine;

import dev.detent.api.Outcome;
import dev.detent.health.Counter;
import dev.detent.monitor.Counters;
import dev.detent.monitor.DeviceVitals;
import dev.detent.monitor.StreamVitals;
import dev.detent.monitor.TurnClock;

/**
 * Counts one stream's commands in and out, a run at a time, and tells the supervisor of work that is overdue. Work that
 * is merely long is not: only the stream's oldest command counts against a device, and only once its deadline has passed.
 */
final class StreamProgress {
    private final String name;
    private final StreamVitals vitals;
    private final DeviceVitals deviceVitals;
    private final Connection connection;
    private final Supervisor supervisor;
    private final Counters counters;
    private final TurnClock clock;

    private int accepted;
    private int newIntents;
    private int longestPayload;

    /** Successes that are not counted yet. */
    private int successes;

    /** True once this outage has been reported to the supervisor as the start of a stall. */
    private boolean reported;

    StreamProgress(
            EngineContext context,
            String name,
            StreamVitals vitals,
            DeviceVitals deviceVitals,
            Connection connection,
            Supervisor supervisor) {
        this.name = name;
        this.vitals = vitals;
        this.deviceVitals = deviceVitals;
        this.connection = connection;
        this.supervisor = supervisor;
        counters = context.counters();
        clock = context.clock();
    }

    void onAccepted(int payloadLength) {
        accepted++;
        longestPayload = Math.max(longestPayload, payloadLength);
    }

    void onNewIntent() {
        newIntents++;
    }

    void publishArrivals() {
        counters.add(Counter.ACCEPTED, accepted);
        counters.add(Counter.INTENTS, newIntents);
        counters.payloadPeak.raiseTo(longestPayload);
        vitals.accepted.add(accepted);
        accepted = 0;
        newIntents = 0;
    }

    /** They are counted by {@link #publishSuccesses}. Their latency is noted with their record, which nothing waits for. */
    void onSucceeded(int commands) {
        successes += commands;
    }

    void publishSuccesses() {
        if (successes > 0) {
            counters.add(Counter.EXECUTED, successes);
            vitals.finished.add(successes);
            successes = 0;
        }
    }

    void onEnded(Command command, boolean wasOldest) {
        if (command.duplicate()) {
            counters.increment(Counter.DUPLICATES);
        }
        if (command.outcome() == Outcome.EXECUTED) {
            counters.latencies.record(clock.nowNs() - command.admittedNs());
            onSucceeded(1);
            publishSuccesses();
            return;
        }
        counters.increment(command.outcome() == Outcome.UNKNOWN ? Counter.UNKNOWN : Counter.NOT_EXECUTED);
        counters.onFailure(command.reason());
        vitals.unfinished.increment();
        if (wasOldest) {
            weigh(command, clock.nowNs() - command.admittedNs());
        }
    }

    private void weigh(Command command, long waitedNs) {
        if (!connection.isUp()) {
            deviceVitals.unreachable.onFailure(waitedNs, clock.nowNs());
        } else if (command.delivery().wasEverSent() || command.delivery().inDoubt()) {
            switch (command.reason()) {
                case STILL_RUNNING, NO_REPLY -> onOverdue(command.operation(), true, waitedNs);
                // These may only mean that the application asks too much, so alone they start no recovery.
                case DEADLINE, START_WITHIN, QUEUE_FULL -> onOverdue(command.operation(), false, waitedNs);
                case SUPERSEDED -> onStillWaiting(waitedNs);
                // An error that comes at once stalls the stream as soon as silence until the deadline would.
                case DEVICE_ERROR, UNREACHABLE ->
                    onOverdue(command.operation(), false, command.deadlineNs() - command.admittedNs());
                case REJECTED, PARTIAL_WRITE -> onHandled();
                default -> {}
            }
        }
    }

    /** The device's handler has ended one of the stream's commands. */
    void onHandled() {
        vitals.overdue.end();
        supervisor.onWorkFinished();
    }

    /** An answer came too late for its command. If the device has only now finished it, no recovery would help. */
    void onUnawaited(boolean justFinished) {
        counters.increment(Counter.DUPLICATE_REPLY);
        if (justFinished) {
            supervisor.onWorkFinished();
        }
    }

    /** Prolongs an outage but never starts one: a command whose wait was given up may well be within its time. */
    void onStillWaiting(long waitedNs) {
        if (isOverdue()) {
            onOverdue("", false, waitedNs);
        }
    }

    boolean isOverdue() {
        return vitals.overdue.isRunning();
    }

    private void onOverdue(String operation, boolean deviceIsToBlame, long waitedNs) {
        if (!isOverdue()) {
            vitals.overdueOperation = operation;
            reported = false;
        }
        vitals.overdue.onFailure(waitedNs, clock.nowNs());
        // Once in an outage. If the device finishes anything after that, it is the stream that is stuck.
        supervisor.onOverdue(name, vitals.overdueOperation, deviceIsToBlame && !reported, waitedNs);
        reported |= deviceIsToBlame;
    }

    /** For any thread: whether another host has used the stream since we connected (R2). */
    boolean isTaken() {
        return vitals.taken;
    }

    void onTaken() {
        vitals.taken = true;
    }

    void onRecoverCalled() {
        vitals.taken = false;
        vitals.overdue.end();
    }
}
