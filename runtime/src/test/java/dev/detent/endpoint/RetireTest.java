package dev.detent.endpoint;

import static dev.detent.endpoint.RunEquivalenceTest.contentsOf;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.detent.endpoint.ScriptedHost.Entry;
import dev.detent.endpoint.ScriptedHost.Run;
import dev.detent.handler.Completion;
import dev.detent.handler.DeviceDefinition;
import dev.detent.ledger.DeviceLedger;
import dev.detent.wal.Ledger;
import dev.detent.wire.Question;
import dev.detent.wire.Verdict;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A device with room for one stream. */
class RetireTest {
    private static final int PULSE = 0;
    private static final int MOVE = 1;

    private final List<String> effects = new ArrayList<>();
    private final List<Completion> moves = new ArrayList<>();
    private final FedEndpoint device = new FedEndpoint(DeviceDefinition.builder()
            .maxStreams(1)
            .guarded("pulse", call -> effects.add(call.stream() + ":" + call.key()))
            .guarded("move", call -> moves.add(call.finishLater())));
    private long requestId;

    private Run command(String stream, long key, int opcode) {
        long id = ++requestId;
        return new Run(
                stream,
                id,
                id,
                id,
                key,
                id,
                Long.MAX_VALUE,
                opcode,
                (short) 1,
                List.of(new Entry(0, key, new byte[0])));
    }

    /** Null if there was no answer. */
    private Verdict verdictOn(Runnable request) {
        device.heard.clear();
        request.run();
        for (int turn = 0; turn < 3; turn++) {
            device.turn();
        }
        return device.heard.isEmpty() ? null : device.heard.get(0).verdict();
    }

    private Verdict pulse(String stream, long key) {
        return verdictOn(() -> device.sendAsExecutes(command(stream, key, PULSE)));
    }

    private Verdict retire(String stream) {
        Run about = command(stream, 0, PULSE);
        Verdict verdict = verdictOn(() -> device.ask(++requestId, about, 0, Question.RETIRE));
        if (verdict == Verdict.DONE) {
            assertEquals(null, pulse(stream, 999), "a request under a token of before");
            device.hello();
        }
        return verdict;
    }

    @Test
    void itsPlaceIsFreeAndItsKeysNeverRunAgain() {
        assertEquals(Verdict.DONE, pulse("typo", 5));
        assertEquals(Verdict.STREAMS_FULL, pulse("doses", 1));

        assertEquals(Verdict.DONE, retire("typo"));

        assertEquals(Verdict.NO_RECORD, retire("typo"));
        assertEquals(Verdict.NO_RECORD, retire("never"));
        assertEquals(Verdict.DONE, pulse("doses", 1));
        assertEquals(Verdict.EXPIRED, pulse("typo", 5));
        assertEquals(Verdict.STREAMS_FULL, pulse("typo", 6));
        assertEquals(Verdict.DONE, retire("doses"));
        assertEquals(Verdict.EXPIRED, pulse("typo", 5));
        assertEquals(Verdict.DONE, pulse("typo", 6));
        assertEquals(List.of("typo:5", "doses:1", "typo:6"), effects);
    }

    @Test
    void aStreamWithACommandUnderWayStays() {
        verdictOn(() -> device.sendAsExecutes(command("axis", 1, MOVE)));
        assertEquals(Verdict.QUEUE_FULL, retire("axis"));

        assertEquals(Verdict.DONE, verdictOn(moves.get(0)::finish));
        assertEquals(Verdict.DONE, retire("axis"));
    }

    @Test
    void theJournalAndACheckpointUnderWayKeepWhatIsRetired() {
        pulse("typo", 5);
        retire("typo");
        pulse("doses", 7);
        List<Object> before = contentsOf(device.ledger);
        DeviceLedger restored = new DeviceLedger();
        Ledger.Checkpoint checkpoint = device.ledger.beginCheckpoint(restored);

        retire("doses");
        while (!checkpoint.step()) {}

        assertEquals(before, contentsOf(restored));
        device.journal.commit();
        assertEquals(contentsOf(device.ledger), contentsOf(device.journal.replay()));
    }
}
