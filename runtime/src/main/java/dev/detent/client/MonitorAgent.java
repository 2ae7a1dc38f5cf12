package dev.detent.client;

import dev.detent.health.Health;
import dev.detent.monitor.Monitor;
import dev.detent.monitor.TurnClock;
import java.util.function.Supplier;
import org.agrona.concurrent.SleepingIdleStrategy;
import org.jspecify.annotations.Nullable;

/**
 * Works beside a runtime's loop. It drives the monitor, and starts the application's recovery actions, each on
 * a thread of its own. In a simulation there are no threads, and the owner's polls do both.
 */
public final class MonitorAgent implements AutoCloseable {
    private static final long STOP_WITHIN_MILLIS = 1000;

    private final Monitor monitor;
    private final Supplier<@Nullable Runnable> actions;
    private final boolean simulated;
    private final @Nullable AgentThread thread;
    private long dueNs;

    /** The supplier gives the next action that is to run, or null. */
    public MonitorAgent(Monitor monitor, boolean simulated, Supplier<@Nullable Runnable> actions) {
        this.monitor = monitor;
        this.actions = actions;
        this.simulated = simulated;
        dueNs = monitor.hasWork() ? Long.MIN_VALUE : TurnClock.NEVER;
        thread = simulated
                ? null
                : new AgentThread("detent-monitor", true, this::doWork, new SleepingIdleStrategy(Monitor.INTERVAL_NS));
    }

    private int doWork() {
        for (Runnable action = actions.get(); action != null; action = actions.get()) {
            Thread runner = new Thread(action, "detent-recovery");
            runner.setDaemon(true);
            runner.start();
        }
        monitor.doWork();
        return 0;
    }

    /** For the owner of an inline runtime, between turns. */
    public void afterTurn(TurnClock clock) {
        if (!simulated) {
            return;
        }
        for (Runnable action = actions.get(); action != null; action = actions.get()) {
            action.run();
        }
        if (clock.nowNs() >= dueNs) {
            dueNs = clock.nowNs() + Monitor.INTERVAL_NS;
            monitor.doWork();
        }
    }

    public Health health() {
        return monitor.health();
    }

    @Override
    public void close() {
        if (thread != null) {
            thread.stop(STOP_WITHIN_MILLIS);
        }
        monitor.close();
    }
}
