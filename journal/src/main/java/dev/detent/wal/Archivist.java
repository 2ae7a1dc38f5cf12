package dev.detent.wal;

import dev.detent.log.Durability;
import dev.detent.log.JournalOptions;
import dev.detent.store.Mark;
import dev.detent.store.ShortageException;
import dev.detent.store.Store;
import java.io.IOException;
import org.agrona.concurrent.EpochNanoClock;

/** The slow work behind the writer: seals segments, writes checkpoints, forces the mark and deletes history. */
final class Archivist implements Worker.Job {
    private static final long INTERVAL_NS = 100_000_000;

    /** Recycling copies a segment, and is done only while the disk has room for this many. */
    private static final int FREE_SEGMENTS_TO_RECYCLE = 4;

    private final Store store;
    private final JournalOptions options;
    private final Progress progress;
    private final Archive archive;
    private final Mark mark;
    private final EpochNanoClock clock;
    private long forcedMark;
    private long markTriedAtNs;
    private boolean metShortage;

    Archivist(Store store, JournalOptions options, Recovery.Result start, Progress progress, EpochNanoClock clock) {
        this.store = store;
        this.options = options;
        this.progress = progress;
        this.archive = start.archive();
        this.mark = start.mark();
        this.clock = clock;
        this.forcedMark = start.manifest().sequence();
    }

    @Override
    public int doWork() throws IOException {
        metShortage = false;
        long nowNs = clock.nanoTime();
        archive.setTime(nowNs);
        // A step that lacks room does not stop the others, because any of them may be the one that makes room.
        return unlessShort(() -> forceMark(nowNs))
                + unlessShort(this::sealNext)
                + unlessShort(this::writeCheckpoint)
                + unlessShort(archive::retain);
    }

    @Override
    public long sleepNs() {
        return metShortage || progress.markIsWatched ? INTERVAL_NS : AgeClock.longestStepNs(options.retentionAge()) / 4;
    }

    private int unlessShort(Worker.Job job) throws IOException {
        try {
            return job.doWork();
        } catch (ShortageException e) {
            metShortage = true;
            return 0;
        }
    }

    /** Off the flusher's path: forcing the mark with every flush would double the cost of a flush. */
    private int forceMark(long nowNs) throws IOException {
        // A wall clock that was set back counts as time passed.
        if (options.durability() != Durability.POWER_CUT
                || (nowNs >= markTriedAtNs && nowNs - markTriedAtNs < INTERVAL_NS)) {
            return 0;
        }
        // Cleared before the look, so that a flush after it wakes this thread.
        progress.markIsWatched = false;
        long flushed = progress.flushed.get();
        if (flushed == forcedMark) {
            return 0;
        }
        progress.markIsWatched = true;
        markTriedAtNs = nowNs;
        mark.force();
        forcedMark = flushed;
        return 1;
    }

    private int sealNext() throws IOException {
        Segment segment = progress.unsealed;
        if (segment == progress.unforced) {
            return 0;
        }
        long roomToRecycle = (long) FREE_SEGMENTS_TO_RECYCLE * segment.capacity;
        boolean recycles = segment.capacity >= options.segmentBytes()
                && store.freeBytes() >= roomToRecycle + Sizes.headroomBytes(options, progress.checkpointBytes);
        if (segment.seal(store, recycles)) {
            archive.addSegment(segment.id);
        }
        progress.unsealed = segment.successor();
        progress.announce();
        return 1;
    }

    /** It waits until the segments before the checkpoint are sealed, so that history has no hole before it. */
    private int writeCheckpoint() throws IOException {
        CheckpointWriter checkpoint = progress.pendingCheckpoint;
        if (checkpoint == null || progress.unsealed.id < checkpoint.id()) {
            return 0;
        }
        archive.addCheckpoint(checkpoint);
        progress.checkpointBytes = archive.newestCheckpointBytes();
        progress.pendingCheckpoint = null;
        return 1;
    }
}
