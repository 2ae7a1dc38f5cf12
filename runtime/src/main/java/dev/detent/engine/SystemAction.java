package dev.detent.engine;

import dev.detent.api.RecoveryStep;
import dev.detent.api.Remedy;
import dev.detent.health.Counter;
import dev.detent.ledger.HostDevice;
import java.util.Objects;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** The application's last resort. All devices share it, so many that fail together cause only one. */
final class SystemAction {
    private final EngineContext context;
    private final HostJournal journal;
    private final Budgets budgets;
    private final Queue<Runnable> tasks;
    private final Timers.Timer timer;
    private @Nullable RemedyTask task;
    private @Nullable HostDevice begunFor;

    /** The timer's owner is to call {@link #pollForEnd}. */
    SystemAction(EngineContext context, Budgets budgets, Queue<Runnable> tasks, Timers.Timer timer) {
        this.context = context;
        this.budgets = budgets;
        this.tasks = tasks;
        this.timer = timer;
        journal = context.journal();
    }

    /** Lets the device wait for the action under way, or begins one if that is allowed. Returns false if neither. */
    boolean takeFor(HostDevice device, String evidence) {
        if (task != null) {
            budgets.shareSystemAction(device);
            journal.recordStep(device, RecoveryStep.SYSTEM_ACTION_JOINED, evidence);
            return true;
        }
        Remedy remedy = context.settings().systemAction();
        if (remedy == null
                || journal.ledger().devices().stream().anyMatch(other -> other.halted() && !other.retired())
                || !budgets.takeSystemAction(device, remedy)) {
            return false;
        }
        context.counters().increment(Counter.SYSTEM_ACTIONS);
        journal.recordStep(device, RecoveryStep.SYSTEM_ACTION_BEGUN, evidence);
        task = new RemedyTask(context, remedy, device.name(), evidence);
        begunFor = device;
        timer.fireBy(context.clock().nowNs());
        return true;
    }

    void onHalt() {
        if (task != null) {
            task.callOff("a device was halted");
        }
    }

    /** Returns true once for each action, when it has ended. */
    boolean pollForEnd() {
        if (task == null) {
            return false;
        }
        String ending = task.poll(tasks);
        if (ending == null) {
            timer.fireBy(task.nextPollNs());
            return false;
        }
        task = null;
        journal.recordStep(Objects.requireNonNull(begunFor), RecoveryStep.SYSTEM_ACTION_ENDED, ending);
        return true;
    }
}
