package dev.detent.wal;

import dev.detent.bytes.ArrayBuffer;
import dev.detent.log.Durability;
import dev.detent.log.JournalException;
import dev.detent.log.JournalOptions;
import dev.detent.log.JournalWork;
import dev.detent.log.OpenMode;
import dev.detent.log.Side;
import dev.detent.store.Index;
import dev.detent.store.Lease;
import dev.detent.store.Mark;
import dev.detent.store.ShortageException;
import dev.detent.store.Store;
import dev.detent.store.StoreAwayException;
import java.io.IOException;
import java.util.function.LongSupplier;
import org.agrona.CloseHelper;
import org.agrona.concurrent.EpochNanoClock;

/**
 * A journal on a {@link Store}.
 *
 * <p>Flushing, preparing segments and archiving happen in the background: either on the threads of {@link
 * #startThreads}, or whenever the owner calls {@link #doBackgroundWork} or its single steps, but not both. Without
 * threads, a log is a pure function of its store, clock and source of randomness.
 */
public final class Log implements Journal, JournalWork {
    private static final int NO_CLAIM = -1;
    private static final String CLOSED = "it was closed";

    private final Store store;
    private final Lease lease;
    private final Manifest manifest;
    private final Mark mark;
    private final boolean created;
    private final Progress progress;
    private final Worker flusher;
    private final Worker preparer;
    private final Worker archivist;
    private final Indexer indexer;
    private final Archive archive;
    private final Writer writer;
    private final Checkpointer checkpointer;
    private final BatchBuilder batch;
    private final int usualBatchLimit;
    private final boolean flushesOnRequest;
    private int batchLimit;
    private int claimed = NO_CLAIM;
    private long committed;
    private long utcNs;
    private boolean closed;

    private Log(
            Store store,
            JournalOptions options,
            Recovery.Result start,
            Index index,
            Ledger live,
            EpochNanoClock clock) {
        this.store = store;
        lease = store.lease();
        manifest = start.manifest();
        mark = start.mark();
        created = start.created();
        committed = manifest.sequence();
        utcNs = clock.nanoTime();
        flushesOnRequest = options.durability() == Durability.POWER_CUT;
        usualBatchLimit = Sizes.batchBytes(options);
        batchLimit = usualBatchLimit;
        batch = new BatchBuilder(manifest.tag(), options.segmentBytes());
        progress = new Progress(start.segment(), committed, start.archive().newestCheckpointBytes());
        archive = start.archive();
        archivist = new Worker("archivist", progress, false, new Archivist(store, options, start, progress, clock));
        preparer = new Worker("preparer", progress, false, new Preparer(store, options, progress));
        flusher = new Worker("flusher", progress, true, new Flusher(progress, mark, archivist));
        indexer = new Indexer(index, progress);
        writer = new Writer(options, progress, mark, preparer, flusher, archivist);
        checkpointer = new Checkpointer(live, start, writer, progress, archivist, options);
    }

    /**
     * Locks the store and replays its newest checkpoint and what follows into {@code live}. All of that is on the disk
     * when this returns. If it throws, {@code live} may hold a part of it.
     *
     * @param live is kept, and checkpointed in {@link #maintain}. The owner applies to it each record that it adds.
     * @param clock dates history for retention, and is read by the background steps
     * @param random supplies epochs
     * @throws JournalException if the journal cannot be opened
     */
    public static Log open(
            Store store,
            Side side,
            OpenMode mode,
            JournalOptions options,
            Ledger live,
            EpochNanoClock clock,
            LongSupplier random) {
        try {
            Listing listing = Listing.lock(store, mode);
            Index index = null;
            Log log = null;
            try {
                boolean leased = store.lease().term() != 0;
                if (leased && side != Side.HOST) {
                    throw new IllegalArgumentException("a device's journal cannot be in " + store.location());
                }
                JournalOptions fit = leased ? Sizes.forLeasedStore(options) : options;
                index = store.openIndex();
                Recovery.Result start =
                        new Recovery(store, fit, random, clock.nanoTime()).run(listing, side, index, live);
                log = new Log(store, fit, start, index, live, clock);
                return log;
            } catch (IOException | JournalException e) {
                if (store.lease().isHeld()) {
                    throw e;
                }
                // A successor may have been changing the files, so what went wrong says nothing about them.
                throw new StoreAwayException(store.lease().trouble());
            } finally {
                if (log == null) {
                    CloseHelper.close(index);
                    store.unlock();
                }
            }
        } catch (IOException e) {
            throw Failures.of(store, e);
        }
    }

    /** Whether this open made the journal. */
    public boolean created() {
        return created;
    }

    /** Whether the epoch has never changed, so that no flushed record can have been lost. */
    public boolean hasFirstEpoch() {
        return manifest.hasFirstEpoch();
    }

    @Override
    public void startThreads() {
        if (flushesOnRequest) {
            flusher.start();
        }
        preparer.start();
        archivist.start();
        indexer.useThreads();
    }

    @Override
    public int doBackgroundWork() {
        return flush() + prepare() + archive() + index();
    }

    /** The background step that forces complete segments, and the batches that a flush was requested for. */
    public int flush() {
        return flushesOnRequest ? flusher.doWork() : 0;
    }

