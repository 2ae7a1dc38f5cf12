package dev.detent.endpoint;

import static dev.detent.endpoint.RunEquivalenceTest.contentsOf;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.ledger.DeviceLedger;
import dev.detent.wal.Ledger;
import java.util.List;
import org.junit.jupiter.api.Test;

class SteppedCheckpointTest {
    @Test
    void aCheckpointTakenInStepsUnderTrafficIsTheStateAtItsStart() {
        int changedMeanwhile = 0;
        int longest = 0;
        for (long seed = 0; seed < 20; seed++) {
            RandomTraffic traffic = new RandomTraffic(seed, true);
            for (int round = 0; round < 8; round++) {
                play(traffic, 40);
                traffic.device.journal.commit();
                List<Object> atStart = contentsOf(traffic.device.journal.replay());

                DeviceLedger restored = new DeviceLedger();
                Ledger.Checkpoint checkpoint = traffic.device.ledger.beginCheckpoint(restored);
                int steps = 0;
                do {
                    play(traffic, 15);
                    steps++;
                } while (!checkpoint.step());
                play(traffic, 15);

                assertEquals(atStart, contentsOf(restored), "seed " + seed);
                changedMeanwhile += atStart.equals(contentsOf(traffic.device.journal.replay())) ? 0 : 1;
                longest = Math.max(longest, steps);
            }
        }
        assertTrue(changedMeanwhile > 100, "the traffic changed only " + changedMeanwhile + " ledgers");
        assertTrue(longest > 10, "no checkpoint took more than " + longest + " steps");
    }

    private static void play(RandomTraffic traffic, int steps) {
        for (int step = 0; step < steps; step++) {
            traffic.step();
        }
    }
}
