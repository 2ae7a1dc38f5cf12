package dev.detent.protocol;

import dev.detent.frame.FrameFormat;
import dev.detent.limits.Names;
import dev.detent.wire.AnswerEncoder;
import dev.detent.wire.EnvelopeEncoder;
import dev.detent.wire.ExecuteEncoder;
import dev.detent.wire.MessageHeaderEncoder;

/** How much of a frame is left for what the application puts in it. */
public final class FrameSizes {
    /** The bytes in a small command and its answer. */
    static final int TYPICAL_EXCHANGE = 320;

    private static final int AROUND_MESSAGE =
            FrameFormat.HEADER_LENGTH + 2 * MessageHeaderEncoder.ENCODED_LENGTH + EnvelopeEncoder.BLOCK_LENGTH;

    private FrameSizes() {}

    /** The longest payload that fits, whatever the stream is called. */
    public static int payloadRoom(int frameLength) {
        return frameLength - (AROUND_MESSAGE + ExecuteEncoder.BLOCK_LENGTH + 2 * Integer.BYTES + Names.MAX_LENGTH);
    }

    public static int resultRoom(int frameLength) {
        return frameLength - (AROUND_MESSAGE + AnswerEncoder.BLOCK_LENGTH + Integer.BYTES);
    }
}
