package dev.detent.wal;

import dev.detent.log.Damage;
import dev.detent.log.JournalOptions;
import dev.detent.log.RecordHandler;
import dev.detent.log.Side;
import dev.detent.store.Index;
import dev.detent.store.Mark;
import dev.detent.store.Store;
import dev.detent.wal.Manifest.State;
import dev.detent.wal.Replay.Position;
import java.io.IOException;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.agrona.DirectBuffer;

/**
 * Takes a locked folder to the point where it can be written. Each step may be cut short and run again. The first row
 * that fits decides, and {@code RecoveryTest} has a test for each.
 *
 * <pre>
 *  #  Found                                              Then
 *  1  no journal, and other files                        NOT_A_JOURNAL
 *  2  no journal, mode OPEN                              MISSING
 *  3  no journal, or a creation that was cut short       create one
 *  4  a journal, mode CREATE                             EXISTS
 *  5  another writer                                     LOCKED
 *  6  manifest missing or unreadable                     DAMAGED
 *  7  manifest of a later version                        NEWER_FORMAT
 *  8  the other side's journal                           WRONG_SIDE
 *  9  a copy, a restored backup, or moved away           MOVED
 * 10  mark missing, or behind the manifest               DAMAGED
 * 11  no checkpoint, or the newest one unreadable        DAMAGED
 * 12  left open with PROCESS_CRASH, and the cache lost   as 15, with a new epoch, and only
 *                                                        batches from before that open must be there
 * 13  a batch up to the mark missing or unreadable       DAMAGED
 * 14  a record that the ledger refuses, or an index      DAMAGED
 *     with less than the records tell of
 * 15  left open, or batches past the close               drop all after the first missing batch; write a checkpoint
 * 16  closed, with a long history since the checkpoint   write a checkpoint
 * 17  closed, with a small last segment                  carry its batches into the new segment
 * 18  any of 15 to 17, and the store may have lost       the same, with a new epoch
 *     writes that were forced
 * </pre>
 */
final class Recovery {
    static final Damage MARK_UNREADABLE = new Damage("mark", 0, "the file is missing or unreadable");

    /** What an open journal starts from. */
    record Result(
            Manifest manifest,
            Archive archive,
            Segment segment,
            Mark mark,
            CheckpointWriter checkpointWriter,
            boolean created) {}

    /**
     * What a journal holds since its newest checkpoint.
     *
     * @param ends for each segment, the offset past its last good batch, or 0 if it has none
     */
    record Tail(long checkpoint, NavigableMap<Long, Long> ends, Position position) {}

    private final Store store;
    private final JournalOptions options;
    private final LongSupplier random;
    private final long nowUtcNs;

    Recovery(Store store, JournalOptions options, LongSupplier random, long nowUtcNs) {
        this.store = store;
        this.options = options;
        this.random = random;
        this.nowUtcNs = nowUtcNs;
    }

    Result run(Listing listing, Side side, Index index, Ledger live) throws IOException {
        boolean created = !listing.holdsJournal();
        if (created) {
            create(side);
        }
        Manifest found = requireManifest(store);
        if (found.side() != side) {
            throw Failures.wrongSide(store, found.side(), side);
        }
        requireOwnFiles(store, found);
        Tail tail = replay(store, created ? new Listing(store) : listing, found, new Applier(store, live));
        Indexes.require(store, index.instalments(), live.indexInstalments());
        dropTornTail(found, tail);
        return begin(found, tail, live, created);
    }

    static Manifest requireManifest(Store store) throws IOException {
        Manifest found = Manifest.read(store).orElseThrow(() -> Failures.damaged(store, Manifest.UNREADABLE));
        if (found.state() == State.MOVED_AWAY) {
            throw Failures.movedAway(store, found.origin().place());
        }
        return found;
    }

    static void requireOwnFiles(Store store, Manifest found) throws IOException {
        if (!store.matches(found.origin().fingerprint())) {
            throw Failures.copied(store, found.origin().place());
        }
    }

    /** A mark never falls behind the manifest, so one that has was damaged and proves nothing. */
    static boolean isSound(long mark, long manifestSequence) {
        return mark >= manifestSequence && mark != Replay.UNKNOWN;
    }

