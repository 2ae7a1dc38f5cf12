package dev.detent.chronicle;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.detent.chronicle.IndexFile.DamagedException;
import dev.detent.chronicle.IndexFile.Span;
import dev.detent.store.Index;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/**
 * An index as sorted files in the journal's folder. Each instalment is a new file, and files of like size are merged, so
 * there are few of them and random ids cost no random writes. No file is ever changed, and each appears whole. So there
 * is nothing to recover after a crash, and another process can read the index while it grows.
 */
final class FolderIndex implements Index {
    private static final Pattern NAME = Pattern.compile("index-(\\d{12})-(\\d{12})");

    /** A file is merged with the later ones once they have this many times its entries. */
    private static final int GROWTH = 3;

    private static final int MAX_ATTEMPTS = 100;

    /** Runs a change to the folder, if it is still the journal's, and tells a shortage from a fault. */
    interface Guard {
        void run(ChronicleStore.Change change) throws IOException;
    }

    private final Folder folder;
    private final Guard guard;
    private final LongSupplier freeBytes;
    private final ByteBuffer slot =
            ByteBuffer.allocateDirect(IndexFile.SLOT_BYTES).order(LITTLE_ENDIAN);

    /** The files that hold the instalments from the first on, oldest first. Changed and searched under the monitor. */
    private final List<IndexFile> chain = new ArrayList<>();

    /** Files that come after a missing one. They are only good for a repair. */
    private final List<IndexFile> stranded = new ArrayList<>();

    private final List<String> damage = new ArrayList<>();

    /** The merges under way. The first is of the latest files, so a long merge does not let short ones pile up. */
    private final Deque<IndexFileWriter> merges = new ArrayDeque<>();

    private boolean leftoversDeleted;

    FolderIndex(Folder folder, Guard guard, LongSupplier freeBytes) throws IOException {
        this.folder = folder;
        this.guard = guard;
        this.freeBytes = freeBytes;
        boolean opened = false;
        try {
            for (int attempt = 1; !opened; attempt++) {
                List<Span> spans = spans();
                openFiles(spans);
                // A live writer may have merged some of the files meanwhile.
                opened = spans().equals(spans) || attempt == MAX_ATTEMPTS;
            }
        } finally {
            if (!opened) {
                close();
            }
        }
    }

    /** The spans of the files, by their first instalment. Of two with the same one, the longer comes first. */
    private List<Span> spans() throws IOException {
        return folder.names().stream()
                .map(NAME::matcher)
                .filter(Matcher::matches)
                .map(name -> new Span(Long.parseLong(name.group(1)), Long.parseLong(name.group(2))))
                .sorted(Comparator.comparingLong(Span::first).thenComparingLong(span -> -span.last()))
                .toList();
    }

    private void openFiles(List<Span> spans) throws IOException {
        close();
        long last = 0;
        for (Span span : spans) {
            try {
                // A file that adds no instalment is left over from a merge.
                if (span.last() > last) {
                    (span.first() <= instalments() + 1 ? chain : stranded).add(open(span));
                    last = span.last();
                }
            } catch (DamagedException e) {
                damage.add(e.getMessage());
            } catch (NoSuchFileException mergedMeanwhile) {
                // The caller lists the files again, sees the change and starts over.
            }
        }
    }

    private IndexFile open(Span span) throws IOException {
        return IndexFile.open(folder.resolve(nameOf(span)), span);
    }

    private static String nameOf(Span span) {
        return String.format(Locale.ROOT, "index-%012d-%012d", span.first(), span.last());
    }

    @Override
    public synchronized long instalments() {
        return chain.isEmpty() ? 0 : chain.get(chain.size() - 1).span().last();
    }

    @Override
    public long mostEntries() {
        return entriesIn(chain) + entriesIn(stranded);
    }

    private static long entriesIn(List<IndexFile> files) {
        return files.stream().mapToLong(IndexFile::entries).sum();
    }

    @Override
    public synchronized List<@Nullable Entry> find(List<Id> ids) throws IOException {
        List<@Nullable Entry> found = new ArrayList<>(ids.size());
        for (Id id : ids) {
            Entry entry = null;
            for (int i = chain.size() - 1; i >= 0 && entry == null; i--) {
                entry = chain.get(i).find(id, slot);
            }
            found.add(entry);
        }
        return found;
    }

