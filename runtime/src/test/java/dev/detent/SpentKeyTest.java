package dev.detent;

import static dev.detent.Workbench.FILL;
import static dev.detent.Workbench.MOVE;
import static dev.detent.Workbench.TIMEOUT;
import static dev.detent.Workbench.TOO_MUCH;
import static dev.detent.Workbench.assertEnded;
import static dev.detent.api.Outcome.NOT_EXECUTED;
import static dev.detent.api.Outcome.UNKNOWN;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.api.Key;
import dev.detent.api.Payload;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Numbered keys that have not run, on a device that remembers 4 keys and a host that remembers 12. */
class SpentKeyTest {

    @TempDir
    Path folder;

    private Workbench bench;

    @BeforeEach
    void start() {
        bench = new Workbench(folder, host -> host.keysPerStream(12), device -> device.keysPerStream(4));
    }

    @AfterEach
    void stop() {
        bench.close();
    }

    @Test
    void aRejectedKeyRunsWithACorrectedPayloadAndThenOnlyWithThat() {
        assertEnded(NOT_EXECUTED, Reason.REJECTED, fill(1, TOO_MUCH));
        assertTrue(fill(1, 900).succeeded());
        assertEnded(UNKNOWN, Reason.KEY_CONFLICT, fill(1, 800));
        assertEquals(List.of(900L), bench.effects);
    }

    @Test
    void aKeyThatHasNotRunStaysSoWhenTheDevicesFloorHasPassedIt() {
        fill(1, TOO_MUCH);
        pulse(2, 9);
        assertEnded(NOT_EXECUTED, Reason.KEY_SPENT, fill(1, 900));
        assertEquals(List.of(), bench.detent.unknowns());
        assertFalse(bench.effects.contains(900L));
    }

    @Test
    void itAlsoStaysSoWhenTheHostHasForgottenItAndRestarted() {
        fill(1, TOO_MUCH);
        pulse(2, 40);
        bench.restartHost("host");
        assertEnded(NOT_EXECUTED, Reason.KEY_SPENT, fill(1, 900));
        assertEnded(
                NOT_EXECUTED, Reason.KEY_SPENT, bench.stream.lookup(Key.of(1)).orElseThrow());
        assertEnded(UNKNOWN, Reason.KEY_EXPIRED, bench.pulse(2));
    }

    @Test
    void aFindingStandsWhenTheDevicesFloorHasPassedItsKey() {
        interruptAndFindNotExecuted(1);
        pulse(2, 9);
        assertEnded(NOT_EXECUTED, Reason.KEY_SPENT, bench.stream.call(MOVE, Key.of(1), Payload.of(1), TIMEOUT));
        assertEquals(1, Collections.frequency(bench.effects, 1L));
    }

    @Test
    void afterAFindingAnotherPayloadNeedsANewKey() {
        interruptAndFindNotExecuted(1);
        assertEnded(NOT_EXECUTED, Reason.KEY_SPENT, fill(1, 900));
    }

    @Test
    void aKeyBelowAFullWindowIsToldToTakeANewOne() {
        pulse(10, 22);
        assertEnded(NOT_EXECUTED, Reason.KEY_SPENT, bench.pulse(1));
        pulse(22, 40);
        assertEnded(NOT_EXECUTED, Reason.KEY_SPENT, bench.pulse(1));
        assertFalse(bench.effects.contains(1L));
    }

    @Test
    void aFloorThatAnotherJournalRaisedMakesNoNewKeySafe() {
        pulse(1, 10);
        bench.restartHost("other");
        bench.detent.acknowledgeJournalGap();
        bench.stream.call(Workbench.PULSE, Key.of(1), Payload.of(1), Duration.ZERO);
        assertEnded(UNKNOWN, Reason.KEY_EXPIRED, bench.pulse(1));
    }

    private void interruptAndFindNotExecuted(long key) {
        bench.stream.call(MOVE, Key.of(key), Payload.of(key), Duration.ofMillis(20));
        bench.moves.remove(0).abandon();
        bench.runFor(Duration.ofSeconds(1));
        bench.stream.resolve(Key.of(key), NOT_EXECUTED, "nothing has moved");
    }

    private Result fill(long key, long amount) {
        return bench.stream.call(FILL, Key.of(key), Payload.of(amount), TIMEOUT);
    }

    private void pulse(long from, long to) {
        LongStream.range(from, to).forEach(key -> assertTrue(bench.pulse(key).succeeded()));
    }
}
