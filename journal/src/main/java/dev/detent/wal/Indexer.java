package dev.detent.wal;

import dev.detent.store.Index;
import dev.detent.store.Index.Entry;
import dev.detent.store.ShortageException;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * A journal's {@link Index} as its writer sees it: nothing here waits. One background step searches and another writes,
 * so that no search waits for a flush. Each {@linkplain Journal#onProgress reports progress}, and a fault in either
 * stops the journal.
 */
public final class Indexer {
    private static final int MOST_SEARCHES_AT_ONCE = 64;
    private static final long RETRY_NS = 100_000_000;

    /** One question to the index. The answer covers at least the instalments that it had when this was made. */
    public static final class Search {
        private final Index.Id id;
        private @Nullable Entry entry;
        private volatile boolean done;

        private Search(Index.Id id) {
            this.id = id;
        }

        public boolean isDone() {
            return done;
        }

        /** Once it is done: null if the index does not have the id. */
        public @Nullable Entry entry() {
            return entry;
        }
    }

    private final Index index;
    private final Progress progress;
    private final Worker finder;
    private final Worker writer;
    private final Queue<Search> searches = new ConcurrentLinkedQueue<>();
    private volatile @Nullable List<Entry> instalment;
    private volatile long instalments;
    private volatile @Nullable ShortageException shortage;
    private volatile boolean wantsThreads;

    /** Whether an instalment has been added since the open, or since a merge last found no room. */
    private boolean hasGrown;

    Indexer(Index index, Progress progress) {
        this.index = index;
        this.progress = progress;
        instalments = index.instalments();
        finder = new Worker("finder", progress, false, this::search);
        writer = new Worker("indexer", progress, false, new Worker.Job() {
            @Override
            public int doWork() throws IOException {
                return write();
            }

            @Override
            public long sleepNs() {
                return shortage == null ? Worker.UNTIL_WOKEN : RETRY_NS;
            }
        });
    }

    /** How many are durably in the index. */
    public long instalments() {
        return instalments;
    }

    public Search find(Index.Id id) {
        Search search = new Search(id);
        if (instalments == 0) {
            search.done = true;
        } else {
            searches.add(search);
            wake(finder);
        }
        return search;
    }

    /** Starts to add the next instalment, once the last one is in. Of two entries with one id, the later counts. */
    public void add(List<Entry> entries) {
        instalment = entries;
        wake(writer);
    }

    /** Whether the last try to write to the index found no room. It is tried again by itself. */
    public boolean lacksRoom() {
        return shortage != null;
    }

    /** A journal that never has text keys never has these threads. */
    private void wake(Worker worker) {
        if (wantsThreads) {
            wantsThreads = false;
            finder.start();
            writer.start();
        }
        worker.wake();
    }

    void useThreads() {
        wantsThreads = true;
    }

    int doWork() {
        return finder.doWork() + writer.doWork();
    }

    /** Whether a background step has been asked for something. */
    public boolean hasWork() {
        return instalment != null || !searches.isEmpty();
    }

    private int search() throws IOException {
        if (searches.isEmpty()) {
            return 0;
        }
        // They stay queued until they are answered, because the store may be away.
        List<Search> taken = searches.stream().limit(MOST_SEARCHES_AT_ONCE).toList();
        List<@Nullable Entry> found =
                index.find(taken.stream().map(search -> search.id).toList());
        for (int i = 0; i < taken.size(); i++) {
            searches.remove();
            taken.get(i).entry = found.get(i);
            taken.get(i).done = true;
        }
        progress.announce();
        return taken.size();
    }

    private int write() throws IOException {
        List<Entry> entries = instalment;
        try {
            if (entries != null) {
                addNow(entries);
            }
            boolean tidied = hasGrown && index.tidy();
            shortage = null;
            return entries != null || tidied ? 1 : 0;
        } catch (ShortageException e) {
            // A merge that finds no room is not begun again before the next instalment.
            hasGrown = false;
            shortage = instalment == null ? null : e;
            return 0;
        }
    }

    private void addNow(List<Entry> entries) throws IOException {
        Map<Index.Id, Entry> latest = new HashMap<>();
        entries.forEach(entry -> latest.put(entry.id(), entry));
        Iterator<Entry> sorted =
                latest.values().stream().sorted(Comparator.comparing(Entry::id)).iterator();
        index.add(instalments + 1, latest.size(), () -> sorted.hasNext() ? sorted.next() : null);
        hasGrown = true;
        instalment = null;
        instalments = index.instalments();
        progress.announce();
    }

    /** Returns whether the caller was interrupted meanwhile. */
    boolean close() {
        boolean interrupted = finder.stop();
        interrupted |= writer.stop();
        index.close();
        return interrupted;
    }
}
