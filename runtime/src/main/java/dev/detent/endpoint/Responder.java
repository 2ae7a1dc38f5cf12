package dev.detent.endpoint;

import dev.detent.frame.MessageCursor;
import dev.detent.hotpath.ReadyQueue;
import dev.detent.link.Link;
import dev.detent.monitor.TurnClock;
import dev.detent.protocol.FrameSender;
import dev.detent.protocol.MarkSender;
import dev.detent.protocol.Session;
import dev.detent.wire.MessageHeaderEncoder;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** The sending half of one connection. What is appended leaves at the end of the turn, or when a frame is full. */
final class Responder {
    static final int NO_ROOM = FrameSender.NO_ROOM;

    /** Covers a frame's header, envelope and mark, and a message's header and fixed fields. */
    private static final int AROUND_ENTRIES = 128;

    private final Link link;
    private final FrameSender out;
    private final ReadyQueue<FrameSender> unflushed;
    private boolean open = true;

    /** It joins the queue whenever it has something to send. */
    Responder(Link link, TurnClock clock, ReadyQueue<FrameSender> unflushed) {
        this.link = link;
        this.unflushed = unflushed;
        out = new FrameSender(link, clock);
    }

    boolean isOpen() {
        return open;
    }

    /** Returns where in {@link #buffer} to encode a message of this length after its header, or {@link #NO_ROOM}. */
    int append(Session session, int length) {
        if (!open) {
            return NO_ROOM;
        }
        unflushed.add(out);
        return out.append(session, length);
    }

    /** Like {@link #append}, for a message that must share a frame with the one before. */
    int extend(int length) {
        return out.extend(length);
    }

    /** How many more bytes the open frame can take. */
    int room() {
        return out.room();
    }

    /** From now on frames carry these marks, or with null none. */
    void sendMarks(@Nullable MarkSender marks) {
        out.sendMarks(marks);
    }

    UnsafeBuffer buffer() {
        return out.buffer();
    }

    MessageHeaderEncoder header() {
        return out.header;
    }

    /** How many bytes of entries an AnswerRun may have, so that its frame suits the link. */
    int roomForEntries() {
        int frame = Math.min(link.preferredSendLength(), link.maxSendLength());
        return Math.min(frame - AROUND_ENTRIES, MessageCursor.MAX_FIELD_LENGTH);
    }

    void onClosed() {
        open = false;
        out.discard();
    }
}
