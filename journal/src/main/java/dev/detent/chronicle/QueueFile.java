package dev.detent.chronicle;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.detent.store.EntryHandler;
import dev.detent.store.Store;
import dev.detent.store.Store.Tuning;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.util.Objects;
import org.agrona.BitUtil;

/** The one data file of a Chronicle queue, and what is done to it while no appender has it. */
final class QueueFile {
    static final String NAME = "19700101F.cq4";
    static final String METADATA_NAME = "metadata.cq4t";
    static final int PAGE_BYTES = 4096;

    /** What Chronicle writes for a queue with one short excerpt. It could only write it through a sparse mapping. */
    private static final byte[] HEAD = readHead();

    /** Where the entries' first excerpt starts. */
    static final int HEAD_BYTES = HEAD.length;

    /** More than one entry's framing, the zeros after it and a further page of Chronicle's index. */
    private static final int SLACK_BYTES = 4096;

    private static final int END_OF_FILE = 0xC000_0000;
    private static final int METADATA_BYTES = 128 * 1024;

    /** Large writes go in stretches, so that the flusher never queues behind a whole file on a slow disk. */
    private static final int STRETCH_BYTES = 2 << 20;

    /** A multiple of every usual block size, as direct writes must be. */
    private static final int BULK_BYTES = 64 * 1024;

    private static final ByteBuffer ZEROS = ByteBuffer.allocateDirect(BULK_BYTES);

    private QueueFile() {}

    /** The length of a file with this much room for entries. */
    static int length(int room) {
        return BitUtil.align(HEAD_BYTES + room + SLACK_BYTES, PAGE_BYTES);
    }

    /** The room that an entry takes. */
    static int framed(int length) {
        return Integer.BYTES + BitUtil.align(length, Integer.BYTES);
    }

    static void checkFits(int length, int room) {
        if (length < Store.MIN_ENTRY || length > Math.min(room, Store.MAX_ENTRY)) {
            throw new IllegalArgumentException("an entry of " + length + " bytes does not fit");
        }
    }

    /** Fills a new file with zeros, so that its room is taken now. */
    static void allocate(FileChannel file, int room, Tuning tuning) throws IOException {
        int length = length(room);
        if (tuning == Tuning.FAST_APPEND) {
            zero(file, 0, length, BULK_BYTES);
            return;
        }
        for (int at = 0; at < length; at += STRETCH_BYTES) {
            // Large writes make large pages in the cache, and every force would then write a whole one.
            zero(file, at, Math.min(length, at + STRETCH_BYTES), PAGE_BYTES);
            file.force(false);
        }
    }

    static void allocateMetadata(FileChannel file) throws IOException {
        zero(file, 0, METADATA_BYTES, BULK_BYTES);
    }

    /** Makes the file an empty queue. Whatever it held stays beyond the zeros that end the queue. */
    static void empty(FileChannel file) throws IOException {
        Folder.write(
                file, ByteBuffer.allocate(HEAD_BYTES + Long.BYTES).put(HEAD).clear(), 0);
    }

    /** Gives its length to the last excerpt, which a crash has left open or which is to be cut short. */
    static void closeLastExcerpt(Path path, FileChannel file, long end) throws IOException {
        LastExcerpt last = new LastExcerpt(end);
        EntryScanner.scan(path, false, last);
        if (last.reached == end && end - last.start <= 2 * Store.MAX_ENTRY) {
            writeWord(file, last.start - Integer.BYTES, (int) (end - last.start));
        }
    }

    /** Ends the queue as Chronicle does, or a tailer would read on past the file. Returns the file's true length. */
    static long markEnd(FileChannel file, long end) throws IOException {
        writeWord(file, end, END_OF_FILE);
        return end + Integer.BYTES;
    }

    /** Copies the start of a queue into an empty file, durably. New pages in the cache would cost more than the rest. */
    static void copy(ByteBuffer mapping, long length, Path to, Tuning tuning) throws IOException {
        int padded = (int) BitUtil.align(length, BULK_BYTES);
        // Each write ends with a wake-up that holds up a busy core, so the copy is split only for a flusher's sake.
        int stretch = tuning == Tuning.FAST_FORCE ? STRETCH_BYTES : padded;
        try (FileChannel target = openPastTheCache(to)) {
            for (int at = 0; at < padded; at += stretch) {
                Folder.write(target, mapping.limit(Math.min(padded, at + stretch)), at);
            }
            target.truncate(length).force(true);
        }
    }

    private static FileChannel openPastTheCache(Path file) throws IOException {
        try {
            // By name, because later compilers warn of this class, and nothing can suppress that.
            Object direct = Class.forName("com.sun.nio.file.ExtendedOpenOption")
                    .getField("DIRECT")
                    .get(null);
            return FileChannel.open(file, WRITE, (OpenOption) direct);
        } catch (IOException | UnsupportedOperationException | ReflectiveOperationException noDirectIo) {
            return FileChannel.open(file, WRITE);
        }
    }

    private static void writeWord(FileChannel file, long position, int word) throws IOException {
        Folder.write(
                file, ByteBuffer.allocate(Integer.BYTES).order(LITTLE_ENDIAN).putInt(0, word), position);
    }

    private static void zero(FileChannel file, int from, int to, int step) throws IOException {
        ByteBuffer zeros = ZEROS.duplicate();
        for (int at = from; at < to; at += step) {
            Folder.write(file, zeros.clear().limit(Math.min(step, to - at)), at);
        }
    }

    private static byte[] readHead() {
        try (InputStream in = QueueFile.class.getResourceAsStream("head.cq4")) {
            return Objects.requireNonNull(in, "the journal's jar lacks head.cq4")
                    .readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** An entry that does not start where the one before it ends is the first of an excerpt. */
    private static final class LastExcerpt implements EntryHandler {
        private final long end;
        private long start;
        private long reached;

        LastExcerpt(long end) {
            this.end = end;
        }

        @Override
        public Verdict onEntry(byte[] bytes, int offset, int length, long entryEnd) {
            if (entryEnd - framed(length) != reached) {
                start = entryEnd - framed(length);
            }
            reached = entryEnd;
            return reached < end ? Verdict.ACCEPT : Verdict.STOP;
        }
    }
}
