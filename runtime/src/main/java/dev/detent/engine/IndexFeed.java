package dev.detent.engine;

import dev.detent.ledger.HostRecorder;
import dev.detent.ledger.UnindexedKeys;
import dev.detent.store.Index;
import dev.detent.store.Index.Entry;
import dev.detent.wal.Indexer;
import dev.detent.wal.Journal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Hands the text keys that have left their windows to the index, an instalment at a time, and starts searches in it. */
final class IndexFeed {
    private static final int INSTALMENT_BYTES_PER_KEY_OF_WINDOW = 256;
    private static final int MOST_INSTALMENT_BYTES = 1 << 20;

    /** With this many instalments' worth waiting, new text keys wait for the disk. */
    private static final int MOST_INSTALMENTS_BEHIND = 16;

    /**
     * The keys that go from the ledger to the index next. A search that began before they did may have missed them in
     * both places, so it holds on to this, which leads on to all later ones.
     */
    static final class Handover {
        private final Map<Index.Id, Entry> entries = new HashMap<>();
        private @Nullable Handover next;

        /** The latest entry that has been handed over since this one was the next. */
        @Nullable
        Entry find(Index.Id id) {
            Entry found = null;
            for (Handover handover = this; handover != null; handover = handover.next) {
                found = handover.entries.getOrDefault(id, found);
            }
            return found;
        }
    }

    private final Journal journal;
    private final HostRecorder recorder;
    private final UnindexedKeys unindexed;
    private final long instalmentBytes;
    private Handover handover = new Handover();
    private List<Entry> onTheirWay = List.of();
    private long instalmentsBefore;

    IndexFeed(Journal journal, HostRecorder recorder, UnindexedKeys unindexed, int keysPerStream) {
        this.journal = journal;
        this.recorder = recorder;
        this.unindexed = unindexed;
        instalmentBytes = Math.min(MOST_INSTALMENT_BYTES, keysPerStream * INSTALMENT_BYTES_PER_KEY_OF_WINDOW);
    }

    Handover nextHandover() {
        return handover;
    }

    Indexer.Search search(Index.Id id) {
        return journal.indexer().find(id);
    }

    /** Keeps the keys moving, and returns whether more may leave their windows. If not, ask again on a later turn. */
    boolean advance() {
        if (!isWriting() && unindexed.bytes() >= instalmentBytes) {
            onTheirWay = unindexed.entries();
            instalmentsBefore = journal.indexer().instalments();
            journal.indexer().add(onTheirWay);
        }
        return !isBehind();
    }

    /** Whether an instalment is still on its way. One that has arrived is recorded. */
    boolean isWriting() {
        if (!onTheirWay.isEmpty() && journal.indexer().instalments() > instalmentsBefore) {
            recorder.indexed(journal.indexer().instalments(), onTheirWay.size());
            for (Entry entry : onTheirWay) {
                handover.entries.put(entry.id(), entry);
            }
            handover.next = new Handover();
            handover = handover.next;
            onTheirWay = List.of();
        }
        return !onTheirWay.isEmpty();
    }

    private boolean isBehind() {
        return unindexed.bytes() >= MOST_INSTALMENTS_BEHIND * instalmentBytes;
    }

    /** Whether it is a full disk that keeps new text keys waiting. */
    boolean lacksRoom() {
        return isBehind() && journal.indexer().lacksRoom();
    }
}
