package dev.detent.driver;

import static dev.detent.api.Outcome.NOT_EXECUTED;
import static dev.detent.api.Outcome.UNKNOWN;
import static dev.detent.testing.Waiting.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.CommandStream;
import dev.detent.Device;
import dev.detent.Environment;
import dev.detent.api.DeviceState;
import dev.detent.api.Effect;
import dev.detent.api.Key;
import dev.detent.api.NextStep;
import dev.detent.api.Operation;
import dev.detent.api.Outcome;
import dev.detent.api.Payload;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BlockingDriverTest extends DriverRig {
    private final List<Long> doses = new CopyOnWriteArrayList<>();
    private final AtomicInteger openHandles = new AtomicInteger();
    private volatile boolean switchedOff;
    private volatile AutoCloseable afterDose = () -> {};

    /** A vendor's library. */
    private final class Pump implements AutoCloseable {
        Pump() throws IOException {
            if (switchedOff) {
                throw new IOException("no pump answers");
            }
            openHandles.incrementAndGet();
        }

        void dose(long order) throws Exception {
            doses.add(order);
            afterDose.close();
        }

        @Override
        public void close() {
            openHandles.decrementAndGet();
        }
    }

    private BlockingDriver.Builder<Pump> acme() {
        return BlockingDriver.builder("acme", address -> new Pump())
                .on("dose", (pump, attempt) -> pump.dose(attempt.payload().getLong(0)));
    }

    private CommandStream connected(String name) {
        Device device = host.device(name, "acme:" + name);
        assertTrue(device.await(DeviceState.CONNECTED, PATIENCE));
        return device.stream("doses");
    }

    @Test
    void aCallRunsOnceAcrossRestartsAndItsHandleIsClosed() {
        Driver driver = acme().build();
        for (int run = 0; run < 2; run++) {
            start(driver);
            assertExecuted(dose(connected("a"), 1, PATIENCE));
        }
        host.close();

        assertEquals(List.of(1L), doses);
        await(() -> openHandles.get() == 0);
    }

    @Test
    void theNextStepAfterACallThatThrowsSettlesItsKey() {
        afterDose = () -> {
            throw new IOException("timed out");
        };
        start(acme().build());
        var pump = connected("a");
        assertEquals(
                NextStep.INSPECT_DEVICE, NextStep.after(dose(pump, 1, PATIENCE).join(), Effect.ONCE));

        pump.resolve(Key.of(1), Outcome.EXECUTED, "the cup is full");
        assertEquals(NextStep.NOTHING, NextStep.after(dose(pump, 1, PATIENCE).join(), Effect.ONCE));
        assertEquals(List.of(1L), doses);
    }

    @Test
    void aCallThatThrowsIsUnknownUnlessTheProbeFindsIt() {
        afterDose = () -> {
            throw new IOException("timed out");
        };
        start(acme().build());
        assertEnded(UNKNOWN, Reason.DRIVER_FAILED, dose(connected("a"), 1, PATIENCE));

        start(acme().probe((pump, query) -> {
                    if (doses.contains(query.keyNumber())) {
                        query.done();
                    }
                })
                .build());

        assertExecuted(dose(connected("a"), 2, PATIENCE));
        assertExecuted(dose(connected("a"), 1, PATIENCE));
        assertEquals(List.of(1L, 2L), doses);
    }

    @Test
    void aHandleThatHasThrownGetsNoMoreCalls() {
        List<Pump> called = new CopyOnWriteArrayList<>();
        switchedOff = true;
        // A call then ends within the engine's turn, before the engine has heard of its failure.
        start(acme().executor(Runnable::run)
                .on("jam", (pump, attempt) -> {
                    called.add(pump);
                    throw new IOException("jammed");
                })
                .build());
        Device pump = host.device("a", "acme:a");
        List<CompletableFuture<Result>> results = Stream.of("left", "right")
                .map(name -> pump.stream(name).callAsync(Operation.once("jam"), Key.of(1), Payload.of(), PATIENCE))
                .toList();

        switchedOff = false;

        results.forEach(CompletableFuture::join);
        assertEquals(2, Set.copyOf(called).size());
    }

    @Test
    void aDeviceThatCannotBeOpenedIsUnreachableUntilItCan() {
        switchedOff = true;
        start(acme().build());
        Device pump = host.device("a", "acme:a");
        await(() -> pump.trouble().contains("no pump answers"));
        assertEnded(NOT_EXECUTED, Reason.UNREACHABLE, dose(pump.stream("doses"), 1, SHORT));

        switchedOff = false;

        assertExecuted(dose(pump.stream("doses"), 1, PATIENCE));
    }

    @Test
    void aCommandThatFindsNoFreeThreadIsNeverStarted() {
        Semaphore valve = new Semaphore(0);
        afterDose = valve::acquire;
        start(acme().threads(1).build());
        CommandStream first = connected("a");
        CommandStream second = connected("b");
        CompletableFuture<Result> slow = dose(first, 1, PATIENCE);
        await(() -> doses.size() == 1);

        assertEnded(NOT_EXECUTED, Reason.DEADLINE, dose(second, 2, SHORT));
        CompletableFuture<Result> patient = dose(second, 3, PATIENCE);
        valve.release(2);

        assertExecuted(slow);
        assertExecuted(patient);
        assertEquals(List.of(1L, 3L), doses);
    }

    @Test
    void devicesThatHangWhileTheyAreOpenedLeaveThreadsForOneThatWorks() {
        CompletableFuture<Void> switchedOn = new CompletableFuture<>();
        start(BlockingDriver.builder("acme", address -> {
                    if (!address.rest().equals("a")) {
                        switchedOn.get();
                    }
                    return new Pump();
                })
                .on("dose", (pump, attempt) -> pump.dose(attempt.keyNumber()))
                .threads(2)
                .build());
        CommandStream sound = connected("a");
        List<CompletableFuture<Result>> waiting = Stream.of("b", "c", "d")
                .map(name -> dose(host.device(name, "acme:" + name).stream("doses"), 2, PATIENCE))
                .toList();

        assertExecuted(dose(sound, 1, PATIENCE.dividedBy(4)));

        switchedOn.complete(null);
        waiting.forEach(DriverRig::assertExecuted);
    }

    @Test
    void aThreadIsStartedOnlyWhenNoneIsIdle() {
        Set<Thread> callers = ConcurrentHashMap.newKeySet();
        afterDose = () -> callers.add(Thread.currentThread());
        start(acme().threads(64).build());
        CommandStream stream = connected("a");

        for (long key = 1; key <= 10; key++) {
            assertExecuted(dose(stream, key, PATIENCE));
            await(() -> callers.stream().allMatch(thread -> thread.getState() == Thread.State.TIMED_WAITING));
        }

        assertTrue(callers.size() < 5, callers.size() + " threads made 10 calls");
    }

    @Test
    void aClaimOfRecordsWithoutAProbeToReadThemIsRefused() {
        start(acme().describe((pump, profile) -> profile.recording(Set.of("dose"), 7, 0))
                .build());

        Device pump = host.device("a", "acme:a");

        await(() -> pump.trouble().contains("needs a probe"));
    }

    @Test
    void theEndOfOneCallIsNotTakenForTheAnswerToTheNext() {
        Semaphore returns = new Semaphore(0);
        start(acme().describe((pump, profile) -> profile.reusingRequests())
                .on("refuse", (pump, attempt) -> {
                    attempt.rejected(1);
                    returns.acquire();
                })
                .build());
        CommandStream stream = connected("a");
        assertEnded(
                NOT_EXECUTED,
                Reason.REJECTED,
                stream.callAsync(Operation.once("refuse"), Key.of(1), Payload.of(1), PATIENCE));
        CompletableFuture<Result> next = dose(stream, 2, PATIENCE);
        // By the time that this one has ended, the one before it has been offered to the busy driver.
        assertEnded(NOT_EXECUTED, Reason.DEADLINE, dose(stream, 3, Duration.ofMillis(50)));
        afterDose = () -> {
            throw new IOException("timed out");
        };

        returns.release();

        assertEquals(UNKNOWN, next.join().outcome());
        assertEquals(UNKNOWN, dose(stream, 2, PATIENCE).join().outcome());
    }

    /** A suspend shows only on the wall clock. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theStartDeadlineIsCheckedJustBeforeTheCall(boolean suspended) throws InterruptedException {
        AtomicLong waitedNs = new AtomicLong();
        environment = new Environment(
                () -> System.nanoTime() + (suspended ? 0 : waitedNs.get()),
                () -> System.currentTimeMillis() * 1_000_000 + waitedNs.get(),
                environment.random(),
                environment.background());
        BlockingQueue<Runnable> jobs = new LinkedBlockingQueue<>();
        start(acme().executor(jobs::add).build());
        host.device("a", "acme:a");
        jobs.take().run();
        CompletableFuture<Result> result =
                connected("a").callAsync(DOSE, Key.of(1), Payload.of(1), Duration.ofHours(1));
        Runnable call = jobs.take();

        waitedNs.set(PATIENCE.toNanos());
        call.run();

        assertEquals(NOT_EXECUTED, result.join().outcome());
        assertEquals(List.of(), doses);
    }

    @Tag("system")
    @Test
    void aCallThatNeverReturnsIsInterruptedAndTheDeviceComesBack() {
        settings.stall(Duration.ofMillis(300), 2);
        afterDose = new Semaphore(0)::acquire;
        start(acme().build());
        CommandStream stream = connected("a");
        assertEnded(UNKNOWN, Reason.NO_REPLY, dose(stream, 1, Duration.ofMillis(500)));
        afterDose = () -> {};

        assertExecuted(dose(stream, 2, PATIENCE));
        assertEquals(1, openHandles.get());
    }
}
