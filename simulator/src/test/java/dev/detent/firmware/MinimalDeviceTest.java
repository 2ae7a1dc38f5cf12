package dev.detent.firmware;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.CommandStream;
import dev.detent.Detent;
import dev.detent.Device;
import dev.detent.Environment;
import dev.detent.api.DeviceState;
import dev.detent.api.Key;
import dev.detent.api.Operation;
import dev.detent.api.Outcome;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.api.Settings;
import dev.detent.api.StreamKind;
import dev.detent.log.Durability;
import dev.detent.log.JournalOptions;
import dev.detent.log.OpenMode;
import dev.detent.wal.Log;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The real host, with its default settings and on simulated time, drives firmware that shares none of its code. */
class MinimalDeviceTest {
    private static final Operation PULSE = Operation.once("pulse");
    private static final Operation SET = Operation.repeatable("set");
    private static final Duration DEADLINE = Duration.ofSeconds(5);

    @TempDir
    Path folder;

    private long nowNs = 1L << 50;
    private Log log;
    private SimulatedBoard board;
    private Detent host;
    private Device device;

    private void connect(int seed) {
        board = new SimulatedBoard(MinimalDevice::new, () -> nowNs, seed);
        openHost(seed, folder.resolve("first"));
    }

    private void openHost(int seed, Path journalFolder) {
        JournalOptions journal = JournalOptions.defaults()
                .withDurability(Durability.PROCESS_CRASH)
                .withSegmentBytes(1 << 20);
        host = Detent.builder()
                .inline()
                .transport(board)
                .environment(new Environment(
                        () -> nowNs += 100, () -> nowNs, new Random(~seed)::nextLong, opened -> log = (Log) opened))
                .settings(Settings.builder().journal(journal).build())
                .open(journalFolder, OpenMode.CREATE);
        device = host.device("pump", SimulatedBoard.ADDRESS);
    }

