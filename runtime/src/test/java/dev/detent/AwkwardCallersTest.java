package dev.detent;

import static dev.detent.Workbench.PULSE;
import static dev.detent.Workbench.QUICK;
import static dev.detent.Workbench.assertEnded;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.api.Key;
import dev.detent.api.Operation;
import dev.detent.api.Outcome;
import dev.detent.api.Payload;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.api.Settings;
import dev.detent.client.Host;
import dev.detent.log.OpenMode;
import dev.detent.testing.Waiting;
import java.lang.ref.WeakReference;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Applications that call in at a bad moment, from a callback, or without pause. */
class AwkwardCallersTest {
    private static final Duration PATIENT = Duration.ofSeconds(60);
    private static final long WAIT_SECONDS = 30;

    @TempDir
    Path folder;

    @Test
    void aNullOperationIsThrownAtItsCallerAndHarmsNobodyElse() {
        try (Workbench bench = new Workbench(folder)) {
            long before = bench.submit(PULSE, 1);
            assertThrows(NullPointerException.class, () -> bench.submit(null, 2));
            long after = bench.submit(PULSE, 3);
            assertTrue(bench.outcomeOf(before).succeeded()
                    && bench.outcomeOf(after).succeeded());
        }
    }

    @Test
    void aNullDeviceNameDoesNotStopTheEngine() {
        try (Workbench bench = new Workbench(folder)) {
            assertThrows(NullPointerException.class, () -> bench.detent.device(null, "local:other"));
            assertTrue(bench.pulse(1).succeeded());
        }
    }

    @Test
    void cancellingACommandThatHasEndedDoesNotSwallowTheNextCancel() {
        try (Workbench bench = new Workbench(folder)) {
            long ended = bench.submit(PULSE, 1);
            bench.outcomeOf(ended);
            bench.detent.cancel(ended);
            long next = bench.submit(PULSE, 2);
            bench.detent.cancel(next);
            assertEnded(Outcome.NOT_EXECUTED, Reason.CANCELLED, bench.outcomeOf(next));
            assertEquals(List.of(1L), bench.effects);
        }
    }

    @Test
    void closingFromAFuturesCallbackCompletesTheOtherFutures() throws Exception {
        try (Detent detent = open(Duration.ofMillis(1))) {
            Device device = absentDevice(detent);
            CompletableFuture<Void> closed = device.stream("doses")
                    .callAsync(PULSE, Key.of(1), Payload.of(1), PATIENT)
                    .thenRun(detent::close);
            CompletableFuture<Result> read =
                    device.stream("levels").callAsync(Operation.read("level"), Key.NONE, Payload.of(0), PATIENT);
            device.halt();
            closed.get(WAIT_SECONDS, SECONDS);
            assertEnded(Outcome.NOT_EXECUTED, Reason.CLOSED, read.get(WAIT_SECONDS, SECONDS));
        }
    }

    @Test
    void aCallbackThatSubmitsWhileClosingDoesNotHoldUpTheClose() throws Exception {
        Detent detent = open(PATIENT);
        CommandStream stream = absentDevice(detent).stream("doses");
        Thread closer = new Thread(detent::close);
        closer.setDaemon(true);
        CompletableFuture<Void> chained = new CompletableFuture<>();
        // Holds the engine, so that the callback is in place before the future is completed.
        CompletableFuture<Void> held = new CompletableFuture<>();
        Host host = detent.newInbox().host;
        new Thread(() -> host.run(engine -> {
                    held.complete(null);
                    chained.join();
                }))
                .start();
        held.join();
        CompletableFuture<Result> retried = stream.callAsync(PULSE, Key.of(1), Payload.of(1), Duration.ZERO)
                .thenCompose(first -> {
                    closer.start();
                    Waiting.await(() -> isWaitingForCallbacks(closer));
                    return stream.callAsync(PULSE, Key.of(1), Payload.of(1), PATIENT);
                });
        chained.complete(null);
        assertEquals(Reason.CLOSED, retried.get(WAIT_SECONDS, SECONDS).reason());
        closer.join();
    }

    @Test
    void callsAfterTheCloseAreNotKept() {
        Detent detent = open(Duration.ofMillis(1));
        CommandStream stream = absentDevice(detent).stream("doses");
        detent.close();
        WeakReference<Operation> used = callOnce(stream);
        for (int i = 0; i < 5 && used.get() != null; i++) {
            System.gc();
        }
        assertNull(used.get());
        assertEquals("doses", stream.name());
    }

    @Test
    void threadsThatKeepAskingTheEngineDoNotHoldUpADeadline() throws Exception {
        AtomicBoolean asking = new AtomicBoolean(true);
        try (Detent detent = open(Duration.ofMillis(1))) {
            CommandStream stream = absentDevice(detent).stream("doses");
            Host host = detent.newInbox().host;
            CountDownLatch stopped = new CountDownLatch(8);
            CompletableFuture<Result> late = stream.callAsync(PULSE, Key.of(1), Payload.of(1), Duration.ofMillis(200));
            for (long i = stopped.getCount(); i > 0; i--) {
                new Thread(() -> {
                            while (asking.get()) {
                                // As slow as listing the unknowns of many streams.
                                host.run(engine -> LockSupport.parkNanos(5_000_000));
                            }
                            stopped.countDown();
                        })
                        .start();
            }
            try {
                assertEquals(
                        Outcome.NOT_EXECUTED, late.get(WAIT_SECONDS, SECONDS).outcome());
            } finally {
                asking.set(false);
            }
            assertTrue(stopped.await(WAIT_SECONDS, SECONDS));
        }
    }

    private Detent open(Duration closeWithin) {
        Settings.Builder settings = Settings.builder().journal(QUICK).startWithin(PATIENT);
        return Detent.builder()
                .settings(settings.closeWithin(closeWithin).build())
                .open(folder.resolve("host"), OpenMode.CREATE);
    }

    private static Device absentDevice(Detent detent) {
        return detent.device("pump", "local:nobody");
    }

    private static WeakReference<Operation> callOnce(CommandStream stream) {
        Operation operation = Operation.once("pulse");
        assertEquals(
                Reason.CLOSED,
                stream.call(operation, Key.of(1), Payload.of(1), PATIENT).reason());
        return new WeakReference<>(operation);
    }

    private static boolean isWaitingForCallbacks(Thread closer) {
        return Arrays.stream(closer.getStackTrace())
                .anyMatch(frame -> frame.getClassName().equals("java.lang.Thread")
                        && frame.getMethodName().equals("join"));
    }
}
