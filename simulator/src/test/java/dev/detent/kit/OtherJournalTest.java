package dev.detent.kit;

import static dev.detent.kit.DispenserSite.PULSE;
import static dev.detent.kit.DispenserSite.SET;
import static dev.detent.kit.DispenserSite.TIMEOUT;
import static dev.detent.world.World.SECOND;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.detent.Detent;
import dev.detent.api.Key;
import dev.detent.api.Operation;
import dev.detent.api.Outcome;
import dev.detent.api.Payload;
import dev.detent.api.Reason;
import dev.detent.world.Service;
import dev.detent.world.SimulatedMachine;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Firmware that names no journals shows another's use of a stream only by its records. */
class OtherJournalTest {
    private static final long ORDER = 7;

    private final DispenserSite shop = new DispenserSite();

    OtherJournalTest() {
        shop.world.network().installOldFirmware(shop.deviceMachine);
        shop.start();
    }

    @Test
    void itsNumbersAreFoundAmongThoseThatLeftNoRecordHere() {
        assertEquals(Reason.REJECTED, call(PULSE, -1));
        for (long setpoint = 100; setpoint < 130; setpoint++) {
            assertEquals(Reason.COMPLETED, call(SET, setpoint));
        }
        pulseFromAnotherJournal(ORDER);
        assertEquals(Reason.JOURNAL_GAP, call(PULSE, ORDER));
        assertEquals(1, Collections.frequency(shop.effects, ORDER));

        shop.run(shop.detent::acknowledgeJournalGap);
        shop.start();
        assertEquals(Reason.COMPLETED, call(PULSE, ORDER + 1));
    }

    @Test
    void anEarlierAcknowledgementDoesNotCoverWhatItHasRunSince() {
        assertEquals(Reason.COMPLETED, call(SET, 100));
        shop.host.stop();
        shop.hostMachine.disk().restore(shop.hostMachine.disk().copy());
        shop.host.start();
        shop.world.runFor(SECOND);
        shop.run(shop.detent::acknowledgeJournalGap);

        pulseFromAnotherJournal(ORDER - 1, ORDER);
        assertEquals(Reason.JOURNAL_GAP, call(PULSE, ORDER));
        assertEquals(1, Collections.frequency(shop.effects, ORDER));
    }

    @Test
    void ownNumbersThatLeftNoRecordMakeNoGap() {
        assertEquals(Reason.COMPLETED, call(PULSE, 1));
        assertEquals(Reason.REJECTED, call(PULSE, -1));
        shop.deviceMachine.end(SimulatedMachine.Ending.POWER_CUT);
        shop.world.runFor(5 * SECOND);
        assertEquals(Reason.COMPLETED, call(PULSE, 2));
    }

    @Test
    void aRecordThatContradictsAFindingIsNotTakenForAnotherJournals() {
        shop.afterNextEffect(call -> {
            shop.deviceMachine.partitionFor(10 * SECOND);
            shop.hostMachine.end(SimulatedMachine.Ending.CRASH);
        });
        var unused = shop.begin(PULSE, 1);
        shop.world.runFor(8 * SECOND);
        shop.run(() -> shop.device.stream("doses").resolve(Key.of(1), Outcome.NOT_EXECUTED, "a wrong look"));
        shop.world.runFor(20 * SECOND);

        assertEquals(Reason.COMPLETED, shop.call(PULSE, 1).reason());
        assertEquals(List.of(1L), shop.effects);
        assertFalse(shop.detent.hasJournalGap());
    }

    private Reason call(Operation operation, long order) {
        return shop.onHost(() -> shop.device.stream("doses").call(operation, id(order), Payload.of(order), TIMEOUT))
                .reason();
    }

    private void pulseFromAnotherJournal(long... orders) {
        shop.host.stop();
        Service other = new Service(
                new SimulatedMachine(shop.world, "other", 0),
                process -> {
                    Detent detent = shop.open(process);
                    for (long order : orders) {
                        detent.device("pump", shop.deviceMachine.address()).stream("doses")
                                .call(PULSE, id(order), Payload.of(order), TIMEOUT);
                    }
                    return detent::close;
                },
                ending -> {});
        other.start();
        other.stop();
        shop.start();
    }

    private static Key id(long order) {
        return Key.text("ORD" + order);
    }
}
