package dev.detent.wal;

import dev.detent.log.Damage;
import dev.detent.log.Ending;
import dev.detent.log.Findings;
import dev.detent.log.HistoryHandler;
import dev.detent.log.JournalReader;
import dev.detent.log.OpenMode;
import dev.detent.log.Side;
import dev.detent.store.EntryHandler;
import dev.detent.store.ShortageException;
import dev.detent.store.Store;
import dev.detent.store.StoreLockedException;
import dev.detent.wal.Replay.Position;
import java.io.IOException;
import java.nio.channels.ClosedByInterruptException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads a journal from its store, and tells more of it than applications need. */
public final class StoreReader implements JournalReader {
    private static final HistoryHandler IGNORE = (buffer, offset, length) -> {};
    private static final Position BEGINNING = new Position(0, 0);
    private static final int MAX_ATTEMPTS = 10;

    private final Store store;
    private final @Nullable Manifest manifest;
    private final Batch batch;
    private final Duration closedFor;
    private long markAtStart = Replay.UNKNOWN;

    private StoreReader(Store store, @Nullable Manifest manifest, int tag) {
        this.store = store;
        this.manifest = manifest;
        this.batch = new Batch(tag);
        this.closedFor = manifest == null ? Duration.ZERO : store.uptime().since(manifest.closedAt());
    }

    public static StoreReader of(Store store) {
        try {
            Listing listing = new Listing(store);
            listing.check(OpenMode.OPEN);
            Manifest manifest = Manifest.read(store).orElse(null);
            if (manifest != null && manifest.state() == Manifest.State.MOVED_AWAY) {
                throw Failures.movedAway(store, manifest.origin().place());
            }
            return new StoreReader(store, manifest, manifest != null ? manifest.tag() : findTag(store, listing));
        } catch (IOException e) {
            throw Failures.of(store, e);
        }
    }

    @Override
    public Side side() {
        return Batch.sideOf(batch.tag());
    }

    /** As {@link Journal#epoch} was when the journal was last open, or 0 if that is lost. */
    public long epoch() {
        return manifest == null ? 0 : manifest.epoch();
    }

    @Override
    public boolean wasClosed() {
        return manifest != null && manifest.state() == Manifest.State.CLOSED;
    }

    /** For how long it had surely been closed when this reader was made, by a clock that nobody can set. */
    public Duration closedFor() {
        return closedFor;
    }

    /** What ended the latest reading. Of a journal that is open and no copy, it tests the writer's lock. */
    public Ending ending(Findings latest) {
        if (manifest == null || markAtStart == Replay.UNKNOWN) {
            return Ending.UNCERTAIN;
        }
        try {
            if (store.mayHaveLostWrites()) {
                return Ending.UNCERTAIN;
            }
            if (wasClosed() && latest.lastSequence() <= manifest.sequence()) {
                return Ending.CLOSED;
            }
            if (!store.matches(manifest.origin().fingerprint())) {
                return Ending.UNCERTAIN;
            }
            store.checkUnlocked();
            if (store.readMark() != markAtStart || wasClosed()) {
                return Ending.RUNNING;
            }
            return manifest.mayHaveLostTail(store.cacheId()) ? Ending.UNCERTAIN : Ending.CRASHED;
        } catch (StoreLockedException e) {
            return Ending.RUNNING;
        } catch (IOException e) {
            return Ending.UNCERTAIN;
        }
    }

    /** Reads the batches after a sequence, and no checkpoint, for one who has read up to there. */
    public void readAfter(long sequence, HistoryHandler handler) {
        try {
            long flushed = flushedSequence(handler::onDamage);
            Listing listing = new Listing(store);
            Replay replay = new Replay(store, batch, new Position(sequence, 0), flushed, handler, handler::onDamage);
            for (long id : listing.segments.tailSet(segmentBefore(sequence, listing))) {
                readSegment(replay, id, handler::onDamage);
            }
            replay.finish();
        } catch (IOException e) {
            throw Failures.of(store, e);
        }
    }

    /** The latest segment that a checkpoint shows to begin no later than just after the sequence. */
    private long segmentBefore(long sequence, Listing listing) throws IOException {
        try {
            for (long id : listing.checkpoints.descendingSet()) {
                Optional<Position> position = CheckpointReader.position(store, batch, id);
                if (position.isPresent() && position.get().sequence() <= sequence) {
                    return id;
                }
            }
        } catch (NoSuchFileException retiredMeanwhile) {
            // Retention has deleted the older checkpoints too, so reading starts at the oldest segment that is left.
        }
        return Listing.FIRST_ID;
    }

    @Override
    public Findings readAll(HistoryHandler handler) {
        return read(Start.OLDEST, handler);
    }

