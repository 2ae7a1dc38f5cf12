package dev.detent.scenario;

import dev.detent.check.Promise;
import dev.detent.check.Violation;
import dev.detent.log.Durability;
import dev.detent.log.JournalOptions;
import dev.detent.wal.StoreReader;
import dev.detent.world.SeededRandom;
import dev.detent.world.SimulatedMachine;
import java.time.Duration;

/** Journals so small that one short run rolls segments, writes checkpoints and deletes history. */
final class JournalLimits {
    /** Above what the largest of the simulated key windows take up. */
    private static final long CHECKPOINT_BYTES = 32 * 1024;

    /** No run fills it or reaches the age below, so such a journal has no reason to delete anything. */
    private static final int AMPLE_BYTES = 1 << 30;

    /** A jump of the clock by up to a day counts as time, and a few of those must not add up to this. */
    private static final Duration RETENTION_AGE = Duration.ofDays(20);

    private JournalLimits() {}

    static JournalOptions pick(SeededRandom random, FaultProfile profile) {
        boolean lax = !profile.needsKnownPeers() && random.chance(0.15);
        return JournalOptions.defaults()
                .withDurability(lax ? Durability.PROCESS_CRASH : Durability.POWER_CUT)
                .withSegmentBytes(profile == FaultProfile.HASTY_OPERATOR ? 4096 : random.oneOf(4096, 8192, 32 * 1024))
                .withRetention(random.oneOf(0, 0, 16 * 1024, 16 * 1024, AMPLE_BYTES), RETENTION_AGE);
    }

    static boolean mayLoseTail(JournalOptions options, SimulatedMachine.Ending ending) {
        return options.durability() == Durability.PROCESS_CRASH && ending == SimulatedMachine.Ending.POWER_CUT;
    }

    static void check(SimulatedMachine machine, JournalOptions options) {
        if (options.retentionBytes() != AMPLE_BYTES) {
            checkBounded(machine, options);
        } else if (machine.disk().usedBytes() > 0
                && StoreReader.of(machine.disk().forReading()).verify().startSequence() > 0) {
            throw new Violation(Promise.P7, machine.name(), "deleted history that was neither too old nor too much");
        }
    }

    /** P8: history, the segments in use and in reserve, and a checkpoint with twice its size after it. */
    private static void checkBounded(SimulatedMachine machine, JournalOptions options) {
        long limit = options.retentionBytes() + 5L * options.segmentBytes() + 3 * CHECKPOINT_BYTES;
        long used = machine.disk().usedBytes();
        if (used > limit) {
            throw new Violation(Promise.P8, machine.name(), "has a journal of " + used + " bytes, over " + limit);
        }
    }
}
