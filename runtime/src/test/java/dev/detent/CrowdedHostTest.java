package dev.detent;

import static dev.detent.Workbench.PULSE;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.api.Key;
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
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Threads submit, call and cancel through rings that lap all the time, and the host is closed under them. */
class CrowdedHostTest {
    private static final Duration PATIENT = Duration.ofSeconds(60);
    private static final int THREADS = 4;
    private static final int EFFECTS_BEFORE_CLOSE = 3000;

    @TempDir
    Path folder;

    private final Map<Long, Integer> effects = new ConcurrentHashMap<>();
    private final Map<Long, Result> outcomes = new ConcurrentHashMap<>();
    private final CountDownLatch enoughEffects = new CountDownLatch(EFFECTS_BEFORE_CLOSE);
    private final AtomicLong keys = new AtomicLong();

    @ParameterizedTest
    @CsvSource({"1,false", "5,false", "200,false", "5,true", "200,true"})
    void eachCommandHasOneTrueOutcomeAndItReachesWhoeverSubmittedIt(int liveCommands, boolean inline) throws Exception {
        DeviceDefinition pump = DeviceDefinition.builder()
                .records(Records.VOLATILE)
                .guarded("pulse", call -> {
                    long key = call.payload().getLong(0);
                    effects.merge(key, 1, Integer::sum);
                    enoughEffects.countDown();
                    call.result(key);
                })
                .build();
        try (DeviceServer server = DeviceServer.builder(pump).listen("local:" + folder.getFileName())) {
            Detent.Builder builder = Detent.builder()
                    .settings(Settings.builder()
                            .journal(Workbench.QUICK)
                            .liveCommands(liveCommands, liveCommands)
                            .closeWithin(Duration.ofMillis(1))
                            .build());
            List<FutureTask<Void>> callers = new ArrayList<>();
            try (Detent detent = (inline ? builder.inline() : builder).open(folder, OpenMode.CREATE)) {
                Device device = detent.device("pump", server.address());
                for (int i = 0; i < THREADS; i++) {
                    Caller caller = new Caller(detent, device.stream("doses-" + i), i);
                    callers.add(new FutureTask<>(caller::runUntilClosed, null));
                    new Thread(callers.get(i)).start();
                }
                assertTrue(enoughEffects.await(PATIENT.toSeconds(), SECONDS));
            }
            for (FutureTask<Void> caller : callers) {
                caller.get(PATIENT.toSeconds(), SECONDS);
            }
        }

        effects.forEach((key, count) -> {
            assertEquals(1, count);
            assertTrue(outcomes.get(key).outcome() != Outcome.NOT_EXECUTED, outcomes.get(key)::toString);
        });
        outcomes.forEach((key, result) -> {
            if (result.succeeded()) {
                assertEquals(1, effects.get(key));
                assertEquals(key, result.bytes().getLong(0));
            }
        });
    }

    private final class Caller {
        private final Detent detent;
        private final Inbox inbox;
        private final CommandStream stream;
        private final SplittableRandom random;
        private final Map<Long, Long> keysByTicket = new HashMap<>();
        private final Map<Long, CompletableFuture<Result>> futures = new HashMap<>();
        private boolean closed;

        Caller(Detent detent, CommandStream stream, int seed) {
            this.detent = detent;
            inbox = detent.newInbox();
            this.stream = stream.deliveringTo(inbox);
            random = new SplittableRandom(seed);
        }

        void runUntilClosed() {
            while (!closed) {
                for (int burst = random.nextInt(30); burst >= 0; burst--) {
                    submit(keys.incrementAndGet());
                }
                long key = keys.incrementAndGet();
                futures.put(key, stream.callAsync(PULSE, Key.of(key), payload(key), PATIENT));
                while (!keysByTicket.isEmpty() || !futures.get(key).isDone()) {
                    if (inbox.poll(result -> onOutcome(keysByTicket.remove(result.ticket()), result.copy())) == 0) {
                        LockSupport.parkNanos(10_000);
                    }
                }
                onOutcome(key, futures.remove(key).join());
                long called = keys.incrementAndGet();
                onOutcome(called, stream.call(PULSE, Key.of(called), payload(called), PATIENT));
            }
        }

        private void submit(long key) {
            UnsafeBuffer payload = new UnsafeBuffer(payload(key));
            long ticket = stream.submit(PULSE, key, payload, 0, payload.capacity(), detent.nowNs() + PATIENT.toNanos());
            if (ticket > 0) {
                keysByTicket.put(ticket, key);
                switch (random.nextInt(40)) {
                    case 0 -> detent.cancel(ticket);
                    case 1 -> detent.cancelOnDevice(ticket);
                    default -> {}
                }
            }
        }

        private void onOutcome(long key, Result result) {
            assertEquals(key, result.keyNumber());
            assertNull(outcomes.put(key, result));
            assertTrue(result.reason() != Reason.ENGINE_FAILED);
            closed |= result.reason() == Reason.CLOSED;
        }

        /** Both short and long ones, which cross the ring in different ways. */
        private byte[] payload(long key) {
            return Arrays.copyOf(Payload.of(key), 8 + random.nextInt(100));
        }
    }
}
