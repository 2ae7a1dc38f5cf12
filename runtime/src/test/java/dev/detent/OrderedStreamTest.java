package dev.detent;

import static dev.detent.Workbench.MOVE;
import static dev.detent.Workbench.PULSE;
import static dev.detent.Workbench.SET;
import static dev.detent.Workbench.TIMEOUT;
import static dev.detent.Workbench.assertEnded;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.api.Key;
import dev.detent.api.Operation;
import dev.detent.api.Outcome;
import dev.detent.api.Payload;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OrderedStreamTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(ints = {1, 7, 256})
    void underLossEachCommandRunsOnceAndInOrder(int inFlight) {
        try (Workbench bench = new Workbench(folder)) {
            Random random = new Random(inFlight);
            bench.links.losesRequest = () -> random.nextInt(100) < 5;
            bench.links.losesReply = () -> random.nextInt(100) < 5;
            bench.links.repeatsRequest = () -> random.nextInt(100) < 5;
            for (long key = 0; key < 3000; key++) {
                long submitted = key;
                bench.runUntil(() -> submitted - bench.outcomes.size() < inFlight);
                assertTrue(bench.submit(key % 3 == 0 ? SET : PULSE, key) > 0);
            }
            bench.runUntil(() -> bench.outcomes.size() == 3000);
            assertEquals(LongStream.range(0, 3000).boxed().toList(), bench.effects);
            bench.outcomes.values().forEach(result -> assertTrue(result.succeeded(), result::toString));
        }
    }

    @Test
    void speedAloneNeverFillsASmallDevicesWindowOrQueue() {
        try (Workbench bench = new Workbench(
                folder, host -> host, device -> device.keysPerStream(2).queueDepth(2))) {
            long[] tickets = LongStream.range(0, 200)
                    .map(key -> bench.submit(PULSE, key))
                    .toArray();
            Arrays.stream(tickets)
                    .forEach(ticket -> assertTrue(bench.outcomeOf(ticket).succeeded()));
            assertEquals(200, bench.effects.size());
        }
    }

    @Test
    void shuffledKeysAndOneHugeStrayAllRun() {
        try (Workbench bench =
                new Workbench(folder, host -> host.keysPerStream(16), device -> device.keysPerStream(16))) {
            List<Long> keys = new ArrayList<>(LongStream.range(0, 400).boxed().toList());
            for (int from = 0; from < keys.size(); from += 10) {
                Collections.shuffle(keys.subList(from, from + 10), new Random(from));
            }
            keys.add(5, Long.MAX_VALUE);
            keys.forEach(bench::pulse);
            assertEquals(keys, bench.effects);
        }
    }

    @Test
    void aStuckStreamHoldsUpOnlyItself() {
        try (Workbench bench = new Workbench(folder)) {
            long stuck = bench.submit(MOVE, 0);
            long behind = 0;
            for (long key = 1; key < 256; key++) {
                behind = bench.submit(PULSE, key);
            }
            assertEquals(Reason.BUSY, Reason.ofRefusal(bench.submit(PULSE, 256)));
            assertTrue(bench.outcomeOf(bench.submit(bench.device.stream("other"), PULSE, 999, TIMEOUT))
                    .succeeded());
            assertEnded(Outcome.NOT_EXECUTED, Reason.DEADLINE, bench.outcomeOf(behind));
            assertEnded(Outcome.UNKNOWN, Reason.STILL_RUNNING, bench.outcomeOf(stuck));
            bench.moves.get(0).finish();
            bench.runFor(TIMEOUT);
            assertEquals(List.of(0L, 999L), bench.effects);
            List<Result> resolutions = new ArrayList<>();
            bench.stream.pollResolutions(resolutions::add);
            assertEquals(
                    List.of(Key.of(0)),
                    resolutions.stream()
                            .filter(Result::succeeded)
                            .map(Result::key)
                            .toList());
        }
    }

    @Test
    void aCallWaitsForRoomWhereASubmitIsRefused() {
        try (Workbench bench = new Workbench(folder, host -> host.liveCommands(8, 1), device -> device)) {
            var unused = bench.stream.callAsync(PULSE, Key.of(1), Payload.of(1), TIMEOUT);
            assertEquals(Reason.BUSY, Reason.ofRefusal(bench.submit(PULSE, 2)));
            bench.whileWaiting = () -> bench.detent.poll(result -> {});
            assertTrue(bench.pulse(2).succeeded());
            assertEquals(List.of(1L, 2L), bench.effects);
        }
    }

    @Test
    void misuseIsRefusedAtOnceAndStartsNothing() {
        try (Workbench bench = new Workbench(folder)) {
            UnsafeBuffer bytes = new UnsafeBuffer(new byte[257]);
            long deadlineNs = bench.detent.nowNs() + TIMEOUT.toNanos();
            CommandStream stream = bench.stream;
            assertEquals(Reason.KEY_REQUIRED, Reason.ofRefusal(stream.submit(PULSE, bytes, 0, 8, deadlineNs)));
            assertEquals(
                    Reason.PAYLOAD_TOO_LARGE, Reason.ofRefusal(stream.submit(PULSE, 1, bytes, 0, 257, deadlineNs)));
            assertEquals(Reason.WRONG_KEY_KIND, Reason.ofRefusal(stream.submit(PULSE, -1, bytes, 0, 8, deadlineNs)));
            assertThrows(IndexOutOfBoundsException.class, () -> stream.submit(PULSE, 1, bytes, 250, 8, deadlineNs));
            assertTrue(bench.pulse(1).succeeded());
            assertEquals(
                    Reason.WRONG_KEY_KIND,
                    Reason.ofRefusal(stream.submit(PULSE, Key.of(2, 1), bytes, 0, 8, deadlineNs)));
            assertEnded(
                    Outcome.NOT_EXECUTED,
                    Reason.UNKNOWN_OPERATION,
                    stream.call(Operation.once("explode"), Key.of(2), Payload.of(2), TIMEOUT));
            assertEquals(List.of(1L), bench.effects);
        }
    }

    @Test
    void whereHostAndDeviceDisagreeTheStricterEffectHolds() {
        try (Workbench bench = new Workbench(folder)) {
            Operation lax = Operation.repeatable("pulse");
            assertEnded(
                    Outcome.NOT_EXECUTED,
                    Reason.KEY_REQUIRED,
                    bench.stream.call(lax, Key.NONE, Payload.of(1), TIMEOUT));
            assertTrue(bench.stream.call(lax, Key.of(2), Payload.of(2), TIMEOUT).succeeded());
            assertTrue(bench.stream
                    .call(Operation.once("set"), Key.of(3), Payload.of(3), TIMEOUT)
                    .succeeded());
            bench.restartHost("a new journal");
            assertTrue(bench.stream.call(lax, Key.of(2), Payload.of(2), TIMEOUT).duplicate());
            assertTrue(bench.stream
                    .call(Operation.once("set"), Key.of(3), Payload.of(3), TIMEOUT)
                    .duplicate());
            assertEquals(List.of(2L, 3L), bench.effects);
        }
    }

    @Test
    void aCallbackThatThrowsLosesNoOutcome() {
        try (Workbench bench = new Workbench(folder)) {
            bench.submit(PULSE, 1);
            long second = bench.submit(PULSE, 2);
            assertThrows(ArithmeticException.class, () -> {
                for (int turn = 0; turn < 1000; turn++, bench.idle()) {
                    bench.detent.poll(result -> {
                        throw new ArithmeticException();
                    });
                }
            });
            assertTrue(bench.outcomeOf(second).succeeded());
            List<Result> again = new ArrayList<>();
            bench.stream.pollResolutions(again::add);
            assertEquals(
                    List.of(Key.of(1)),
                    again.stream().filter(Result::redelivered).map(Result::key).toList());
        }
    }
}
