package dev.detent.client;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.CommandStream;
import dev.detent.Detent;
import dev.detent.DeviceServer;
import dev.detent.Environment;
import dev.detent.api.Operation;
import dev.detent.api.Outcome;
import dev.detent.api.Payload;
import dev.detent.api.Result;
import dev.detent.api.Settings;
import dev.detent.handler.DeviceDefinition;
import dev.detent.handler.Records;
import dev.detent.log.Durability;
import dev.detent.log.JournalOptions;
import dev.detent.log.OpenMode;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Each command of a run reaches the application as itself. */
class RunDeliveryTest {
    private static final Operation DOSE = Operation.once("dose");
    private static final Duration PATIENT = Duration.ofSeconds(60);
    private static final int COMMANDS = 10_000;

    @TempDir
    Path folder;

    /** How often the device has run each key. */
    private final Map<Long, Integer> effects = new ConcurrentHashMap<>();

    @Test
    void aFailedEngineEndsEveryFollowerOnce() {
        AtomicBoolean broken = new AtomicBoolean();
        Environment real = Environment.system();
        Thread test = Thread.currentThread();
        Environment failing = new Environment(
                () -> Thread.currentThread() == test && broken.getAndSet(false) ? fail() : System.nanoTime(),
                real.wallClock(),
                real.random(),
                real.background());
        try (Detent detent = Detent.builder()
                .settings(settings())
                .inline()
                .environment(failing)
                .open(folder, OpenMode.CREATE)) {
            CommandStream stream = detent.device("pump", "local:nobody").stream("doses");
            long deadlineNs = System.nanoTime() + PATIENT.toNanos();
            List<String> expected = new ArrayList<>();
            for (long key = 101; key <= 110; key++) {
                expected.add(submit(stream, key, deadlineNs) + " " + key + " UNKNOWN/ENGINE_FAILED 0");
            }
            assertEquals(0, detent.poll(result -> {}));
            broken.set(true);
            assertThrows(ArithmeticException.class, () -> detent.poll(result -> {}));

            List<String> ended = new ArrayList<>();
            detent.poll(result -> ended.add(result.ticket() + " " + result.keyNumber() + " " + result.outcome() + "/"
                    + result.reason() + " " + result.bytes().capacity()));
            assertEquals(expected, ended);
        }
    }

    /** The engine reuses commands and runs on its own thread, while callbacks on this one read, cancel and throw. */
    @Test
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void outcomesMatchTheDeviceWhileCallbacksCancelAndThrow() {
        SplittableRandom random = new SplittableRandom(1);
        Map<Long, Long> keysByTicket = new HashMap<>();
        List<Result> ended = new ArrayList<>();
        try (DeviceServer server = serve();
                Detent detent = Detent.builder().settings(settings()).open(folder, OpenMode.CREATE)) {
            CommandStream stream = detent.device("pump", server.address()).stream("doses");
            while (ended.size() < COMMANDS) {
                long deadlineNs = System.nanoTime() + PATIENT.toNanos();
                for (int left = random.nextInt(80); left > 0 && keysByTicket.size() < COMMANDS; left--) {
                    long key = 1000L + keysByTicket.size();
                    long ticket = submit(stream, key, deadlineNs);
                    if (ticket > 0) {
                        keysByTicket.put(ticket, key);
                    }
                }
                try {
                    int count = detent.poll(result -> {
                        ended.add(result.copy());
                        switch (random.nextInt(200)) {
                            case 0 -> detent.cancel(result.ticket() + random.nextInt(-300, 100));
                            case 1 -> detent.cancelOnDevice(result.ticket() + random.nextInt(-300, 100));
                            case 2 -> fail();
                            default -> {}
                        }
                    });
                    LockSupport.parkNanos(count == 0 ? 100_000 : 0);
                } catch (ArithmeticException thrownAbove) {
                    detent.pollResolutions(news -> {});
                }
            }
        }
        for (Result result : ended) {
            Long key = keysByTicket.remove(result.ticket());
            assertNotNull(key, "a second outcome");
            assertEquals(key, result.keyNumber());
            int runs = effects.getOrDefault(key, 0);
            if (result.outcome() == Outcome.EXECUTED) {
                assertEquals(1, runs);
                assertEquals(-key, result.value());
            } else {
                assertEquals("CANCELLED", result.reason().name());
                assertTrue(runs <= (result.outcome() == Outcome.UNKNOWN ? 1 : 0), result::toString);
            }
        }
    }

    private static long fail() {
        throw new ArithmeticException();
    }

    private static long submit(CommandStream stream, long key, long deadlineNs) {
        return stream.submit(DOSE, key, new UnsafeBuffer(Payload.of(key)), 0, Long.BYTES, deadlineNs);
    }

    private static Settings settings() {
        return Settings.builder()
                .journal(JournalOptions.defaults().withDurability(Durability.PROCESS_CRASH))
                .liveCommands(128, 128)
                .startWithin(PATIENT)
                .build();
    }

    private DeviceServer serve() {
        DeviceDefinition definition = DeviceDefinition.builder()
                .records(Records.VOLATILE)
                .guarded("dose", call -> {
                    long key = call.payload().getLong(0);
                    effects.merge(key, 1, Integer::sum);
                    call.result(-key);
                })
                .build();
        return DeviceServer.builder(definition).listen("local:runs");
    }
}
