package dev.detent;

import static dev.detent.Workbench.PULSE;
import static dev.detent.Workbench.QUICK;
import static dev.detent.Workbench.assertEnded;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.api.Key;
import dev.detent.api.Outcome;
import dev.detent.api.OutcomeHandler;
import dev.detent.api.Payload;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.api.Settings;
import dev.detent.handler.DeviceDefinition;
import dev.detent.handler.Records;
import dev.detent.limits.Limits;
import dev.detent.log.OpenMode;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The dedicated runtime, on real threads and the real clock. */
class ThreadsTest {
    private static final Duration PATIENT = Duration.ofSeconds(60);
    private static final int THREADS = 4;

    @TempDir
    Path folder;

    private final Queue<Long> effects = new ConcurrentLinkedQueue<>();

    private DeviceServer serve(String address, String journal) {
        return DeviceServer.builder(DeviceDefinition.builder()
                        .guarded("pulse", call -> effects.add(call.payload().getLong(0)))
                        .keysPerStream(Limits.MAX_KEYS_PER_STREAM)
                        .build())
                .journal(folder.resolve(journal), OpenMode.CREATE)
                .journalOptions(QUICK)
                .listen(address);
    }

    private Detent open(Settings.Builder settings) {
        return Detent.builder()
                .settings(settings.journal(QUICK).startWithin(PATIENT).build())
                .open(folder.resolve("host"), OpenMode.OPEN_OR_CREATE);
    }

    private static void onThreads(IntConsumer task) {
        CompletableFuture.allOf(IntStream.range(0, THREADS)
                        .mapToObj(index ->
                                CompletableFuture.runAsync(() -> task.accept(index), run -> new Thread(run).start()))
                        .toArray(CompletableFuture[]::new))
                .join();
    }

    @Test
    void threadsThatRaceToSubmitTheSameKeysRunEachOnce() {
        try (DeviceServer server = serve("tcp://127.0.0.1:0", "device");
                Detent detent = open(Settings.builder())) {
            CommandStream stream = detent.device("pump", server.address()).stream("doses");
            AtomicInteger firsts = new AtomicInteger();
            onThreads(thread -> LongStream.range(0, 200).forEach(key -> {
                Result result = thread % 2 == 0
                        ? stream.call(PULSE, Key.of(key), Payload.of(key), PATIENT)
                        : stream.callAsync(PULSE, Key.of(key), Payload.of(key), PATIENT)
                                .join();
                assertTrue(result.succeeded(), result::toString);
                firsts.addAndGet(result.duplicate() ? 0 : 1);
            }));
            assertEquals(LongStream.range(0, 200).boxed().toList(), List.copyOf(effects));
            assertEquals(200, firsts.get());
        }
    }

    @Test
    void closingAmidProducersGivesEachAcceptedCommandOneTrueTerminal() {
        try (DeviceServer server = serve("local:closing", "device")) {
            AtomicLong nextKey = new AtomicLong();
            Map<Long, Outcome> outcomes = new ConcurrentHashMap<>();
            for (int round = 0; round < 12; round++) {
                Duration drain = round % 2 == 0 ? Duration.ofNanos(1) : PATIENT;
                Detent detent = open(Settings.builder().liveCommands(64, 32).closeWithin(drain));
                Device device = detent.device("pump", server.address());
                detent.pollResolutions(result -> {});
                List<Inbox> inboxes =
                        Stream.generate(detent::newInbox).limit(THREADS).toList();
                List<CommandStream> streams = IntStream.range(0, THREADS)
                        .mapToObj(i -> device.stream("s" + i % 2).deliveringTo(inboxes.get(i)))
                        .toList();
                long closeAt = nextKey.get() + 40L * round;
                CountDownLatch closed = new CountDownLatch(1);
                onThreads(thread -> {
                    Set<Long> owed = new HashSet<>();
                    OutcomeHandler handler = result -> {
                        assertTrue(owed.remove(result.ticket()), "a terminal that was not owed");
                        outcomes.put(result.keyNumber(), result.outcome());
                    };
                    for (long ticket = 0;
                            ticket != -Reason.CLOSED.code();
                            inboxes.get(thread).poll(handler)) {
                        long key = nextKey.getAndIncrement();
                        long deadlineNs = System.nanoTime() + PATIENT.toNanos();
                        ticket = streams.get(thread)
                                .submit(PULSE, key, new UnsafeBuffer(Payload.of(key)), 0, 8, deadlineNs);
                        if (ticket > 0) {
                            owed.add(ticket);
                        } else {
                            outcomes.put(key, Outcome.NOT_EXECUTED);
                            LockSupport.parkNanos(100_000);
                        }
                        if (key == closeAt) {
                            detent.close();
                            closed.countDown();
                        }
                    }
                    assertDoesNotThrow(() -> closed.await());
                    inboxes.get(thread).poll(handler);
                    assertEquals(Set.of(), owed);
                });
            }
            server.close();
            Set<Long> ran = Set.copyOf(effects);
            assertEquals(effects.size(), ran.size());
            assertFalse(ran.isEmpty());
            outcomes.forEach((key, outcome) ->
                    assertNotEquals(ran.contains(key) ? Outcome.NOT_EXECUTED : Outcome.EXECUTED, outcome));
        }
    }