    @Override
    public Findings readLatest(HistoryHandler handler) {
        return read(Start.NEWEST, handler);
    }

    @Override
    public Findings verify() {
        return read(Start.OLDEST_CHECKING_ALL, IGNORE);
    }

    private enum Start {
        NEWEST,
        OLDEST,
        OLDEST_CHECKING_ALL
    }

    /** Where history starts, and what lies after it. */
    private record Base(Position position, long flushed, Iterable<Long> segments) {}

    private Findings read(Start start, HistoryHandler handler) {
        List<Damage> damage = new ArrayList<>();
        Consumer<Damage> report = found -> {
            if (!damage.contains(found)) {
                damage.add(found);
                handler.onDamage(found);
            }
        };
        try {
            handler.onCheckpoint();
            Base base = readBase(start, handler, report);
            handler.onHistory();
            Replay replay = new Replay(store, batch, base.position(), base.flushed(), handler, report);
            for (long id : base.segments()) {
                readSegment(replay, id, report);
            }
            replay.finish();
            return new Findings(
                    base.position().sequence(),
                    replay.position().sequence(),
                    replay.batches(),
                    replay.records(),
                    damage);
        } catch (IOException e) {
            throw Failures.of(store, e);
        }
    }

    private Base readBase(Start start, HistoryHandler handler, Consumer<Damage> report) throws IOException {
        for (int attempt = 1; ; attempt++) {
            // The mark before the listing, so that a live writer cannot make the journal seem short.
            long flushed = flushedSequence(report);
            markAtStart = flushed;
            Listing listing = new Listing(store);
            Optional<Long> checkpoint = chooseCheckpoint(listing, start, report);
            if (checkpoint.isEmpty()) {
                return new Base(BEGINNING, flushed, listing.segments);
            }
            try {
                Position position = CheckpointReader.read(store, batch, checkpoint.get(), handler, report)
                        .orElse(BEGINNING);
                return new Base(position, flushed, listing.segments.tailSet(checkpoint.get()));
            } catch (NoSuchFileException retiredMeanwhile) {
                if (attempt == MAX_ATTEMPTS) {
                    throw retiredMeanwhile;
                }
            }
        }
    }

    private static void readSegment(Replay replay, long id, Consumer<Damage> report) throws IOException {
        try {
            replay.read(id);
        } catch (AccessDeniedException | ClosedByInterruptException | ShortageException noFaultOfTheFile) {
            throw noFaultOfTheFile;
        } catch (IOException e) {
            report.accept(new Damage(Listing.segment(id), 0, "the disk cannot read all of the file (" + e + ")"));
        }
    }

    private long flushedSequence(Consumer<Damage> report) throws IOException {
        if (manifest == null) {
            report.accept(Manifest.UNREADABLE);
        }
        long mark = store.readMark();
        if (!Recovery.isSound(mark, manifest == null ? 0 : manifest.sequence())) {
            report.accept(Recovery.MARK_UNREADABLE);
            return Replay.UNKNOWN;
        }
        return mark;
    }

    /** The first intact checkpoint in the order asked for, or else the first. */
    private Optional<Long> chooseCheckpoint(Listing listing, Start start, Consumer<Damage> report) throws IOException {
        if (listing.checkpoints.isEmpty()) {
            report.accept(CheckpointReader.NONE_LEFT);
        }
        List<Long> candidates =
                List.copyOf(start == Start.NEWEST ? listing.checkpoints.descendingSet() : listing.checkpoints);
        List<Long> intact = new ArrayList<>();
        for (long id : candidates) {
            List<Damage> found = new ArrayList<>();
            try {
                CheckpointReader.read(store, batch, id, IGNORE, found::add);
            } catch (NoSuchFileException e) {
                // A live writer has retired it since it was listed.
                continue;
            }
            found.forEach(report);
            if (found.isEmpty()) {
                intact.add(id);
                if (start != Start.OLDEST_CHECKING_ALL) {
                    break;
                }
            }
        }
        return (intact.isEmpty() ? candidates : intact).stream().findFirst();
    }

    /** Without a manifest, any intact batch tells whose journal this is. */
    private static int findTag(Store store, Listing listing) throws IOException {
        Batch any = new Batch(Batch.ANY_TAG);
        EntryHandler firstIntact = new EntryHandler() {
            @Override
            public Verdict onEntry(byte[] bytes, int offset, int length, long end) {
                return any.wrap(bytes, offset, length) ? Verdict.STOP : Verdict.REJECT;
            }

            @Override
            public boolean searchesOn() {
                return true;
            }
        };
        for (String name : listing.files()) {
            store.read(name, firstIntact);
            if (any.tag() != Batch.ANY_TAG) {
                return any.tag();
            }
        }
        throw Failures.beyondRepair(store);
    }
}
