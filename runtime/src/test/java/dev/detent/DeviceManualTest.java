package dev.detent;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.api.DeviceState;
import dev.detent.api.Key;
import dev.detent.api.Operation;
import dev.detent.api.Outcome;
import dev.detent.api.Payload;
import dev.detent.api.Result;
import dev.detent.api.Settings;
import dev.detent.handler.DeviceDefinition;
import dev.detent.handler.Records;
import dev.detent.log.OpenMode;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Serves the samples of docs/writing-a-device.md to a host. */
public class DeviceManualTest {
    /** The driver that the samples take as given. It loses touch in a dose of 13, and a move lasts until it is stopped. */
    public static final class Pump {
        final List<String> did = new CopyOnWriteArrayList<>();
        final CompletableFuture<Boolean> moving = new CompletableFuture<>();

        public long pressure() {
            return 3;
        }

        public void setSpeed(long speed) {
            did.add("speed " + speed);
        }

        public void dispense(Key key, long amount) throws IOException {
            did.add("dose " + key);
            if (amount == 13) {
                throw new IOException("no answer");
            }
        }

        public boolean logContains(Key key) {
            return did.contains("dose " + key);
        }

        public long moveTo(long target, BooleanSupplier stop) throws IOException {
            moving.complete(true);
            while (!stop.getAsBoolean()) {
                LockSupport.parkNanos(1_000_000);
            }
            return target / 2;
        }

        public void stop() {
            did.add("stop");
        }
    }

    private static final String PAGE = "writing-a-device.md";
    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final int INSUFFICIENT = 1;
    private static final int STOPPED = 2;

    @TempDir
    Path folder;

    private final Pump pump = new Pump();
    private Detent host;
    private Device device;
    private DeviceServer server;

    @BeforeEach
    void openHost() {
        Settings patient = Settings.builder().startWithin(PATIENCE).build();
        host = Detent.builder().settings(patient).open(folder.resolve("host"), OpenMode.CREATE);
    }

    @AfterEach
    void close() {
        host.close();
        server.close();
    }

    @Test
    void theReadAndTheSetpointReachThePump() throws Exception {
        DeviceDefinition.Builder builder = DeviceDefinition.builder().records(Records.VOLATILE);
        ManualSample.of(PAGE, "pressure")
                .run(folder, "DeviceManualTest.Pump pump, DeviceDefinition.Builder builder", "null", pump, builder);
        connect(DeviceServer.builder(builder.build()).listen("tcp://127.0.0.1:0"));

        assertEquals(3, call(Operation.read("pressure"), 1, 0).join().bytes().getLong(0));
        call(Operation.repeatable("set-speed"), 2, 900).join();
        assertEquals(List.of("speed 900"), pump.did);
    }

    @Test
    void theOtherSamplesKeepStateProbeFinishLaterAndHalt() throws Exception {
        StringBuilder samples = new StringBuilder();
        for (String words : List.of("withdraw", "logContains", "finishLater", "onHalt")) {
            samples.append(ManualSample.of(PAGE, words).code());
        }
        DeviceDefinition.Builder builder = DeviceDefinition.builder().onError(expected -> {});
        String given = "DeviceManualTest.Pump pump, DeviceDefinition.Builder builder, int INSUFFICIENT, int STOPPED";
        new ManualSample(samples.toString()).run(folder, given, "null", pump, builder, INSUFFICIENT, STOPPED);
        connect(DeviceServer.builder(builder.build())
                .journal(folder.resolve("pump"), OpenMode.CREATE)
                .listen("tcp://127.0.0.1:0"));

        Operation withdraw = Operation.once("withdraw");
        assertEquals(7, call(withdraw, 1, -7).join().bytes().getLong(0));
        assertEquals(INSUFFICIENT, call(withdraw, 2, 8).join().status());
        assertEquals(
                Outcome.EXECUTED, call(Operation.once("dispense"), 3, 13).join().outcome());

        CompletableFuture<Result> move = call(Operation.once("move"), 4, 100);
        pump.moving.join();
        device.halt();
        assertEquals(STOPPED, move.join().status());
        assertEquals(50, move.join().bytes().getLong(0));
        assertTrue(device.await(DeviceState.HALTED, PATIENCE));
        assertEquals(
                List.of("dose 3", "stop"), pump.did.stream().distinct().sorted().toList());
    }

    private void connect(DeviceServer listening) {
        server = listening;
        device = host.device("pump", server.address());
    }

    private CompletableFuture<Result> call(Operation operation, long key, long number) {
        return device.stream("all").callAsync(operation, Key.of(key), Payload.of(number), PATIENCE);
    }
}