    /** The background step that makes the next segment. */
    public int prepare() {
        return preparer.doWork();
    }

    /** The background step that seals a complete segment, writes a checkpoint and deletes old history. */
    public int archive() {
        return archivist.doWork();
    }

    /** The background step that searches the index and adds to it. */
    public int index() {
        return indexer.doWork();
    }

    @Override
    public Indexer indexer() {
        return indexer;
    }

    @Override
    public ArrayBuffer buffer() {
        return batch.buffer();
    }

    @Override
    public int claim(int maxLength) {
        BatchBuilder.checkRecordLength(maxLength);
        if (batch.nextOffset() + maxLength > batchLimit) {
            commit();
            batchLimit = Math.max(usualBatchLimit, batch.nextOffset() + maxLength);
            batch.ensureCapacity(batchLimit);
        }
        claimed = maxLength;
        return batch.nextOffset();
    }

    @Override
    public void add(int length) {
        if (length < 0 || length > claimed) {
            throw new IllegalStateException("a record of " + length + " bytes was not claimed");
        }
        claimed = NO_CLAIM;
        batch.add(length);
    }

    @Override
    public long sequence() {
        return batch.isEmpty() ? committed : committed + 1;
    }

    @Override
    public void stamp(long utcNs) {
        this.utcNs = utcNs;
    }

    @Override
    public void commit() {
        writer.drain();
        if (batch.isEmpty()) {
            writer.onIdle(utcNs);
        } else {
            writer.write(batch.buffer(), batch.finish(++committed, utcNs));
            batch.clear();
            batchLimit = usualBatchLimit;
            claimed = NO_CLAIM;
        }
    }

    /** A ledger that throws stops the journal too, because its checkpoint could not be trusted. */
    @Override
    public boolean maintain() {
        try {
            if (checkpointer.isDue()) {
                commit();
                checkpointer.begin(committed, utcNs);
            }
            return checkpointer.step();
        } catch (RuntimeException e) {
            progress.fail("a checkpoint met " + e);
            throw e;
        }
    }

    @Override
    public void requestFlush() {
        if (flushesOnRequest && progress.flushWanted < committed) {
            progress.flushWanted = committed;
            flusher.wake();
        }
    }

    @Override
    public long flushedSequence() {
        return progress.flushed.get();
    }

    @Override
    public void onProgress(Runnable wakeUp) {
        progress.listener = wakeUp;
    }

    @Override
    public Status status() {
        Status status = writer.status();
        if (lease.trouble().isEmpty()) {
            return status;
        }
        return status == Status.FAILED || lease.isLost() ? Status.FAILED : Status.AWAY;
    }

    @Override
    public String trouble() {
        String journal = "the journal " + store.location();
        if (lease.isLost() && !closed) {
            return journal + " " + lease.trouble();
        }
        return switch (status()) {
            case READY -> "";
            case BEHIND -> journal + " is written faster than its disk can take: slow down, or use a faster disk";
            case FULL -> journal + " " + shortage();
            case AWAY -> journal + " " + lease.trouble();
            case FAILED ->
                journal + " has stopped because " + progress.failure()
                        + (CLOSED.equals(progress.failure()) ? "" : ": check the disk, then open it again");
        };
    }

    private String shortage() {
        ShortageException refusal = progress.refusedWrite;
        ShortageException cause = refusal != null ? refusal : progress.shortage;
        return cause == null ? "was short of room a moment ago: try again" : String.valueOf(cause.getMessage());
    }

    @Override
    public long epoch() {
        return manifest.epoch();
    }

    @Override
    public Lease lease() {
        return lease;
    }

    /**
     * If the disk fails meanwhile, {@link #flushedSequence} stays short of {@link #sequence}; nothing is thrown. The
     * status of a closed log is {@code FAILED} either way.
     */
    @Override
    public void close() {
        if (closed) {
            return;
        }
        closed = true;
        // An interrupt would close the files that are about to be forced.
        boolean interrupted = Thread.interrupted();
        interrupted |= flusher.stop();
        interrupted |= preparer.stop();
        interrupted |= archivist.stop();
        interrupted |= indexer.close();
        try {
            finishWriting();
        } catch (IOException e) {
            progress.fail("closing met " + e);
        } finally {
            progress.fail(CLOSED);
            for (Segment segment = progress.unsealed; segment != null; segment = segment.next) {
                segment.appender.close();
            }
            mark.close();
            store.unlock();
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private void finishWriting() throws IOException {
        progress.mayWriteAgain = true;
        commit();
        while (writer.hasBacklog() && prepare() > 0) {
            writer.drain();
        }
        requestFlush();
        flush();
        if (flushesOnRequest && progress.flushed.get() < progress.appended.get()) {
            progress.fail("it was closed while its store was away");
        }
        if (progress.hasFailed()) {
            return;
        }
        if (!flushesOnRequest) {
            progress.active.appender.force();
        }
        for (Segment segment = progress.unsealed; segment != null; segment = segment.next) {
            segment.seal(store, false);
        }
        mark.force();
        manifest.closed(progress.appended.get(), archive.clock(), store.uptime())
                .writeAsOwn(store);
        if (writer.hasBacklog()) {
            progress.fail("it was closed with batches that found no room on the disk");
        }
    }
}
