package dev.detent.wal;

import dev.detent.log.Durability;
import dev.detent.log.JournalOptions;
import dev.detent.store.Appender;
import dev.detent.store.Mark;
import dev.detent.store.ShortageException;
import dev.detent.wal.Journal.Status;
import java.io.IOException;
import org.agrona.DirectBuffer;
import org.agrona.ExpandableRingBuffer;
import org.jspecify.annotations.Nullable;

/** Puts finished batches into segments, in order. Those that find no room wait in memory. */
final class Writer {
    /** How many complete segments may wait to be forced and sealed. This bounds the time of a restart. */
    private static final int MAX_UNSEALED = 32;

    /** More than one turn of a busy writer is likely to add. */
    private static final int NEARLY_FULL_BYTES = 256 * 1024;

    /** Each request for more spare room is this many times the last, until it reaches its limit. */
    private static final int GROWTH = 4;

    private static final int SPARE_SEGMENTS = 2;

    private final JournalOptions options;
    private final Progress progress;
    private final Mark mark;
    private final Worker preparer;
    private final Worker flusher;
    private final Worker archivist;
    private final Pretoucher pretoucher;
    private final boolean writtenIsFlushed;
    private final long reserveBytes;
    private final ExpandableRingBuffer.MessageConsumer appendWaiting =
            (buffer, offset, length, headOffset) -> append(buffer, offset, length);
    private @Nullable ExpandableRingBuffer backlog;
    private int backlogBytes;
    private Segment active;
    private Appender appender;
    private long appended;

    /** With less room than this in the active segment, the preparer is asked for another. */
    private int wantsSpareAtRoom;

    private long writtenBytes;

    /** True from an append that the store refused for lack of room until one succeeds. */
    private boolean refused;

    Writer(JournalOptions options, Progress progress, Mark mark, Worker preparer, Worker flusher, Worker archivist) {
        this.options = options;
        this.progress = progress;
        this.mark = mark;
        this.preparer = preparer;
        this.flusher = flusher;
        this.archivist = archivist;
        writtenIsFlushed = options.durability() == Durability.PROCESS_CRASH;
        reserveBytes = Sizes.reserveBytes(options);
        active = progress.active;
        appender = active.appender;
        appended = progress.appended.get();
        pretoucher = new Pretoucher(progress, writtenIsFlushed);
        // A process that writes only a little never needs a second segment.
        wantsSpareAtRoom = appender.room() - Sizes.firstSegmentBytes(options) / 16;
    }

    void write(DirectBuffer batch, int length) {
        if (progress.hasFailed() || (backlogBytes == 0 && append(batch, 0, length))) {
            return;
        }
        if (backlog == null) {
            backlog = new ExpandableRingBuffer(0, Sizes.backlogBytes(options), false);
        }
        if (!backlog.append(batch, 0, length)) {
            progress.fail("more than " + Sizes.backlogBytes(options) + " bytes waited for room on the disk");
        }
        backlogBytes = backlog.size();
    }

    /** Uses a moment in which there is nothing to write, to make the next append quicker. */
    void onIdle(long nowNs) {
        pretoucher.onIdle(appender, appended, nowNs);
    }

    boolean hasBacklog() {
        return backlogBytes > 0 && !progress.hasFailed();
    }

    /** Appends the waiting batches that there is room for now. */
    void drain() {
        if (hasBacklog()
                && (!refused || progress.mayWriteAgain)
                && backlog != null
                && backlog.consume(appendWaiting, Integer.MAX_VALUE) > 0) {
            backlogBytes = backlog.size();
            flusher.wake();
        }
    }

    Status status() {
        if (progress.hasFailed()) {
            return Status.FAILED;
        }
        if (refused) {
            return Status.FULL;
        }
        if (backlogBytes > 0 || (appender.room() < reserveBytes && spareBytes() + appender.room() < reserveBytes)) {
            if (progress.shortage != null) {
                return Status.FULL;
            }
            // A burst soon after opening outruns the small first segments on any disk. Memory bridges that.
            boolean growing = active.capacity < options.segmentBytes() / 2;
            if (!growing || backlogBytes > Sizes.backlogBytes(options) / 2) {
                return Status.BEHIND;
            }
        }
        return active.id - progress.unsealed.id > MAX_UNSEALED ? Status.BEHIND : Status.READY;
    }

    /** The length of all batches that the store has taken since the open. */
    long writtenBytes() {
        return writtenBytes;
    }

    long segmentId() {
        return active.id;
    }

    boolean isNearlyFull() {
        return appender.room() < Math.min(active.capacity / 4, NEARLY_FULL_BYTES);
    }

    /** Whether every batch is in a segment, and there is a next one. */
    boolean canRoll() {
        return backlogBytes == 0 && active.next != null && !progress.hasFailed();
    }

    void roll() {
        active = active.successor();
        appender = active.appender;
        progress.active = active;
        if (spareBytes() < options.segmentBytes()) {
            wantMoreSpare();
        } else {
            // Half-way through this segment, the last one's file has been recycled and can be the next spare. Waiting
            // also keeps the preparer and the archivist from needing a core each.
            wantsSpareAtRoom = active.capacity / 2;
        }
        if (writtenIsFlushed) {
            // There is no flusher, so a complete segment is forced only as it is sealed.
            progress.unforced = active;
            archivist.wake();
        } else {
            flusher.wake();
        }
    }

    private long spareBytes() {
        return progress.prepared.capacitySoFar - active.capacitySoFar;
    }

    private boolean append(DirectBuffer batch, int offset, int length) {
        if (length > appender.room() && !rollFor(length)) {
            return false;
        }
        try {
            appender.append(batch, offset, length);
        } catch (ShortageException e) {
            onRefused(e);
            return false;
        } catch (IOException e) {
            progress.fail("a write met " + e);
            return false;
        }
        if (refused) {
            refused = false;
            progress.refusedWrite = null;
        }
        writtenBytes += length;
        appended++;
        if (writtenIsFlushed) {
            mark.set(appended);
            progress.appended.setOpaque(appended);
            progress.flushed.setOpaque(appended);
        } else {
            progress.appended.setRelease(appended);
        }
        if (appender.room() < wantsSpareAtRoom) {
            wantMoreSpare();
        }
        return true;
    }

    private void onRefused(ShortageException refusal) {
        progress.mayWriteAgain = false;
        progress.refusedWrite = refusal;
        if (!refused) {
            refused = true;
            preparer.wake();
        }
    }

    private boolean rollFor(int length) {
        if (length > progress.longestWaitingBatch) {
            progress.longestWaitingBatch = length;
        }
        if (progress.spareBytesWanted == 0) {
            wantMoreSpare();
        }
        while (length > appender.room()) {
            if (active.next == null) {
                return false;
            }
            roll();
        }
        return true;
    }

    private void wantMoreSpare() {
        long grown = (long) GROWTH * Math.max(progress.spareBytesWanted, Sizes.firstSegmentBytes(options));
        progress.spareBytesWanted = (int) Math.min(grown, (long) SPARE_SEGMENTS * options.segmentBytes());
        wantsSpareAtRoom = Integer.MIN_VALUE;
        preparer.wake();
    }
}
