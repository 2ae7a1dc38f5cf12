package dev.detent.wal;

import dev.detent.log.Damage;
import dev.detent.log.Findings;
import dev.detent.log.JournalException;
import dev.detent.log.OpenMode;
import dev.detent.log.RecordHandler;
import dev.detent.store.Store;
import dev.detent.store.StoreRefusedException;
import dev.detent.wal.Manifest.State;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.LongSupplier;

/** What an operator does to a journal's files. Each method throws {@link JournalException} if it cannot. */
public final class Maintenance {
    private static final RecordHandler IGNORE = (buffer, offset, length) -> {};

    /** A writer with a short retention can delete what a backup is about to copy. */
    private static final int MAX_BACKUP_ATTEMPTS = 10;

    private interface Task<T> {
        T run(Listing listing) throws IOException;
    }

    private Maintenance() {}

    /**
     * Feeds the newest intact checkpoint, and every readable batch after it, to an empty salvage, and starts a new
     * journal with a new epoch from the state that results. The source must have no writer, and is left as it is.
     *
     * @return what was read from the source, with the damage that was skipped
     */
    public static Findings repair(Store source, Store target, Salvage salvage, LongSupplier random) {
        StoreReader reader = StoreReader.of(source);
        try {
            source.checkUnlocked();
        } catch (IOException e) {
            throw Failures.of(source, e);
        }
        Findings findings = reader.readLatest(salvage).with(Indexes.verify(source, salvage.indexInstalments()));
        return locked(target, OpenMode.CREATE, empty -> {
            int tag = Batch.newTag(reader.side(), random.getAsLong());
            long sequence = findings.lastSequence();
            // The mark first and the manifest last: a repair that was cut short is then a damaged journal.
            target.openMark(sequence).close();
            Indexes.copy(source, target);
            CheckpointWriter checkpoint = new CheckpointWriter(tag).begin(Listing.FIRST_ID, sequence, salvage.utcNs());
            salvage.checkpoint(checkpoint);
            checkpoint.write(target, salvage.utcNs());
            Manifest.first(tag, Manifest.newEpoch(random, reader.epoch(), tag), sequence)
                    .writeAsOwn(target);
            return findings;
        });
    }

    /**
     * Lets a copy or a restored backup be written. It gets a new epoch, because the original may have gone on.
     *
     * @return false if these are the journal's own files, which need no adopting
     */
    public static boolean adopt(Store store, LongSupplier random) {
        return locked(store, OpenMode.OPEN, listing -> {
            Manifest found = Recovery.requireManifest(store);
            if (store.matches(found.origin().fingerprint())) {
                return false;
            }
            Recovery.replay(store, listing, found, IGNORE);
            // Whatever made the copy is unlikely to have forced it.
            for (String name : listing.files()) {
                store.seal(name, Long.MAX_VALUE);
            }
            Indexes.force(store);
            Manifest adopted = found.withEpoch(Manifest.newEpoch(random, found.epoch(), found.tag()));
            // The epoch first, because writing the mark may wipe out the only trace of the restore.
            adopted.write(store);
            store.openMark(store.readMark()).close();
            adopted.writeAsOwn(store);
            return true;
        });
    }

    /**
     * Copies a journal, which may be in use, with at least all that was flushed when the call began. The copy is on the
     * disk and checked when this returns. Like any copy, it must be adopted before it can be written.
     */
    public static void backup(Store source, Store target) {
        // Refuses a source that is no journal before the target is made.
        StoreReader.of(source);
        locked(target, OpenMode.CREATE, empty -> {
            for (int attempt = 1; ; attempt++) {
                Manifest found = Recovery.requireManifest(source);
                long flushed = source.readMark();
                List<String> files = new Listing(source).files();
                try {
                    return copy(source, found, flushed, target);
                } catch (JournalException e) {
                    boolean unchanged = source.readMark() == flushed
                            && new Listing(source).files().equals(files);
                    if (attempt == MAX_BACKUP_ATTEMPTS || unchanged) {
                        // If the fault lies in the source, this names it there.
                        Recovery.replay(source, new Listing(source), found, IGNORE);
                        throw e;
                    }
                    deleteRecords(target);
                }
            }
        });
    }

    /**
     * Moves a journal that has no writer, and keeps its epoch. The source is left with a note of where it went, so that
     * nobody starts an empty journal in its place. At no moment can both be opened.
     */
    public static void move(Store source, Store target) {
        locked(source, OpenMode.OPEN, listing -> {
            Manifest found = Recovery.requireManifest(source);
            Recovery.requireOwnFiles(source, found);
            if (source.mayHaveLostWrites()) {
                throw new StoreRefusedException("may have lost records: open it once, so that it notes the gap");
            }
            long last =
                    Recovery.replay(source, listing, found, IGNORE).position().sequence();
            locked(target, isFormerPlace(target, found) ? OpenMode.OPEN : OpenMode.CREATE, empty -> {
                deleteRecords(target);
                Manifest copied = copy(source, found, last, target);
                found.movedTo(target.place()).write(source);
                // Otherwise a backup that is restored into the old folder would pass for the journal.
                source.revokeFingerprintsExcept("");
                return copied.writeAsOwn(target);
            });
            deleteRecords(source);
            return found;
        });
    }

    private static boolean isFormerPlace(Store store, Manifest journal) throws IOException {
        Optional<Manifest> found = store.list().contains(Manifest.NAME) ? Manifest.read(store) : Optional.empty();
        return found.filter(note -> note.state() == State.MOVED_AWAY && note.tag() == journal.tag())
                .isPresent();
    }

    /** The mark first and the manifest last: a copy that was cut short is then a damaged journal. */
    private static Manifest copy(Store source, Manifest found, long lastSequence, Store target) throws IOException {
        if (!Recovery.isSound(lastSequence, found.sequence())) {
            throw Failures.damaged(source, Recovery.MARK_UNREADABLE);
        }
        Manifest copied = found.forCopy(source.cacheId());
        target.openMark(lastSequence).close();
        Listing listing = new Listing(source);
        // The mark is not enough to go by: a listed checkpoint may be later, and a power cut may have left it behind.
        long readable = StoreReader.of(source).readLatest(IGNORE::onRecord).lastSequence();
        new BatchCopier(source, found.tag(), Math.max(lastSequence, readable)).copyAll(listing, target);
        Recovery.replay(target, new Listing(target), copied, IGNORE);
        // The index is copied after the records, so that it has every instalment that they mention.
        List<Damage> ofIndex = Indexes.copy(source, target);
        if (!ofIndex.isEmpty()) {
            throw Failures.damaged(source, ofIndex.get(0));
        }
        copied.write(target);
        return copied;
    }

    private static void deleteRecords(Store store) throws IOException {
        for (String name : new Listing(store).files()) {
            store.delete(name);
        }
        Indexes.delete(store);
    }

    private static <T> T locked(Store store, OpenMode mode, Task<T> task) {
        try {
            Listing listing = Listing.lock(store, mode);
            try {
                return task.run(listing);
            } finally {
                store.unlock();
            }
        } catch (IOException e) {
            throw Failures.of(store, e);
        }
    }
}
