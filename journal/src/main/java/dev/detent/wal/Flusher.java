package dev.detent.wal;

import dev.detent.store.Mark;
import java.io.IOException;

/** Forces what was written, where batches wait for the disk. Whatever is appended during one flush shares the next. */
final class Flusher implements Worker.Job {
    private final Progress progress;
    private final Mark mark;
    private final Worker archivist;

    Flusher(Progress progress, Mark mark, Worker archivist) {
        this.progress = progress;
        this.mark = mark;
        this.archivist = archivist;
    }

    @Override
    public int doWork() throws IOException {
        long flushed = progress.flushed.get();
        boolean wanted = progress.flushWanted > flushed;
        // Read before the active segment, so that no batch up to here can lie in a later one.
        long appended = progress.appended.get();
        Segment active = progress.active;
        int work = 0;
        while (progress.unforced != active) {
            Segment complete = progress.unforced;
            complete.appender.force();
            progress.unforced = complete.successor();
            archivist.wake();
            work++;
        }
        if (wanted && appended > flushed) {
            active.appender.force();
            if (!progress.hasFailed()) {
                // The mark is set first, so that recovery requires every batch that anyone has seen as flushed.
                mark.set(appended);
                progress.flushed.set(appended);
                progress.announce();
            }
            if (!progress.markIsWatched) {
                progress.markIsWatched = true;
                archivist.wake();
            }
            work++;
        }
        return work;
    }
}
