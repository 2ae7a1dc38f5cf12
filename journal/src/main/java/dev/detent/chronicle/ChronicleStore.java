package dev.detent.chronicle;

import dev.detent.store.Appender;
import dev.detent.store.Draft;
import dev.detent.store.EntryHandler;
import dev.detent.store.Index;
import dev.detent.store.Mark;
import dev.detent.store.Store;
import dev.detent.store.StoreLockedException;
import dev.detent.store.Uptime;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Set;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/** A store in a folder of a POSIX filesystem. Each prepared file is a Chronicle queue in a folder of its own. */
public final class ChronicleStore implements Store {
    private static final Set<String> OWN_FILES = Set.of(MarkFile.NAME, Folder.IDENTITY, WriterLock.PID_FILE);

    private final Folder folder;
    private final Queues queues;
    private final FolderFingerprint fingerprints;
    private @Nullable WriterLock lock;
    private boolean safeToMap;

    interface Change {
        void run() throws IOException;
    }

    private ChronicleStore(Folder folder) {
        this.folder = folder;
        queues = new Queues(folder);
        fingerprints = new FolderFingerprint(folder);
    }

    /** Touches nothing until the store is used. */
    public static ChronicleStore at(Path folder) {
        return successorOf(folder, folder);
    }

    /** For a journal that is made from another. If root makes it, it belongs to the other's owner. */
    public static ChronicleStore successorOf(Path predecessor, Path folder) {
        return new ChronicleStore(new Folder(folder.toAbsolutePath(), predecessor.toAbsolutePath()));
    }

    /** If root has made this file or folder beside the journal's own, gives it to the journal's owner. */
    public void handOver(Path made) throws IOException {
        folder.handOver(made);
    }

    @Override
    public String location() {
        return folder.given().toString();
    }

    @Override
    public List<String> list() throws IOException {
        List<String> names;
        try {
            names = folder.names();
        } catch (IOException e) {
            throw explainRead(e);
        }
        // The identity is made first. Without it, files with our names are somebody else's.
        boolean ours = names.contains(Folder.IDENTITY);
        return names.stream()
                .filter(name -> !(ours && OWN_FILES.contains(name))
                        && !name.endsWith(Folder.DRAFT)
                        && !WriterLock.isSocket(name)
                        && !FolderFingerprint.isWitness(name))
                .toList();
    }

    @Override
    public long size(String name) throws IOException {
        return isHalfMade(name) ? 0 : Files.size(entries(name));
    }

    @Override
    public void read(String name, EntryHandler handler) throws IOException {
        try {
            if (!isHalfMade(name)) {
                EntryScanner.scan(entries(name), isQueue(name), handler);
            }
        } catch (IOException e) {
            throw explainRead(e);
        }
    }

    @Override
    public long freeBytes() {
        // A folder that is gone is no full disk. The next change will name the fault.
        return Files.exists(folder.path()) ? folder.usableBytes() + queues.spareBytes() : Long.MAX_VALUE;
    }

    @Override
    public long readMark() throws IOException {
        return MarkFile.read(folder);
    }

    @Override
    public void lock() throws IOException {
        try {
            folder.createAndPin();
            WriterLock acquired = WriterLock.acquire(folder);
            try {
                deleteDrafts();
            } catch (IOException e) {
                acquired.release();
                throw e;
            }
            lock = acquired;
            safeToMap = folder.isSafeToMap();
        } catch (StoreLockedException e) {
            throw e;
        } catch (IOException e) {
            throw folder.explain(e);
        }
    }

    @Override
    public void checkUnlocked() throws IOException {
        WriterLock.checkFree(folder);
    }

    @Override
    public void unlock() {
        WriterLock held = lock;
        if (held != null) {
            CloseHelper.quietClose(() -> change(queues::discardSpares));
            queues.closeAll();
            held.release();
            lock = null;
        }
        folder.unpin();
    }

    @Override
    public String place() throws IOException {
        return folder.path().toRealPath().toString();
    }

    @Override
    public String fingerprint() throws IOException {
        checkInPlace();
        return fingerprints.take(false);
    }

    @Override
    public String fingerprintForWriting() throws IOException {
        checkInPlace();
        return fingerprints.take(true);
    }

    @Override
    public boolean matches(String fingerprint) throws IOException {
        return fingerprints.matches(fingerprint);
    }

    @Override
    public void revokeFingerprintsExcept(String fingerprint) throws IOException {
        change(() -> fingerprints.revokeAllExcept(fingerprint));
    }

    @Override
    public Uptime uptime() {
        return Machine.uptime();
    }

    @Override
    public String cacheId() {
        return Machine.cacheId(folder.path());
    }

    @Override
    public Appender prepare(String name, int bytes, Tuning tuning) throws IOException {
        checkInPlace();
        return queues.prepare(name, bytes, tuning, safeToMap);
    }

    @Override
    public Draft draft(String name) throws IOException {
        checkInPlace();
        try {
            return new FileDraft(folder, name);
        } catch (IOException e) {
            throw folder.explain(e);
        }
    }

    @Override
    public void seal(String name, long end) throws IOException {
        change(() -> {
            if (!isQueue(name)) {
                try (FileChannel file = FileChannel.open(folder.resolve(name), StandardOpenOption.WRITE)) {
                    file.truncate(end).force(true);
                }
            } else if (!isHalfMade(name)) {
                queues.seal(name, end);
            }
        });
    }

    @Override
    public void recycle(String name, long end) throws IOException {
        change(() -> queues.recycle(name, end));
    }

    @Override
    public void delete(String name) throws IOException {
        queues.close(name);
        change(() -> {
            Folder.delete(folder.resolve(name));
            folder.force();
        });
    }

    @Override
    public Mark openMark(long value) throws IOException {
        checkInPlace();
        try {
            return MarkFile.open(folder, value, safeToMap);
        } catch (IOException e) {
            throw folder.explain(e);
        }
    }

    @Override
    public Index openIndex() throws IOException {
        try {
            return new FolderIndex(folder, this::change, folder::usableBytes);
        } catch (IOException e) {
            throw explainRead(e);
        }
    }

    private void change(Change change) throws IOException {
        checkInPlace();
        try {
            change.run();
        } catch (IOException e) {
            throw folder.explain(e);
        }
    }

    /** Files are changed by name, and the names may now be those of another writer's journal. */
    private void checkInPlace() throws IOException {
        if (lock != null && !lock.isInPlace()) {
            throw new IOException("its folder was renamed, deleted or replaced while it was open");
        }
    }

    /** Reading takes no room, so a full disk explains nothing. */
    private IOException explainRead(IOException failure) {
        return folder.lacksDescriptors(failure) ? folder.explain(failure) : failure;
    }

    private void deleteDrafts() throws IOException {
        for (String name : folder.names()) {
            if (name.endsWith(Folder.DRAFT)) {
                Folder.delete(folder.resolve(name));
            }
        }
    }

    private boolean isQueue(String name) {
        return Files.isDirectory(folder.resolve(name));
    }

    private Path entries(String name) {
        return isQueue(name) ? folder.resolve(name).resolve(QueueFile.NAME) : folder.resolve(name);
    }

    /** A crash while a queue is deleted leaves its folder without the file. */
    private boolean isHalfMade(String name) {
        return isQueue(name) && Files.notExists(entries(name));
    }
}
