package dev.detent.engine;

import dev.detent.api.DeviceState;
import dev.detent.api.Reason;
import dev.detent.api.RecoveryStep;
import dev.detent.api.Remedy;
import dev.detent.api.Settings;
import dev.detent.health.Counter;
import dev.detent.ledger.HostDevice;
import dev.detent.monitor.Outage;
import dev.detent.monitor.Tally;
import dev.detent.monitor.TurnClock;
import java.time.Duration;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * The one owner of a device's recovery above the level of a request. It takes evidence, journals each step with it, and
 * returns what is to be done. Only finished work restores a budget, so a device that greets and finishes nothing comes
 * to the end of its row after a bounded number of steps.
 *
 * <pre>
 * Evidence                            First that has budget left
 * connection lost, or not made        redial, reset, system action, slow redial, FAILED
 * the same, and the device dials      nothing: it is waited for
 * work overdue, and nothing finishes  reconnect, reset, system action, slow redial, FAILED
 * work overdue, other work finishes   nothing: the stream is reported as stalled
 * </pre>
 */
final class Supervisor {
    enum Action {
        NONE,
        HANG_UP,
        /** End every command. A connection that is up stays up: it can still carry a halt, and settle unknowns. */
        FAIL
    }

    private enum Level {
        /** All is well, or reconnecting may yet make it so. */
        REDIAL,
        RESET,
        SYSTEM,
        SLOW_REDIAL,
        FAILED,
        RETIRED
    }

    private final EngineContext context;
    private final Settings settings;
    private final TurnClock clock;
    private final HostDevice device;
    private final Connection connection;
    private final Dialer dialer;
    private final HaltLatch halt;
    private final Budgets budgets;
    private final SystemAction systemAction;
    private final Queue<Runnable> tasks;
    private final Timers.Timer timer;
    private final long stallAfterNs;

    /** Work that went overdue while the device finished nothing at all. */
    private final Outage stall = new Outage();

    private volatile Level level;
    private volatile String trouble = "";

    /** Connections that were replaced because of a stall. */
    private final Tally stallReconnects = new Tally();

    /** Whether anything but redialling has been tried since work last finished. */
    private boolean escalated;

    /** The stream whose overdue work calls for the next step, and the operation that is overdue there. */
    private @Nullable String stalledStream;

    private String stalledOperation = "";
    private @Nullable RemedyTask reset;

    Supervisor(
            EngineContext context,
            HostDevice device,
            Connection connection,
            Dialer dialer,
            HaltLatch halt,
            Recovery shared,
            Timers.Timer timer) {
        this.context = context;
        this.device = device;
        this.connection = connection;
        this.dialer = dialer;
        this.halt = halt;
        this.timer = timer;
        budgets = shared.budgets();
        systemAction = shared.systemAction();
        tasks = shared.tasks();
        settings = context.settings();
        clock = context.clock();
        stallAfterNs = settings.stallAfter().toNanos();
        level = device.retired() ? Level.RETIRED : Level.REDIAL;
        budgets.takeOver(device);
    }

    /**
     * What the supervisors of all devices share.
     *
     * @param tasks the application's recovery actions, for another thread to run
     */
    record Recovery(Budgets budgets, SystemAction systemAction, Queue<Runnable> tasks) {}

    /** For any thread. */
    DeviceState state() {
        Level now = level;
        if (halt.isLatched() && now != Level.RETIRED) {
            return halt.isConfirmed() ? DeviceState.HALTED : DeviceState.HALTING;
        }
        return switch (now) {
            case RETIRED -> DeviceState.RETIRED;
            case FAILED -> DeviceState.FAILED;
            case RESET -> DeviceState.RESETTING;
            case SYSTEM -> DeviceState.SYSTEM_RECOVERY;
            case SLOW_REDIAL -> connection.isUp() ? connectedState() : DeviceState.AWAY;
            case REDIAL -> connection.isUp() ? connectedState() : DeviceState.DISCONNECTED;
        };
    }

    private DeviceState connectedState() {
        return stallReconnects.get() > 0 ? DeviceState.STALLED : DeviceState.CONNECTED;
    }

    /** For any thread: why the device takes no commands, or null. */
    @Nullable
    Reason obstacle() {
        Level now = level;
        return now == Level.FAILED ? Reason.DEVICE_FAILED : now == Level.RETIRED ? Reason.DEVICE_RETIRED : null;
    }

    /** For any thread. */
    String trouble() {
        return trouble;
    }

    /** Whether commands may be waiting for a connection that recovery will make. */
    boolean allowsDialing() {
        return level == Level.REDIAL || level == Level.SLOW_REDIAL;
    }

    private boolean isTroubled() {
        return dialer.dials() > 0 || escalated || stall.isRunning();
    }

    void onConnected() {
        if (connectedState() == DeviceState.CONNECTED && obstacle() == null) {
            trouble = "";
        }
    }

    void onWorkFinished() {
        if (!isTroubled() || !allowsDialing()) {
            return;
        }
        if (dialer.dials() > 1 || escalated) {
            record(RecoveryStep.RECOVERED, "a command finished");
        }
        restore();
    }

    private void restore() {
        budgets.earnBack(device);
        escalated = false;
        level = Level.REDIAL;
        stallReconnects.set(0);
        stalledStream = null;
        stall.end();
        dialer.restoreBudget();
        trouble = "";
    }

