package dev.detent.scenario;

import dev.detent.world.Disk;
import dev.detent.world.FaultType;
import dev.detent.world.SimulatedMachine;
import org.jspecify.annotations.Nullable;

/** An earlier copy of one machine's disk, and the two ways in which it comes back when a process starts. */
final class Backups {
    private final Scenario scenario;
    private final SimulatedMachine machine;
    private Disk.@Nullable Copy latest;

    Backups(Scenario scenario, SimulatedMachine machine) {
        this.scenario = scenario;
        this.machine = machine;
    }

    /** A copy with no journal in it is no backup: restoring it would be a loss that nothing shows. */
    void take() {
        latest = machine.disk().holdsJournal() ? machine.disk().copy() : null;
    }

    /** Returns whether the files were restored, which a journal can tell by itself. */
    boolean mayRestore() {
        if (latest == null || !scenario.world.injects(FaultType.BACKUP_RESTORED, machine)) {
            return false;
        }
        machine.disk().restore(latest);
        return true;
    }

    /** Returns whether the disk was rolled back, which only the other side can tell, and for certain only once. */
    boolean mayRollBack(FaultType fault) {
        if (latest == null || !scenario.peersKnown || !scenario.world.injects(fault, machine)) {
            return false;
        }
        machine.disk().rollBackTo(latest);
        latest = null;
        return true;
    }

    /** The journal is lost with all its copies. */
    void wipe() {
        machine.disk().wipe();
        latest = null;
    }
}
