package dev.detent.world;

import static dev.detent.world.World.MICROSECOND;
import static dev.detent.world.World.MILLISECOND;

import dev.detent.store.Index;
import dev.detent.store.Store;
import java.util.Collections;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A machine's one folder, with the cache in front of it. It outlives processes. */
public final class Disk {
    /** The index as one instalment left it. Each is written whole or not at all, so none is ever changed. */
    record Instalments(long instalments, NavigableMap<Index.Id, Index.Entry> entries) {
        static final Instalments NONE = new Instalments(0, Collections.emptyNavigableMap());
    }

    /** A disk's contents at one moment. */
    public static final class Copy {
        private final Map<String, DiskFile> files = new TreeMap<>();
        private final long mark;
        private final Instalments index;

        private Copy(Disk disk) {
            disk.files.forEach((name, file) -> files.put(name, file.copy()));
            mark = disk.mark;
            index = disk.index;
        }
    }

    final SimulatedMachine machine;
    final NavigableMap<String, DiskFile> files = new TreeMap<>();

    @Nullable
    SimulatedStore holder;

    long mark = Store.NO_MARK;
    long forcedMark = Store.NO_MARK;
    Instalments index = Instalments.NONE;
    int powerCuts;
    int errors;
    int restores;
    boolean changed;

    /** Whether, like btrfs, it needs new room to write over room that was set aside. */
    final boolean copiesOnWrite;

    /** A segment whose room the next one takes over, with its old entries still in it. */
    @Nullable
    DiskFile recycled;

    private long usualLatencyNs;
    private long fullUntilNs;
    private long noDescriptorsUntilNs;

    Disk(SimulatedMachine machine) {
        this.machine = machine;
        usualLatencyNs = machine.world.random().spread(50 * MICROSECOND, 2 * MILLISECOND);
        copiesOnWrite = machine.world.random().chance(0.3);
    }

    /** The folder as it is at each moment, for a reader. Reading takes no time and never fails. */
    public Store forReading() {
        return new SimulatedStore(this, () -> {
            throw new IllegalStateException("a reader tried to write");
        });
    }

    /** Loses everything, as when the disk is replaced. */
    public void wipe() {
        files.clear();
        recycled = null;
        index = Instalments.NONE;
        mark = Store.NO_MARK;
        forcedMark = Store.NO_MARK;
    }

    /** All that a reader would find on it just now. */
    public Copy copy() {
        return new Copy(this);
    }

    /** Puts the whole disk back, as a hypervisor does. Nothing on it shows that. */
    public void rollBackTo(Copy copy) {
        wipe();
        copy.files.forEach((name, file) -> files.put(name, file.copy()));
        index = copy.index;
        mark = copy.mark;
        forcedMark = copy.mark;
    }

    /** Puts the files of a backup in place of all that is there. They are other files than those that were copied. */
    public void restore(Copy copy) {
        rollBackTo(copy);
        restores++;
    }

    /** From now on a flush usually takes up to this long. */
    public void slowTo(long latencyNs) {
        usualLatencyNs = latencyNs;
    }

    public void fillFor(long durationNs) {
        fullUntilNs = machine.world.nowNs() + durationNs;
    }

    public boolean isFull() {
        return machine.world.nowNs() < fullUntilNs;
    }

    void denyDescriptorsFor(long durationNs) {
        noDescriptorsUntilNs = machine.world.nowNs() + durationNs;
    }

    boolean lacksDescriptors() {
        return machine.world.nowNs() < noDescriptorsUntilNs;
    }

    /** How many writes and flushes it has failed. */
    public int errors() {
        return errors;
    }

    /** Whether a journal on it has come as far as its first segment. */
    public boolean holdsJournal() {
        return files.keySet().stream().anyMatch(name -> name.startsWith("segment-"));
    }

    public long usedBytes() {
        return files.values().stream().mapToLong(DiskFile::size).sum();
    }

    long latencyNs() {
        World world = machine.world;
        return world.injects(FaultType.SLOW_DISK, machine)
                ? world.random().spread(2 * MILLISECOND, 60 * MILLISECOND)
                : world.random().between(usualLatencyNs / 2, usualLatencyNs);
    }

    /** Whether anything was written since this was last asked. */
    boolean takeChanged() {
        boolean was = changed;
        changed = false;
        return was;
    }

    void cutPower() {
        powerCuts++;
        files.values().forEach(file -> file.cutPower(machine));
        mark = machine.world.random().between(Math.min(forcedMark, mark), mark);
        forcedMark = mark;
    }
}
