package dev.detent.scenario;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.api.Reason;
import dev.detent.world.FaultType;
import java.util.EnumSet;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class SimulationTest {

    @Test
    void thePromisesHoldWhileEveryFaultStrikesAndEveryReasonIsGiven() {
        Coverage all = new Coverage();
        LongStream.range(0, Seeds.DEFAULT)
                .parallel()
                .mapToObj(Seeds::assertHolds)
                .forEachOrdered(all::add);

        // The first takes a bug in the engine, and fails its seed. The second takes keys made of text, which
        // no seed uses. The next two take a shared journal, as in TakeoverSimulationTest. The others come only from
        // Modbus.
        Set<Reason> possible = EnumSet.complementOf(EnumSet.of(
                Reason.ENGINE_FAILED,
                Reason.KEY_TIME_DIFFERS,
                Reason.JOURNAL_AWAY,
                Reason.DEPOSED,
                Reason.DRIVER_FAILED,
                Reason.MALFORMED_REQUEST,
                Reason.MALFORMED_REPLY,
                Reason.BROADCAST,
                Reason.WRONG_TRANSACTION_ID,
                Reason.WRONG_UNIT_ID,
                Reason.DEVICE_ERROR,
                Reason.PARTIAL_WRITE,
                Reason.OUT_OF_STEP,
                Reason.TICKET_TOO_HIGH,
                Reason.MAY_REPEAT,
                Reason.NOT_A_TICKET));
        assertEquals(possible, all.reasons().keySet());
        assertEquals(EnumSet.allOf(FaultType.class), all.faults().keySet());
        assertTrue(all.commandsInRuns() > all.commands() / 25, "only " + all.commandsInRuns() + " were sent in runs");
    }

    @Test
    @Tag("system")
    void thePromisesHoldOnThousandsMore() {
        LongStream.range(Seeds.DEFAULT, Seeds.IN_CI).parallel().forEach(Seeds::assertHolds);
    }
}
