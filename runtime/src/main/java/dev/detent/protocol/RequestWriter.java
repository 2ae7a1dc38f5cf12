package dev.detent.protocol;

import dev.detent.api.KeyKind;
import dev.detent.ledger.Submission;
import dev.detent.run.RunWriter;
import dev.detent.wire.AskEncoder;
import dev.detent.wire.ControlEncoder;
import dev.detent.wire.ExecuteEncoder;
import dev.detent.wire.ExecuteRunEncoder;
import dev.detent.wire.HelloEncoder;
import dev.detent.wire.Question;
import dev.detent.wire.Signal;

/** Encodes what a host says. Each method returns false if the link has no room. */
final class RequestWriter {
    private final ExecuteEncoder execute = new ExecuteEncoder();
    private final ExecuteRunEncoder run = new ExecuteRunEncoder();
    private final RunWriter entries = new RunWriter();
    private final AskEncoder ask = new AskEncoder();
    private final ControlEncoder control = new ControlEncoder();
    private final FrameSender out;
    private final Session session;

    RequestWriter(FrameSender out, Session session) {
        this.out = out;
        this.session = session;
    }

    boolean hello(long nonce, DeviceVerifier device) {
        int at = out.append(session, HelloEncoder.BLOCK_LENGTH);
        if (at != FrameSender.NO_ROOM) {
            device.describe(new HelloEncoder()
                    .wrapAndApplyHeader(out.buffer(), at, out.header)
                    .nonce(nonce));
        }
        return at != FrameSender.NO_ROOM;
    }

    boolean execute(Request request, long startByDeviceNs) {
        Submission command = request.command;
        int variable = request.stream.length + command.payload().length();
        int at = out.append(session, ExecuteEncoder.BLOCK_LENGTH + 2 * Integer.BYTES + variable);
        if (at == FrameSender.NO_ROOM) {
            return false;
        }
        execute.wrapAndApplyHeader(out.buffer(), at, out.header)
                .requestId(request.id)
                .position(request.position)
                .basePosition(request.basePosition)
                .keyHigh(command.keyHigh())
                .keyLow(command.keyLow())
                .keepHigh(request.keepHigh)
                .keepLow(request.keepLow)
                .fingerprint(command.fingerprint())
                .submission(request.submission)
                .startByNs(startByDeviceNs)
                .tag(request.tag)
                .opcode(request.opcode)
                .keyKind(keyKind(command));
        execute.flags().clear().replaces(request.replaces);
        execute.putStream(request.stream, 0, request.stream.length)
                .putPayload(command.payload().array(), 0, command.payload().length());
        return true;
    }

    boolean executeRun(Request first, int count, long startByDeviceNs) {
        Submission command = first.command;
        int most = ExecuteRunEncoder.BLOCK_LENGTH + 2 * Integer.BYTES + first.stream.length + first.runBytes;
        int at = out.append(session, most);
        if (at == FrameSender.NO_ROOM) {
            return false;
        }
        run.wrapAndApplyHeader(out.buffer(), at, out.header)
                .requestId(first.id)
                .position(first.position)
                .basePosition(first.basePosition)
                .keepHigh(first.keepHigh)
                .keepLow(first.keepLow)
                .submission(first.submission)
                .startByNs(startByDeviceNs)
                .tag(first.tag)
                .opcode(first.opcode)
                .keyKind(keyKind(command))
                .putStream(first.stream, 0, first.stream.length);
        entries.begin(out.buffer().byteArray(), run.limit());
        first.addEntriesTo(entries, count);
        out.endAt(entries.finish());
        return true;
    }

    boolean ask(Request request, Question question) {
        Submission command = request.command;
        int at = out.append(session, AskEncoder.BLOCK_LENGTH + Integer.BYTES + request.stream.length);
        if (at == FrameSender.NO_ROOM) {
            return false;
        }
        ask.wrapAndApplyHeader(out.buffer(), at, out.header)
                .requestId(request.id)
                .position(request.position)
                .keyHigh(command.keyHigh())
                .keyLow(command.keyLow())
                .fingerprint(command.fingerprint())
                .submission(request.submission)
                .tag(request.tag)
                .keyKind(keyKind(command))
                .question(question)
                .putStream(request.stream, 0, request.stream.length);
        return true;
    }

    boolean control(long requestId, Signal signal) {
        int at = out.append(session, ControlEncoder.BLOCK_LENGTH);
        if (at != FrameSender.NO_ROOM) {
            control.wrapAndApplyHeader(out.buffer(), at, out.header)
                    .requestId(requestId)
                    .signal(signal);
        }
        return at != FrameSender.NO_ROOM;
    }

    /** The key of a command that may run again is the host's own business. */
    private static short keyKind(Submission command) {
        return (command.once() ? command.keyKind() : KeyKind.NONE).code();
    }
}
