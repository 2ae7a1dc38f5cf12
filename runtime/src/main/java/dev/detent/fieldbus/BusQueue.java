package dev.detent.fieldbus;

import dev.detent.driver.Channel;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * The units that wait for a bus, in the order in which they get it. Writes, and the requests that Detent makes on their
 * behalf, go ahead of the application's reads. A unit can hold one place for a read and one for anything else.
 */
final class BusQueue {
    /** After this many have gone ahead of it one read goes, so that no flood of writes shuts reads out. */
    private static final int MOST_OVERTAKING = 4;

    private final ArrayDeque<BusUnit> urgent = new ArrayDeque<>();
    private final ArrayDeque<BusUnit> reads = new ArrayDeque<>();
    private int overtaking;

    /** When the first in line was found not to have used its turn yet. */
    private long offeredNs = Channel.NEVER;

    /** A unit that already has such a place keeps it. */
    void join(BusUnit unit, boolean isRead) {
        ArrayDeque<BusUnit> line = isRead ? reads : urgent;
        if (!line.contains(unit)) {
            line.addLast(unit);
            if (isFirst(unit, isRead)) {
                renewOffer();
            }
        }
    }

    boolean isFirst(BusUnit unit, boolean isRead) {
        return readGoesNext() == isRead && first() == unit;
    }

    @Nullable
    BusUnit first() {
        return (readGoesNext() ? reads : urgent).peekFirst();
    }

    boolean has(BusUnit unit) {
        return urgent.contains(unit) || reads.contains(unit);
    }

    void removeFirst() {
        boolean read = readGoesNext();
        (read ? reads : urgent).removeFirst();
        overtaking = read || reads.isEmpty() ? 0 : overtaking + 1;
        renewOffer();
    }

    void remove(BusUnit unit) {
        urgent.remove(unit);
        reads.remove(unit);
    }

    void clear() {
        urgent.clear();
        reads.clear();
    }

    /** The first in line has changed or could not send, so its chance to use the bus starts again. */
    void renewOffer() {
        offeredNs = Channel.NEVER;
    }

    /**
     * Offers the free bus to the first in line. Returns true if it already had that offer in an earlier pass of the
     * engine and sent nothing, which means that its command has ended meanwhile.
     */
    boolean offerHasLapsed(long nowNs) {
        offeredNs = Math.min(offeredNs, nowNs);
        return nowNs > offeredNs;
    }

    private boolean readGoesNext() {
        return urgent.isEmpty() || (overtaking >= MOST_OVERTAKING && !reads.isEmpty());
    }
}