    @Override
    public Cursor scan(Consumer<String> onDamage) throws IOException {
        damage.forEach(onDamage);
        List<IndexFile> all = new ArrayList<>(chain);
        all.addAll(stranded);
        return merged(all, onDamage);
    }

    private static Cursor merged(List<IndexFile> files, @Nullable Consumer<String> onDamage) throws IOException {
        return new MergingCursor(files.stream().map(file -> file.scan(onDamage)).toList());
    }

    @Override
    public void add(long lastInstalment, long mostEntries, Cursor entries) throws IOException {
        guard.run(() -> {
            if (!leftoversDeleted) {
                deleteUnused();
                leftoversDeleted = true;
            }
            try (IndexFileWriter writer = writer(new Span(instalments() + 1, lastInstalment), mostEntries, entries)) {
                boolean complete;
                do {
                    complete = writer.step();
                } while (!complete);
                takeIn(writer.span());
            }
        });
    }

    private IndexFileWriter writer(Span span, long mostEntries, Cursor entries) throws IOException {
        return new IndexFileWriter(new FileDraft(folder, nameOf(span)), span, mostEntries, entries);
    }

    /** Puts a new file in the place of those whose instalments it has, and returns them. */
    private List<IndexFile> takeIn(Span span) throws IOException {
        IndexFile file = open(span);
        synchronized (this) {
            List<IndexFile> replaced = chain.stream()
                    .filter(other ->
                            other.span().first() >= span.first() && other.span().last() <= span.last())
                    .toList();
            chain.add(replaced.isEmpty() ? chain.size() : chain.indexOf(replaced.get(0)), file);
            chain.removeAll(replaced);
            return replaced;
        }
    }

    @Override
    public boolean tidy() throws IOException {
        List<IndexFile> due = dueForMerge();
        if (due.isEmpty() && merges.isEmpty()) {
            return false;
        }
        guard.run(() -> {
            if (!due.isEmpty()) {
                Span span = new Span(due.get(0).span().first(), instalments());
                merges.push(writer(span, entriesIn(due), merged(due, null)));
            }
            stepMerge();
        });
        return true;
    }

    private List<IndexFile> dueForMerge() {
        long taken = merges.isEmpty() ? 0 : merges.element().span().last();
        List<IndexFile> free =
                chain.stream().filter(file -> file.span().first() > taken).toList();
        long later = entriesIn(free);
        for (int i = 0; i < free.size() - 1; i++) {
            later -= free.get(i).entries();
            // The half allows for instalments whose sizes differ a little.
            if (later >= (GROWTH - 0.5) * free.get(i).entries() && hasRoomToMerge(free.subList(i, free.size()))) {
                return free.subList(i, free.size());
            }
        }
        return List.of();
    }

    /** A merge that filled the disk would stop the journal, and would do so again after each instalment. */
    private boolean hasRoomToMerge(List<IndexFile> files) {
        return files.stream().mapToLong(IndexFile::fileBytes).sum() <= freeBytes.getAsLong() / 2;
    }

    private void stepMerge() throws IOException {
        IndexFileWriter merge = merges.pop();
        boolean goesOn = false;
        try {
            goesOn = !merge.step();
        } finally {
            if (goesOn) {
                merges.push(merge);
            } else {
                merge.close();
            }
        }
        if (!goesOn) {
            CloseHelper.closeAll(takeIn(merge.span()));
            deleteUnused();
        }
    }

    private void deleteUnused() throws IOException {
        CloseHelper.closeAll(stranded);
        stranded.clear();
        for (Span span : spans()) {
            if (chain.stream().noneMatch(file -> file.span().equals(span))) {
                Folder.delete(folder.resolve(nameOf(span)));
            }
        }
    }

    @Override
    public void force() throws IOException {
        for (IndexFile file : chain) {
            file.force();
        }
    }

    @Override
    public void clear() throws IOException {
        close();
        guard.run(() -> {
            deleteUnused();
            folder.force();
        });
    }

    @Override
    public synchronized void close() {
        CloseHelper.quietCloseAll(merges);
        CloseHelper.closeAll(chain);
        CloseHelper.closeAll(stranded);
        merges.clear();
        chain.clear();
        stranded.clear();
        damage.clear();
    }
}
