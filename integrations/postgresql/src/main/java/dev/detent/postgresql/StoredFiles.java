package dev.detent.postgresql;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.detent.store.EntryHandler;
import dev.detent.store.EntryHandler.Verdict;
import dev.detent.store.Store;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a journal's files, a page at a time, so that an owner's lease is renewed in between. It needs no lock. */
final class StoredFiles {
    private static final int PAGE_BYTES = 1 << 20;

    private static final String FILE =
            " FROM detent_journal j JOIN detent_file f ON f.journal = j.id AND j.name = ? AND f.name = ?";

    private static final String SIZE = "coalesce((SELECT start + length(bytes) FROM detent_chunk"
            + " WHERE journal = j.id AND file = f.id ORDER BY start DESC LIMIT 1), 0)";

    private static final String PAGE = "SELECT f.id, c.start, c.bytes" + FILE
            + " LEFT JOIN LATERAL (SELECT start, bytes FROM detent_chunk WHERE journal = j.id AND file = f.id"
            + " AND start >= ? AND start < ? ORDER BY start) c ON true ORDER BY c.start";

    /** Its bytes are null if the page has no chunk. */
    @SuppressWarnings("ArrayRecordComponent")
    private record Chunk(long file, long start, byte @Nullable [] bytes) {}

    private final DatabaseSession session;
    private final String journal;

    StoredFiles(DatabaseSession session, String journal) {
        this.session = session;
        this.journal = journal;
    }

    List<String> list() throws IOException {
        return session
                .all(
                        "SELECT f.name FROM detent_journal j JOIN detent_file f ON f.journal = j.id WHERE j.name = ?",
                        row -> row.getString(1),
                        journal)
                .stream()
                .filter(name -> !name.endsWith(OwnedFiles.DRAFT))
                .sorted()
                .toList();
    }

    long size(String name) throws IOException {
        return session.first("SELECT " + SIZE + FILE, row -> row.getLong(1), journal, name)
                .orElseThrow(() -> new NoSuchFileException(name));
    }

    /** A file that is deleted or replaced between two pages counts as missing. */
    void read(String name, EntryHandler handler) throws IOException {
        long size = size(name);
        Long file = null;
        for (long from = 0; from < size; from += PAGE_BYTES) {
            List<Chunk> page = session.all(
                    PAGE,
                    row -> new Chunk(row.getLong(1), row.getLong(2), row.getBytes(3)),
                    journal,
                    name,
                    from,
                    from + PAGE_BYTES);
            if (page.isEmpty() || (file != null && file != page.get(0).file)) {
                throw new NoSuchFileException(name);
            }
            file = page.get(0).file;
            for (Chunk chunk : page) {
                if (chunk.bytes != null && !offer(chunk.start, chunk.bytes, handler)) {
                    return;
                }
            }
        }
    }

    /** Returns whether to go on. */
    private static boolean offer(long start, byte[] bytes, EntryHandler handler) {
        ByteBuffer lengths = ByteBuffer.wrap(bytes).order(LITTLE_ENDIAN);
        for (int at = 0; at + Integer.BYTES <= bytes.length; ) {
            int length = lengths.getInt(at);
            int offset = at + Integer.BYTES;
            Verdict verdict = length >= Store.MIN_ENTRY && length <= Math.min(Store.MAX_ENTRY, bytes.length - offset)
                    ? handler.onEntry(bytes, offset, length, start + offset + length)
                    : Verdict.REJECT;
            if (verdict == Verdict.STOP || (verdict == Verdict.REJECT && !handler.searchesOn())) {
                return false;
            }
            at = verdict == Verdict.ACCEPT ? offset + length : at + 1;
        }
        return true;
    }
}
