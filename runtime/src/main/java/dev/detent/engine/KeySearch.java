package dev.detent.engine;

import dev.detent.api.Key;
import dev.detent.ledger.HostStream;
import dev.detent.ledger.IndexedKey;
import dev.detent.ledger.UnindexedKeys;
import dev.detent.store.Index;
import dev.detent.wal.Indexer;
import org.jspecify.annotations.Nullable;

/**
 * A search for one text key outside its stream's window. The disk answers in a later turn. From then on the search stays
 * right for as long as it is held, however the key moves meanwhile, so it must not be held for long.
 */
public final class KeySearch {
    private final Index.Id id;
    private final UnindexedKeys unindexed;
    private final IndexFeed.Handover since;

    /** Null if the key was in memory, so that the disk can have nothing newer. */
    private final Indexer.@Nullable Search onDisk;

    KeySearch(HostStream stream, Key key, UnindexedKeys unindexed, IndexFeed index) {
        this.unindexed = unindexed;
        id = stream.idOf(key);
        since = index.nextHandover();
        onDisk = stream.findText(key) != null || unindexed.find(id) != null ? null : index.search(id);
    }

    boolean isDone() {
        return onDisk == null || onDisk.isDone();
    }

    /** Once it is done, and for a key that is not in its window: null if the journal has never had the key. */
    @Nullable
    IndexedKey result() {
        Index.Entry entry = unindexed.find(id);
        if (entry == null) {
            entry = since.find(id);
        }
        if (entry == null && onDisk != null) {
            entry = onDisk.entry();
        }
        return entry == null ? null : IndexedKey.of(entry);
    }
}
