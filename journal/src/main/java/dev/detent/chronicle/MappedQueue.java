package dev.detent.chronicle;

import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.detent.store.Appender;
import dev.detent.store.Store;
import dev.detent.store.Store.Tuning;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import net.openhft.chronicle.bytes.Bytes;
import net.openhft.chronicle.bytes.SyncMode;
import net.openhft.chronicle.queue.ExcerptAppender;
import net.openhft.chronicle.queue.RollCycles;
import net.openhft.chronicle.queue.impl.single.SingleChronicleQueue;
import net.openhft.chronicle.queue.impl.single.SingleChronicleQueueBuilder;
import net.openhft.chronicle.wire.DocumentContext;
import org.agrona.BitUtil;
import org.agrona.CloseHelper;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * An open Chronicle queue of one file that never rolls, grows or maps again. Every byte that it can write to was
 * allocated first, because a full disk under a mapping kills the process.
 *
 * <p>It stays open when its file is recycled, because opening a queue takes milliseconds and makes garbage. Chronicle's
 * appender reads its position from the file for each excerpt, so it starts over once the file has been emptied.
 */
final class MappedQueue implements AutoCloseable {
    private static final int BLOCK_UNIT_BYTES = 256 * 1024;

    /** Nothing looks entries up, so the index is as sparse as it can be: one page of it covers 4 M excerpts. */
    private static final int INDEX_COUNT = 256;

    private static final int INDEX_SPACING = 16_384;

    /** Opening and closing an excerpt costs several times what copying a batch does, so batches share one. */
    private static final int EXCERPT_BYTES = 144 * 1024;

    private static final int WARM_BYTES = 512;

    /** What is read into it is never looked at, so all appenders share it. */
    private static final ByteBuffer SINK = ByteBuffer.allocateDirect(64 * 1024);

    static {
        ChronicleSettings.apply();
    }

    private final SingleChronicleQueue queue;
    private final ExcerptAppender excerpts;
    private final FileChannel channel;
    private final int room;
    private final Tuning tuning;
    private @Nullable QueueAppender appender;

    @FunctionalInterface
    private interface ChronicleCall<T> {
        T run() throws IOException;
    }

    private MappedQueue(SingleChronicleQueue queue, Path folder, int room, Tuning tuning) throws IOException {
        this.queue = queue;
        this.room = room;
        this.tuning = tuning;
        excerpts = queue.createAppender();
        excerpts.singleThreadedCheckDisabled(true);
        channel = FileChannel.open(folder.resolve(QueueFile.NAME), READ, WRITE);
    }

    /** Opens the empty queue in a folder. */
    static MappedQueue open(Path folder, int room, Tuning tuning) throws IOException {
        SingleChronicleQueue queue = call(() -> builder(folder, room).build());
        try {
            return call(() -> new MappedQueue(queue, folder, room, tuning));
        } catch (IOException e) {
            CloseHelper.quietClose(queue);
            throw e;
        }
    }

    static SingleChronicleQueueBuilder builder(Path folder, int room) {
        // One mapping holds the whole file, and its overlap, a quarter of it, the longest excerpt.
        int blockBytes = Math.max(QueueFile.length(room), 4 * QueueFile.framed(Math.min(room, Store.MAX_ENTRY)));
        return SingleChronicleQueueBuilder.binary(folder)
                .rollCycle(RollCycles.FAST_DAILY)
                .timeProvider(() -> 0)
                .syncMode(SyncMode.NONE)
                .blockSize(BitUtil.align(blockBytes, BLOCK_UNIT_BYTES))
                .indexCount(INDEX_COUNT)
                .indexSpacing(INDEX_SPACING);
    }

    int room() {
        return room;
    }

    /**
     * The file must be an empty queue, and any earlier appender closed.
     *
     * @param touchesPages whether to take all page faults now, in the writer's place. A force would undo that.
     */
    Appender newAppender(boolean touchesPages) throws IOException {
        QueueAppender started = call(() -> new QueueAppender(touchesPages));
        appender = started;
        return started;
    }

    /** Ends the queue after the entries of its last appender, and copies it into an empty file, durably. */
    void copyTo(Path copy, long end) throws IOException {
        ByteBuffer mapping = excerpts.wire().bytes().bytesStore().toTemporaryDirectByteBuffer();
        QueueFile.copy(mapping, QueueFile.markEnd(channel, end), copy, tuning);
    }

    @Override
    public void close() {
        CloseHelper.close(appender);
        CloseHelper.quietCloseAll(queue, channel);
    }