    /** Replays the newest checkpoint and what follows it, changes nothing, and throws if anything flushed is gone. */
    static Tail replay(Store store, Listing listing, Manifest manifest, RecordHandler handler) throws IOException {
        Consumer<Damage> refuse = Replay.refusing(store);
        long mark = store.readMark();
        if (!isSound(mark, manifest.sequence())) {
            refuse.accept(MARK_UNREADABLE);
        }
        if (listing.checkpoints.isEmpty()) {
            refuse.accept(CheckpointReader.NONE_LEFT);
        }
        long checkpoint = listing.checkpoints.last();
        long flushed = manifest.mayHaveLostTail(store.cacheId()) ? manifest.sequence() : mark;
        Batch batch = new Batch(manifest.tag());
        Position start =
                CheckpointReader.read(store, batch, checkpoint, handler, refuse).orElseThrow();
        Replay replay = new Replay(store, batch, start, flushed, handler, refuse);
        NavigableMap<Long, Long> ends = new TreeMap<>();
        for (long id : listing.segments.tailSet(checkpoint)) {
            ends.put(id, replay.read(id));
        }
        replay.finish();
        return new Tail(checkpoint, ends, replay.position());
    }

    /** The manifest comes last, so that a folder with one is complete. */
    private void create(Side side) throws IOException {
        int tag = Batch.newTag(side, random.getAsLong());
        store.openMark(0).close();
        new CheckpointWriter(tag).begin(Listing.FIRST_ID, 0, nowUtcNs).write(store, nowUtcNs);
        Manifest.first(tag, Manifest.firstEpoch(random, tag), 0).writeAsOwn(store);
    }

    /** A backup that was put back over a later journal says that it was closed, though the later batches are there. */
    private static boolean isLeftOpen(Manifest found, Tail tail) {
        return found.state() != State.CLOSED || tail.position().sequence() > found.sequence();
    }

    /** Sequences past the last good batch will be used again, so nothing that carries one may stay. */
    private void dropTornTail(Manifest found, Tail tail) throws IOException {
        for (Map.Entry<Long, Long> segment : tail.ends().descendingMap().entrySet()) {
            String name = Listing.segment(segment.getKey());
            if (segment.getValue() == 0) {
                store.delete(name);
            } else if (isLeftOpen(found, tail)) {
                store.seal(name, segment.getValue());
            }
        }
        tail.ends().values().removeIf(end -> end == 0);
    }

    private Result begin(Manifest found, Tail tail, Ledger live, boolean created) throws IOException {
        Map.Entry<Long, Long> last = tail.ends().lastEntry();
        long id = last == null ? tail.checkpoint() : last.getKey() + 1;
        long sequence = tail.position().sequence();
        boolean lostWrites = store.mayHaveLostWrites();
        Manifest current = lostWrites || found.mayHaveLostTail(store.cacheId())
                ? found.withEpoch(Manifest.newEpoch(random, found.epoch(), found.tag()))
                : found;

        Archive archive = new Archive(
                store,
                options,
                found.tag(),
                found.clock().orStartingAt(tail.position().utcNs()));
        archive.setTime(nowUtcNs);
        archive.retain();
        CheckpointWriter checkpointWriter = new CheckpointWriter(found.tag());
        // After a failed flush the cache can show bytes that no later flush will write. Only a new file is sure.
        boolean checkpoints = isLeftOpen(found, tail) || archive.bytesUntilCheckpoint() <= 0;
        if (checkpoints) {
            live.checkpoint(checkpointWriter.begin(id, sequence, tail.position().utcNs()));
            archive.addCheckpoint(checkpointWriter);
            archive.retain();
        }

        Segment segment = new Segment(store, options, id, Sizes.firstSegmentBytes(options), 0);
        Mark mark = null;
        boolean begun = false;
        try {
            if (!checkpoints && last != null && last.getValue() <= Sizes.firstSegmentBytes(options) / 4) {
                carryForward(last.getKey(), found.tag(), sequence, segment, archive);
            }
            mark = store.openMark(sequence);
            Manifest manifest = current.opened(options.durability(), sequence, archive.clock(), store.cacheId())
                    .writeAsWriter(store);
            if (lostWrites) {
                store.onLossRecorded();
            }
            begun = true;
            return new Result(manifest, archive, segment, mark, checkpointWriter, created);
        } finally {
            if (!begun) {
                segment.appender.close();
                if (mark != null) {
                    mark.close();
                }
            }
        }
    }

    /** Without this, a process that opens the journal for one command would leave a segment for each. */
    private void carryForward(long id, int tag, long lastSequence, Segment into, Archive archive) throws IOException {
        new BatchCopier(store, tag, lastSequence).copySegment(id, into.appender);
        into.appender.force();
        archive.deleteSegment(id);
    }

    private record Applier(Store store, Ledger ledger) implements RecordHandler {
        @Override
        public void onBatch(long sequence, long utcNs) {
            ledger.onBatch(sequence, utcNs);
        }

        @Override
        public void onRecord(DirectBuffer buffer, int offset, int length) {
            try {
                ledger.onRecord(buffer, offset, length);
            } catch (RuntimeException e) {
                throw Failures.unusableRecord(store, e);
            }
        }
    }
}
