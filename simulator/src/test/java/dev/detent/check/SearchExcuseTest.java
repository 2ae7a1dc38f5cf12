package dev.detent.check;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.detent.api.StreamKind;
import dev.detent.handler.Records;
import org.junit.jupiter.api.Test;

/** A lost text key may run again only if a whole search on firmware without introductions stopped short of its number. */
class SearchExcuseTest {
    private final History history = new History(() -> 0);
    private final HostHistory host = history.newHost();
    private final DeviceHistory device = history.newDevice(Records.DURABLE, 64, false);
    private final StreamHistory stream = device.newStream("orders", StreamKind.ORDERED, true);
    private final KeyHistory key = stream.newKey(1, OperationKind.BLIND, true);

    @Test
    void aNumberBeyondTheSearchIsExcused() {
        runTwice(17, 16);

        assertDoesNotThrow(() -> NeverTwice.check(key));
    }

    @Test
    void aNumberThatWasAskedAboutIsNot() {
        runTwice(16, 16);

        assertThrows(Violation.class, () -> NeverTwice.check(key));
    }

    @Test
    void aSearchThatStoppedEarlyExcusesNothing() {
        runTwice(17, 15);

        assertThrows(Violation.class, () -> NeverTwice.check(key));
    }

    private void runTwice(long lostNumber, long highestAsked) {
        run(lostNumber);
        host.startsAfresh();
        host.askedOldFirmware(stream, highestAsked);
        run(1);
    }

    private void run(long number) {
        host.submitting(key, 0, 1, 0);
        host.sent(key, number);
        Execution execution = device.started(key, 0, 0);
        device.tookEffect(execution, 0);
        device.ended(execution, true);
    }
}
