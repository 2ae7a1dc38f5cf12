package dev.detent.engine;

import static dev.detent.engine.EngineRig.DOSE;
import static dev.detent.engine.EngineRig.MIX;
import static dev.detent.engine.EngineRig.SECOND;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.api.Operation;
import dev.detent.api.Outcome;
import dev.detent.api.Reason;
import dev.detent.api.Result;
import dev.detent.protocol.Answer;
import dev.detent.record.IntentsEncoder;
import dev.detent.record.SuccessesEncoder;
import dev.detent.run.RunReader;
import dev.detent.run.RunWriter;
import dev.detent.window.KeyWindow;
import java.util.Collections;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** How one stream's intent writer, sender and judge form runs and take them apart. */
class StreamRunsTest {
    private static final int KEYS = 64;

    private final EngineRig rig = new EngineRig(settings -> settings.keysPerStream(KEYS));
    private final StreamSession stream = rig.newStreamSession();

    StreamRunsTest() {
        rig.connect(256, 4096);
    }

    private void submit(Operation operation, long withinNs, long... keys) {
        for (long key : keys) {
            rig.submit(stream, operation, key, withinNs, true);
        }
    }

    private List<String> flushAndSend() {
        stream.finishArrivals();
        rig.flush();
        stream.send();
        return rig.line.take();
    }

    private static Answer answer(long requestId, int tag, long taken, long answered) {
        Answer answer = new Answer();
        answer.requestId = requestId;
        answer.tag = tag;
        answer.taken = taken;
        answer.answered = answered;
        return answer;
    }

    private void succeed(long firstRequestId, int count, long taken) {
        byte[] bytes = new byte[256];
        RunWriter results = new RunWriter();
        results.begin(bytes, 0);
        LongStream.range(0, count).forEach(i -> results.claim(0, 0, 0));
        results.finish();
        Answer shared = answer(firstRequestId, Tags.ofRun(0), taken, firstRequestId + count - 1);
        stream.onSuccesses(shared, new RunReader().wrap(bytes, 0));
    }

    private List<Long> endedKeys() {
        return rig.ended.stream().map(Result::keyNumber).toList();
    }

    @Test
    void aRunTakesOneRecordOneMessageAndOneMoreRecordOnceItIsDelivered() {
        submit(DOSE, SECOND, 1, 2, 5);
        assertEquals(List.of("run 1-5"), flushAndSend());
        int before = rig.disk.recordTypes().size();
        succeed(1, 3, 3);
        while (rig.heldOutcomes() > 0) {
            rig.returnOldestOutcome(true);
        }
        rig.outcomes.catchUp();

        assertEquals(List.of(1L, 2L, 5L), endedKeys());
        assertEquals(1, Collections.frequency(rig.disk.recordTypes(), IntentsEncoder.TEMPLATE_ID));
        assertEquals(
                List.of(SuccessesEncoder.TEMPLATE_ID),
                rig.disk.recordTypes().subList(before, rig.disk.recordTypes().size()));
        assertTrue(stream.keys().find(0, 5).isForgettable());
    }

    @Test
    void onlyTheFlushedPartOfARunIsSent() {
        submit(DOSE, SECOND, 1, 2);
        stream.finishArrivals();
        rig.flush();
        submit(DOSE, SECOND, 3, 4);
        stream.finishArrivals();
        stream.send();
        assertEquals(List.of("run 1-2"), rig.line.take());
        assertEquals(List.of("run 3-4"), flushAndSend());
    }

    @Test
    void nothingMovesTheKeepMarkPastAForgottenKeyUntilItsOutcomeIsFlushed() {
        rig.connect(2, 4096);
        submit(
                DOSE,
                SECOND,
                LongStream.rangeClosed(1, KeyWindow.capacityFor(KEYS)).toArray());
        assertEquals(List.of("run 1-2"), flushAndSend());
        succeed(1, 1, 2);
        rig.returnOldestOutcome(true);
        rig.outcomes.catchUp();
        submit(DOSE, SECOND, 1000);
        stream.finishArrivals();
        stream.send();

        assertTrue(stream.keys().isForgotten(0, 1));
        assertEquals(List.of(), rig.line.take());
        assertEquals(List.of("execute 3"), flushAndSend());
    }

    @Test
    void anotherOperationAnotherDeadlineOrARepeatedKeyEndsARun() {
        submit(DOSE, SECOND, 1, 2);
        submit(MIX, SECOND, 3, 4);
        submit(MIX, SECOND / 2, 5);
        submit(MIX, SECOND, 6, 7, 7, 8);
        assertEquals(List.of("run 1-2", "run 3-4", "execute 5", "run 6-7", "execute 8"), flushAndSend());
    }

    @Test
    void aRunStaysWithinTheDevicesQueueAndIsSplitForOneThatTakesNoRuns() {
        rig.connect(3, 4096);
        submit(DOSE, SECOND, 1, 2, 3, 4, 5);
        assertEquals(List.of("run 1-3"), flushAndSend());
        rig.connect(256, 0);
        assertEquals(List.of("execute 4", "execute 5"), flushAndSend());
    }

    @Test
    void aCancelledCommandsResultIsSkippedAndItsNeighboursGetTheirOwn() {
        submit(DOSE, SECOND, 1, 2, 3);
        flushAndSend();
        stream.cancel(rig.context.commands().live(2), false);
        succeed(1, 3, 3);
        assertEquals(List.of(2L, 1L, 3L), endedKeys());
        assertEquals(Outcome.UNKNOWN, rig.ended.get(0).outcome());
    }

    @Test
    void aLostPartOfTheAnswersIsAskedForAndNotSentAgain() {
        submit(DOSE, SECOND, 1, 2, 3, 4);
        flushAndSend();
        succeed(3, 2, 4);
        assertEquals(List.of("QUERY 1", "QUERY 2"), flushAndSend());
    }

    @Test
    void aLostRunIsSentAgainOnlyOnceTheDeviceSaysThatItNeverCame() {
        submit(DOSE, SECOND, 1, 2);
        flushAndSend();
        rig.advance(SECOND / 10);
        rig.context.timers().fire(rig.context.clock().nowNs());
        assertEquals(List.of("QUERY 1"), flushAndSend());
        stream.onAnswer(rig.context.commands().live(1), answer(rig.line.lastId, rig.line.lastTag, 0, 0));
        assertEquals(List.of("execute 1", "execute 2"), flushAndSend());
    }

    @Test
    void aKeyThatStillWaitsItsTurnIsNotReportedAsNotExecutedOnceAGapIsAcknowledged() {
        rig.connect(1, 0);
        submit(DOSE, SECOND, 1, 2);
        assertEquals(List.of("execute 1"), flushAndSend());
        rig.context.journal().gaps().onUseByOthers(rig.stream);
        rig.context.journal().gaps().acknowledge();

        Command refused = rig.command(DOSE, 2, SECOND);
        stream.describeRefused(refused, Reason.BUSY);

        assertEquals(Outcome.UNKNOWN, refused.outcome());
        succeed(1, 1, 1);
        rig.outcomes.catchUp();
        flushAndSend();
        assertEquals(List.of("execute 2"), flushAndSend());
    }
}
