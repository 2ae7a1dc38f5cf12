package dev.detent.endtoend;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.CommandStream;
import dev.detent.Detent;
import dev.detent.api.Key;
import dev.detent.api.Result;
import dev.detent.api.Settings;
import dev.detent.health.Counter;
import dev.detent.transport.Cable;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** On a pair of pseudo-terminals that socat joins. */
@Tag("system")
class OverSerialTest extends ConnectionlessContract {
    private static final int BAUD = 9600;

    private Cable cable;

    @BeforeEach
    void plugIn() throws IOException {
        cable = Cable.between(folder.resolve("host"), folder.resolve("device"));
    }

    @AfterEach
    void unplug() {
        cable.unplug();
    }

    @Override
    String listenAddress() {
        return "serial:" + folder.resolve("device") + "?baud=" + BAUD;
    }

    @Override
    String dialAddress() {
        return "serial:" + folder.resolve("host") + "?baud=" + BAUD;
    }

    @Test
    void aSlowLineWithEightInFlightThatCorruptsAFrameEachWayRunsEachKeyOnce() {
        fromHost.baud = BAUD;
        fromDevice.baud = BAUD;
        CommandStream doses = connect();
        fixture.pulseAndExpectSuccess(doses, 1, 1);
        fromHost.tamper = corrupting(3);
        fromDevice.tamper = corrupting(2);

        fixture.pulseAndExpectSuccess(doses, 2, 9);

        assertEquals(LinkFixture.keys(1, 9), fixture.pulses);
        assertEquals(1, host.counter(Counter.CORRUPT_FRAMES));
        assertEquals(1, fixture.device.counter(Counter.CORRUPT_FRAMES));
        assertTrue(host.counter(Counter.RESENDS) <= 8, "each goes again at most once");
    }

    @Test
    void aSlowLineIsNotFilledWithQuestionsAboutAnswersThatCannotHaveArrivedYet() {
        CommandStream doses = connect();
        fixture.pulseAndExpectSuccess(doses, 1, 1);
        fromDevice.tamper = frame -> new byte[0];
        long questions = host.counter(Counter.QUESTIONS);
        long startNs = System.nanoTime();

        CompletableFuture<Result> unanswered = LinkFixture.pulse(doses, 2);
        fixture.until(() -> host.counter(Counter.QUESTIONS) > questions || unanswered.isDone());

        assertTrue(System.nanoTime() - startNs > 280_000_000, "a command and its answer take that long at 9600 baud");
    }

    @Test
    void aDeviceDoesNotWaitForTheRestOfALongFrameWhoseHostHasDied() {
        fixture.definition.maxPayload(60_000);
        fixture.settings.maxPayload(60_000);
        CommandStream doses = connect();
        fixture.pulseAndExpectSuccess(doses, 1, 1);
        boolean[] cut = {false};
        fromHost.tamper = frame -> {
            cut[0] |= frame.length > 60_000;
            return Arrays.copyOf(frame, Math.min(frame.length, 1000));
        };
        var unused = doses.callAsync(LinkFixture.PULSE, Key.of(2), new byte[60_000], LinkFixture.PATIENCE);
        fixture.until(() -> cut[0]);
        fromHost.poll();
        host.close();
        long diedNs = System.nanoTime();
        fixture.until(() -> System.nanoTime() - diedNs > 500_000_000);

        fixture.settings.redial(Settings.defaults().redial());
        CommandStream again = fixture.host(Detent.builder()).device("pump", dialAddress()).stream("doses");
        fixture.pulseAndExpectSuccess(again, 3, 3);

        assertEquals(List.of(1L, 3L), fixture.pulses);
    }

    private static UnaryOperator<byte[]> corrupting(int nth) {
        int[] frames = {0};
        return frame -> {
            if (++frames[0] == nth) {
                frame[frame.length / 2] ^= 0x10;
            }
            return frame;
        };
    }
}
