package dev.detent.injection;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Path;
import java.util.UUID;

/** Entries of one size, each a hash of an intent and the place of its effect. One process at a time has the file. */
final class IntentLog implements Closeable {
    static final long ABSENT = -1;

    /** The place of an intent that began before this log did. */
    static final long ELSEWHERE = -2;

    private static final int ENTRY = 3 * Long.BYTES;
    private static final int PLACE = 2 * Long.BYTES;
    private static final int ENTRIES_PER_READ = 4096;

    private final RandomAccessFile file;
    private long length;

    IntentLog(Path path) throws IOException {
        file = new RandomAccessFile(path.toFile(), "rw");
        if (!lock()) {
            file.close();
            throw new IOException(path + " is in use by another device: give each its own effects file");
        }
        length = file.length() - file.length() % ENTRY;
    }

    private boolean lock() throws IOException {
        try {
            return file.getChannel().tryLock() != null;
        } catch (OverlappingFileLockException heldInThisProcess) {
            return false;
        }
    }

    void add(String intent, long place) throws IOException {
        UUID hash = hash(intent);
        file.seek(length);
        file.write(ByteBuffer.allocate(ENTRY)
                .putLong(hash.getMostSignificantBits())
                .putLong(hash.getLeastSignificantBits())
                .putLong(place)
                .array());
        length += ENTRY;
    }

    /** The place in the intent's latest entry. */
    long find(String intent) throws IOException {
        UUID hash = hash(intent);
        ByteBuffer entries = ByteBuffer.allocate(ENTRY * ENTRIES_PER_READ);
        for (long end = length; end > 0; end -= entries.capacity()) {
            int size = (int) Math.min(end, entries.capacity());
            file.seek(end - size);
            file.readFully(entries.array(), 0, size);
            for (int at = size - ENTRY; at >= 0; at -= ENTRY) {
                if (entries.getLong(at) == hash.getMostSignificantBits()
                        && entries.getLong(at + Long.BYTES) == hash.getLeastSignificantBits()) {
                    return entries.getLong(at + PLACE);
                }
            }
        }
        return ABSENT;
    }

    long lastPlace() throws IOException {
        if (length == 0) {
            return ABSENT;
        }
        file.seek(length - ENTRY + PLACE);
        return file.readLong();
    }

    void dropLast() throws IOException {
        length -= ENTRY;
        file.setLength(length);
    }

    void clear() throws IOException {
        length = 0;
        file.setLength(0);
    }

    private static UUID hash(String intent) {
        return UUID.nameUUIDFromBytes(intent.getBytes(UTF_8));
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
