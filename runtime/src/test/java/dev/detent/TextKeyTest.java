package dev.detent;

import static dev.detent.Workbench.FILL;
import static dev.detent.Workbench.PULSE;
import static dev.detent.Workbench.TIMEOUT;
import static dev.detent.Workbench.TOO_MUCH;
import static dev.detent.Workbench.assertEnded;
import static dev.detent.api.Outcome.EXECUTED;
import static dev.detent.api.Outcome.NOT_EXECUTED;
import static dev.detent.api.Outcome.UNKNOWN;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.api.Key;
import dev.detent.api.KeyKind;
import dev.detent.api.Payload;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.api.StreamKind;
import dev.detent.handler.Completion;
import dev.detent.log.JournalException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Host and device each remember four keys, so that most ids are soon only in the index. */
class TextKeyTest {
    private static final int MANY = 80;

    @TempDir
    Path folder;

    private Workbench bench;

    @BeforeEach
    void start() {
        bench = new Workbench(folder, host -> host.keysPerStream(4), device -> device.keysPerStream(4));
    }

    @AfterEach
    void stop() {
        bench.close();
    }

    @Test
    void anIdRunsOnceHoweverLateItComesBack() throws IOException {
        pulseAll(0, MANY);
        bench.restartHost("host");
        assertFalse(indexFiles("host").isEmpty());

        assertAllAreDuplicates();
        Result first = bench.stream.lookup(id(0)).orElseThrow();
        assertEquals("ORD-0 pulse 1", first.key().text() + " " + first.operation() + " " + resultOf(first));
        assertEquals(Optional.empty(), bench.stream.lookup(id(MANY)));
        assertEnded(UNKNOWN, Reason.KEY_CONFLICT, bench.stream.call(PULSE, id(0), Payload.of(77), TIMEOUT));
        assertEquals(LongStream.range(0, MANY).boxed().toList(), bench.effects);
    }

    @Test
    void eachStreamHasIdsOfItsOwn() {
        pulseAll(0, MANY);
        assertFalse(bench.device.stream("other")
                .call(PULSE, id(0), Payload.of(0), TIMEOUT)
                .duplicate());
        assertEquals(MANY + 1, bench.effects.size());
    }

    @Test
    void twoSubmissionsOfAnIdAtOnceRunOnce() {
        pulseAll(0, MANY);
        long first = submit(MANY);
        long second = submit(MANY);
        assertFalse(bench.outcomeOf(first).duplicate());
        assertTrue(bench.outcomeOf(second).duplicate());
        assertEquals(id(MANY), bench.outcomeOf(second).key());
        assertEquals(MANY + 1, bench.effects.size());
    }

    @Test
    void anIdIsNotCalledNotExecutedWhileAnotherSubmissionOfItWaitsForTheDevice() {
        assertEnded(NOT_EXECUTED, Reason.REJECTED, bench.stream.call(FILL, id(1), Payload.of(TOO_MUCH), TIMEOUT));
        bench.restartHost("host");
        bench.links.losesRequest = () -> true;
        long impatient = submit(2, TIMEOUT.dividedBy(10));
        long patient = submit(2, TIMEOUT);
        assertEnded(UNKNOWN, Reason.KEY_IN_FLIGHT, bench.outcomeOf(impatient));

        long corrected = submit(1);
        assertEnded(UNKNOWN, Reason.KEY_IN_FLIGHT, bench.stream.lookup(id(1)).orElseThrow());
        assertEnded(UNKNOWN, Reason.KEY_IN_FLIGHT, bench.stream.lookup(id(2)).orElseThrow());
        bench.links.losesRequest = () -> false;
        assertTrue(bench.outcomeOf(patient).succeeded());
        assertTrue(bench.outcomeOf(corrected).succeeded());
        assertEquals(List.of(2L, 1L), bench.effects);
    }

