package dev.detent.chronicle;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.detent.store.Appender;
import dev.detent.store.DiskFullException;
import dev.detent.store.Store.Tuning;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/**
 * Makes, seals and recycles the queues of a store, each a folder with one data file. One thread may prepare while
 * another seals.
 *
 * <p>Writing into new pages of the cache costs more than all else that a command does. So the entries of a full queue
 * are copied past the cache, and its file, which stays open and mapped, becomes a spare for a later queue. Spares are
 * drafts, and none outlives its writer.
 */
final class Queues {
    private static final int MAX_SPARES = 2;
    /** Linux writes dirty pages out about this often, and then the next store to each of them faults again. */
    private static final long WRITE_BACK_NS = 5_000_000_000L;

    private final Folder folder;
    private final Queue<Spare> spares = new ConcurrentLinkedQueue<>();

    /** Each queue that Chronicle has open, until it is sealed. */
    private final Map<String, MappedQueue> live = new ConcurrentHashMap<>();

    private long preparedAtNs = System.nanoTime();

    private record Spare(Path folder, MappedQueue queue) {}

    Queues(Folder folder) {
        this.folder = folder;
    }

    long spareBytes() {
        long bytes = 0;
        for (Spare spare : spares) {
            bytes += spare.queue.room();
        }
        return bytes;
    }

    Appender prepare(String name, int room, Tuning tuning, boolean safeToMap) throws IOException {
        Path queue = folder.resolve(name);
        if (Files.exists(queue)) {
            throw new FileAlreadyExistsException(queue.toString());
        }
        Spare spare = takeSpare(room);
        Path draft = spare != null ? spare.folder : folder.draftOf(name);
        MappedQueue mapped = spare != null ? spare.queue : null;
        try {
            if (spare == null) {
                allocate(draft, room, tuning, safeToMap);
            }
            try (FileChannel file = FileChannel.open(draft.resolve(QueueFile.NAME), WRITE)) {
                QueueFile.empty(file);
            }
            Folder.force(draft);
            Files.move(draft, queue, ATOMIC_MOVE);
            folder.force();
            if (!safeToMap) {
                return new FileAppender(folder, queue, room);
            }
            if (mapped == null) {
                mapped = MappedQueue.open(queue, room, tuning);
            }
            Appender appender = mapped.newAppender(tuning == Tuning.FAST_APPEND && fillsBeforeWriteBack());
            live.put(name, mapped);
            return appender;
        } catch (IOException e) {
            IOException explained = folder.explain(e);
            CloseHelper.close(mapped);
            discard(draft);
            discard(queue);
            throw explained;
        }
    }

    /** Judges by how long the last queue has lasted. A slower writer has the time to take its own page faults. */
    private boolean fillsBeforeWriteBack() {
        long formerNs = preparedAtNs;
        preparedAtNs = System.nanoTime();
        return preparedAtNs - formerNs < WRITE_BACK_NS;
    }

    void seal(String name, long end) throws IOException {
        Path queue = folder.resolve(name);
        Path path = queue.resolve(QueueFile.NAME);
        boolean wasLive = close(name);
        try (FileChannel file = FileChannel.open(path, WRITE)) {
            if (end < file.size()) {
                if (!wasLive) {
                    QueueFile.closeLastExcerpt(path, file, end);
                }
                // Cutting comes first, because on a full disk that makes the room to write.
                file.truncate(end + Integer.BYTES);
                QueueFile.markEnd(file, end);
            }
            file.force(true);
        }
        Files.deleteIfExists(queue.resolve(QueueFile.METADATA_NAME));
        Folder.force(queue);
    }

    /** If this is cut short, the name holds either file, and {@link #seal} can finish the job. */
    void recycle(String name, long end) throws IOException {
        MappedQueue mapped = spares.size() < MAX_SPARES ? live.remove(name) : null;
        if (mapped == null) {
            seal(name, end);
            return;
        }
        Path queue = folder.resolve(name);
        Path file = queue.resolve(QueueFile.NAME);
        Path copy = folder.draftOf("copy-of-" + name);
        Path spare = folder.draftOf("spare-" + name);
        try {
            folder.openOrCreate(copy).close();
            mapped.copyTo(copy, end);
            folder.createSubfolder(spare);
            Files.createLink(spare.resolve(QueueFile.NAME), file);
            Files.move(queue.resolve(QueueFile.METADATA_NAME), spare.resolve(QueueFile.METADATA_NAME), ATOMIC_MOVE);
            Files.move(copy, file, ATOMIC_MOVE);
            // Only now may the old file be written over.
            Folder.force(queue);
            spares.add(new Spare(spare, mapped));
        } catch (IOException e) {
            IOException explained = folder.explain(e);
            mapped.close();
            Files.deleteIfExists(copy);
            discard(spare);
            throw explained;
        }
    }

    /** Returns whether the queue was open. */
    boolean close(String name) {
        MappedQueue mapped = live.remove(name);
        CloseHelper.close(mapped);
        return mapped != null;
    }

    void discardSpares() {
        spares.forEach(spare -> CloseHelper.quietClose(() -> discard(spare.folder)));
    }

    void closeAll() {
        live.keySet().forEach(this::close);
        spares.forEach(spare -> spare.queue.close());
        spares.clear();
    }

    private @Nullable Spare takeSpare(int room) {
        Spare spare = spares.peek();
        return spare != null && spare.queue.room() >= room ? spares.poll() : null;
    }

    private void allocate(Path queue, int room, Tuning tuning, boolean withMetadata) throws IOException {
        if (folder.usableBytes() < QueueFile.length(room)) {
            throw new DiskFullException("no room for " + room + " bytes");
        }
        folder.createSubfolder(queue);
        try (FileChannel file = folder.openOrCreate(queue.resolve(QueueFile.NAME))) {
            QueueFile.allocate(file, room, tuning);
        }
        if (withMetadata) {
            try (FileChannel file = folder.openOrCreate(queue.resolve(QueueFile.METADATA_NAME))) {
                QueueFile.allocateMetadata(file);
            }
        }
    }

    /** Goes by the files' names, because listing them would take a descriptor, and there may be none. */
    private static void discard(Path queue) throws IOException {
        Files.deleteIfExists(queue.resolve(QueueFile.NAME));
        Files.deleteIfExists(queue.resolve(QueueFile.METADATA_NAME));
        Files.deleteIfExists(queue);
    }
}
