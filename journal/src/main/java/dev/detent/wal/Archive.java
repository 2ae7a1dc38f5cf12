package dev.detent.wal;

import dev.detent.log.JournalOptions;
import dev.detent.store.Store;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * The sealed segments and the checkpoints of an open journal: when to add a checkpoint, and what to delete. History
 * always starts at a checkpoint, and the newest checkpoint and what follows it are never deleted.
 */
final class Archive {
    private final NavigableMap<Long, Long> segmentSizes = new TreeMap<>();
    private final NavigableMap<Long, Long> checkpointSizes = new TreeMap<>();
    private final Store store;
    private final JournalOptions options;
    private final int tag;
    private long bytes;
    private long datedCheckpoint;
    private long datedNs;
    private AgeClock clock;

    Archive(Store store, JournalOptions options, int tag, AgeClock clock) throws IOException {
        this.clock = clock;
        this.store = store;
        this.options = options;
        this.tag = tag;
        Listing listing = new Listing(store);
        for (long id : listing.segments) {
            addSegment(id);
        }
        for (long id : listing.checkpoints) {
            add(checkpointSizes, id, Listing.checkpoint(id));
        }
    }

    AgeClock clock() {
        return clock;
    }

    void setTime(long wallNs) {
        clock = clock.advancedTo(wallNs, options.retentionAge());
    }

    long newestCheckpointBytes() {
        return checkpointSizes.lastEntry().getValue();
    }

    void addSegment(long id) throws IOException {
        add(segmentSizes, id, Listing.segment(id));
    }

    void deleteSegment(long id) throws IOException {
        delete(segmentSizes, id, Listing.segment(id));
    }

    /** How much more history makes the next checkpoint due. */
    long bytesUntilCheckpoint() {
        Map.Entry<Long, Long> newest = checkpointSizes.lastEntry();
        return Sizes.bytesBetweenCheckpoints(options, newest.getValue()) - sum(segmentSizes.tailMap(newest.getKey()));
    }

    void addCheckpoint(CheckpointWriter checkpoint) throws IOException {
        long id = checkpoint.id();
        checkpoint.write(store, clock.ns());
        add(checkpointSizes, id, Listing.checkpoint(id));
        // An older checkpoint is only a place for history to start, and worth its room if it cuts off enough.
        Map.Entry<Long, Long> previous = checkpointSizes.lowerEntry(id);
        Long earlier = previous == null ? null : checkpointSizes.lowerKey(previous.getKey());
        if (previous != null && earlier != null) {
            long between = sum(segmentSizes.subMap(earlier, previous.getKey()));
            if (between < Math.max(Sizes.firstSegmentBytes(options) / 2, 8 * previous.getValue())
                    || store.freeBytes() < Sizes.headroomBytes(options, newestCheckpointBytes())) {
                deleteCheckpoint(previous.getKey());
            }
        }
    }

    /** Deletes the history that is past the retention limits, and returns how many stretches of it went. */
    int retain() throws IOException {
        // These are left over if a shortage ended the last call early.
        deleteSegmentsBefore(checkpointSizes.firstKey());
        int deleted = 0;
        Long next;
        while ((next = checkpointSizes.higherKey(checkpointSizes.firstKey())) != null
                && (bytes > options.retentionBytes() || isExpired(next))) {
            // The checkpoint goes first, so that a crash leaves no history with a hole in it.
            deleteCheckpoint(checkpointSizes.firstKey());
            deleteSegmentsBefore(next);
            deleted++;
        }
        return deleted;
    }

    private boolean isExpired(long checkpoint) throws IOException {
        if (checkpoint != datedCheckpoint) {
            datedNs = CheckpointReader.ageClockNs(store, new Batch(tag), checkpoint)
                    .orElse(clock.ns());
            datedCheckpoint = checkpoint;
        }
        return Duration.ofNanos(clock.ns() - datedNs).compareTo(options.retentionAge()) > 0;
    }

    private void deleteSegmentsBefore(long id) throws IOException {
        while (!segmentSizes.isEmpty() && segmentSizes.firstKey() < id) {
            deleteSegment(segmentSizes.firstKey());
        }
    }

    private void deleteCheckpoint(long id) throws IOException {
        delete(checkpointSizes, id, Listing.checkpoint(id));
    }

    private void add(Map<Long, Long> sizes, long id, String name) throws IOException {
        long size = store.size(name);
        bytes += size - sizes.getOrDefault(id, 0L);
        sizes.put(id, size);
    }

    private void delete(Map<Long, Long> sizes, long id, String name) throws IOException {
        store.delete(name);
        bytes -= sizes.getOrDefault(id, 0L);
        sizes.remove(id);
    }

    private static long sum(Map<Long, Long> sizes) {
        return sizes.values().stream().mapToLong(Long::longValue).sum();
    }
}
