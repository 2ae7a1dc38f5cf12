package dev.detent.device;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.CommandStream;
import dev.detent.Detent;
import dev.detent.DeviceServer;
import dev.detent.api.Key;
import dev.detent.api.Outcome;
import dev.detent.api.Payload;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.api.Settings;
import dev.detent.handler.Records;
import dev.detent.injection.Faults;
import dev.detent.log.OpenMode;
import dev.detent.testing.Waiting;
import dev.detent.transport.LinkOptions;
import dev.detent.transport.StandardTransport;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.agrona.CloseHelper;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SimulatedDeviceTest {
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private final List<String> effects = new CopyOnWriteArrayList<>();
    private DeviceServer server;
    private Detent detent;

    @TempDir
    Path folder;

    @AfterEach
    void stop() {
        CloseHelper.closeAll(detent, server);
    }

    @Test
    void addReadsTheStartOfALongerPayloadAndRejectsWhatIsNoNumberOrOverflows() {
        CommandStream stream = start(new Faults(1));

        Result added = stream.call(SimulatedDevice.ADD, Key.of(1), Arrays.copyOf(Payload.of(7), 32), PATIENCE);
        Result tooShort = stream.call(SimulatedDevice.ADD, Key.of(2), new byte[7], PATIENCE);
        Result tooMuch = stream.call(SimulatedDevice.ADD, Key.of(3), Payload.of(Long.MAX_VALUE), PATIENCE);

        assertEquals(7, added.bytes().getLong(0));
        assertEquals(List.of(Reason.REJECTED, Reason.REJECTED), List.of(tooShort.reason(), tooMuch.reason()));
        assertEquals(
                7,
                stream.call(SimulatedDevice.GET, Key.NONE, new byte[0], PATIENCE)
                        .bytes()
                        .getLong(0));
    }

    @Test
    void aCancelledMoveReportsHowFarItGot() {
        long ticket = startAnHourLongMove(start(new Faults(1)));

        detent.cancelOnDevice(ticket);

        Result result = nextOutcome();
        assertEquals(Outcome.EXECUTED, result.outcome());
        assertEquals(SimulatedDevice.STOPPED, result.status());
        assertTrue(result.bytes().getLong(0) < PATIENCE.toMillis());
    }

    @Test
    void aDelayHoldsBothTheCommandAndItsAnswer() {
        CommandStream stream = start(new Faults(1).delay(Duration.ofMillis(100)).duplicate(1));
        long startNs = System.nanoTime();

        assertTrue(stream.call(SimulatedDevice.PULSE, Key.of(1), Payload.of(5), PATIENCE)
                .succeeded());

        assertTrue(System.nanoTime() - startNs >= Duration.ofMillis(200).toNanos());
        assertEquals(List.of("pulse 5"), effects);
    }

    private CommandStream start(Faults faults) {
        Hardware hardware = (operation, number) -> effects.add(operation + " " + number);
        server = DeviceServer.builder(SimulatedDevice.builder(hardware)
                        .records(Records.VOLATILE)
                        .build())
                .transport(faults.around(new StandardTransport(LinkOptions.defaults())))
                .listen("local:" + folder.getFileName());
        detent = Detent.builder()
                .settings(Settings.builder().startWithin(PATIENCE).build())
                .open(folder, OpenMode.CREATE);
        return detent.device("pump", server.address()).stream("s");
    }

    private long startAnHourLongMove(CommandStream stream) {
        UnsafeBuffer hour = new UnsafeBuffer(Payload.of(Duration.ofHours(1).toMillis()));
        long ticket = stream.submit(SimulatedDevice.MOVE, 1, hour, 0, Long.BYTES, detent.nowNs() + PATIENCE.toNanos());
        Waiting.await(() -> !effects.isEmpty());
        return ticket;
    }

    private Result nextOutcome() {
        List<Result> results = new ArrayList<>();
        Waiting.await(() -> detent.poll(result -> results.add(result.copy())) > 0);
        return results.get(0);
    }
}
