package dev.detent.fieldbus;

import static dev.detent.testing.Waiting.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.CyclicReads;
import dev.detent.Detent;
import dev.detent.Device;
import dev.detent.ModbusStream;
import dev.detent.api.Key;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.api.Settings;
import dev.detent.modbus.ModbusRequest;
import dev.detent.modbus.ModbusValues;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class CyclicReadsTest extends Bench {
    private static final Duration OFTEN = Duration.ofMillis(1);

    private final ModbusRequest read = new ModbusRequest().readHolding(10, 1);

    /** The server answers one request for each permit. */
    private final Semaphore replies = new Semaphore(0);

    @AfterEach
    void freeServer() {
        replies.release(1_000_000);
    }

    @Test
    void periodsThatASlowDeviceMissesAreLeftOutAndNotMadeUpFor() throws IOException {
        startGated();
        machine.set(10, 7);
        List<Integer> values = new ArrayList<>();
        try (CyclicReads reads = new CyclicReads(host, PATIENCE)) {
            CyclicReads.Cycle cycle =
                    reads.add(device, read, OFTEN, result -> values.add(ModbusValues.unsignedShort(result.bytes(), 0)));
            for (int i = 0; i < 50; i++) {
                reads.poll();
                pause(1);
            }
            replies.release(1_000_000);
            await(() -> reads.poll() > 0);
            assertEquals(List.of(7), values);
            assertTrue(cycle.skipped() >= 48);
        }
        assertSucceeded(dose(1));
        assertTrue(server.received().size() <= 3);
    }

    @Test
    void aWriteWaitsOnlyForTheReadThatIsOnTheLine() throws IOException {
        startGated();
        try (CyclicReads reads = new CyclicReads(host, PATIENCE).start()) {
            for (int unit = 1; unit <= 5; unit++) {
                Device polled = unit == 1 ? device : host.device("unit" + unit, tcp(unit, PATIENT));
                reads.add(polled, read, OFTEN, result -> {});
                reads.add(polled, read, OFTEN, result -> {});
            }
            // The write comes behind a read of its own unit's and of each other's.
            for (int number = 1; number <= 6; number++) {
                int onTheLine = 2 * number - 1;
                await(() -> server.received().size() == onTheLine);
                CompletableFuture<Result> write =
                        doses.callAsync(request(number).repeatable(), Key.NONE, PATIENCE);
                // This returns when the engine has taken the write.
                host.devices();
                pause(5);
                replies.release(2);
                await(() -> server.received().size() > onTheLine);
                assertTrue(server.received().get(onTheLine).isWrite());
                assertSucceeded(write.join());
            }
        }
    }

    @Test
    void aFloodOfWritesDoesNotShutReadsOut() throws IOException {
        startGated();
        List<CompletableFuture<Result>> writes = new ArrayList<>();
        for (int unit = 2; unit <= 4; unit++) {
            ModbusStream other = new ModbusStream(host.device("unit" + unit, tcp(unit, PATIENT)).stream("a"));
            for (int i = 0; i < 20; i++) {
                writes.add(other.callAsync(request(i).repeatable(), Key.NONE, PATIENCE));
            }
        }
        CompletableFuture<Result> reading = doses.callAsync(read, Key.NONE, PATIENCE);
        replies.release(12);
        await(reading::isDone);
        assertSucceeded(reading.join());
        replies.release(1_000_000);
        writes.forEach(write -> assertSucceeded(write.join()));
    }

    @Test
    void aCycleOutlivesAHandlerThatThrowsAndEndsWithTheHost() throws IOException {
        startTcp(PATIENT);
        AtomicInteger calls = new AtomicInteger();
        List<Reason> reasons = new CopyOnWriteArrayList<>();
        try (CyclicReads reads = new CyclicReads(host, PATIENCE)) {
            assertThrows(IllegalArgumentException.class, () -> reads.add(device, request(1), OFTEN, result -> {}));
            reads.add(device, read, OFTEN, result -> {
                if (calls.incrementAndGet() == 1) {
                    throw new IllegalStateException("the handler's own");
                }
                reasons.add(result.reason());
            });
            assertThrows(IllegalStateException.class, () -> await(() -> reads.poll() > 0));
            reads.start();
            await(() -> reasons.contains(Reason.COMPLETED));
            host.close();
            await(() -> reasons.contains(Reason.CLOSED));
        }
    }

    @Test
    void anOverloadedLineServesEveryReadInTurnAndLeavesRoomForOtherCommands() throws IOException {
        server = new Server(false, machine);
        Settings small =
                Settings.builder().liveCommands(16, 16).startWithin(PATIENCE).build();
        open(Detent.builder().settings(small), "journal", tcp(1, PATIENT));
        List<Device> units =
                List.of(device, host.device("second", tcp(2, PATIENT)), host.device("third", tcp(3, PATIENT)));
        int[] served = new int[60];
        try (CyclicReads reads = new CyclicReads(host, PATIENCE)) {
            for (int i = 0; i < served.length; i++) {
                int index = i;
                reads.add(
                        units.get(i % 3),
                        read,
                        Duration.ofNanos(1),
                        result -> served[index] += result.succeeded() ? 1 : 0);
            }
            await(() -> reads.poll() > 0 && IntStream.of(served).sum() >= 5 * served.length);

            assertTrue(IntStream.of(served).allMatch(count -> count >= 3), Arrays.toString(served));
            assertSucceeded(dose(1));
            assertEquals(0, host.health().refused(Reason.BUSY));
        }
    }

    @Test
    void everyReadOfAnAbsentDeviceFailsAtAboutTheSameTimeAndACancelledOneIsNotHeardOf() throws Exception {
        server = new Server(false, machine);
        server.close();
        open(Detent.builder(), "journal", tcp(1, PATIENT));
        Duration timeout = Duration.ofMillis(100);
        List<Integer> failed = new ArrayList<>();
        try (CyclicReads reads = new CyclicReads(host, timeout)) {
            // Eight at a time, and each for its whole timeout, they would take longer than the test waits.
            List<CyclicReads.Cycle> cycles = IntStream.range(0, 3000)
                    .mapToObj(i -> reads.add(device, read, Duration.ofDays(1), result -> failed.add(i)))
                    .toList();
            reads.poll();
            cycles.get(0).cancel();
            cycles.get(100).cancel();
            await(() -> reads.poll() > 0 && failed.size() == cycles.size() - 2);

            assertFalse(failed.contains(0) || failed.contains(100));
        }
    }

    private void startGated() throws IOException {
        startTcp(PATIENT);
        server.conduct = exchange -> {
            replies.acquireUninterruptibly();
            exchange.reply(machine.apply(exchange.pdu));
        };
    }
}
