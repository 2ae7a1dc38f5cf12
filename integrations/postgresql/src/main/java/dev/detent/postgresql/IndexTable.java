package dev.detent.postgresql;

import dev.detent.store.Index;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A journal's index of text keys. Finding damage in it is left to the server. */
final class IndexTable implements Index {
    /** An instalment is far smaller, and so is one statement. Only a copy of a whole index takes several. */
    private static final int MOST_BYTES_AT_ONCE = 8 << 20;

    private static final int MOST_ENTRIES_AT_ONCE = 20_000;
    private static final int PAGE_ENTRIES = 1000;
    private static final String OF_JOURNAL = " WHERE journal = (SELECT id FROM detent_journal WHERE name = ?)";

    private static final String ADD = """
            , k AS (INSERT INTO detent_key SELECT journal, e.* FROM owner, unnest(?::bytea[], ?::bytea[]) e
                ON CONFLICT (journal, id) DO UPDATE SET value = excluded.value)
            , i AS (INSERT INTO detent_index SELECT journal, ?, ? FROM owner
                ON CONFLICT (journal) DO UPDATE SET instalments = excluded.instalments, entries = excluded.entries)""";

    private record Size(long instalments, long entries) {
        static final Size EMPTY = new Size(0, 0);
    }

    private final DatabaseSession session;
    private final String journal;
    private final Supplier<FencedLease> fencedLease;
    private volatile Size size;

    IndexTable(DatabaseSession session, String journal, Supplier<FencedLease> fencedLease) throws IOException {
        this.session = session;
        this.journal = journal;
        this.fencedLease = fencedLease;
        size = session.first(
                        "SELECT instalments, entries FROM detent_index" + OF_JOURNAL,
                        row -> new Size(row.getLong(1), row.getLong(2)),
                        journal)
                .orElse(Size.EMPTY);
    }

    @Override
    public long instalments() {
        return size.instalments;
    }

    @Override
    public long mostEntries() {
        return size.entries;
    }

    @Override
    public List<@Nullable Entry> find(List<Id> ids) throws IOException {
        Map<Id, Entry> found = new HashMap<>();
        select(
                        " AND id = ANY (?::bytea[])",
                        ids.stream().map(IndexTable::bytesOf).toArray(byte[][]::new))
                .forEach(entry -> found.put(entry.id(), entry));
        List<@Nullable Entry> entries = new ArrayList<>();
        ids.forEach(id -> entries.add(found.get(id)));
        return entries;
    }

    @Override
    public Cursor scan(Consumer<String> onDamage) {
        return new Cursor() {
            private final Queue<Entry> page = new ArrayDeque<>();
            private byte[] last = {};

            @Override
            public @Nullable Entry next() throws IOException {
                if (page.isEmpty()) {
                    page.addAll(select(" AND id > ? ORDER BY id LIMIT " + PAGE_ENTRIES, last));
                }
                Entry entry = page.poll();
                last = entry == null ? last : bytesOf(entry.id());
                return entry;
            }
        };
    }

    @Override
    public void add(long lastInstalment, long mostEntries, Cursor entries) throws IOException {
        Entry next = entries.next();
        do {
            List<Entry> part = new ArrayList<>();
            for (int bytes = 0;
                    next != null && bytes < MOST_BYTES_AT_ONCE && part.size() < MOST_ENTRIES_AT_ONCE;
                    next = entries.next()) {
                part.add(next);
                bytes += next.value().length;
            }
            Size grown = new Size(next == null ? lastInstalment : size.instalments, size.entries + part.size());
            fencedLease
                    .get()
                    .write(
                            ADD,
                            part.stream().map(entry -> bytesOf(entry.id())).toArray(byte[][]::new),
                            part.stream().map(Entry::value).toArray(byte[][]::new),
                            grown.instalments,
                            grown.entries);
            size = grown;
        } while (next != null);
    }

    @Override
    public void clear() throws IOException {
        fencedLease.get().write(", i AS (DELETE FROM detent_index i USING owner WHERE i.journal = owner.journal)");
        size = Size.EMPTY;
        while (!select(" LIMIT ?", 1).isEmpty()) {
            fencedLease
                    .get()
                    .write(", k AS (DELETE FROM detent_key WHERE ctid = ANY (ARRAY(SELECT ctid FROM detent_key"
                            + " WHERE journal = (SELECT journal FROM owner) LIMIT " + MOST_ENTRIES_AT_ONCE + ")))");
        }
    }

    @Override
    public void close() {}

    private List<Entry> select(String condition, Object parameter) throws IOException {
        return session.all(
                "SELECT id, value FROM detent_key" + OF_JOURNAL + condition,
                row -> {
                    ByteBuffer id = ByteBuffer.wrap(row.getBytes(1));
                    return new Entry(new Id(id.getLong(), id.getLong()), row.getBytes(2));
                },
                journal,
                parameter);
    }

    /** Big-endian, so that the server sorts them as {@link Id} does. */
    private static byte[] bytesOf(Id id) {
        return ByteBuffer.allocate(2 * Long.BYTES)
                .putLong(id.high())
                .putLong(id.low())
                .array();
    }
}