    @Test
    void newsThatAnIdHasNotRunWaitsForItsNextSubmissionToEnd() {
        bench.stream.call(Workbench.MOVE, id(1), Payload.of(1), Duration.ofMillis(20));
        bench.moves.remove(0).abandon();
        bench.runFor(Duration.ofSeconds(1));
        bench.stream.resolve(id(1), NOT_EXECUTED, "the belt is empty");
        bench.restartHost("host");
        bench.links.losesRequest = () -> true;
        long corrected = submit(1);

        List<Result> news = new ArrayList<>();
        assertEquals(0, bench.stream.pollResolutions(news::add));
        assertEquals(NOT_EXECUTED, bench.outcomeOf(corrected).outcome());
        assertEquals(1, bench.stream.pollResolutions(news::add));
        assertEnded(NOT_EXECUTED, Reason.OPERATOR, news.get(0));
    }

    @Test
    void aRejectedIdRunsWithACorrectedPayloadLongAfterTheDeviceHasMovedOn() {
        assertEnded(NOT_EXECUTED, Reason.REJECTED, bench.stream.call(FILL, id(-1), Payload.of(TOO_MUCH), TIMEOUT));
        pulseAll(0, MANY);
        assertEnded(NOT_EXECUTED, Reason.REJECTED, bench.stream.lookup(id(-1)).orElseThrow());

        assertTrue(bench.stream.call(FILL, id(-1), Payload.of(900), TIMEOUT).succeeded());
        pulseAll(MANY, 2 * MANY);
        assertTrue(bench.stream.call(FILL, id(-1), Payload.of(900), TIMEOUT).duplicate());
        assertEquals(1, bench.effects.stream().filter(effect -> effect == 900).count());
    }

    @Test
    void anIdThatAnOperatorFoundNotExecutedRunsLongAfterwards() {
        bench.stream.call(Workbench.MOVE, id(-1), Payload.of(-1), Duration.ofMillis(20));
        bench.moves.remove(0).abandon();
        bench.runFor(Duration.ofSeconds(1));
        bench.stream.resolve(id(-1), NOT_EXECUTED, "the belt is empty");
        bench.stream.pollResolutions(news -> {});
        pulseAll(0, MANY);

        bench.whileWaiting = () -> {
            bench.moves.forEach(Completion::finish);
            bench.moves.clear();
        };
        Result again = bench.stream.call(Workbench.MOVE, id(-1), Payload.of(-1), TIMEOUT);
        assertEnded(EXECUTED, Reason.COMPLETED, again);
        assertEquals(MANY + 2, bench.effects.size());
    }

    @Test
    void aRefusalSpeaksForAnIdThatOnlyTheIndexKnows() {
        pulseAll(0, MANY);
        bench.device.halt();
        assertEnded(EXECUTED, Reason.COMPLETED, pulse(0));
        assertEnded(NOT_EXECUTED, Reason.HALTED, pulse(MANY));
    }

    @Test
    void anIdThatEndsBeforeTheIndexHasAnsweredIsNotCalledNotExecuted() {
        pulseAll(0, MANY);
        long ticket = submit(0);
        bench.detent.cancel(ticket);
        assertEnded(UNKNOWN, Reason.KEY_UNCHECKED, bench.outcomeOf(ticket));
    }

    @Test
    void aRecipeWaitsForTheIdThatFailed() {
        CommandStream steps = bench.device.stream("steps", StreamKind.RECIPE);
        assertEnded(NOT_EXECUTED, Reason.REJECTED, steps.call(FILL, Key.text("fill"), Payload.of(TOO_MUCH), TIMEOUT));
        assertEnded(
                NOT_EXECUTED, Reason.PREDECESSOR_FAILED, steps.call(PULSE, Key.text("cap"), Payload.of(2), TIMEOUT));
        assertTrue(steps.call(FILL, Key.text("fill"), Payload.of(1), TIMEOUT).succeeded());
        assertTrue(steps.call(PULSE, Key.text("cap"), Payload.of(2), TIMEOUT).succeeded());
        assertEquals(List.of(1L, 2L), bench.effects);
    }

