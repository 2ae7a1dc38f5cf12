package dev.detent.pdu;

import org.agrona.concurrent.UnsafeBuffer;

/** Finds the sound replies among the bytes that {@link RtuFraming} has no use for, and tells a tracker of them. */
final class RtuScanner {
    private static final int SHORTEST_FRAME = RtuFraming.OVERHEAD + Pdu.EXCEPTION_LENGTH;

    private final UnsafeBuffer bytes = new UnsafeBuffer(new byte[Framing.MAX_FRAME]);
    private final Framing.Tracker tracker;
    private int filled;

    RtuScanner(Framing.Tracker tracker) {
        this.tracker = tracker;
    }

    /** Looks for a frame that ends with this byte, so that noise which looks like the start of a long one hides none. */
    void accept(byte next) {
        if (filled == bytes.capacity()) {
            bytes.putBytes(0, bytes, 1, --filled);
        }
        bytes.putByte(filled++, next);
        for (int start = 0; start <= filled - SHORTEST_FRAME; start++) {
            int code = Pdu.u8(bytes, start + 1);
            int length = Pdu.announcedLength(bytes, start + 1, filled - start - 1);
            if (filled - start == RtuFraming.OVERHEAD + length && RtuFraming.isSound(bytes, start, length)) {
                filled = 0;
                tracker.onOtherReply(Pdu.u8(bytes, start), code & ~Pdu.EXCEPTION_BIT, length);
            }
        }
    }

    void reset() {
        filled = 0;
    }
}
