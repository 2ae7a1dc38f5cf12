package dev.detent.endpoint;

import dev.detent.frame.FrameFault;
import dev.detent.frame.FrameHandler;
import dev.detent.frame.FrameReader;
import dev.detent.frame.MessageCursor;
import dev.detent.handler.DeviceDefinition;
import dev.detent.handler.ServedOperation;
import dev.detent.ledger.DeviceLedger;
import dev.detent.ledger.MemoryJournal;
import dev.detent.link.Link;
import dev.detent.link.LinkHandler;
import dev.detent.monitor.Counters;
import dev.detent.monitor.TurnClock;
import dev.detent.run.RunReader;
import dev.detent.wire.AnswerDecoder;
import dev.detent.wire.AnswerRunDecoder;
import dev.detent.wire.EnvelopeEncoder;
import dev.detent.wire.Verdict;
import dev.detent.wire.WelcomeDecoder;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.agrona.DirectBuffer;

/** An endpoint that a test feeds frames, on a clock that the test moves. It stands for the link too. */
final class FedEndpoint extends ScriptedHost implements Link, FrameHandler {
    /** An Answer, or one of an AnswerRun's. Only the last of those has an {@code answered}: the others have -1. */
    record Heard(
            long token,
            long requestId,
            int tag,
            Verdict verdict,
            int status,
            String flags,
            String result,
            long taken,
            long answered) {
        Heard withoutAnswered() {
            return new Heard(token, requestId, tag, verdict, status, flags, result, taken, -1);
        }
    }

    private static final long BOOT_ID = 77;

    final MemoryJournal journal = new MemoryJournal();
    final DeviceLedger ledger = new DeviceLedger();
    final Counters counters = new Counters();
    final List<Heard> heard = new ArrayList<>();
    final List<Integer> answerRuns = new ArrayList<>();
    final List<Integer> frameLengths = new ArrayList<>();
    final Endpoint endpoint;
    long nowNs;
    boolean takesRuns;
    boolean linkIsFull;
    boolean closed;
    int preferredSendLength = 8 * 1024;

    private final TurnClock clock = new TurnClock(() -> nowNs, () -> 0);
    private final LinkHandler device;
    private final FrameReader reader = new FrameReader(this);

    FedEndpoint(DeviceDefinition.Builder define) {
        DeviceDefinition definition = define.build();
        operations = definition.operations().stream().map(ServedOperation::name).toList();
        bootId = BOOT_ID;
        endpoint = new Endpoint(definition, BOOT_ID, clock, counters, journal, ledger, false, () -> {}, () -> {});
        device = endpoint.accept(this);
        hello();
        turn();
    }

    int turn() {
        clock.read();
        return endpoint.doWork();
    }

    @Override
    void deliver(DirectBuffer frame, int length) {
        clock.read();
        device.onBytes(frame, 0, length);
    }

    @Override
    public boolean send(DirectBuffer buffer, int offset, int length) {
        if (!linkIsFull) {
            frameLengths.add(length);
            reader.accept(buffer, offset, length);
        }
        return !linkIsFull;
    }

    @Override
    public void onFrame(MessageCursor messages) {
        DirectBuffer buffer = messages.buffer();
        long to = buffer.getLong(messages.blockOffset() + EnvelopeEncoder.tokenEncodingOffset());
        while (messages.next()) {
            int at = messages.blockOffset();
            int block = messages.blockLength();
            switch (messages.templateId()) {
                case AnswerDecoder.TEMPLATE_ID -> onAnswer(to, new AnswerDecoder().wrap(buffer, at, block, 0));
                case AnswerRunDecoder.TEMPLATE_ID -> onAnswerRun(to, new AnswerRunDecoder().wrap(buffer, at, block, 0));
                case WelcomeDecoder.TEMPLATE_ID ->
                    takesRuns = new WelcomeDecoder()
                            .wrap(buffer, at, block, 0)
                            .abilities()
                            .runs();
                default -> {}
            }
        }
    }

    private void onAnswer(long to, AnswerDecoder answer) {
        String flags = (answer.flags().duplicate() ? "duplicate " : "")
                + (answer.flags().repeated() ? "repeated" : "");
        byte[] result = new byte[answer.resultLength()];
        answer.getResult(result, 0, result.length);
        heard.add(new Heard(
                to,
                answer.requestId(),
                answer.tag(),
                answer.verdict(),
                answer.status(),
                flags,
                HexFormat.of().formatHex(result),
                answer.taken(),
                answer.answered()));
    }

    private void onAnswerRun(long to, AnswerRunDecoder run) {
        RunReader results = new RunReader().wrap(run.buffer(), run.limit());
        int count = 0;
        while (results.next()) {
            String result =
                    HexFormat.of().formatHex(results.bytes(), results.offset(), results.offset() + results.length());
            long answered = results.hasNext() ? -1 : run.answered();
            heard.add(new Heard(
                    to, run.requestId() + count++, run.tag(), Verdict.DONE, 0, "", result, run.taken(), answered));
        }
        answerRuns.add(count);
    }

    @Override
    public void onFault(FrameFault fault) {
        throw new AssertionError("the device sent a frame that is " + fault);
    }

    @Override
    public int preferredSendLength() {
        return preferredSendLength;
    }

    @Override
    public boolean keepsBoundaries() {
        return true;
    }

    @Override
    public void close() {
        closed = true;
    }
}