    @Test
    void aStreamThatIsDeclaredToHoldTextKeepsToThat() {
        bench.stream.holdingText();
        bench.restartHost("host");
        assertEquals(KeyKind.TEXT, bench.stream.keyKind());
        assertThrows(IllegalArgumentException.class, () -> bench.pulse(1));

        CommandStream numbers = bench.device.stream("numbers");
        numbers.call(PULSE, Key.of(1), Payload.of(1), TIMEOUT);
        assertThrows(IllegalArgumentException.class, numbers::holdingText);
    }

    @Test
    void aNewJournalRunsNoIdUntilItsGapIsAcknowledged() {
        pulseAll(0, MANY);
        bench.restartHost("replacement");
        assertEnded(UNKNOWN, Reason.JOURNAL_GAP, pulse(0));
        assertEnded(UNKNOWN, Reason.JOURNAL_GAP, pulse(MANY));

        bench.stream.resolve(id(0), EXECUTED, "the parcel was collected");
        bench.detent.acknowledgeJournalGap();
        assertEnded(EXECUTED, Reason.OPERATOR, pulse(0));
        pulseAll(MANY, MANY + 10);
        assertEquals(LongStream.range(0, MANY + 10).boxed().toList(), bench.effects);
    }

    @Test
    void aNewJournalFindsTheNumbersBeyondManyThatLeftNoRecord() {
        for (int order = 0; order < 100; order++) {
            bench.stream.call(FILL, Key.text("rejected-" + order), Payload.of(TOO_MUCH), TIMEOUT);
        }
        pulseAll(0, 4);
        bench.restartHost("replacement");
        assertEnded(UNKNOWN, Reason.JOURNAL_GAP, pulse(4));
        bench.detent.acknowledgeJournalGap();

        assertEnded(NOT_EXECUTED, Reason.RECORDS_FULL, pulse(4));
        assertEnded(UNKNOWN, Reason.JOURNAL_GAP, pulse(4));
        bench.detent.acknowledgeJournalGap();
        pulseAll(4, 6);
        assertEquals(List.of(0L, 1L, 2L, 3L, 4L, 5L), bench.effects);
    }

    @Test
    void aNewJournalAlsoFindsThemIfTheyLeaveRoomForOneCommandAtATime() {
        for (int order = 0; order < 100; order++) {
            bench.stream.call(FILL, Key.text("rejected-" + order), Payload.of(TOO_MUCH), TIMEOUT);
        }
        pulseAll(0, 3);
        bench.restartHost("replacement");
        assertEnded(UNKNOWN, Reason.JOURNAL_GAP, pulse(3));
        bench.detent.acknowledgeJournalGap();

        submit(3);
        assertEnded(NOT_EXECUTED, Reason.RECORDS_FULL, bench.outcomeOf(submit(4)));
        assertEnded(UNKNOWN, Reason.JOURNAL_GAP, pulse(4));
        bench.detent.acknowledgeJournalGap();
        submit(4);
        assertTrue(bench.outcomeOf(submit(5)).succeeded());
        assertEquals(List.of(0L, 1L, 2L, 3L, 4L, 5L), bench.effects);
    }

    @Test
    void aMovedJournalKeepsItsIdsAndHasNoGap() throws IOException {
        pulseAll(0, MANY);
        bench.detent.close();
        Journals.move(folder.resolve("host"), folder.resolve("moved"));
        assertEquals(List.of(), indexFiles("host"));
        bench.restartHost("moved");
        assertFalse(bench.detent.hasJournalGap());
        assertAllAreDuplicates();
        pulseAll(MANY, 2 * MANY);
    }

    @Test
    void aBackupOfALiveJournalKnowsItsIdsAndDoubtsAllOthers() {
        pulseAll(0, MANY);
        bench.runFor(Duration.ofSeconds(1));
        Journals.backup(folder.resolve("host"), folder.resolve("copy"));
        pulseAll(MANY, 2 * MANY);
        assertFalse(Journals.verify(folder.resolve("copy")).needsRepair());
        Journals.adopt(folder.resolve("copy"));
        bench.restartHost("copy");

        assertAllAreDuplicates();
        assertEnded(UNKNOWN, Reason.JOURNAL_GAP, pulse(MANY));
        bench.detent.acknowledgeJournalGap();
        pulseAll(2 * MANY, 3 * MANY);
        assertEquals(3 * MANY, bench.effects.size());
    }

