package dev.detent.conform;

import dev.detent.api.KeyKind;
import dev.detent.conform.DeviceMessage.Envelope;
import dev.detent.frame.FrameWriter;
import dev.detent.wire.AskEncoder;
import dev.detent.wire.ControlAnswerEncoder;
import dev.detent.wire.ControlEncoder;
import dev.detent.wire.EnvelopeEncoder;
import dev.detent.wire.ExecuteEncoder;
import dev.detent.wire.HelloEncoder;
import dev.detent.wire.MessageHeaderEncoder;
import dev.detent.wire.Question;
import dev.detent.wire.Signal;

/** Builds a frame, also such as no proper host would send. */
final class FrameBuilder {
    private final FrameWriter writer = new FrameWriter();
    private final MessageHeaderEncoder header = new MessageHeaderEncoder();

    FrameBuilder(Envelope envelope) {
        new EnvelopeEncoder()
                .wrapAndApplyHeader(writer.buffer(), append(EnvelopeEncoder.BLOCK_LENGTH), header)
                .instance(envelope.instance())
                .generation(envelope.generation())
                .bootId(envelope.bootId())
                .token(envelope.token());
    }

    /** Negative, as some of a host's are. */
    static int tagOf(long requestId) {
        return ~(int) requestId;
    }

    int length() {
        return writer.length();
    }

    byte[] bytes() {
        writer.seal();
        byte[] bytes = new byte[writer.length()];
        writer.buffer().getBytes(0, bytes);
        return bytes;
    }

    FrameBuilder hello(long nonce) {
        // The shortest Hello, so that a device which refuses longer blocks gets as far as the check for that.
        int length = HelloEncoder.nonceEncodingLength();
        new HelloEncoder()
                .wrapAndApplyHeader(writer.buffer(), append(length), header)
                .nonce(nonce);
        header.blockLength(length);
        return this;
    }

    FrameBuilder controlAnswer() {
        new ControlAnswerEncoder()
                .wrapAndApplyHeader(writer.buffer(), append(ControlAnswerEncoder.BLOCK_LENGTH), header);
        return this;
    }

    FrameBuilder control(long requestId, Signal signal) {
        return control(requestId, signal, 0);
    }

    /** With as many bytes of fields as a later version might add. */
    FrameBuilder control(long requestId, Signal signal, int added) {
        int block = ControlEncoder.BLOCK_LENGTH + added;
        new ControlEncoder()
                .wrapAndApplyHeader(writer.buffer(), append(block), header)
                .requestId(requestId)
                .signal(signal);
        header.blockLength(block);
        return this;
    }

    FrameBuilder execute(long requestId, ExecuteRequest request) {
        int variable = 2 * Integer.BYTES + request.stream.length() + request.payload.length;
        new ExecuteEncoder()
                        .wrapAndApplyHeader(writer.buffer(), append(ExecuteEncoder.BLOCK_LENGTH + variable), header)
                        .requestId(requestId)
                        .position(request.position)
                        .basePosition(request.base)
                        .keyHigh(request.key.high())
                        .keyLow(request.key.low())
                        .keepHigh(request.keep.high())
                        .keepLow(request.keep.low())
                        .fingerprint(request.fingerprint)
                        .submission(request.submission)
                        .startByNs(request.startByNs)
                        .tag(tagOf(requestId))
                        .opcode(request.opcode)
                        .keyKind(keyKindOf(request))
                        .stream(request.stream)
                        .putPayload(request.payload, 0, request.payload.length);
        return this;
    }

    FrameBuilder ask(long requestId, ExecuteRequest request, Question question) {
        int variable = Integer.BYTES + request.stream.length();
        new AskEncoder()
                        .wrapAndApplyHeader(writer.buffer(), append(AskEncoder.BLOCK_LENGTH + variable), header)
                        .requestId(requestId)
                        .keyHigh(request.key.high())
                        .keyLow(request.key.low())
                        .fingerprint(request.fingerprint)
                        .submission(request.submission)
                        .tag(tagOf(requestId))
                        .keyKind(keyKindOf(request))
                        .question(question)
                        .stream(request.stream);
        return this;
    }

    private static short keyKindOf(ExecuteRequest request) {
        return (request.hasKey ? KeyKind.PAIR : KeyKind.NONE).code();
    }

    private int append(int length) {
        return writer.append(MessageHeaderEncoder.ENCODED_LENGTH + length);
    }
}
