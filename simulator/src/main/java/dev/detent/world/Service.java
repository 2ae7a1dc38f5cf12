package dev.detent.world;

import static dev.detent.world.World.MICROSECOND;
import static dev.detent.world.World.MILLISECOND;

import dev.detent.log.JournalException;
import dev.detent.wal.Maintenance;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Keeps a program running on a machine, as an init system would, and exposes the machine to the faults of time. */
public final class Service {
    /** What a process does. */
    @FunctionalInterface
    public interface Program {
        /** Runs as the new process, and returns what closes it in good order. */
        Runnable start(SimulatedProcess process);
    }

    private static final long TICK_NS = 5 * MILLISECOND;

    private final SimulatedMachine machine;
    private final World world;
    private final Program program;
    private @Nullable SimulatedProcess process;
    private Runnable closer = () -> {};
    private boolean wanted;
    private long startAtNs;
    private int errorsAtStart;

    /** The listener hears of each end as it happens, while the process may still be on the stack. */
    public Service(SimulatedMachine machine, Program program, Consumer<SimulatedMachine.Ending> onEnd) {
        this.machine = machine;
        this.program = program;
        world = machine.world;
        machine.onEnd(ending -> {
            process = null;
            startAtNs = world.nowNs() + world.random().spread(100 * MICROSECOND, 60 * MILLISECOND);
            world.after(startAtNs - world.nowNs(), this::launchIfDue);
            onEnd.accept(ending);
        });
        world.after(world.random().between(0, TICK_NS), this::tick);
    }

    /** Starts it now if it is not running, and again whenever it ends. */
    public void start() {
        wanted = true;
        if (process == null) {
            launch();
        }
    }

    /** Closes it in good order, and leaves it stopped. */
    public void stop() {
        wanted = false;
        close();
    }

    /** Null while it is down. */
    public @Nullable SimulatedProcess process() {
        return process;
    }

    /** Whether it runs, can write its journal, and is not inside a call. */
    public boolean isHealthy() {
        return process != null && process.isFree() && !process.journalHasFailed();
    }

    /** Whether its journal has stopped for good, though the disk has failed no write or flush. */
    public boolean gaveUpNeedlessly() {
        return process != null && process.journalHasFailed() && machine.disk.errors() == errorsAtStart;
    }

    private void tick() {
        world.after(TICK_NS, this::tick);
        machine.injectTimedFaults();
        if (process != null && process.isFree() && wantsRestart(process)) {
            close();
        }
    }

    private void launchIfDue() {
        if (process == null && wanted && world.nowNs() >= startAtNs) {
            launch();
        }
    }

    private boolean wantsRestart(SimulatedProcess running) {
        return (running.journalHasFailed() && world.random().chance(0.1)) || world.injects(FaultType.RESTART, machine);
    }

    private void launch() {
        SimulatedProcess started = machine.start();
        process = started;
        errorsAtStart = machine.disk.errors();
        try {
            started.run(() -> closer = startAdopting(started));
        } catch (JournalException e) {
            // A journal must open after anything that was done to it before. Only trouble just now can excuse it.
            if (machine.disk.errors() == errorsAtStart && e.kind() != JournalException.Kind.FULL) {
                throw e;
            }
            machine.end(SimulatedMachine.Ending.EXIT);
        }
    }

    /** An operator adopts a restored journal, though only when it asks for that. */
    private Runnable startAdopting(SimulatedProcess started) {
        try {
            return program.start(started);
        } catch (JournalException e) {
            if (e.kind() != JournalException.Kind.MOVED || machine.disk.restores == 0) {
                throw e;
            }
            world.trace(() -> machine.name() + " adopts its journal");
            Maintenance.adopt(started.store(), world.random()::next);
            machine.end(SimulatedMachine.Ending.EXIT);
            return () -> {};
        }
    }

    private void close() {
        if (process != null && process.run(closer)) {
            machine.end(SimulatedMachine.Ending.EXIT);
        }
    }
}
