package dev.detent;

import static dev.detent.Workbench.PULSE;
import static dev.detent.Workbench.SET;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.api.Backoff;
import dev.detent.api.DeviceState;
import dev.detent.api.Key;
import dev.detent.api.Reason;
import dev.detent.api.Remedy;
import dev.detent.api.Settings;
import dev.detent.counters.CountersLayout;
import dev.detent.handler.DeviceDefinition;
import dev.detent.handler.Records;
import dev.detent.health.Counter;
import dev.detent.health.CountersFile;
import dev.detent.health.Health;
import dev.detent.health.Metric;
import dev.detent.health.MicrometerBinder;
import dev.detent.health.Stage;
import dev.detent.inspect.Inspection;
import dev.detent.inspect.Step;
import dev.detent.log.OpenMode;
import dev.detent.monitor.Monitor;
import dev.detent.testing.Waiting;
import io.micrometer.core.instrument.MockClock;
import io.micrometer.core.instrument.simple.SimpleConfig;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MonitoringTest {
    private static final Duration INTERVAL = Duration.ofMillis(110);

    @TempDir
    Path folder;

    @Test
    void theFilesOfHostAndDeviceShowWhatTheDeviceDid() throws IOException {
        try (Workbench bench = new Workbench(folder)) {
            bench.pulse(1);
            bench.pulse(2);
            bench.pulse(2);
            bench.submit(PULSE, -1);
            bench.outcomeOf(bench.submit(bench.stream, PULSE, 3, Duration.ZERO));
            bench.runFor(INTERVAL);

            Health host = CountersFile.read(folder.resolve("host"));
            assertEquals(bench.effects.size(), host.get(Counter.EXECUTED) - host.get(Counter.DUPLICATES));
            assertEquals(
                    bench.effects.size(),
                    CountersFile.read(folder.resolve("device")).get(Counter.EXECUTED));
            assertEquals(1, host.refused(Reason.WRONG_KEY_KIND));
            assertEquals(1, host.readings().get(new Metric("failed", Map.of("reason", "DEADLINE"), true)));
            assertEquals(Map.of("pump", DeviceState.CONNECTED), host.devices());
            assertEquals(
                    List.of(1L, 8L, 4L),
                    List.of(host.get("live_peak"), host.get("payload_peak"), host.get(Counter.DELIVERED)));
            assertEquals(0, host.get(Monitor.CLOSED));
        }
        Path file = folder.resolve("host").resolve(CountersLayout.NAME);
        assertEquals("rw-------", PosixFilePermissions.toString(Files.getPosixFilePermissions(file)));
        assertEquals(1, CountersFile.read(folder.resolve("host")).get(Monitor.CLOSED));
    }

    @Test
    void aLostReplyShowsInTheRequestsPerIntent() {
        try (Workbench bench = new Workbench(folder)) {
            bench.pulse(1);
            assertEquals(1.0, bench.detent.health().requestsPerIntent());
            int[] replies = {0};
            bench.links.losesReply = () -> replies[0]++ == 0;
            bench.pulse(2);
            assertEquals(1.5, bench.detent.health().requestsPerIntent());
        }
    }

    @Test
    void latenciesAreThoseOfTheLastMinute() {
        try (Workbench bench = new Workbench(folder)) {
            Metric longest = new Metric("latency_ns", Map.of("percentile", "100"), false);
            long move = bench.submit(Workbench.MOVE, 1);
            bench.runFor(Duration.ofMillis(300));
            bench.moves.get(0).finish();
            bench.outcomeOf(move);
            assertEquals(300e6, bench.detent.health().readings().get(longest), 5e6);

            long usualStepNs = bench.stepNs;
            bench.stepNs = 10_000_000;
            bench.runFor(Duration.ofSeconds(62));
            bench.stepNs = usualStepNs;
            bench.pulse(2);
            assertEquals(0.5e6, bench.detent.health().readings().get(longest), 0.45e6);
        }
    }

    @Test
    void theFileGrowsWithTheStreamsThatAreUsed() throws IOException {
        try (Workbench bench = new Workbench(folder, host -> host.devices(1, 200), device -> device)) {
            int before = bench.detent.health().readings().size();
            IntStream.range(1, 200).forEach(i -> bench.device.stream("s" + i));
            assertEquals(before, bench.detent.health().readings().size());
            IntStream.range(1, 200)
                    .forEach(i -> bench.submit(bench.device.stream("s" + i), Workbench.SET, i, Workbench.TIMEOUT));
            bench.runFor(INTERVAL);
            Health published = CountersFile.read(folder.resolve("host"));
            assertEquals(
                    bench.detent.health().readings().keySet(),
                    published.readings().keySet());
            assertTrue(published.readings().size() > 600);
        }
    }

    @Test
    void aDamagedFileIsNamedAndTheNextStartReplacesIt() throws IOException {
        try (Workbench bench = new Workbench(folder)) {
            bench.restartHost("other");
            Path file = folder.resolve("host").resolve(CountersLayout.NAME);
            byte[] sound = Files.readAllBytes(file);
            byte[] garbled = sound.clone();
            Arrays.fill(garbled, 0, 8, (byte) 7);
            for (byte[] damaged : List.of(new byte[0], Arrays.copyOf(sound, 1000), garbled)) {
                Files.write(file, damaged);
                String message = assertThrows(IOException.class, () -> CountersFile.read(file.getParent()))
                        .getMessage();
                assertTrue(message.contains("is damaged"), message);
            }
            bench.restartHost("host");
            assertEquals(0, CountersFile.read(file.getParent()).get(Monitor.CLOSED));
        }
    }

    @Test
    void micrometerGetsTheCountersAlsoThoseThatAppearLater() {
        try (Workbench bench = new Workbench(folder)) {
            MockClock clock = new MockClock();
            SimpleMeterRegistry registry = new SimpleMeterRegistry(SimpleConfig.DEFAULT, clock);
            new MicrometerBinder(bench.detent::health).perDevice().bindTo(registry);
            bench.outcomeOf(bench.submit(bench.device.stream("speeds"), SET, 1, Workbench.TIMEOUT));
            clock.add(INTERVAL);
            System.gc();

            assertEquals(1, registry.get("detent.executed").functionCounter().count());
            assertEquals(
                    1,
                    registry.get("detent.stream.finished")
                            .tag("stream", "speeds")
                            .functionCounter()
                            .count());
            assertEquals(0, registry.get("detent.stalls").gauge().value());
        }
    }

    @Test
    void aResetRunsOnAThreadOfItsOwnAndMayCallTheRuntime() throws Exception {
        CompletableFuture<Detent> opened = new CompletableFuture<>();
        CompletableFuture<String> ran = new CompletableFuture<>();
        Remedy reset = Remedy.of((device, evidence) -> ran.complete(
                Thread.currentThread().getName() + " " + opened.join().devices().keySet()));
        Settings settings = Settings.builder()
                .redial(new Backoff(1, Duration.ofMillis(1), Duration.ofMillis(1)))
                .deviceReset(reset)
                .build();
        try (Detent detent = Detent.builder().settings(settings).open(folder, OpenMode.CREATE)) {
            opened.complete(detent);
            detent.device("absent", "local:nobody-listens");
            assertEquals("detent-recovery [absent]", ran.get(2, TimeUnit.MINUTES));
        }
    }

    @Test
    void aResetThatNeverReturnsIsGivenUpAtItsTimeoutAndRecoveryGoesOn() throws Exception {
        CompletableFuture<Boolean> released = new CompletableFuture<>();
        CompletableFuture<String> nextLevel = new CompletableFuture<>();
        Remedy stuck =
                new Remedy((device, evidence) -> released.join(), 1, Duration.ofHours(1), Duration.ofMillis(300));
        Settings settings = Settings.builder()
                .redial(new Backoff(1, Duration.ofMillis(1), Duration.ofMillis(1)))
                .deviceReset(stuck)
                .systemAction(Remedy.of((device, evidence) -> nextLevel.complete(device)))
                .build();
        try (Detent detent = Detent.builder().settings(settings).open(folder, OpenMode.CREATE)) {
            var unused = detent.device("absent", "local:nobody-listens").stream("s")
                    .callAsync(SET, Key.NONE, new byte[0], Duration.ofMinutes(2));
            assertEquals("absent", nextLevel.get(1, TimeUnit.MINUTES));
        } finally {
            released.complete(true);
        }
        assertTrue(Inspection.of(folder).summary().incidents().stream()
                .anyMatch(incident -> incident.step() instanceof Step.Recovery step
                        && step.evidence().contains("had not returned after 300 ms")));
    }

    @Test
    void aHandlerThatBlocksShowsInItsDevicesHealth() {
        CompletableFuture<Boolean> released = new CompletableFuture<>();
        DeviceDefinition blocking = DeviceDefinition.builder()
                .records(Records.NONE)
                .repeatable("set", call -> released.join())
                .build();
        try (DeviceServer server = DeviceServer.builder(blocking).listen("local:blocking");
                Detent detent = Detent.create(folder)) {
            try {
                var unused = detent.device("d", server.address()).stream("s")
                        .callAsync(SET, Key.NONE, new byte[0], Duration.ofMinutes(1));
                Waiting.await(() -> server.health().stalls(Duration.ofMillis(200)).stream()
                        .anyMatch(stall -> stall.stage() == Stage.ENGINE));
                long turns = server.counter(Counter.TURNS);
                assertEquals(turns, server.health().get(Counter.TURNS));
            } finally {
                released.complete(true);
            }
        }
    }

    @Test
    void manualRecoveryCannotBeMixedWithAutomatic() {
        Settings.Builder mixed = Settings.builder().manualRecovery().slowRedial(Duration.ofSeconds(30));
        assertTrue(assertThrows(IllegalArgumentException.class, mixed::build)
                .getMessage()
                .contains("manual"));
        assertThrows(IllegalArgumentException.class, Settings.builder().stall(Duration.ZERO, 1)::build);
    }
}
