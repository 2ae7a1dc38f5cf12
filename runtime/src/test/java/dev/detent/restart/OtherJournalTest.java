package dev.detent.restart;

import static dev.detent.api.Outcome.NOT_EXECUTED;
import static dev.detent.api.Outcome.UNKNOWN;
import static dev.detent.testing.Waiting.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.CommandStream;
import dev.detent.Detent;
import dev.detent.api.Key;
import dev.detent.api.Payload;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.handler.Records;
import dev.detent.log.OpenMode;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Two journals use one stream, one after the other or at once. */
class OtherJournalTest extends RestartFixture {
    private static final Duration BRIEFLY = Duration.ofMillis(20);

    @Test
    void aNewJournalVouchesForNoKeyOfAStreamThatTheLostOneUsed() {
        startBoth();
        assertRan(call(PULSE, 1, 1));
        host.close();

        folder = temp.resolve("new");
        openHost();
        register();
        pump.close();
        restartHost();

        assertEnded(UNKNOWN, Reason.JOURNAL_GAP, doses.call(PULSE, Key.of(1), Payload.of(1), BRIEFLY));
        assertEnded(
                NOT_EXECUTED,
                Reason.UNREACHABLE,
                device.stream("rinses").call(PULSE, Key.of(1), Payload.of(1), BRIEFLY));
        pump.start();
        assertTrue(call(PULSE, 1, 1).duplicate());
        assertRan(call(PULSE, 2, 1));

        host.acknowledgeJournalGap();
        restartHost();
        register();
        assertFalse(host.hasJournalGap());
        assertEquals(1, pump.effectsOf(1));
    }

    @Test
    void aVolatileDeviceThatHasRestartedSinceIsSentNoneOfThem() {
        pump.records = Records.VOLATILE;
        startBoth();
        assertRan(call(PULSE, 1, 1));
        host.close();
        folder = temp.resolve("new");
        openHost();
        assertRan(call(PULSE, 2, 1));
        host.close();
        pump.kill();

        startBoth();

        assertEnded(UNKNOWN, Reason.JOURNAL_GAP, call(PULSE, 1, 1));
        assertEquals(1, pump.effectsOf(1));
    }

    @Test
    void aDeviceWithoutRecordsIsSentNoKeyOfAStreamThatAnotherHostHasUsed() {
        pump.records = Records.NONE;
        startBoth();
        assertRan(call(PULSE, 1, 1));
        try (Detent second =
                Detent.builder().settings(settings.build()).open(temp.resolve("second"), OpenMode.CREATE)) {
            CommandStream doses = second.device("pump", pump.address).stream("doses");
            assertEnded(UNKNOWN, Reason.JOURNAL_GAP, doses.call(PULSE, Key.of(1), Payload.of(1), PATIENCE));
            assertEquals(1, pump.effectsOf(1));
            second.acknowledgeJournalGap();
            assertRan(doses.call(PULSE, Key.of(4), Payload.of(1), PATIENCE));
        }
        assertEnded(UNKNOWN, Reason.STREAM_TAKEN, call(PULSE, 3, 1));
        device.recover();

        Result again = call(PULSE, 4, 1);

        assertEquals(1, pump.effectsOf(4));
        assertEnded(UNKNOWN, Reason.JOURNAL_GAP, again);
        host.acknowledgeJournalGap();
        assertRan(call(PULSE, 5, 1));
    }

    @Test
    void aHostWhoseStreamWasTakenSaysUnknownAndStalls() {
        startBoth();
        assertRan(call(PULSE, 1, 1));
        try (Detent second =
                Detent.builder().settings(settings.build()).open(temp.resolve("second"), OpenMode.CREATE)) {
            assertRan(second.device("pump", pump.address).stream("doses")
                    .call(PULSE, Key.of(4), Payload.of(1), PATIENCE));
        }

        assertEnded(UNKNOWN, Reason.STREAM_TAKEN, call(PULSE, 3, 1));
        assertEnded(UNKNOWN, Reason.STREAM_TAKEN, call(PULSE, 4, 1));
        // Nobody can answer for what the other host has yet to do.
        host.acknowledgeJournalGap();
        assertEnded(UNKNOWN, Reason.STREAM_TAKEN, call(PULSE, 4, 1));
        await(() -> host.health().stalls().toString().matches(".*ownership .*device pump, stream doses.*"));

        device.recover();
        assertTrue(call(PULSE, 4, 1).duplicate());
        assertRan(call(PULSE, 3, 1));
        await(() -> host.health().stalls().isEmpty());
        assertEquals(List.of(1, 1), List.of(pump.effectsOf(3), pump.effectsOf(4)));
    }
}
