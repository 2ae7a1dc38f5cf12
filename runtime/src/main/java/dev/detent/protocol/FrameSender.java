package dev.detent.protocol;

import dev.detent.frame.FrameFormat;
import dev.detent.frame.FrameWriter;
import dev.detent.hotpath.ReadyQueue;
import dev.detent.link.Link;
import dev.detent.monitor.TurnClock;
import dev.detent.wire.EnvelopeEncoder;
import dev.detent.wire.MessageHeaderEncoder;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** Gathers the messages of a turn into frames, so that they share one envelope, checksum and write. */
public final class FrameSender extends ReadyQueue.Member {
    public static final int NO_ROOM = -1;

    public final MessageHeaderEncoder header = new MessageHeaderEncoder();
    private final FrameWriter frame = new FrameWriter();
    private final EnvelopeEncoder envelope = new EnvelopeEncoder();
    private final Session framed = new Session();
    private final Link link;
    private final TurnClock clock;
    private int maxFrame = FrameFormat.MAX_BODY_LENGTH;
    private @Nullable MarkSender marks;

    public FrameSender(Link link, TurnClock clock) {
        this.link = link;
        this.clock = clock;
    }

    /** Keeps messages from being gathered into a frame that is longer than the other side can take. */
    void limitFrames(int length) {
        maxFrame = Math.min(maxFrame, length);
    }

    /** From now on frames carry these marks, or with null none. */
    public void sendMarks(@Nullable MarkSender sender) {
        marks = sender;
    }

    /** How many more bytes the open frame can take. */
    public int room() {
        return Math.min(link.maxSendLength(), maxFrame) - frame.length();
    }

    public UnsafeBuffer buffer() {
        return frame.buffer();
    }

    /** Returns where in {@link #buffer} to encode a message of this length after its header, or {@link #NO_ROOM}. */
    public int append(Session session, int length) {
        int total = MessageHeaderEncoder.ENCODED_LENGTH + length;
        int limit = Math.min(link.preferredSendLength(), maxFrame);
        if (!frame.isEmpty() && (frame.length() + total > limit || !session.matches(framed)) && !flush()) {
            return NO_ROOM;
        }
        if (frame.isEmpty()) {
            open(session);
            if (marks != null && MarkSender.LONGEST + total <= room()) {
                marks.offer(this, session, clock.nowNs());
            }
        }
        return frame.append(total);
    }

    /** The last frame's envelope is still in the buffer, and mostly needs only a new time. */
    private void open(Session session) {
        int at = extend(EnvelopeEncoder.BLOCK_LENGTH);
        if (envelope.buffer() == null || !session.matches(framed)) {
            framed.set(session);
            envelope.wrapAndApplyHeader(buffer(), at, header)
                    .instance(session.instance())
                    .generation(session.generation())
                    .bootId(session.bootId())
                    .token(session.token());
        }
        envelope.clockNs(clock.statedNs());
    }

    /** Like {@link #append}, for a message that must share a frame with the one before. */
    public int extend(int length) {
        return frame.append(MessageHeaderEncoder.ENCODED_LENGTH + length);
    }

    /** Ends the last message here, for one that has turned out shorter than it was allowed to be. */
    public void endAt(int offset) {
        frame.truncate(offset);
    }

    /** Drops what was gathered, for a link that has closed. */
    public void discard() {
        frame.clear();
    }

    /** Returns whether nothing is left to send. */
    public boolean flush() {
        if (frame.isEmpty()) {
            return true;
        }
        frame.seal();
        if (!link.send(frame.buffer(), 0, frame.length())) {
            return false;
        }
        frame.clear();
        return true;
    }
}
