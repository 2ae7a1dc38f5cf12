package dev.detent.chronicle;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;

/**
 * Reads a file for one thread that never goes back in it. Copying bytes out of the page cache takes longer than anything
 * that a replay does with them, so in a long file a second thread reads ahead.
 */
final class SequentialReader implements Closeable {
    /** A file that is shorter than this, or is left before this, costs no thread. */
    private static final long READ_AHEAD_FROM = 1 << 20;

    private static final int CHUNK_BYTES = 256 * 1024;
    private static final int CHUNKS = 4;

    /** Whichever thread comes to the task first does the reading. */
    private record Chunk(long start, ByteBuffer bytes, FutureTask<Integer> task) {}

    private final FileChannel channel;
    private final Deque<Chunk> ahead = new ArrayDeque<>();
    private @Nullable ExecutorService helper;

    SequentialReader(Path file) throws IOException {
        channel = FileChannel.open(file);
    }

    long size() throws IOException {
        return channel.size();
    }

    /** As {@link FileChannel#read(ByteBuffer, long)}, though the bytes may have been read a little earlier. */
    int read(ByteBuffer destination, long position) throws IOException {
        if (position < READ_AHEAD_FROM) {
            return channel.read(destination, position);
        }
        Chunk chunk = chunkAt(position);
        int offset = (int) (position - chunk.start());
        int count = Math.min(destination.remaining(), await(chunk) - offset);
        if (count <= 0) {
            // The file ended there or could not be read. Asking again finds what has been added since, or the error.
            return channel.read(destination, position);
        }
        destination.put(chunk.bytes().slice(offset, count));
        return count;
    }

    private Chunk chunkAt(long position) throws IOException {
        while (ahead.size() < CHUNKS) {
            request(position + (long) ahead.size() * CHUNK_BYTES, ByteBuffer.allocate(CHUNK_BYTES));
        }
        while (position >= ahead.getFirst().start() + CHUNK_BYTES) {
            await(ahead.getFirst());
            request(ahead.getLast().start() + CHUNK_BYTES, ahead.removeFirst().bytes());
        }
        return ahead.getFirst();
    }

    private void request(long start, ByteBuffer bytes) {
        if (helper == null) {
            helper = Executors.newSingleThreadExecutor(task -> {
                Thread thread = new Thread(task, "detent-journal-reader");
                thread.setDaemon(true);
                return thread;
            });
        }
        Chunk chunk = new Chunk(start, bytes, new FutureTask<>(() -> channel.read(bytes.clear(), start)));
        ahead.addLast(chunk);
        helper.execute(chunk.task());
    }

    /** Returns how many bytes the chunk has. While the helper is busy with it, this thread reads later chunks. */
    private int await(Chunk wanted) throws IOException {
        for (Chunk chunk : ahead) {
            if (wanted.task().isDone()) {
                break;
            }
            chunk.task().run();
        }
        try {
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            return wanted.task().get();
        } catch (ExecutionException e) {
            return 0;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new ClosedByInterruptException();
        }
    }

    @Override
    public void close() throws IOException {
        if (helper != null) {
            helper.shutdownNow();
        }
        channel.close();
    }
}