    @Test
    void closeCompletesEveryFutureAndLaterCallsSayWhy() {
        Detent detent = open(Settings.builder().closeWithin(Duration.ofMillis(1)));
        CommandStream stream = detent.device("pump", "local:nobody").stream("doses");
        CompletableFuture<Result> future = stream.callAsync(PULSE, Key.of(1), Payload.of(1), PATIENT);
        detent.close();
        assertEnded(Outcome.NOT_EXECUTED, Reason.CLOSED, future.getNow(null));
        assertEnded(Outcome.UNKNOWN, Reason.CLOSED, stream.call(PULSE, Key.of(1), Payload.of(1), PATIENT));
        assertThrows(IllegalStateException.class, detent::unknowns);
    }

    @Test
    void aBrokenInvariantEndsEveryLiveCommandAsUnknown() {
        LossyTransport links = new LossyTransport();
        try (DeviceServer server = serve("local:broken", "device");
                Detent detent =
                        Detent.builder().inline().transport(links).open(folder.resolve("host"), OpenMode.CREATE)) {
            CommandStream stream = detent.device("pump", server.address()).stream("doses");
            assertTrue(stream.call(PULSE, Key.of(1), Payload.of(1), PATIENT).succeeded());
            links.losesReply = () -> {
                throw new ArithmeticException();
            };
            long ticket = stream.submit(PULSE, 2, new UnsafeBuffer(Payload.of(2)), 0, 8, Long.MAX_VALUE);
            assertThrows(ArithmeticException.class, () -> stream.call(PULSE, Key.of(3), Payload.of(3), PATIENT));
            List<Result> ended = new ArrayList<>();
            detent.poll(result -> ended.add(result.copy()));
            assertEquals(List.of(ticket), ended.stream().map(Result::ticket).toList());
            assertEnded(Outcome.UNKNOWN, Reason.ENGINE_FAILED, ended.get(0));
        }
    }

    @Test
    void manyDevicesShareOneEngine() {
        List<DeviceServer> servers = IntStream.range(0, 40)
                .mapToObj(i -> DeviceServer.builder(DeviceDefinition.builder()
                                .records(Records.VOLATILE)
                                .guarded("pulse", call -> effects.add((long) i))
                                .build())
                        .inline()
                        .listen("tcp://127.0.0.1:0"))
                .toList();
        try (Detent detent = open(Settings.builder())) {
            List<CompletableFuture<Result>> futures = servers.stream()
                    .map(server -> detent.device("d" + servers.indexOf(server), server.address()).stream("doses")
                            .callAsync(PULSE, Key.of(1), Payload.of(1), PATIENT))
                    .toList();
            while (!futures.stream().allMatch(CompletableFuture::isDone)) {
                servers.forEach(DeviceServer::poll);
            }
            assertTrue(futures.stream().allMatch(future -> future.join().succeeded()));
            assertEquals(
                    LongStream.range(0, 40).boxed().toList(),
                    effects.stream().sorted().toList());
        } finally {
            servers.forEach(DeviceServer::close);
        }
    }
}
