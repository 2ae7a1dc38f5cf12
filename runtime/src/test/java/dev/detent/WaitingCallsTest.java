package dev.detent;

import static dev.detent.Workbench.MOVE;
import static dev.detent.Workbench.PULSE;
import static dev.detent.Workbench.TIMEOUT;
import static dev.detent.Workbench.assertEnded;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.api.Key;
import dev.detent.api.Operation;
import dev.detent.api.Outcome;
import dev.detent.api.Payload;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.api.Settings;
import dev.detent.handler.DeviceDefinition;
import dev.detent.handler.Records;
import dev.detent.log.OpenMode;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class WaitingCallsTest {
    private static final Duration PATIENT = Duration.ofSeconds(60);

    @TempDir
    Path folder;

    @Test
    void threadsSleepUntilTheirTurnAndAreServedInTheOrderInWhichTheyCame() throws Exception {
        List<Long> effects = new CopyOnWriteArrayList<>();
        List<FutureTask<Result>> calls = new ArrayList<>();
        String address = "local:" + folder.getFileName();
        try (Detent detent = openWithThreads()) {
            CommandStream doses = detent.device("pump", address).stream("doses");
            for (long key = 1; key <= 60; key++) {
                calls.add(sleepInCall(doses, key));
            }
            DeviceDefinition pump = DeviceDefinition.builder()
                    .records(Records.VOLATILE)
                    .guarded("pulse", call -> effects.add(call.payload().getLong(0)))
                    .build();
            try (DeviceServer server = DeviceServer.builder(pump).listen(address)) {
                for (FutureTask<Result> call : calls) {
                    assertEnded(Outcome.EXECUTED, Reason.COMPLETED, call.get(PATIENT.toSeconds(), SECONDS));
                }
                assertEquals(address, server.address());
            }
            assertEquals(0, detent.health().refused(Reason.BUSY));
        }
        assertEquals(upTo(60), effects);
    }

    @Test
    void closingTellsEachWaitingCallThatItDidNotRun() throws Exception {
        FutureTask<Result> call;
        CompletableFuture<Result> future;
        try (Detent detent = openWithThreads()) {
            CommandStream doses = detent.device("pump", "local:nobody").stream("doses");
            var unused = sleepInCall(doses, 1);
            call = sleepInCall(doses, 2);
            future = doses.callAsync(PULSE, Key.of(3), Payload.of(3), PATIENT);
        }
        assertEnded(Outcome.NOT_EXECUTED, Reason.CLOSED, call.get());
        assertEnded(Outcome.NOT_EXECUTED, Reason.CLOSED, future.getNow(null));
    }

    @Test
    void aBurstOfFuturesFarBeyondTheWindowRunsWhollyAndInOrder() {
        try (Workbench bench = new Workbench(folder, host -> host.keysPerStream(16), device -> device)) {
            byte[] reused = new byte[Long.BYTES];
            CompletableFuture<Result> last = null;
            for (long key = 1; key <= 500; key++) {
                System.arraycopy(Payload.of(key), 0, reused, 0, Long.BYTES);
                last = bench.stream.callAsync(PULSE, Key.of(key), reused, PATIENT);
            }
            bench.runUntil(last::isDone);
            assertEquals(upTo(500), bench.effects);
        }
    }

    @Test
    void noSubmissionOvertakesAWaitingCall() {
        try (Workbench bench = withRoomFor(1, 1)) {
            List<Long> refusals = new ArrayList<>();
            bench.submit(PULSE, 1);
            CompletableFuture<Result> second = pulse(bench.stream, 2, TIMEOUT);
            // In a callback, the first command's place is already free.
            while (bench.detent.poll(result -> refusals.add(bench.submit(PULSE, 3))) == 0) {
                bench.idle();
            }
            bench.runUntil(second::isDone);
            assertEquals(Reason.BUSY, Reason.ofRefusal(refusals.get(0)));
            assertTrue(bench.outcomeOf(bench.submit(PULSE, 3)).succeeded());
            assertEquals(upTo(3), bench.effects);
        }
    }

    @Test
    void streamsTakeTurnsAtTheHostsLimit() {
        try (Workbench bench = withRoomFor(1, 1)) {
            CommandStream other = bench.device.stream("other");
            bench.submit(PULSE, 1);
            List<CompletableFuture<Result>> futures = List.of(
                    pulse(bench.stream, 2, TIMEOUT),
                    pulse(bench.stream, 4, TIMEOUT),
                    pulse(other, 3, TIMEOUT),
                    pulse(other, 5, TIMEOUT));
            bench.runUntil(() -> futures.stream().allMatch(CompletableFuture::isDone));
            assertEquals(upTo(5), bench.effects);
        }
    }

    @Test
    void aWaitEndsAtItsOwnDeadlineAndSpeaksForItsKey() {
        try (Workbench bench = withRoomFor(8, 1)) {
            bench.submit(bench.stream, MOVE, 1, PATIENT);
            CompletableFuture<Result> patient = pulse(bench.stream, 2, PATIENT);
            CompletableFuture<Result> twin = pulse(bench.stream, 2, Duration.ofMillis(10));
            CompletableFuture<Result> hasty = pulse(bench.stream, 3, Duration.ofMillis(10));
            bench.runFor(Duration.ofMillis(11));

            assertEnded(Outcome.UNKNOWN, Reason.KEY_IN_FLIGHT, twin.getNow(null));
            assertEnded(Outcome.NOT_EXECUTED, Reason.BUSY, hasty.getNow(null));
            assertFalse(patient.isDone());
            bench.moves.get(0).finish();
            bench.runUntil(patient::isDone);
            assertEquals(upTo(2), bench.effects);
        }
    }

    @Test
    void whatWaitedBeforeAHaltStaysDeadAfterTheResumption() {
        try (Workbench bench = withRoomFor(8, 1)) {
            bench.submit(bench.stream, MOVE, 1, PATIENT);
            bench.runUntil(() -> !bench.moves.isEmpty());
            var unused = bench.stream.callAsync(Operation.read("level"), Key.NONE, Payload.of(0), PATIENT);
            CompletableFuture<Result> waiting = pulse(bench.stream, 2, PATIENT);
            bench.device.halt();
            bench.device.resume();
            bench.moves.get(0).finish();
            bench.runUntil(waiting::isDone);

            assertEnded(Outcome.NOT_EXECUTED, Reason.HALTED, waiting.join());
            assertEquals(upTo(1), bench.effects);
        }
    }

    @Test
    void futuresPastTheLimitOfTheLineAreRefusedAtOnce() {
        try (Workbench bench = withRoomFor(8, 1)) {
            bench.submit(bench.stream, MOVE, 1, PATIENT);
            for (long key = 2; key < 2 + 65_536; key++) {
                assertFalse(pulse(bench.stream, key, PATIENT).isDone());
            }
            assertEnded(
                    Outcome.NOT_EXECUTED,
                    Reason.BUSY,
                    pulse(bench.stream, 70_000, PATIENT).getNow(null));
        }
    }

    private Workbench withRoomFor(int inAll, int perStream) {
        return new Workbench(folder, host -> host.liveCommands(inAll, perStream), device -> device);
    }

    private Detent openWithThreads() {
        return Detent.builder()
                .settings(Settings.builder()
                        .journal(Workbench.QUICK)
                        .liveCommands(8, 1)
                        .keysPerStream(4)
                        .startWithin(PATIENT)
                        .closeWithin(Duration.ofMillis(1))
                        .build())
                .open(folder, OpenMode.CREATE);
    }

    /** Returns once the thread is parked with no timeout, which one that polled would never be. */
    private static FutureTask<Result> sleepInCall(CommandStream stream, long key) {
        FutureTask<Result> call = new FutureTask<>(() -> stream.call(PULSE, Key.of(key), Payload.of(key), PATIENT));
        Thread thread = new Thread(call);
        thread.start();
        while (thread.getState() != Thread.State.WAITING) {
            assertFalse(call.isDone());
            LockSupport.parkNanos(100_000);
        }
        return call;
    }

    private static CompletableFuture<Result> pulse(CommandStream stream, long key, Duration timeout) {
        return stream.callAsync(PULSE, Key.of(key), Payload.of(key), timeout);
    }

    private static List<Long> upTo(long last) {
        return LongStream.rangeClosed(1, last).boxed().toList();
    }
}
