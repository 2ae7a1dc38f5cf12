package dev.detent;

import static dev.detent.api.Outcome.NOT_EXECUTED;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.api.Operation;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.api.Settings;
import dev.detent.handler.Completion;
import dev.detent.handler.DeviceDefinition;
import dev.detent.handler.Records;
import dev.detent.log.OpenMode;
import dev.detent.wal.Log;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** With default settings, a device or the host itself is out of action for a while. */
class LostTimeTest {
    private static final Operation PULSE = Operation.once("pulse");
    private static final long MILLISECOND = 1_000_000;

    @TempDir
    Path folder;

    private final List<Long> effects = new ArrayList<>();
    private final List<Completion> moves = new ArrayList<>();
    private final Map<Long, Result> outcomes = new HashMap<>();
    private final List<Log> logs = new ArrayList<>();
    private final Random random = new Random(1);
    private long trueNs;
    private long suspendedNs;
    private Detent host;
    private CommandStream doses;
    private DeviceServer server;

    @BeforeEach
    void openHost() {
        host = Detent.builder()
                .inline()
                .environment(new Environment(
                        () -> trueNs - suspendedNs, () -> trueNs, random::nextLong, work -> logs.add((Log) work)))
                .settings(Settings.builder().journal(Workbench.QUICK).build())
                .open(folder, OpenMode.CREATE);
        doses = host.device("pump", address()).stream("doses");
    }

    @AfterEach
    void closeBoth() {
        run(10_000);
        host.close();
        server.close();
    }

    @Test
    void workResumesByItselfAfterADeviceWasAway() {
        for (int key = 1; key <= 30; key++) {
            submit(PULSE, key);
            run(1000);
        }
        startDevice();
        run(7000);

        submit(PULSE, 31);
        run(1000);
        assertEquals(List.of(31L), effects);
    }

    @Test
    void workResumesByItselfAfterOneCommandHeldUpTheRest() {
        startDevice();
        submit(Operation.once("move"), 1);
        for (int key = 2; key <= 40; key++) {
            submit(PULSE, key);
            run(1000);
        }
        moves.get(0).finish();
        run(15_000);

        submit(PULSE, 41);
        run(1000);
        assertTrue(effects.contains(41L), outcomes::toString);
    }

    @Test
    void aCommandThatWaitedThroughASuspendDoesNotStart() {
        long ticket = submit(PULSE, 1);
        run(10);

        trueNs += 3_600_000 * MILLISECOND;
        suspendedNs += 3_600_000 * MILLISECOND;
        startDevice();
        run(5);
        submit(PULSE, 2);
        run(1000);

        assertEquals(List.of(2L), effects);
        assertEquals(NOT_EXECUTED, outcomes.get(ticket).outcome());
    }

    @Test
    void theReasonSaysWhichLimitACommandMissed() {
        startDevice();
        run(1000);
        submit(Operation.once("move"), 1);
        long limited = submit(PULSE.startingWithin(Duration.ofMillis(100)), 2);
        long due = doses.submit(PULSE, 3, new UnsafeBuffer(new byte[0]), 0, 0, host.nowNs() + 500 * MILLISECOND);
        run(1000);
        moves.get(0).finish();
        run(100);

        assertEquals(List.of(), effects);
        assertEquals("START_WITHIN", outcomes.get(limited).reason().name());
        assertEquals(Reason.DEADLINE, outcomes.get(due).reason());
    }

    private void startDevice() {
        DeviceDefinition pump = DeviceDefinition.builder()
                .records(Records.VOLATILE)
                .guarded("pulse", call -> effects.add(call.key().low()))
                .guarded("move", call -> moves.add(call.finishLater()))
                .build();
        server = DeviceServer.builder(pump)
                .inline()
                .environment(
                        new Environment(() -> trueNs, () -> trueNs, random::nextLong, work -> logs.add((Log) work)))
                .listen(address());
    }

    private String address() {
        return "local:" + folder.getFileName();
    }

    private long submit(Operation operation, long key) {
        return doses.submit(operation, key, new UnsafeBuffer(new byte[0]), 0, 0, host.nowNs() + 3000 * MILLISECOND);
    }

    private void run(long millis) {
        for (long i = 0; i < millis; i++) {
            trueNs += MILLISECOND;
            host.poll(result -> outcomes.put(result.ticket(), result.copy()));
            if (server != null) {
                server.poll();
            }
            logs.forEach(Log::doBackgroundWork);
        }
    }
}
