package dev.detent;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.api.Backoff;
import dev.detent.api.DeviceState;
import dev.detent.api.Payload;
import dev.detent.api.Settings;
import dev.detent.health.Stage;
import dev.detent.inspect.PayloadDecoder;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Runs the samples of docs/recovery.md, docs/monitoring.md and docs/post-mortems.md. */
@Timeout(120)
public class OperationsManualTest {
    /** Stands for whatever of the application's a sample calls. */
    public static final class Notes {
        final List<String> calls = new ArrayList<>();

        public void note(Object... words) {
            calls.add(List.of(words).toString());
        }
    }

    private static final String NOTES = "OperationsManualTest.Notes notes";

    @TempDir
    Path folder;

    private final Notes notes = new Notes();

    @Test
    void aLongMoveStartsPromptly() throws Exception {
        try (Workbench bench = new Workbench(folder)) {
            String given = "Detent detent, CommandStream axis, long key, byte[] bytes, int length, long MINUTE";
            ManualSample.of("recovery.md", "startingWithin")
                    .replacing("payload", "new org.agrona.concurrent.UnsafeBuffer(bytes)")
                    .run(folder, given, "null", bench.detent, bench.stream, 1, Payload.of(9), 8, 60_000_000_000L);
            bench.runUntil(() -> !bench.moves.isEmpty());
            bench.moves.get(0).finish();
            assertEquals(List.of(9L), bench.effects);
        }
    }

    @Test
    void anAbsentDeviceGoesThroughBothActionsAndIsThenAway() throws Exception {
        Settings settings = ManualSample.of("recovery.md", "deviceReset")
                .replacing("relays.cycle(", "notes.note(\"reset\", ")
                .replacing("gateway.restart(", "notes.note(\"system\"")
                .run(folder, NOTES, "settings", notes);
        try (Workbench bench = new Workbench(
                folder,
                host -> host.redial(new Backoff(1, Duration.ofMillis(1), Duration.ofMillis(1)))
                        .deviceReset(settings.deviceReset())
                        .systemAction(settings.systemAction())
                        .slowRedial(settings.slowRedial()),
                pump -> pump)) {
            Device absent = bench.detent.device("absent", "local:nobody");
            bench.submit(absent.stream("s"), Workbench.PULSE, 1, Duration.ofMinutes(5));
            bench.runUntil(() -> absent.state() == DeviceState.AWAY);
            assertEquals(List.of("[reset, absent]", "[system]"), notes.calls);
        }
    }

    @Test
    void aStallRaisesAnAlarmAndShowsInMicrometer() throws Exception {
        try (Workbench bench = new Workbench(folder)) {
            bench.submit(Workbench.MOVE, 1);
            bench.runUntil(() -> bench.moves.size() == 1);
            bench.runFor(Duration.ofSeconds(8));
            ManualSample.of("monitoring.md", "alarms")
                    .replacing("alarms.raise", "notes.note")
                    .run(folder, "Detent detent, " + NOTES, "null", bench.detent, notes);
            assertTrue(notes.calls.get(0).startsWith("[" + Stage.OPERATION), notes.calls::toString);

            MeterRegistry registry = new SimpleMeterRegistry();
            ManualSample.of("monitoring.md", "MicrometerBinder")
                    .run(
                            folder,
                            "Detent detent, " + MeterRegistry.class.getName() + " registry",
                            "null",
                            bench.detent,
                            registry);
            assertEquals(1, registry.get("detent.stalls").gauge().value());
        }
    }

    @Test
    void theWatchdogNotifiesSystemd() throws Exception {
        Path heard = folder.resolve("heard");
        Path standIn = Files.writeString(
                folder.resolve("notify"), "#!/bin/sh\necho \"$@\" > $0.new && mv $0.new " + heard + "\n");
        assertTrue(standIn.toFile().setExecutable(true));
        Path journal = folder.resolve("journal");
        Detent.create(journal).close();

        Detent detent = ManualSample.of("monitoring.md", "systemd-notify")
                .replacing("systemd-notify", standIn)
                .run(folder, "Path journal", "detent", journal);
        try (detent) {
            while (!Files.exists(heard) && !Thread.currentThread().isInterrupted()) {
                LockSupport.parkNanos(10_000_000);
            }
        }
        assertEquals(List.of("WATCHDOG=1"), Files.readAllLines(heard));
    }

    @Test
    void aPostMortemAuditsEachKeyPagesForTheUnknownAndDecodesPayloads() throws Exception {
        try (Workbench bench = new Workbench(folder)) {
            bench.pulse(1);
            bench.outcomeOf(bench.submit(Workbench.MOVE, 2));
        }
        ManualSample.of("post-mortems.md", "onDamage")
                .replacing("log.warn(", "notes.note(")
                .replacing("audit(", "notes.note(")
                .replacing("page(", "notes.note(\"page\", ")
                .run(
                        folder,
                        "Path folder, Path pumpFolder, " + NOTES,
                        "null",
                        folder.resolve("host"),
                        folder.resolve("device"),
                        notes);
        assertEquals(List.of("[doses:1, EXECUTED]", "[doses:2, UNKNOWN]"), notes.calls.subList(0, 2));
        assertTrue(notes.calls.get(2).startsWith("[page, doses:2, UNKNOWN"), notes.calls::toString);

        PayloadDecoder decoder = ManualSample.of("post-mortems.md", "class Doses")
                .replacing("public final class", "class")
                .run(folder, "", "new Doses()");
        assertEquals(
                "5 ml",
                decoder.payload("dispense", new UnsafeBuffer(Payload.of(5))).orElseThrow());
    }
}
