package dev.detent.endtoend;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.CommandStream;
import dev.detent.Detent;
import dev.detent.api.Key;
import dev.detent.api.Outcome;
import dev.detent.api.Result;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An RS-485 adapter may hand a sender its own frames, which are sound and carry the right envelope. */
class EchoingLineTest {
    @TempDir
    Path folder;

    private final NoisyTransport echoing = new NoisyTransport();

    @Test
    void aHostDoesNotTakeItsOwnClockForTheDevicesAndSoLetACommandStartLate() {
        try (LinkFixture fixture = new LinkFixture(folder)) {
            echoing.echoes = true;
            fixture.settings.heartbeat(Duration.ofSeconds(50), LinkFixture.PATIENCE);
            long aheadNs = Duration.ofDays(1).toNanos();
            fixture.device = fixture.newDevice().listen("udp://127.0.0.1:0");
            Detent host = fixture.host(
                    Detent.builder().transport(echoing).environment(LinkFixture.on(() -> System.nanoTime() + aheadNs)));
            CommandStream doses = host.device("pump", fixture.device.address()).stream("doses");
            fixture.pulseAndExpectSuccess(doses, 1, 1);

            echoing.stalled = true;
            fixture.await(doses.callAsync(LinkFixture.PULSE, Key.of(2), new byte[0], Duration.ofMillis(300)));
            echoing.stalled = false;
            fixture.pulseAndExpectSuccess(doses, 3, 3);

            assertEquals(List.of(1L, 3L), fixture.pulses);
        }
    }

    @Test
    void aDeviceDoesNotAnswerItsOwnUnwelcomeForEver() {
        try (LinkFixture fixture = new LinkFixture(folder)) {
            fixture.device = fixture.newDevice().listen("udp://127.0.0.1:0");
            String address = fixture.device.address();
            CommandStream doses = fixture.host(Detent.builder()).device("pump", address).stream("doses");
            fixture.pulseAndExpectSuccess(doses, 1, 1);
            fixture.device.close();
            echoing.echoes = true;
            echoing.tamper = frame -> new byte[0];
            fixture.device = fixture.newDevice().transport(echoing).listen(address);

            CompletableFuture<Result> second = LinkFixture.pulse(doses, 2);
            fixture.until(() -> echoing.framesSent > 0);
            for (int i = 0; i < 1000; i++) {
                fixture.device.poll();
            }

            assertTrue(echoing.framesSent < 100, "it went on sending with no host to answer");
            echoing.tamper = frame -> frame;
            assertEquals(Outcome.EXECUTED, fixture.await(second).outcome());
        }
    }
}
