package dev.detent.postgresql;

import dev.detent.store.Appender;
import dev.detent.store.Draft;
import dev.detent.store.Store;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.agrona.DirectBuffer;

/** Changes a journal's files during one term. A name leads to an id, so that a file is replaced in one small statement. */
final class OwnedFiles {
    static final String DRAFT = ".draft";

    /** Gives a name to an id, and deletes the file that had it. */
    private static final String NAME = """
            , old AS (DELETE FROM detent_chunk c USING owner JOIN detent_file f USING (journal)
                WHERE f.name = ? AND f.id <> ? AND c.journal = f.journal AND c.file = f.id)
            , named AS (INSERT INTO detent_file SELECT journal, ?, ? FROM owner
                ON CONFLICT (journal, name) DO UPDATE SET id = excluded.id)""";

    private static final String PUBLISH =
            NAME + ", draft AS (DELETE FROM detent_file f USING owner WHERE f.journal = owner.journal AND name = ?)";

    private static final String DELETE = """
            , f AS (DELETE FROM detent_file f USING owner WHERE f.journal = owner.journal AND name LIKE ? RETURNING f.*)
            , c AS (DELETE FROM detent_chunk c USING f WHERE c.journal = f.journal AND c.file = f.id)""";

    private static final String CUT = """
            , f AS (SELECT journal, id, ?::bigint AS cut FROM owner JOIN detent_file USING (journal) WHERE name = ?)
            , past AS (DELETE FROM detent_chunk c USING f WHERE c.journal = f.journal AND file = id AND start >= cut)
            , across AS (UPDATE detent_chunk c SET bytes = substr(bytes, 1, (cut - start)::integer) FROM f
                WHERE c.journal = f.journal AND file = id AND start + length(bytes) > cut AND start =
                    (SELECT max(start) FROM detent_chunk WHERE journal = f.journal AND file = id AND start < cut))""";

    private final FencedLease fencedLease;
    private final SecureRandom ids = new SecureRandom();
    private final Map<String, ChunkWriter> unsealed = new ConcurrentHashMap<>();

    OwnedFiles(FencedLease fencedLease) {
        this.fencedLease = fencedLease;
    }

    Appender prepare(String name, int bytes) throws IOException {
        ChunkWriter writer = new ChunkWriter(fencedLease, create(name), 0, bytes);
        unsealed.put(name, writer);
        return writer;
    }

    Draft draft(String name) throws IOException {
        return new ChunkedDraft(name, create(name + DRAFT));
    }

    void seal(String name, long end) throws IOException {
        ChunkWriter writer = unsealed.get(name);
        if (writer != null) {
            writer.force();
        }
        if (writer == null || writer.end() > end) {
            fencedLease.write(CUT, end, name);
        }
        unsealed.remove(name);
    }

    /** The journal's names have no character that means anything to LIKE. */
    void delete(String name) throws IOException {
        fencedLease.write(DELETE, name);
        unsealed.remove(name);
    }

    void deleteDrafts() throws IOException {
        fencedLease.write(DELETE, "%" + DRAFT);
    }

    private long create(String name) throws IOException {
        long id = ids.nextLong();
        fencedLease.write(NAME, name, id, name, id);
        return id;
    }

    private final class ChunkedDraft implements Draft {
        private final String name;
        private final long id;
        private ChunkWriter chunk;
        private boolean published;

        ChunkedDraft(String name, long id) {
            this.name = name;
            this.id = id;
            chunk = new ChunkWriter(fencedLease, id, 0, Store.MAX_ENTRY);
        }

        @Override
        public void append(DirectBuffer buffer, int offset, int length) throws IOException {
            if (chunk.room() < length) {
                chunk.force();
                chunk = new ChunkWriter(fencedLease, id, chunk.end(), ChunkWriter.CHUNK_BYTES);
            }
            chunk.append(buffer, offset, length);
        }

        @Override
        public void publish() throws IOException {
            chunk.force();
            fencedLease.write(PUBLISH, name, id, name, id, name + DRAFT);
            published = true;
        }

        @Override
        public void close() throws IOException {
            if (!published) {
                delete(name + DRAFT);
            }
        }
    }
}
