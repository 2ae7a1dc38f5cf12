package dev.detent.protocol;

import dev.detent.frame.FrameFault;
import dev.detent.frame.FrameHandler;
import dev.detent.frame.FrameReader;
import dev.detent.frame.MessageCursor;
import dev.detent.health.Counter;
import dev.detent.link.LinkHandler;
import dev.detent.monitor.Counters;
import dev.detent.wire.EnvelopeDecoder;
import org.agrona.DirectBuffer;

/** Turns one link's bytes into messages, and counts what it refuses. */
public abstract class FrameReceiver implements LinkHandler, FrameHandler {
    private final FrameReader reader = new FrameReader(this);
    private final EnvelopeDecoder envelope = new EnvelopeDecoder();
    private final Session session = new Session();
    private final Counters counters;

    protected FrameReceiver(Counters counters) {
        this.counters = counters;
    }

    protected abstract boolean keepsBoundaries();

    /** Asked as bytes arrive: whether they cannot be the rest of a frame that has begun. */
    protected boolean followsBreak() {
        return false;
    }

    /** Call {@code messages.next()} for each message after the envelope. */
    protected abstract void onMessages(Session session, long clockNs, MessageCursor messages);

    @Override
    public final void onBytes(DirectBuffer buffer, int offset, int length) {
        if (followsBreak()) {
            reader.discardIncomplete();
        }
        reader.accept(buffer, offset, length);
        if (keepsBoundaries()) {
            reader.discardIncomplete();
        }
    }

    @Override
    public final void onFrame(MessageCursor messages) {
        session.set(envelope.wrap(messages.buffer(), messages.blockOffset(), messages.blockLength(), 0));
        onMessages(session, envelope.clockNs(), messages);
    }

    @Override
    public void onFault(FrameFault fault) {
        counters.increment(
                switch (fault) {
                    case CORRUPT -> Counter.CORRUPT_FRAMES;
                    case OVERSIZED -> Counter.OVERSIZED_FRAMES;
                    case WRONG_VERSION -> Counter.WRONG_VERSION_FRAMES;
                    case MALFORMED -> Counter.MALFORMED_FRAMES;
                });
    }
}