    private static <T> T call(ChronicleCall<T> call) throws IOException {
        try {
            return call.run();
        } catch (IOException e) {
            throw e;
        } catch (Exception | InternalError e) {
            throw failure(e);
        }
    }

    /** The JVM reports a fault in a mapping as an {@link InternalError}. */
    private static IOException failure(Throwable cause) {
        return new IOException("Chronicle Queue failed: " + cause, cause);
    }

    /** Fills the file once. */
    private final class QueueAppender implements Appender {
        private final UnsafeBuffer file = new UnsafeBuffer(0, 0);
        private final ByteBuffer sink = SINK.duplicate();

        /** Where the room ends. The last entry can reach a few bytes beyond it, because its framing is not counted. */
        private final int limit;

        private DocumentContext excerpt;
        private int excerptStart;
        private int end;
        private int warmEnd;
        private boolean closed;

        /** The file is known to be readable up to here. Only the thread that forces uses this. */
        private int readable;

        /** The first excerpt makes Chronicle map the file, so it is opened here and not by the writer. */
        QueueAppender(boolean touchesPages) {
            excerpt = openExcerpt();
            limit = end + room;
            file.wrap(excerpt.wire().bytes().addressForWrite(0), QueueFile.length(room));
            if (touchesPages) {
                for (int at = nextPage(); at < limit; at += QueueFile.PAGE_BYTES) {
                    file.putByte(at, (byte) 0);
                }
            }
        }

        @Override
        public int room() {
            return limit - end;
        }

        @Override
        public void append(DirectBuffer buffer, int offset, int length) throws IOException {
            QueueFile.checkFits(length, room());
            int framed = QueueFile.framed(length);
            try {
                if (end - excerptStart + framed > EXCERPT_BYTES && end > excerptStart) {
                    closeExcerpt();
                    excerpt = openExcerpt();
                }
                // Straight into the excerpt's memory: for a short batch, Chronicle's checks cost more than the copy.
                int at = end;
                file.putInt(at, EntryScanner.ENTRY | length);
                file.putBytes(at + Integer.BYTES, buffer, offset, length);
                // Zeros pad the entry, and end the queue before the old bytes of a recycled file.
                file.putLong(at + Integer.BYTES + length, 0);
                file.putLong(at + framed, 0);
                end = at + framed;
            } catch (RuntimeException | InternalError e) {
                throw failure(e);
            }
        }

        /** An append is followed by a fence, which would wait for its memory to be fetched. */
        @Override
        public void warmUp() {
            int to = Math.min(end + WARM_BYTES, limit);
            for (warmEnd = Math.max(warmEnd, end); warmEnd < to; warmEnd += BitUtil.CACHE_LINE_LENGTH) {
                file.putByte(warmEnd, (byte) 0);
            }
        }

        /** The kernel write-protects each page that it writes out, and the next store to it faults. */
        @Override
        public void pretouch() {
            // A force would have to write any further page as well.
            boolean goesAhead = tuning == Tuning.FAST_APPEND && nextPage() < limit;
            file.putByte(goesAhead ? nextPage() : end, (byte) 0);
        }

        private int nextPage() {
            return BitUtil.align(end + 1, QueueFile.PAGE_BYTES);
        }

        private DocumentContext openExcerpt() {
            DocumentContext opened = excerpts.writingDocument();
            excerptStart = (int) opened.wire().bytes().writePosition();
            end = excerptStart;
            return opened;
        }

        private void closeExcerpt() {
            Bytes<?> bytes = excerpt.wire().bytes();
            bytes.writePosition(end);
            excerpt.close();
        }

        @Override
        public long end() {
            return end;
        }

        /** Chronicle's own {@code sync()} does not wait for the disk, and only logs errors. */
        @Override
        public void force() throws IOException {
            checkReadable(end);
            channel.force(false);
        }

        /**
         * A store to a page that the disk cannot read is skipped, and the JVM says so only some time later. It dirties
         * nothing, so a force would succeed. A read of that page fails.
         */
        private void checkReadable(int to) throws IOException {
            while (readable < to) {
                int read = channel.read(sink.clear().limit(Math.min(to - readable, sink.capacity())), readable);
                if (read < 0) {
                    throw new IOException("a segment was cut short while it was being written");
                }
                readable += read;
            }
        }

        @Override
        public void close() {
            if (!closed) {
                closed = true;
                // A late append then fails, and does not write to memory that is unmapped or another segment's.
                file.wrap(0, 0);
                // The entries are read the same from an excerpt that could not be closed.
                CloseHelper.quietClose(this::closeExcerpt);
            }
        }
    }
}
