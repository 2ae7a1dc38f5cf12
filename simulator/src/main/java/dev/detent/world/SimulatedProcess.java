package dev.detent.world;

import static dev.detent.world.World.MICROSECOND;
import static dev.detent.world.World.MILLISECOND;
import static dev.detent.world.World.SECOND;

import dev.detent.Environment;
import dev.detent.RuntimeBuilder;
import dev.detent.link.Address;
import dev.detent.link.Link;
import dev.detent.link.LinkHandler;
import dev.detent.store.Store;
import dev.detent.wal.Journal;
import dev.detent.wal.Log;
import java.util.function.Function;
import java.util.function.IntSupplier;
import org.agrona.concurrent.IdleStrategy;
import org.jspecify.annotations.Nullable;

/**
 * One process, from its start to its end. It may die in any operation on its disk or links, and from then on can touch
 * nothing. While it waits in a blocking call, the rest of the world goes on.
 */
public final class SimulatedProcess {
    private static final long SHORTEST_NAP_NS = 100 * MICROSECOND;
    private static final long LONGEST_NAP_NS = 4 * MILLISECOND;
    private static final long LONGEST_WAIT_NS = 3600 * SECOND;
    private static final int MOST_TURNS_IN_AN_INSTANT = 100_000;

    final SimulatedMachine machine;
    private final World world;
    private final SimulatedTransport transport;
    private IntSupplier turn = () -> 0;
    private @Nullable Log log;
    private boolean alive = true;
    private boolean busy;
    private boolean backgroundDue;
    private long turnAtNs = Long.MAX_VALUE;
    private long napNs = SHORTEST_NAP_NS;
    private long pausedUntilNs;

    SimulatedProcess(SimulatedMachine machine) {
        this.machine = machine;
        world = machine.world;
        transport = new SimulatedTransport(this);
        wake();
    }

    /** Makes a host or a device run in this process. */
    public <B extends RuntimeBuilder<B>> B configure(B builder) {
        Environment environment =
                new Environment(machine::clockNs, machine::utcNs, world.random()::next, opened -> log = (Log) opened);
        return builder.inline().environment(environment).transport(transport).idle(Wait::new);
    }

    /** Makes this process a bare server at its machine's address, and returns what stops it. */
    public Runnable listen(Function<Link, LinkHandler> acceptor) {
        transport.listen(Address.parse(machine.address()), acceptor);
        turn = transport::poll;
        return transport::close;
    }

    public Store store() {
        return new SimulatedStore(machine.disk, this::crashPoint);
    }

    /** The process's loop: called when something has arrived, and now and then. It returns the work that it did. */
    public void onTurn(IntSupplier duty) {
        turn = duty;
    }

    public boolean isAlive() {
        return alive;
    }

    /** Whether it can be given something to do: it lives, and is neither paused nor inside a call. */
    public boolean isFree() {
        return alive && !busy && world.nowNs() >= pausedUntilNs;
    }

    public boolean isInsideACall() {
        return busy;
    }

    /** For the process's own code: lets the rest of the world go on for a while. */
    public void sleep(long durationNs) {
        long endNs = world.nowNs() + durationNs;
        world.after(durationNs, () -> {});
        while (world.nowNs() < endNs) {
            new Wait().idle();
        }
    }

    boolean journalHasFailed() {
        return log != null && log.status() == Journal.Status.FAILED;
    }

    /** Runs code as this process, and returns whether the process lived through it. */
    public boolean run(Runnable code) {
        boolean wasBusy = busy;
        busy = true;
        try {
            survive(code);
        } finally {
            busy = wasBusy;
        }
        scheduleBackground();
        return alive;
    }

    private void survive(Runnable code) {
        try {
            if (alive) {
                code.run();
            }
        } catch (Crash | RuntimeException e) {
            if (alive) {
                throw e;
            }
        }
    }

    /** A point at which the process may crash. It does not return if the process is dead. */
    public void crashPoint() {
        if (alive && world.injects(FaultType.CRASH, machine)) {
            machine.end(SimulatedMachine.Ending.CRASH);
        }
        if (alive && world.injects(FaultType.POWER_CUT, machine)) {
            machine.end(SimulatedMachine.Ending.POWER_CUT);
        }
        unwindIfDead();
    }

    private void unwindIfDead() {
        if (!alive) {
            throw new Crash();
        }
    }

    void die(boolean peersAreTold) {
        alive = false;
        transport.shutDown(peersAreTold);
    }

    void pauseFor(long durationNs) {
        pausedUntilNs = Math.max(pausedUntilNs, world.nowNs() + durationNs);
    }

    /** Asks for a turn soon. */
    public void wake() {
        napNs = SHORTEST_NAP_NS;
        turnWithin(world.random().between(MICROSECOND, 30 * MICROSECOND));
    }

    private void turnWithin(long delayNs) {
        long atNs = world.nowNs() + delayNs;
        if (alive && atNs < turnAtNs) {
            turnAtNs = atNs;
            world.after(delayNs, () -> onDue(atNs));
        }
    }

    private void onDue(long atNs) {
        if (atNs == turnAtNs) {
            turnAtNs = Long.MAX_VALUE;
            napNs = Math.min(4 * napNs, LONGEST_NAP_NS);
            if (isFree()) {
                run(() -> napNs = turn.getAsInt() > 0 ? SHORTEST_NAP_NS : napNs);
            }
            turnWithin(napNs);
        }
    }

    /** Stands for the journal's threads, which go on while the process waits. */
    private void scheduleBackground() {
        Log journal = log;
        if (alive && !backgroundDue && journal != null && hasBackgroundWork(journal)) {
            backgroundDue = true;
            world.after(machine.disk.latencyNs(), () -> {
                backgroundDue = false;
                survive(() -> workInBackground(journal));
            });
        }
    }

    private boolean hasBackgroundWork(Log journal) {
        return machine.disk.takeChanged()
                || journal.flushedSequence() < journal.sequence()
                || journal.indexer().hasWork()
                || journal.status() != Journal.Status.READY;
    }

    private void workInBackground(Log journal) {
        int work = journal.flush() + journal.index();
        // The slower threads may lag behind the flusher.
        if (world.random().chance(0.5)) {
            work += journal.prepare() + journal.archive();
        } else {
            machine.disk.changed = true;
        }
        if (work > 0) {
            world.trace(() -> machine.name() + " has flushed " + journal.flushedSequence() + ", " + journal.status());
            wake();
        }
    }

    /** How a blocking call waits: by letting the next thing happen. */
    private final class Wait implements IdleStrategy {
        private final long sinceNs = world.nowNs();
        private int turns;

        @Override
        public void idle(int workCount) {
            if (workCount == 0) {
                idle();
            } else if (++turns > MOST_TURNS_IN_AN_INSTANT) {
                throw new AssertionError("a call on " + machine.name() + " spins without waiting");
            }
        }

        @Override
        public void idle() {
            unwindIfDead();
            if (world.nowNs() - sinceNs > LONGEST_WAIT_NS) {
                throw new AssertionError("a call on " + machine.name() + " has not returned in a simulated hour");
            }
            reset();
            scheduleBackground();
            world.step();
            unwindIfDead();
        }

        @Override
        public void reset() {
            turns = 0;
        }
    }
}