    Action onDisconnected(String cause) {
        if (!allowsDialing()) {
            return Action.NONE;
        }
        trouble = cause;
        record(RecoveryStep.DISCONNECTED, cause);
        if (settings.manualRecovery()) {
            return fail(cause);
        }
        boolean spent = dialer.dials() >= settings.redial().tries() && !connection.isDialledByDevice();
        if (level == Level.REDIAL && spent) {
            return escalate(dialer.dials() + " connections finished no work; the last: " + cause);
        }
        return Action.NONE;
    }

    /**
     * The connected device has failed to end a stream's oldest work in time. This only takes note, because the caller
     * is in the middle of ending a command.
     *
     * @param beginsStall whether this may begin a stall of the whole device, and not only prolong one
     */
    void onOverdue(String stream, String operation, boolean beginsStall, long waitedNs) {
        if (!(beginsStall || stall.isRunning()) || !allowsDialing() || settings.manualRecovery()) {
            return;
        }
        stall.onFailure(waitedNs, clock.nowNs());
        if (stall.lengthNs() >= stallAfterNs) {
            stalledStream = stream;
            stalledOperation = operation;
            timer.fireBy(clock.nowNs());
        }
    }

    boolean hasStallToJudge() {
        return stalledStream != null;
    }

    /** A long command that is within its time will finish or go overdue. Until then nothing is done that could hurt it. */
    Action judgeStall(boolean hasLongCommandInTime) {
        String stream = stalledStream;
        stalledStream = null;
        if (!allowsDialing() || !connection.isUp() || hasLongCommandInTime) {
            return Action.NONE;
        }
        stall.end();
        stall.onFailure(0, clock.nowNs());
        String evidence = "connected, but nothing finishes: " + stalledOperation + " is overdue in stream " + stream;
        trouble = evidence;
        if (level == Level.REDIAL) {
            if (stallReconnects.get() >= settings.stallReconnects()) {
                return escalate(evidence);
            }
            stallReconnects.increment();
            escalated = true;
            context.counters().increment(Counter.STALL_RECONNECTS);
        }
        record(RecoveryStep.STALLED, evidence);
        return Action.HANG_UP;
    }

    /** Whoever halted a device may have a hand in it, so nothing is reset around that. */
    private Action escalate(String evidence) {
        escalated = true;
        trouble = evidence;
        Remedy remedy = settings.deviceReset();
        Duration slowRedial = settings.slowRedial();
        if (remedy != null && !halt.isLatched() && budgets.takeReset(device, remedy)) {
            level = Level.RESET;
            context.counters().increment(Counter.RESETS);
            record(RecoveryStep.RESET_BEGUN, evidence);
            reset = new RemedyTask(context, remedy, device.name(), evidence);
            timer.fireBy(clock.nowNs());
        } else if (systemAction.takeFor(device, evidence)) {
            level = Level.SYSTEM;
        } else if (slowRedial != null) {
            level = Level.SLOW_REDIAL;
            record(RecoveryStep.SLOW_REDIAL, evidence);
            dialer.slowDown(slowRedial);
        } else {
            return fail(evidence);
        }
        return Action.HANG_UP;
    }

    private Action fail(String evidence) {
        level = Level.FAILED;
        context.counters().increment(Counter.DEVICES_FAILED);
        record(RecoveryStep.FAILED, evidence);
        return Action.FAIL;
    }

    /** Returns when to be called again. */
    long pollReset() {
        if (reset == null) {
            return TurnClock.NEVER;
        }
        String ending = reset.poll(tasks);
        if (ending == null) {
            return reset.nextPollNs();
        }
        reset = null;
        record(RecoveryStep.RESET_ENDED, ending);
        tryAgain();
        return TurnClock.NEVER;
    }

    /** It was for all devices, also those that had not come this far, or that it cut off. */
    void onSystemActionEnded() {
        if (level == Level.SYSTEM || (level == Level.REDIAL && isTroubled() && !connection.isUp())) {
            budgets.shareSystemAction(device);
            tryAgain();
        }
    }

    /** Each action earns one more round of dials, to find out whether it helped. */
    private void tryAgain() {
        level = Level.REDIAL;
        dialer.restoreBudget();
        dialer.dialAfter(0);
    }

    /** An action that was decided on and has not begun must not begin now. */
    void onHalt() {
        if (reset != null) {
            reset.callOff("the device was halted");
        }
        systemAction.onHalt();
    }

    /** The application starts recovery afresh. */
    void onRecoverCalled() {
        record(RecoveryStep.RECOVER_CALLED, trouble);
        callOffReset("recover() was called");
        restore();
    }

    /** Nothing that was held against the device's last address counts at a new one. */
    void onOpened() {
        if (level != Level.REDIAL || isTroubled()) {
            callOffReset("the device has moved");
            restore();
        }
    }

    void onRetired() {
        callOffReset("the device was retired");
        level = Level.RETIRED;
        trouble = "";
    }

    private void callOffReset(String why) {
        if (reset != null) {
            reset.callOff(why);
            reset = null;
        }
    }

    private void record(RecoveryStep step, String evidence) {
        context.journal().recordStep(device, step, evidence);
    }
}
