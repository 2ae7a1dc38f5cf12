package dev.detent.world;

import static dev.detent.world.World.MICROSECOND;
import static dev.detent.world.World.MILLISECOND;
import static dev.detent.world.World.SECOND;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A computer with clocks and a disk of its own, which runs one process at a time. */
public final class SimulatedMachine {
    /** How a process came to an end. */
    public enum Ending {
        EXIT,
        CRASH,
        POWER_CUT
    }

    private static final long MILLION = 1_000_000;

    /** The monotonic clock counts the time that the kernel takes to stop and start everything. */
    private static final long FALLING_ASLEEP_NS = 3 * MILLISECOND;

    private static final long FIRST_UTC_NS = 1_800_000_000 * SECOND;

    final World world;
    final Disk disk;
    private final String name;
    private long driftPpm;
    private Consumer<Ending> onEnd = ending -> {};
    private @Nullable SimulatedProcess running;
    private long clockOffsetNs;
    private long utcOffsetNs = FIRST_UTC_NS;
    private long partitionedUntilNs;
    private boolean suspends;

    // The latest suspend, which may still be going on, and the length of all before it.
    private long sleepsAtNs;
    private long wakesAtNs;
    private long sleptNs;

    /** Its clock runs fast or slow by up to {@code maxDriftPpm}. */
    public SimulatedMachine(World world, String name, int maxDriftPpm) {
        this.world = world;
        this.name = name;
        disk = new Disk(this);
        driftPpm = (long) maxDriftPpm * world.random().oneOf(-1, 0, 1);
        resetClock();
    }

    public String name() {
        return name;
    }

    /** Where a process that listens on this machine is reached. */
    public String address() {
        return "sim:" + name;
    }

    public Disk disk() {
        return disk;
    }

    void onEnd(Consumer<Ending> listener) {
        onEnd = listener;
    }

    SimulatedProcess start() {
        if (running != null) {
            throw new IllegalStateException(name + " is running already");
        }
        world.trace(() -> name + " starts");
        running = new SimulatedProcess(this);
        return running;
    }

    /** Ends the running process, if there is one. */
    public void end(Ending how) {
        SimulatedProcess ended = running;
        if (ended == null) {
            return;
        }
        world.trace(() -> name + " ends by " + how);
        running = null;
        ended.die(how != Ending.POWER_CUT);
        disk.holder = null;
        sleepsAtNs = Math.min(sleepsAtNs, world.nowNs());
        wakesAtNs = Math.min(wakesAtNs, world.nowNs());
        if (how == Ending.POWER_CUT) {
            disk.cutPower();
            resetClock();
        }
        onEnd.accept(how);
    }

    /** May inject a fault that ends the running process, at once or within a few milliseconds. */
    public void mayCrashSoon(FaultType fault) {
        SimulatedProcess victim = running;
        if (victim != null && world.injects(fault, this)) {
            SeededRandom random = world.random();
            Ending how = random.chance(0.7) ? Ending.POWER_CUT : Ending.CRASH;
            world.after(random.chance(0.5) ? 0 : random.spread(10 * MICROSECOND, 3 * MILLISECOND), () -> {
                if (victim.isAlive()) {
                    end(how);
                }
            });
        }
    }

    /** May inject the faults that can happen at any time, also to an idle machine. */
    void injectTimedFaults() {
        SeededRandom random = world.random();
        if (world.injects(FaultType.PARTITION, this)) {
            partitionFor(random.spread(5 * MILLISECOND, 400 * MILLISECOND));
        }
        if (world.injects(FaultType.DISK_FULL, this)) {
            disk.fillFor(random.spread(20 * MILLISECOND, 400 * MILLISECOND));
        }
        if (world.injects(FaultType.DESCRIPTORS_SPENT, this)) {
            disk.denyDescriptorsFor(random.spread(5 * MILLISECOND, 200 * MILLISECOND));
        }
        if (!suspends && world.injects(FaultType.WALL_CLOCK_JUMP, this)) {
            utcOffsetNs = FIRST_UTC_NS + random.oneOf(-1, 1) * random.spread(SECOND, 100_000_000 * SECOND);
        }
        if (running != null && world.injects(FaultType.PAUSE, this)) {
            running.pauseFor(random.spread(MILLISECOND, 100 * MILLISECOND));
        }
    }

    /** Nothing reaches or leaves the machine for at least this long. */
    public void partitionFor(long durationNs) {
        partitionedUntilNs = Math.max(partitionedUntilNs, world.nowNs() + durationNs);
    }

    public void endPartition() {
        partitionedUntilNs = world.nowNs();
    }

    /**
     * Lets it be suspended. Only the wall clock shows a suspend, so from now on both its clocks keep true time. Call it
     * before time begins to pass.
     */
    public void letSuspend() {
        suspends = true;
        driftPpm = 0;
    }

    /** May suspend the machine. The process and the monotonic clock then stand still, and the wall clock goes on. */
    public void maySuspend() {
        if (suspends && running != null && running.isFree() && world.injects(FaultType.HOST_SUSPENDED, this)) {
            long durationNs = world.random().spread(60 * MILLISECOND, 400 * MILLISECOND);
            running.pauseFor(FALLING_ASLEEP_NS + durationNs);
            sleptNs += wakesAtNs - sleepsAtNs;
            sleepsAtNs = world.nowNs() + FALLING_ASLEEP_NS;
            wakesAtNs = sleepsAtNs + durationNs;
        }
    }

    public boolean isPartitioned() {
        return world.nowNs() < partitionedUntilNs;
    }

    /** The monotonic clock. */
    public long clockNs() {
        long awakeNs = world.nowNs() - sleptNs - Math.max(0, Math.min(world.nowNs(), wakesAtNs) - sleepsAtNs);
        return clockOffsetNs + awakeNs + awakeNs * driftPpm / MILLION;
    }

    /** The true time in which this machine's clock advances by so much. */
    public long trueDuration(long clockDurationNs) {
        return clockDurationNs * MILLION / (MILLION + driftPpm);
    }

    long utcNs() {
        return utcOffsetNs + world.nowNs();
    }

    private void resetClock() {
        clockOffsetNs = world.random().next() >> 12;
    }
}
