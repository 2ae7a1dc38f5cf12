package dev.detent.wal;

import dev.detent.log.JournalOptions;
import dev.detent.store.DiskFullException;
import dev.detent.store.ShortageException;
import dev.detent.store.Store;
import java.io.IOException;

/** Makes segments ahead of the writer, so that a roll is a step along a chain, and keeps trying during a shortage. */
final class Preparer implements Worker.Job {
    private static final long RETRY_NS = 100_000_000;

    /** Made once, because a full disk is tried again and again. */
    private final ShortageException noRoom = new DiskFullException("no room for another segment");

    private final Store store;
    private final JournalOptions options;
    private final Progress progress;

    Preparer(Store store, JournalOptions options, Progress progress) {
        this.store = store;
        this.options = options;
        this.progress = progress;
    }

    /** Adds one segment, if one is wanted. */
    @Override
    public int doWork() throws IOException {
        if (progress.refusedWrite != null) {
            progress.mayWriteAgain = true;
            progress.announce();
        }
        Segment last = progress.prepared;
        int wanted = progress.spareBytesWanted;
        if (last.capacitySoFar - progress.active.capacitySoFar >= wanted) {
            return 0;
        }
        int smallest = Math.max(Sizes.firstSegmentBytes(options), progress.longestWaitingBatch);
        long headroom = Sizes.headroomBytes(options, progress.checkpointBytes);
        try {
            // If the disk has no room for the segment, it may still have room for a smaller one.
            for (int bytes = Math.min(wanted, options.segmentBytes());
                    !add(last, Math.max(bytes, smallest), headroom);
                    bytes /= 4) {
                if (bytes <= smallest) {
                    report(noRoom);
                    // A checkpoint needs a segment to start, and no history can be deleted without that checkpoint.
                    // So it may use half of the headroom.
                    boolean needed = progress.checkpointNeedsSegment && last == progress.active;
                    return needed && add(last, smallest, headroom / 2) ? 1 : 0;
                }
            }
        } catch (ShortageException e) {
            report(e);
            return 0;
        }
        progress.shortage = null;
        progress.announce();
        return 1;
    }

    @Override
    public long sleepNs() {
        return progress.shortage != null || progress.refusedWrite != null ? RETRY_NS : Worker.UNTIL_WOKEN;
    }

    private void report(ShortageException shortage) {
        boolean isNew = progress.shortage == null;
        progress.shortage = shortage;
        if (isNew) {
            progress.announce();
        }
    }

    private boolean add(Segment last, int bytes, long headroom) throws IOException {
        if (store.freeBytes() < bytes + headroom) {
            return false;
        }
        try {
            Segment segment = new Segment(store, options, last.id + 1, bytes, last.capacitySoFar);
            progress.prepared = segment;
            last.next = segment;
            progress.announce();
            return true;
        } catch (DiskFullException e) {
            return false;
        }
    }
}
