package dev.detent.chronicle;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.detent.store.EntryHandler;
import dev.detent.store.EntryHandler.Verdict;
import dev.detent.store.Store;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import org.agrona.BitUtil;

/**
 * Reads Chronicle's framing: a length word with flags, the bytes, and padding to a multiple of four. Entries lie inside
 * Chronicle's excerpts in that same framing, so an excerpt is stepped into, whether or not it was ever closed.
 *
 * <p>Chronicle's own tailer takes a hole for the end, waits ten seconds on a damaged header, and maps the file, so that
 * a bad sector or a file cut short under it kills the process. Plain reads have none of these faults.
 */
final class EntryScanner {
    /** Marks the length word of an entry. No excerpt is long enough to have this bit. */
    static final int ENTRY = 1 << 29;

    private static final int WORD = Integer.BYTES;
    private static final int LENGTH = ENTRY - 1;

    /** Marks Chronicle's header and index. */
    private static final int METADATA = 1 << 30;

    private static final int WINDOW_BYTES = 256 * 1024;

    private final Path file;
    private final boolean recyclable;
    private Object inode;
    private SequentialReader reader;
    private final ByteBuffer window;
    private long windowStart;

    private EntryScanner(Path file, boolean recyclable) throws IOException {
        this.file = file;
        this.recyclable = recyclable;
        inode = inode();
        reader = new SequentialReader(file);
        window = ByteBuffer.allocate((int) Math.min(reader.size(), WINDOW_BYTES))
                .order(LITTLE_ENDIAN)
                .limit(0);
    }

    /** A recyclable file may be replaced meanwhile by a copy with the same offsets, and then be written over. */
    static void scan(Path file, boolean recyclable, EntryHandler handler) throws IOException {
        EntryScanner scanner = new EntryScanner(file, recyclable);
        try {
            scanner.scan(handler);
        } finally {
            scanner.reader.close();
        }
    }

    private void scan(EntryHandler handler) throws IOException {
        boolean searching = false;
        long position = 0;
        while (load(position, WORD)) {
            int word = window.getInt((int) (position - windowStart));
            int length = word & LENGTH;
            long end = position + WORD + BitUtil.align(length, WORD);
            Verdict verdict = Verdict.REJECT;
            if (word == (ENTRY | length)) {
                if (length >= Store.MIN_ENTRY && length <= Store.MAX_ENTRY && load(position, WORD + length)) {
                    verdict = handler.onEntry(window.array(), (int) (position - windowStart) + WORD, length, end);
                }
            } else if (!searching && (word == 0 ? startsEntry(position + WORD) : length <= 2 * Store.MAX_ENTRY)) {
                // Nothing vouches for Chronicle's own words, so a search does not trust them.
                verdict = Verdict.ACCEPT;
                end = word == (METADATA | length) ? end : position + WORD;
            }
            searching = verdict == Verdict.REJECT;
            if (verdict == Verdict.STOP || (searching && !handler.searchesOn())) {
                return;
            }
            position = searching ? position + WORD : end;
        }
    }

    /** An excerpt's length is 0 until it is closed, so only what follows tells it from the end. */
    private boolean startsEntry(long position) throws IOException {
        return load(position, WORD) && (window.getInt((int) (position - windowStart)) & ~LENGTH) == ENTRY;
    }

    /** Brings a range of the file into the window, unless the file ends before it does. */
    private boolean load(long position, int length) throws IOException {
        if (position + length > windowStart + window.limit()) {
            window.position((int) Math.min(position - windowStart, window.limit()))
                    .compact();
            windowStart = position;
            int read = 1;
            while (read > 0 && window.position() < length) {
                read = readAt(position + window.position());
            }
            window.flip();
        }
        return position + length <= windowStart + window.limit();
    }

    /** Bytes count only if the file still had its name after they were read. */
    private int readAt(long position) throws IOException {
        int before = window.position();
        int read = reader.read(window, position);
        while (recyclable && !inode().equals(inode)) {
            inode = inode();
            reader.close();
            reader = new SequentialReader(file);
            read = reader.read(window.position(before), position);
        }
        return read;
    }

    private Object inode() throws IOException {
        return Files.readAttributes(file, BasicFileAttributes.class).fileKey();
    }
}