    @AfterEach
    void close() {
        host.close();
    }

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("seeds", 5));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void outcomesAreTrueThroughLossDamageAndPowerCuts(int seed) {
        connect(seed);
        board.noise = 0.04;
        board.frailty = 0.004;
        CommandStream doses = device.stream("doses");
        CommandStream levels = device.stream("levels");
        List<Result> results = new ArrayList<>();
        for (long first = 1; first <= 300; first += 10) {
            List<CompletableFuture<Result>> batch = new ArrayList<>();
            for (long key = first; key < first + 10; key++) {
                batch.add(pulse(doses, key));
                batch.add(levels.callAsync(SET, Key.NONE, bytes(key), DEADLINE));
            }
            batch.forEach(outcome -> results.add(await(outcome)));
        }
        board.noise = 0;
        board.frailty = 0;
        until(() -> host.unknowns().stream().noneMatch(Result::resolvable));

        assertEquals(board.pulses.stream().distinct().sorted().toList(), board.pulses, "once each, in order");
        assertEquals(board.levels.stream().sorted().toList(), board.levels, "no retry undid a later level");
        for (int i = 0; i < results.size(); i++) {
            long number = i / 2 + 1L;
            assertTruthful(results.get(i), (i % 2 == 0 ? board.pulses : board.levels).contains(number));
            assertTruthful(doses.lookup(Key.of(number)).orElseThrow(), board.pulses.contains(number));
        }
        assertTrue(board.powerCuts > 0 && host.unknowns().size() <= board.powerCuts, "only a cut leaves doubt");
        assertTrue(board.pulses.size() > 270, "only " + board.pulses.size() + " of 300 ran");
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void textKeysRunOnceInAnyOrderThoughItRemembersSixteen(int seed) {
        connect(seed);
        board.noise = 0.04;
        board.frailty = 0.002;
        CommandStream doses = device.stream("doses");
        List<Long> orders =
                new ArrayList<>(LongStream.range(0, 300).map(i -> i / 2).boxed().toList());
        Collections.shuffle(orders, new Random(seed));
        for (int first = 0; first < orders.size(); first += 10) {
            List<Long> batch = orders.subList(first, first + 10);
            batch.stream().map(order -> pulseByText(doses, order)).toList().forEach(this::await);
        }
        board.noise = 0;
        board.frailty = 0;
        for (long order = 0; order < 150; order++) {
            Result last = await(pulseByText(doses, order));
            assertTruthful(last, board.pulses.contains(order));
            assertTrue(
                    last.succeeded()
                            || host.unknowns().stream()
                                    .anyMatch(listed -> listed.key().equals(last.key())),
                    last::toString);
        }
        assertTrue(host.unknowns().size() <= board.powerCuts, "only a cut leaves doubt");
        assertEquals(board.pulses.stream().distinct().toList(), board.pulses);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3, 100})
    void itsRecordsShowANewJournalThatTextKeysHaveRun(int earlier) {
        connect(0);
        LongStream.range(0, earlier).forEach(order -> await(pulseByText(device.stream("doses"), order)));
        host.close();
        openHost(1, folder.resolve("second"));
        CommandStream doses = device.stream("doses");

        List<CompletableFuture<Result>> again = LongStream.range(0, 10)
                .mapToObj(order -> pulseByText(doses, 9 - order))
                .toList();
        again.forEach(outcome -> assertEquals(Reason.JOURNAL_GAP, await(outcome).reason()));
        host.acknowledgeJournalGap();
        assertTrue(await(pulseByText(doses, earlier)).succeeded());
        assertEquals(LongStream.rangeClosed(0, earlier).boxed().toList(), board.pulses);
    }

    private static CompletableFuture<Result> pulseByText(CommandStream stream, long order) {
        return stream.callAsync(PULSE, Key.text("ORD-" + order), bytes(order), DEADLINE);
    }

    private static void assertTruthful(Result result, boolean ran) {
        assertFalse(result.outcome() == (ran ? Outcome.NOT_EXECUTED : Outcome.EXECUTED), result::toString);
    }

    @Test
    void aBurstIsPacedToTheBufferQueueAndWindowOfTheDevice() {
        connect(0);
        List<CommandStream> streams = IntStream.range(0, 4)
                .mapToObj(i -> device.stream(String.valueOf(i).repeat(64)))
                .toList();

        LongStream.range(0, 400)
                .mapToObj(key -> pulse(streams.get((int) key % 4), key))
                .toList()
                .forEach(outcome -> assertEquals(1, await(outcome).attempts()));

        assertEquals(400, board.pulses.size());
        assertTrue(board.longestFrameIn <= FrameCodec.MAX_FRAME, board.longestFrameIn + " bytes");
    }

    @Test
    void whatTheDeviceHasNoRoomForIsNotExecuted() {
        connect(0);
        for (int i = 0; i < 4; i++) {
            assertTrue(await(pulse(device.stream("s" + i), i)).succeeded());
        }

        Result fifthStream = await(pulse(device.stream("s4"), 4));
        Result longPayload = await(device.stream("s0").callAsync(PULSE, Key.of(5), new byte[65], DEADLINE));

        assertEquals(Reason.STREAMS_FULL, fifthStream.reason());
        assertEquals(Reason.PAYLOAD_TOO_LARGE, longPayload.reason());
        assertEquals(Outcome.NOT_EXECUTED, fifthStream.outcome());
        assertEquals(Outcome.NOT_EXECUTED, longPayload.outcome());
        assertEquals(List.of(0L, 1L, 2L, 3L), board.pulses);
    }

    @Test
    void theLastSetpointArrivesThroughLoss() {
        connect(0);
        board.noise = 0.1;
        CommandStream levels = device.stream("levels", StreamKind.LATEST);
        CompletableFuture<Result> last = null;
        for (long level = 1; level <= 100; level++) {
            last = levels.callAsync(SET, Key.NONE, bytes(level), DEADLINE);
            turn();
        }

        assertTrue(await(last).succeeded());
        assertEquals(100, board.level());
        assertEquals(board.levels.stream().sorted().toList(), board.levels);
    }

    @Test
    void aKeyThatAPowerCutLeftInDoubtRunsOnlyOnAnOperatorsWord() {
        connect(0);
        CommandStream doses = device.stream("doses");
        await(pulse(doses, 1));
        board.cutsPowerBeforeNextPulse = true;

        assertEquals(Reason.INTERRUPTED, await(pulse(doses, 2)).reason());
        assertEquals(Outcome.UNKNOWN, await(pulse(doses, 2)).outcome());
        assertEquals(List.of(1L), board.pulses);

        doses.resolve(Key.of(2), Outcome.NOT_EXECUTED, "the cup is empty");
        assertTrue(await(pulse(doses, 2)).succeeded());
        assertEquals(List.of(1L, 2L), board.pulses);
    }

    @Test
    void itWritesToFlashAsOftenAsTheSpecificationSays() {
        connect(0);
        CommandStream doses = device.stream("doses");
        assertEquals(1 + 2, writesFor(() -> await(pulse(doses, 0))));
        assertEquals(2 * 40, writesFor(() -> LongStream.rangeClosed(1, 40).forEach(key -> await(pulse(doses, key)))));
        assertEquals(0, writesFor(board::restart));
        assertEquals(0, writesFor(() -> await(doses.callAsync(SET, Key.NONE, bytes(7), DEADLINE))));
        assertEquals(7, board.level());
        assertEquals(1, writesFor(() -> {
            device.halt();
            until(() -> device.state() == DeviceState.HALTED);
        }));
    }

    @Test
    void aRecordThatThisJournalNeverCausedShowsThatAnotherUsedTheStream() {
        connect(0);
        CommandStream doses = device.stream("doses");
        await(pulse(doses, 1));
        await(pulse(doses, 2));
        host.close();
        openHost(1, folder.resolve("second"));
        doses = device.stream("doses");

        assertTrue(await(pulse(doses, 1)).duplicate());
        device.halt();

        assertEquals(Outcome.UNKNOWN, await(pulse(doses, 2)).outcome());
        assertEquals(List.of(1L, 2L), board.pulses);
    }

    private int writesFor(Runnable action) {
        int before = board.flashWrites;
        action.run();
        return board.flashWrites - before;
    }

    /** Its amount is its key, so that the board's list of pulses names the keys that ran. */
    private static CompletableFuture<Result> pulse(CommandStream stream, long key) {
        return stream.callAsync(PULSE, Key.of(key), bytes(key), DEADLINE);
    }

    private static byte[] bytes(long value) {
        return ByteBuffer.allocate(8).order(LITTLE_ENDIAN).putLong(value).array();
    }

    private Result await(CompletableFuture<Result> outcome) {
        until(outcome::isDone);
        return outcome.join();
    }

    private void until(BooleanSupplier done) {
        long endNs = nowNs + Duration.ofMinutes(1).toNanos();
        while (!done.getAsBoolean()) {
            assertTrue(nowNs < endNs, "it did not happen in a simulated minute");
            turn();
        }
    }

    private void turn() {
        nowNs += 200_000;
        host.poll(result -> {});
        log.doBackgroundWork();
    }
}
