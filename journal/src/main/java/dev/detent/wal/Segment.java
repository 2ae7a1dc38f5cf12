package dev.detent.wal;

import dev.detent.log.Durability;
import dev.detent.log.JournalOptions;
import dev.detent.store.Appender;
import dev.detent.store.Store;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * An open segment, as a link in a chain. Four cursors follow one another along it: the preparer adds a segment, the
 * writer fills it, the flusher forces it, and the archivist seals it.
 */
final class Segment {
    final long id;
    final Appender appender;
    final int capacity;
    /** The capacity of all segments of this open, up to and including this one. */
    final long capacitySoFar;

    volatile @Nullable Segment next;

    Segment(Store store, JournalOptions options, long id, int bytes, long capacityBefore) throws IOException {
        Store.Tuning tuning =
                options.durability() == Durability.POWER_CUT ? Store.Tuning.FAST_FORCE : Store.Tuning.FAST_APPEND;
        this.id = id;
        this.appender = store.prepare(Listing.segment(id), bytes, tuning);
        this.capacity = appender.room();
        this.capacitySoFar = capacityBefore + capacity;
    }

    /** The next link, for a cursor that knows another to be ahead of it. */
    Segment successor() {
        Segment successor = next;
        if (successor == null) {
            throw new IllegalStateException("segment " + id + " is the last");
        }
        return successor;
    }

    /** Closes the segment and gives its unused room back. Returns false if it was empty, and so is gone. */
    boolean seal(Store store, boolean recycles) throws IOException {
        boolean used = appender.room() < capacity;
        long end = appender.end();
        appender.close();
        if (used && recycles) {
            store.recycle(Listing.segment(id), end);
        } else if (used) {
            store.seal(Listing.segment(id), end);
        } else {
            store.delete(Listing.segment(id));
        }
        return used;
    }
}
