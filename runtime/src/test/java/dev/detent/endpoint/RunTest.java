package dev.detent.endpoint;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.api.KeyKind;
import dev.detent.endpoint.FedEndpoint.Heard;
import dev.detent.endpoint.ScriptedHost.Entry;
import dev.detent.endpoint.ScriptedHost.Run;
import dev.detent.handler.Call;
import dev.detent.handler.DeviceDefinition;
import dev.detent.limits.Limits;
import dev.detent.record.FinishedRunDecoder;
import dev.detent.record.MessageHeaderDecoder;
import dev.detent.record.ProgressDecoder;
import dev.detent.record.StateChangedDecoder;
import dev.detent.wire.Question;
import dev.detent.wire.Verdict;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;

/** What the commands of a run share, and what they must not. */
class RunTest {
    private static final int ADD = 0;
    private static final int PULSE = 1;
    private static final long START_BY_NS = 1_000_000;

    private final List<Long> effects = new ArrayList<>();
    private Consumer<Call> alsoDoes = call -> {};
    private final FedEndpoint device = new FedEndpoint(DeviceDefinition.builder()
            .stateBytes(Limits.MAX_BYTES)
            .maxResult(Limits.MAX_BYTES)
            .maxStreams(1024)
            .atomic("add", this::add)
            .guarded("pulse", call -> effects.add(call.key().low())));

    private void add(Call call) {
        effects.add(call.key().low());
        call.state().putLong(0, call.state().getLong(0) + 1);
        call.result(call.state().getLong(0));
        alsoDoes.accept(call);
    }

    private static Run run(String stream, int opcode, int count) {
        List<Entry> entries = LongStream.rangeClosed(1, count)
                .mapToObj(key -> new Entry(0, key, new byte[32]))
                .toList();
        return new Run(stream, 1, 1, 1, 0, 500, START_BY_NS, opcode, KeyKind.NUMBER.code(), entries);
    }

    private List<Verdict> verdicts() {
        return device.heard.stream().map(Heard::verdict).toList();
    }

    private List<UnsafeBuffer> lastBatch() {
        return device.journal.batches.get(device.journal.batches.size() - 1);
    }

    private static int typeOf(UnsafeBuffer record) {
        return new MessageHeaderDecoder().wrap(record, 0).templateId();
    }

    @Test
    void atomicCommandsShareOneRecordOneChangeOfStateAndOneAnswer() {
        assertTrue(device.takesRuns);
        device.sendAsRun(run("sums", ADD, 64));
        device.turn();

        List<UnsafeBuffer> records = lastBatch().subList(1, lastBatch().size());
        assertEquals(
                List.of(StateChangedDecoder.TEMPLATE_ID, FinishedRunDecoder.TEMPLATE_ID),
                records.stream().map(RunTest::typeOf).toList());
        assertTrue(records.stream().mapToInt(UnsafeBuffer::capacity).sum() <= 21 * 64);
        assertEquals(List.of(64), device.answerRuns);
        assertEquals(64, device.journal.replay().state().getLong(0));
    }

    @Test
    void noAnswerOfAnAtomicRunLeavesBeforeItsFlush() {
        device.journal.flushesAtOnce = false;
        device.sendAsRun(run("sums", ADD, 3));
        device.turn();
        device.turn();
        assertEquals(List.of(), verdicts());

        device.journal.flush();
        device.turn();
        assertEquals(List.of(3), device.answerRuns);
    }

    @Test
    void eachGuardedCommandWaitsForTheFlushOfItsOwnStart() {
        device.journal.flushesAtOnce = false;
        device.sendAsRun(run("doses", PULSE, 3));
        for (int flushes = 0; flushes < 3; flushes++) {
            device.turn();
            device.turn();
            assertEquals(flushes, effects.size());
            assertEquals(
                    ProgressDecoder.TEMPLATE_ID,
                    typeOf(lastBatch().get(lastBatch().size() - 1)));
            assertFalse(
                    device.journal.replay().streams().get(0).keys().at(flushes).finished());
            device.journal.flush();
        }
        device.turn();
        assertEquals(List.of(1L, 2L, 3L), effects);
    }

    @Test
    void aDeadlineThatPassesInsideARunStopsTheRestOfIt() {
        device.nowNs = START_BY_NS - 2;
        alsoDoes = call -> device.nowNs++;
        device.sendAsRun(run("sums", ADD, 4));
        device.turn();

        assertEquals(List.of(1L, 2L), effects);
        assertEquals(2, Collections.frequency(verdicts(), Verdict.LATE));
        assertEquals(2, device.journal.replay().streams().get(0).keys().size());
    }

    @Test
    void aRejectionInsideARunUndoesOnlyItsOwnWrites() {
        alsoDoes = call -> {
            if (call.key().low() == 3) {
                call.reject(9);
            }
        };
        device.sendAsRun(run("sums", ADD, 5));
        device.turn();

        assertEquals(4, device.journal.replay().state().getLong(0));
        assertEquals(List.of(2, 2), device.answerRuns);
    }

    @Test
    void aCommandThatWasAskedAboutIsAnsweredToTheQuestion() {
        Run run = run("sums", ADD, 5);
        device.sendAsRun(run);
        device.ask(9, run, 2, Question.QUERY);
        device.turn();

        assertEquals(
                List.of(9L, 1L, 2L, 9L, 4L, 5L),
                device.heard.stream().map(Heard::requestId).toList());
        assertEquals(List.of(2, 2), device.answerRuns);
    }

    @Test
    void answersAreCutToTheFramesThatTheLinkPrefers() {
        device.preferredSendLength = 256;
        device.sendAsRun(run("sums", ADD, 100));
        device.turn();

        assertEquals(Collections.nCopies(100, Verdict.DONE), verdicts());
        assertTrue(Collections.max(device.frameLengths) <= 256, device.frameLengths::toString);
    }

    @Test
    void answersWaitForRoomOnTheLinkAndTheDeviceDoesNotSleepOnThem() {
        device.preferredSendLength = 256;
        device.linkIsFull = true;
        device.sendAsRun(run("sums", ADD, 100));
        device.turn();
        assertEquals(0, device.turn());
        assertTrue(device.endpoint.nextDueNs() <= device.nowNs + 1_000_000);

        device.linkIsFull = false;
        assertTrue(device.turn() > 0);
        assertEquals(Collections.nCopies(100, Verdict.DONE), verdicts());
    }

    @Test
    void theLongestResultsAndAllOfTheStateFitTheJournal() {
        UnsafeBuffer longest = new UnsafeBuffer(new byte[Limits.MAX_BYTES]);
        alsoDoes = call -> {
            call.state().putLong(Limits.MAX_BYTES - Long.BYTES, 1);
            call.result(longest, 0, call.key().low() % 3 == 0 ? Limits.MAX_BYTES : 4000);
        };
        device.sendAsRun(run("sums", ADD, 9));
        device.turn();

        assertEquals(Collections.nCopies(9, Verdict.DONE), verdicts());
        assertEquals(
                RunEquivalenceTest.contentsOf(device.ledger), RunEquivalenceTest.contentsOf(device.journal.replay()));
    }

    @Test
    void eachOfAThousandStreamsKeepsItsOwnKeys() {
        for (int round = 0; round < 2; round++) {
            device.hello();
            for (int stream = 0; stream < 1000; stream++) {
                device.sendAsRun(run("s" + stream, ADD, 2));
            }
            device.turn();
        }

        assertEquals(2000, effects.size());
        assertEquals(Collections.nCopies(4000, Verdict.DONE), verdicts());
    }
}