    @Test
    void aJournalThatHasLostAPartOfItsIndexOpensOnlyWithAGap() throws IOException {
        pulseAll(0, MANY);
        bench.detent.close();
        Path host = folder.resolve("host");
        Files.delete(indexFiles("host").get(0));

        assertTrue(Journals.verify(host).needsRepair());
        JournalException refusal = assertThrows(JournalException.class, () -> Detent.open(host));
        assertEquals(JournalException.Kind.DAMAGED, refusal.kind());
        assertTrue(Journals.repair(host, folder.resolve("repaired")).lostRecords());
        bench.restartHost("repaired");

        assertEnded(UNKNOWN, Reason.JOURNAL_GAP, pulse(0));
        assertTrue(pulse(MANY - 16).duplicate());
        assertEquals(MANY, bench.effects.size());
    }

    @Test
    void aJournalThatLacksTheEndOfItsIndexIsNeitherBackedUpNorMoved() throws IOException {
        pulseAll(0, MANY);
        bench.detent.close();
        Path host = folder.resolve("host");
        List<Path> files = indexFiles("host");
        Files.delete(files.get(files.size() - 1));

        Path target = folder.resolve("target");
        assertEquals(
                JournalException.Kind.DAMAGED,
                assertThrows(JournalException.class, () -> Journals.backup(host, target))
                        .kind());
        assertEquals(
                JournalException.Kind.DAMAGED,
                assertThrows(JournalException.class, () -> Journals.move(host, target))
                        .kind());
    }

    @Test
    void damageInTheIndexStopsTheJournalAndRunsNothingAgain() throws IOException {
        pulseAll(0, MANY);
        bench.detent.close();
        Path oldest = indexFiles("host").get(0);
        byte[] bytes = Files.readAllBytes(oldest);
        bytes[100] ^= 1;
        bytes[bytes.length - 1] ^= 1;
        Files.write(oldest, bytes);
        assertTrue(Journals.verify(folder.resolve("host")).needsRepair());
        assertThrows(JournalException.class, () -> Journals.backup(folder.resolve("host"), folder.resolve("copy")));

        bench.restartHost("host");
        assertEquals(UNKNOWN, pulse(0).outcome());
        String trouble = assertThrows(IllegalStateException.class, () -> bench.stream.lookup(id(0)))
                .getMessage();
        assertTrue(trouble.contains("detent journal repair"), trouble);
        assertEquals(MANY, bench.effects.size());
    }

    private static Key id(long order) {
        return Key.text("ORD-" + order);
    }

    private Result pulse(long order) {
        return bench.stream.call(PULSE, id(order), Payload.of(order), TIMEOUT);
    }

    private long submit(long order) {
        return submit(order, TIMEOUT);
    }

    private long submit(long order, Duration timeout) {
        long deadlineNs = bench.detent.nowNs() + timeout.toNanos();
        return bench.stream.submit(PULSE, id(order), new UnsafeBuffer(Payload.of(order)), 0, Long.BYTES, deadlineNs);
    }

    private void pulseAll(long from, long to) {
        for (long order = from; order < to; order++) {
            Result result = pulse(order);
            assertTrue(result.succeeded() && !result.duplicate(), result.toString());
        }
    }

    private void assertAllAreDuplicates() {
        List<Long> before = new ArrayList<>(bench.effects);
        for (long order = 0; order < MANY; order++) {
            Result again = pulse(order);
            assertTrue(again.duplicate(), again.toString());
            assertEquals(order + 1, resultOf(again));
        }
        assertEquals(before, bench.effects);
    }

    private static long resultOf(Result result) {
        return result.bytes().getLong(0);
    }

    private List<Path> indexFiles(String journal) throws IOException {
        try (Stream<Path> files = Files.list(folder.resolve(journal))) {
            return files.filter(file -> file.getFileName().toString().startsWith("index-"))
                    .sorted()
                    .toList();
        }
    }
}
