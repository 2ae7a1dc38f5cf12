package dev.detent.protocol;

import dev.detent.ledger.Marks;
import dev.detent.log.Side;
import dev.detent.wire.DeviceMarkEncoder;
import dev.detent.wire.HostMarkEncoder;
import dev.detent.wire.MessageHeaderEncoder;

/**
 * Tells the other side of one connection how far this side's journal is flushed. A mark rides in a frame that is going
 * anyway, and at most once a millisecond, so that a busy link does not pay for it.
 */
public final class MarkSender {
    static final int LONGEST = MessageHeaderEncoder.ENCODED_LENGTH + HostMarkEncoder.BLOCK_LENGTH;

    private static final long QUIET_NS = 1_000_000;

    /** A mark that has not changed is said again, because its frame may have been lost. */
    private static final long REPEAT_NS = 20_000_000;

    private final HostMarkEncoder hostMark = new HostMarkEncoder();
    private final DeviceMarkEncoder deviceMark = new DeviceMarkEncoder();
    private final Side side;
    private final Marks marks;
    private final long instance;
    private long said = Marks.NONE;
    private long quietUntilNs = Long.MIN_VALUE;

    /** Only the frames of this host's instance carry marks: an older host on the same line would refuse them. */
    public MarkSender(Side side, Marks marks, long instance) {
        this.side = side;
        this.marks = marks;
        this.instance = instance;
    }

    /** Adds a mark to a frame that has just been opened, if one is due. */
    void offer(FrameSender out, Session session, long nowNs) {
        if (nowNs < quietUntilNs || session.instance() != instance) {
            return;
        }
        if (side == Side.DEVICE && session.bootId() != marks.instance()) {
            // An Unwelcome's envelope may name an earlier boot, and the host would take the mark for that boot's.
            return;
        }
        long mark = marks.current();
        if (mark == Marks.NONE || (mark == said && nowNs < quietUntilNs + REPEAT_NS)) {
            return;
        }
        said = mark;
        quietUntilNs = nowNs + QUIET_NS;
        if (side == Side.HOST) {
            int at = out.extend(HostMarkEncoder.BLOCK_LENGTH);
            hostMark.wrapAndApplyHeader(out.buffer(), at, out.header)
                    .journalId(marks.journalId())
                    .mark(mark);
        } else {
            int at = out.extend(DeviceMarkEncoder.BLOCK_LENGTH);
            deviceMark.wrapAndApplyHeader(out.buffer(), at, out.header).mark(mark);
        }
    }
}
