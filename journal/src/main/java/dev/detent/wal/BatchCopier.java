package dev.detent.wal;

import dev.detent.store.Appender;
import dev.detent.store.Draft;
import dev.detent.store.EntryHandler;
import dev.detent.store.Store;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/** Copies a journal's intact batches from file to file. A writer may go on in the source meanwhile. */
final class BatchCopier {
    private final Store source;
    private final Batch batch;
    private final UnsafeBuffer entry = new UnsafeBuffer(0, 0);
    private final long lastSequence;
    private long copiedSequence;

    private interface Sink {
        void append(DirectBuffer buffer, int offset, int length) throws IOException;
    }

    /** Batches of history after the last sequence are left out. */
    BatchCopier(Store source, int tag, long lastSequence) {
        this.source = source;
        this.batch = new Batch(tag);
        this.lastSequence = lastSequence;
    }

    /** Copies the checkpoints and the history, durably. What retention deletes meanwhile is left out. */
    void copyAll(Listing listing, Store target) throws IOException {
        for (long id : listing.checkpoints) {
            try (Draft draft = target.draft(Listing.checkpoint(id))) {
                copy(Listing.checkpoint(id), false, draft::append);
                draft.publish();
            } catch (NoSuchFileException retiredMeanwhile) {
                // Another checkpoint has taken its place.
            }
        }
        for (long id : listing.segments) {
            try {
                copySegment(id, target);
            } catch (NoSuchFileException retiredMeanwhile) {
                target.delete(Listing.segment(id));
                for (long before : listing.checkpoints.headSet(id, true)) {
                    target.delete(Listing.checkpoint(before));
                }
            }
        }
    }

    void copySegment(long id, Appender into) throws IOException {
        copy(Listing.segment(id), true, into::append);
    }

    private void copySegment(long id, Store target) throws IOException {
        if (copiedSequence >= lastSequence) {
            return;
        }
        String name = Listing.segment(id);
        long size = source.size(name);
        long before = copiedSequence;
        long end;
        // The target may frame a short batch with a few bytes more.
        try (Appender into = target.prepare(name, (int) (size + size / 4), Store.Tuning.FAST_APPEND)) {
            copySegment(id, into);
            end = into.end();
        }
        if (copiedSequence == before) {
            target.delete(name);
        } else {
            target.seal(name, end);
        }
    }

    private void copy(String name, boolean isHistory, Sink sink) throws IOException {
        try {
            source.read(name, new EntryHandler() {
                @Override
                public Verdict onEntry(byte[] bytes, int offset, int length, long end) {
                    if (!batch.wrap(bytes, offset, length)) {
                        return Verdict.REJECT;
                    }
                    if (isHistory) {
                        if (batch.sequence() > lastSequence) {
                            return Verdict.STOP;
                        }
                        if (batch.sequence() <= copiedSequence) {
                            return Verdict.ACCEPT;
                        }
                        copiedSequence = batch.sequence();
                    }
                    try {
                        entry.wrap(bytes);
                        sink.append(entry, offset, length);
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                    return Verdict.ACCEPT;
                }

                @Override
                public boolean searchesOn() {
                    return !isHistory || copiedSequence < lastSequence;
                }
            });
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }
}
