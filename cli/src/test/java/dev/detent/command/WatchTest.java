package dev.detent.command;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.detent.CommandStream;
import dev.detent.Detent;
import dev.detent.Device;
import dev.detent.DeviceServer;
import dev.detent.api.Key;
import dev.detent.api.Payload;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.api.Settings;
import dev.detent.device.SimulatedDevice;
import dev.detent.handler.Records;
import dev.detent.injection.Faults;
import dev.detent.log.OpenMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WatchTest {
    private static final UnsafeBuffer ONE = new UnsafeBuffer(Payload.of(1));
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    @TempDir
    Path folder;

    private final DeviceServer server = DeviceServer.builder(new Faults(1)
                    .stall("pulse")
                    .around(SimulatedDevice.builder().records(Records.VOLATILE).build()))
            .listen("tcp://127.0.0.1:0");

    @AfterEach
    void stopTheDevice() {
        server.close();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCallbackThatBlocksLeadsToRefusalsAndAnotherProcessNamesIt(boolean inline) {
        Detent.Builder builder = Detent.builder()
                .settings(Settings.builder()
                        .liveCommands(16, 16)
                        .startWithin(PATIENCE)
                        .build());
        CompletableFuture<Boolean> entered = new CompletableFuture<>();
        CompletableFuture<Boolean> released = new CompletableFuture<>();
        try (Detent detent = (inline ? builder.inline() : builder).open(folder, OpenMode.CREATE)) {
            CommandStream speeds = detent.device("axis", server.address()).stream("speeds");
            speeds.submit(SimulatedDevice.SET, ONE, 0, 8, detent.nowNs() + PATIENCE.toNanos());
            CompletableFuture<Void> poller = CompletableFuture.runAsync(() -> {
                while (!entered.isDone()) {
                    detent.poll(result -> {
                        entered.complete(true);
                        released.join();
                    });
                    LockSupport.parkNanos(100_000);
                }
            });
            entered.join();
            long accepted = LongStream.range(0, 10_000)
                    .filter(i -> speeds.submit(SimulatedDevice.SET, ONE, 0, 8, detent.nowNs() + PATIENCE.toNanos()) > 0)
                    .count();

            Cli.Run watch = untilNot("process", () -> Child.run("watch", folder, "--stall", "300ms", "--json"));
            released.complete(true);
            poller.join();

            assertEquals(15, accepted);
            assertEquals(10_000 - 15, detent.health().refused(Reason.BUSY));
            assertEquals(1, watch.status());
            assertEquals("callback axis speeds set", place(watch.json().get(0)));
        }
    }

    @Test
    void anOperationThatNeverFinishesIsNamedWhileAnotherStreamFlows() {
        try (Detent detent = Detent.builder()
                .settings(Settings.builder().stall(Duration.ofMillis(300), 1000).build())
                .open(folder, OpenMode.CREATE)) {
            Device device = detent.device("pump", server.address());
            CommandStream reads = device.stream("reads");
            CommandStream pulses = device.stream("pulses");
            reads.call(SimulatedDevice.GET, Key.NONE, new byte[0], PATIENCE);
            Result pulse;
            int key = 0;
            do {
                pulse = pulses.call(SimulatedDevice.PULSE, Key.of(++key), Payload.of(1), Duration.ofMillis(200));
            } while (pulse.reason() != Reason.STILL_RUNNING);
            assertTrue(reads.call(SimulatedDevice.GET, Key.NONE, new byte[0], PATIENCE)
                    .succeeded());

            String named = "(?s).*operation stalled for .*device pump, stream pulses, operation pulse.*";
            Cli.Run watch;
            do {
                watch = Cli.run("watch", folder);
            } while (!watch.out().matches(named));

            assertEquals(1, watch.status());
            assertTrue(reads.call(SimulatedDevice.GET, Key.NONE, new byte[0], PATIENCE)
                    .succeeded());
            assertTrue(Cli.run("stat", folder).out().contains("STALLED"));
        }
    }

    @Test
    void anIdleRuntimeIsNotStalledAndNorIsAClosedOne() {
        // Inline, so that its loop stands still as well.
        try (Detent detent = Detent.builder().inline().open(folder, OpenMode.CREATE)) {
            detent.device("pump", server.address()).stream("reads")
                    .call(SimulatedDevice.GET, Key.NONE, new byte[0], PATIENCE);
            Cli.Run idle =
                    untilNot("process", () -> Cli.run("watch", folder, "--stall", "200ms", "--for", "700ms", "--json"));
            assertEquals(0, idle.status(), idle.out());
        }
        assertEquals(new Cli.Run(0, "the runtime was closed\n", ""), Cli.run("watch", folder));

        List<JsonNode> shown = Cli.run("stat", folder, "--json", "--every", "1ms", "--count", "2")
                .json();
        assertEquals(2, shown.size());
        assertEquals("closed", shown.get(0).get("process").asText());
        assertEquals(1, shown.get(0).at("/streams/0/finished").asLong());
        assertTrue(shown.get(0).at("/latency_ns/50").asLong() > 0);
    }

    @Test
    void aProcessThatWasKilledIsNamed() {
        try (Child device = Child.start("device", "--listen", "tcp://127.0.0.1:0", "--dir", folder)) {
            device.awaitLine("listening ");
        }
        Cli.Run watch = Cli.run("watch", folder, "--stall", "100ms", "--json");
        assertEquals(1, watch.status());
        assertEquals("process", watch.json().get(0).get("stage").asText());
        assertEquals(
                "silent",
                Cli.run("stat", folder, "--json").json().get(0).get("process").asText());
    }

    @Test
    void aFolderWithoutCountersIsAnErrorAndIsNotMade() {
        Cli.Run stat = Cli.run("stat", folder.resolve("mistyped"));
        assertEquals(1, stat.status());
        assertTrue(stat.err().contains("mistyped has no counters"), stat.err());
        assertFalse(Files.exists(folder.resolve("mistyped")));
        assertEquals(2, Cli.run("watch", folder, "--stall", "0s").status());
    }

    /** On a loaded machine the test's own process can really stand still for a while. */
    private static Cli.Run untilNot(String stage, Supplier<Cli.Run> watch) {
        Cli.Run run;
        do {
            run = watch.get();
        } while (run.json().get(0).path("stage").asText().equals(stage));
        return run;
    }

    private static String place(JsonNode stall) {
        return Stream.of("stage", "device", "stream", "operation")
                .map(field -> stall.get(field).asText())
                .collect(Collectors.joining(" "));
    }
}
