package dev.detent.scenario;

import dev.detent.world.FaultType;
import dev.detent.world.SeededRandom;
import dev.detent.world.World;
import java.util.Map;

/**
 * The faults that a seed concentrates on. Some bugs need five things to go wrong together, which independent chances
 * seldom bring about. So most seeds make a few faults common and the rest rare, and pick limits to suit them.
 */
@SuppressWarnings("ImmutableEnumChecker") // The maps are immutable.
enum FaultProfile {
    NONE(24, Map.of()),

    /** Devices dial in or move, ask for slow heartbeats, and are retired and reinstated while commands are under way. */
    FLEET(5, Map.of(FaultType.LINK_BROKEN, 0.01, FaultType.FRAME_LOST, 0.03, FaultType.DEATH_AFTER_SENDING, 0.005)),

    /** A host with a slow disk dies while its runs pass through a small key window on the device. */
    DYING_HOST(9, Map.of(FaultType.DEATH_AFTER_SENDING, 0.06, FaultType.WRITE_DROPPED, 1.0)),

    /** A host with a slow disk dies while its commands trickle in, so that only the start of a run is flushed. */
    TRICKLING_HOST(4, Map.of(FaultType.DEATH_AFTER_SENDING, 0.06, FaultType.WRITE_DROPPED, 1.0)),

    /** A device with a slow disk dies in the middle of its work, and comes back with other opcodes. */
    DYING_DEVICE(
            9,
            Map.of(
                    FaultType.DEATH_AFTER_AN_EFFECT,
                    0.1,
                    FaultType.OPERATIONS_REORDERED,
                    0.5,
                    FaultType.WRITE_DROPPED,
                    1.0,
                    FaultType.PROBE_UNSURE,
                    0.3,
                    FaultType.ERROR_THROWN,
                    0.7)),

    /** An operator resolves at once what a restarted host left waiting behind a long move. */
    HASTY_OPERATOR(
            8, Map.of(FaultType.DEATH_AFTER_A_NEW_FILE, 0.3, FaultType.RESTART, 0.03, FaultType.WALL_CLOCK_JUMP, 0.05)),

    /** An operator resolves, often wrongly, keys whose answers were lost. */
    CARELESS_OPERATOR(6, Map.of(FaultType.FRAME_LOST, 0.2, FaultType.WRONG_FINDING, 0.7)),

    /** The host dies just after an operator has resolved a key whose answer was lost. */
    UNLUCKY_OPERATOR(
            4, Map.of(FaultType.FRAME_LOST, 0.2, FaultType.DEATH_AFTER_A_FINDING, 0.8, FaultType.WRITE_DROPPED, 1.0)),

    /** Two hosts take streams from each other, and are asked for each other's keys. */
    TWO_HOSTS(7, Map.of(FaultType.LINK_BROKEN, 0.02, FaultType.RESTART, 0.01)),

    /** Backups of a host are restored, and it is asked for old keys before it has reached the device. */
    RESTORED_HOST(
            4, Map.of(FaultType.BACKUP_RESTORED, 0.8, FaultType.DEATH_AFTER_SENDING, 0.05, FaultType.PARTITION, 0.01)),

    /** A host loses its journal, knowingly or not, and is asked for old keys with no time to reach the device. */
    LOST_JOURNAL(
            6,
            Map.of(FaultType.HOST_JOURNAL_LOST, 0.8, FaultType.DEATH_AFTER_SENDING, 0.05, FaultType.PARTITION, 0.01)),

    /** A device is put back to a snapshot while its host has keys in doubt. */
    ROLLED_BACK_DEVICE(
            5,
            Map.of(FaultType.DEVICE_ROLLED_BACK, 0.7, FaultType.DEATH_AFTER_AN_EFFECT, 0.1, FaultType.FRAME_LOST, 0.1)),

    /** A host is put back to a snapshot, and is asked for old keys while it cannot reach the device. */
    ROLLED_BACK_HOST(
            4, Map.of(FaultType.HOST_ROLLED_BACK, 0.7, FaultType.DEATH_AFTER_SENDING, 0.02, FaultType.PARTITION, 0.01)),

    /** Other hardware takes a device's place, and the host is told so only later. */
    REPLACED_DEVICE(2, Map.of(FaultType.DEVICE_REPLACED, 0.5, FaultType.DEATH_AFTER_AN_EFFECT, 0.06)),

    /** Two devices answer at each other's addresses. */
    SWAPPED_ADDRESSES(3, Map.of(FaultType.ADDRESSES_SWAPPED, 0.03, FaultType.LINK_BROKEN, 0.02));

    private final int percentOfSeeds;
    private final Map<FaultType, Double> rates;

    FaultProfile(int percentOfSeeds, Map<FaultType, Double> rates) {
        this.percentOfSeeds = percentOfSeeds;
        this.rates = rates;
    }

    static FaultProfile pick(SeededRandom random) {
        int roll = random.below(100);
        for (FaultProfile profile : values()) {
            roll -= profile.percentOfSeeds;
            if (roll < 0) {
                return profile;
            }
        }
        throw new IllegalStateException("the shares do not add up to 100");
    }

    void startFaults(World world) {
        if (this == NONE) {
            world.startFaults();
        } else {
            world.startFaults(0.15);
            rates.forEach(world::setRate);
        }
        if (needsKnownPeers()) {
            world.setRate(FaultType.DEVICE_STORE_LOST, 0);
            world.setRate(FaultType.HOST_JOURNAL_LOST, 0);
            world.setRate(FaultType.BACKUP_RESTORED, 0);
        }
        world.trace(() -> "profile " + this);
    }

    /** Whether its fault can be noticed only if neither side has otherwise lost its memory of the other. */
    boolean needsKnownPeers() {
        return this == ROLLED_BACK_DEVICE
                || this == ROLLED_BACK_HOST
                || this == REPLACED_DEVICE
                || this == SWAPPED_ADDRESSES;
    }

    /** Whether the application keeps asking for old keys, with little time to reach the device. */
    boolean stressesOldKeys() {
        return this == TWO_HOSTS || this == RESTORED_HOST || this == LOST_JOURNAL || this == ROLLED_BACK_HOST;
    }

    /** Whether a host dies between writing a record and flushing it, which takes a slow disk. */
    boolean stressesHostFlushes() {
        return this == DYING_HOST || this == TRICKLING_HOST;
    }

    /** Whether an operator resolves each unknown as soon as it appears. */
    boolean stressesFindings() {
        return this == HASTY_OPERATOR || this == CARELESS_OPERATOR || this == UNLUCKY_OPERATOR;
    }
}
