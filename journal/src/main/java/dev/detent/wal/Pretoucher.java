package dev.detent.wal;

import dev.detent.store.Appender;

/** Takes the cache misses and the page fault of the next append while the writer has nothing else to do. */
final class Pretoucher {
    /** A writer with nothing to do for this long is unlikely to be in the middle of a command. */
    private static final long PAUSE_NS = 8_000;

    private final Progress progress;
    private final boolean warmsCache;

    /** The last batch that was seen to be flushed, and when that was. */
    private long idleAfter;

    private long idleSinceNs;
    private boolean pretouched = true;

    /** Warming the cache pays only where batches do not wait for the disk. */
    Pretoucher(Progress progress, boolean warmsCache) {
        this.progress = progress;
        this.warmsCache = warmsCache;
        idleAfter = progress.appended.get();
    }

    /** It waits until all is flushed, because a flush write-protects the page again. */
    void onIdle(Appender appender, long appended, long nowNs) {
        if (idleAfter != appended) {
            if (progress.flushed.get() == appended && !progress.hasFailed()) {
                idleAfter = appended;
                idleSinceNs = nowNs;
                pretouched = false;
                if (warmsCache) {
                    appender.warmUp();
                }
            }
        } else if (!pretouched && nowNs - idleSinceNs >= PAUSE_NS && !progress.hasFailed()) {
            pretouched = true;
            appender.pretouch();
        }
    }
}
