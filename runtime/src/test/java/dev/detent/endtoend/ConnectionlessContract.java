package dev.detent.endtoend;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.CommandStream;
import dev.detent.Detent;
import dev.detent.Device;
import dev.detent.api.DeviceState;
import dev.detent.api.Result;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What must hold on a link where neither side is told that the other has gone. */
abstract class ConnectionlessContract {
    @TempDir
    Path folder;

    LinkFixture fixture;
    Detent host;
    final NoisyTransport fromHost = new NoisyTransport();
    final NoisyTransport fromDevice = new NoisyTransport();

    abstract String listenAddress();

    abstract String dialAddress();

    @BeforeEach
    void build() {
        fixture = new LinkFixture(folder);
    }

    @AfterEach
    void dismantle() {
        fixture.close();
    }

    CommandStream connect() {
        fixture.device = fixture.newDevice().transport(fromDevice).listen(listenAddress());
        host = fixture.host(Detent.builder().transport(fromHost));
        return host.device("pump", dialAddress()).stream("doses");
    }

    @Test
    void aCommandWhoseAnswerDiedWithTheDeviceIsNotRunAgainAfterItsRestart() {
        CommandStream doses = connect();
        fixture.pulseAndExpectSuccess(doses, 1, 1);
        fromDevice.tamper = frame -> new byte[0];
        CompletableFuture<Result> unanswered = LinkFixture.pulse(doses, 2);
        fixture.until(() -> fixture.pulses.size() == 2);

        String address = fixture.device.address();
        fixture.device.close();
        fixture.device = fixture.newDevice().listen(address);

        assertTrue(fixture.await(unanswered).succeeded());
        fixture.pulseAndExpectSuccess(doses, 3, 4);
        assertEquals(LinkFixture.keys(1, 4), fixture.pulses);
    }

    @Test
    void workGoesOnWhenAPulledCableIsPutBack() {
        fixture.settings.heartbeat(Duration.ofMillis(50), Duration.ofMillis(300));
        CommandStream doses = connect();
        fixture.pulseAndExpectSuccess(doses, 1, 1);
        fromDevice.tamper = frame -> new byte[0];
        CompletableFuture<Result> unanswered = LinkFixture.pulse(doses, 2);
        Device pump = host.device("pump", dialAddress());
        fixture.until(() -> pump.state() == DeviceState.DISCONNECTED);

        fromDevice.tamper = UnaryOperator.identity();

        assertTrue(fixture.await(unanswered).succeeded());
        assertEquals(LinkFixture.keys(1, 2), fixture.pulses);
    }

    @Test
    void aHostWithANewJournalLearnsWhatTheLastOneRan() {
        fixture.pulseAndExpectSuccess(connect(), 1, 1);
        host.close();

        CommandStream doses = fixture.host(Detent.builder()).device("pump", dialAddress()).stream("doses");

        assertTrue(fixture.await(LinkFixture.pulse(doses, 1)).duplicate());
        assertEquals(List.of(1L), fixture.pulses);
    }
}
