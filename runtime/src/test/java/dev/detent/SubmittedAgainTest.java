package dev.detent;

import static dev.detent.Workbench.MOVE;
import static dev.detent.Workbench.PULSE;
import static dev.detent.Workbench.TIMEOUT;
import static dev.detent.Workbench.assertEnded;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.api.Key;
import dev.detent.api.Outcome;
import dev.detent.api.Payload;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The table of what happens when a key is submitted again, in the same host and in one that has restarted. */
class SubmittedAgainTest {
    @TempDir
    Path folder;

    private static void maybeRestart(Workbench bench, boolean restart) {
        if (restart) {
            bench.restartHost("host");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anExecutedKeyGivesItsStoredResultAsADuplicate(boolean restart) {
        try (Workbench bench = new Workbench(folder)) {
            assertFalse(bench.pulse(1).duplicate());
            bench.pulse(2);
            maybeRestart(bench, restart);
            Result again = bench.pulse(1);
            assertTrue(again.succeeded() && again.duplicate());
            assertEquals(1, again.bytes().getLong(0));
            assertEquals(List.of(1L, 2L), bench.effects);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aKeyThatDidNotRunRuns(boolean restart) {
        try (Workbench bench = new Workbench(folder)) {
            assertEnded(
                    Outcome.NOT_EXECUTED,
                    Reason.DEADLINE,
                    bench.stream.call(PULSE, Key.of(1), Payload.of(1), Duration.ZERO));
            maybeRestart(bench, restart);
            Result again = bench.pulse(1);
            assertTrue(again.succeeded() && !again.duplicate());
            assertEquals(List.of(1L), bench.effects);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aKeyInFlightIsJoined(boolean restart) {
        try (Workbench bench = new Workbench(folder)) {
            long first = bench.submit(MOVE, 1);
            bench.runUntil(() -> !bench.moves.isEmpty());
            maybeRestart(bench, restart);
            bench.outcomes.clear();
            long second = bench.submit(MOVE, 1);
            bench.runFor(Duration.ofMillis(300));
            bench.moves.get(0).finish();
            assertTrue(bench.outcomeOf(second).succeeded()
                    && bench.outcomeOf(second).duplicate());
            assertTrue(restart
                    || (bench.outcomeOf(first).succeeded()
                            && !bench.outcomeOf(first).duplicate()));
            assertEquals(List.of(1L), bench.effects);
        }
    }

    @Test
    void aSlipOfTheShiftKeyMakesNoSecondStreamForItToRunIn() {
        try (Workbench bench = new Workbench(folder)) {
            Exception refusal = assertThrows(IllegalArgumentException.class, () -> bench.device.stream("Doses"));

            assertTrue(refusal.getMessage().contains("write 'doses'"), refusal.getMessage());
            assertEquals(List.of("doses"), bench.device.streams());
        }
    }

    @Test
    void aJoinerOutlivesTheSubmissionThatItJoined() {
        try (Workbench bench = new Workbench(folder)) {
            bench.links.losesRequest = () -> true;
            long first = bench.submit(bench.stream, PULSE, 1, Duration.ofMillis(50));
            long second = bench.submit(PULSE, 1);
            assertEnded(Outcome.UNKNOWN, Reason.KEY_IN_FLIGHT, bench.outcomeOf(first));
            bench.links.losesRequest = () -> false;
            assertTrue(bench.outcomeOf(second).succeeded());
            assertEquals(List.of(1L), bench.effects);
        }
    }

    @Test
    void aJoinerDoesNotHoldBackTheCommandsBehindIt() {
        try (Workbench bench = new Workbench(folder)) {
            bench.links.losesReply = () -> true;
            LongStream.of(1, 1, 2, 2, 3).forEach(key -> bench.submit(PULSE, key));
            bench.runFor(Duration.ofMillis(5));
            assertEquals(List.of(1L, 2L, 3L), bench.effects);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anUnknownKeyThatRanDoesNotRunAgain(boolean restart) {
        try (Workbench bench = new Workbench(folder)) {
            bench.links.losesReply = () -> true;
            assertEnded(Outcome.UNKNOWN, Reason.NO_REPLY, bench.pulse(1));
            maybeRestart(bench, restart);
            bench.links.losesReply = () -> false;
            Result again = bench.pulse(1);
            assertTrue(again.succeeded() && again.duplicate());
            assertEquals(List.of(1L), bench.effects);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anUnknownKeyThatNeverArrivedRuns(boolean restart) {
        try (Workbench bench = new Workbench(folder)) {
            bench.links.losesRequest = () -> true;
            assertEnded(Outcome.UNKNOWN, Reason.NO_REPLY, bench.pulse(1));
            maybeRestart(bench, restart);
            bench.links.losesRequest = () -> false;
            assertEquals(List.of(), bench.effects);
            Result again = bench.pulse(1);
            assertTrue(again.succeeded() && !again.duplicate());
            assertEquals(List.of(1L), bench.effects);
        }
    }

    @Test
    void aRefusedRetryNeverClearsAnEarlierAttempt() {
        try (Workbench bench = new Workbench(folder)) {
            bench.links.losesReply = () -> true;
            bench.pulse(1);
            assertEquals(
                    Outcome.UNKNOWN,
                    bench.stream
                            .call(PULSE, Key.of(1), Payload.of(1), Duration.ZERO)
                            .outcome());
            bench.device.halt();
            assertEquals(Outcome.UNKNOWN, bench.pulse(1).outcome());
            assertEnded(Outcome.NOT_EXECUTED, Reason.HALTED, bench.pulse(2));
            assertEquals(List.of(1L), bench.effects);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "host", "a new journal"})
    void anotherUseOfAKeyIsAConflictAndLeavesItsRecord(String restartOn) {
        try (Workbench bench = new Workbench(folder)) {
            bench.pulse(1);
            if (!restartOn.isEmpty()) {
                bench.restartHost(restartOn);
            }
            assertEnded(
                    Outcome.UNKNOWN, Reason.KEY_CONFLICT, bench.stream.call(PULSE, Key.of(1), Payload.of(9), TIMEOUT));
            assertEnded(
                    Outcome.UNKNOWN, Reason.KEY_CONFLICT, bench.stream.call(MOVE, Key.of(1), Payload.of(1), TIMEOUT));
            assertTrue(bench.pulse(1).duplicate());
            assertEquals(List.of(1L), bench.effects);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "host", "a new journal"})
    void aForgottenKeyNeverRunsAgain(String restartOn) {
        try (Workbench bench =
                new Workbench(folder, host -> host.keysPerStream(4), device -> device.keysPerStream(4))) {
            LongStream.rangeClosed(1, 500).forEach(bench::pulse);
            if (!restartOn.isEmpty()) {
                bench.restartHost(restartOn);
            }
            assertEnded(Outcome.UNKNOWN, Reason.KEY_EXPIRED, bench.pulse(1));
            assertEquals(LongStream.rangeClosed(1, 500).boxed().toList(), bench.effects);
            assertEquals(List.of(), bench.detent.unknowns());
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aWindowFullOfUnsettledKeysEvictsNone(boolean restart) {
        try (Workbench bench = new Workbench(folder, host -> host.keysPerStream(4), device -> device)) {
            for (long key = 1; key <= 4; key++) {
                long ticket = bench.submit(MOVE, key);
                bench.runUntil(() -> !bench.moves.isEmpty());
                bench.moves.remove(0).abandon();
                assertEnded(Outcome.UNKNOWN, Reason.INTERRUPTED, bench.outcomeOf(ticket));
            }
            maybeRestart(bench, restart);
            assertEnded(Outcome.NOT_EXECUTED, Reason.RECORDS_FULL, bench.pulse(5));
            assertEquals(4, bench.detent.unknowns().size());
            assertEquals(List.of(1L, 2L, 3L, 4L), bench.effects);
        }
    }
}
