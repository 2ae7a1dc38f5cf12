package dev.detent.world;

import dev.detent.store.Appender;
import dev.detent.store.DiskFullException;
import dev.detent.store.Draft;
import dev.detent.store.EntryHandler;
import dev.detent.store.Index;
import dev.detent.store.Mark;
import dev.detent.store.ShortageException;
import dev.detent.store.Store;
import dev.detent.store.StoreLockedException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/** One process's view of a {@link Disk}. Before each change, the process may die and the disk may fail. */
final class SimulatedStore implements Store {
    private final Disk disk;
    private final Runnable crashPoint;

    SimulatedStore(Disk disk, Runnable crashPoint) {
        this.disk = disk;
        this.crashPoint = crashPoint;
    }

    @Override
    public String location() {
        return disk.machine.name() + "/journal";
    }

    @Override
    public List<String> list() {
        return List.copyOf(disk.files.keySet());
    }

    @Override
    public long size(String name) throws IOException {
        return file(name).size();
    }

    @Override
    public void read(String name, EntryHandler handler) throws IOException {
        file(name).read(handler);
    }

    @Override
    public long readMark() {
        return disk.mark;
    }

    @Override
    public void lock() throws IOException {
        checkUnlocked();
        disk.holder = this;
    }

    @Override
    public void checkUnlocked() throws IOException {
        if (disk.holder != null) {
            throw new StoreLockedException("a simulated process");
        }
    }

    @Override
    public void unlock() {
        if (disk.holder == this) {
            disk.holder = null;
        }
    }

    @Override
    public String place() {
        return location();
    }

    @Override
    public String fingerprint() {
        return location() + " " + disk.restores;
    }

    @Override
    public String cacheId() {
        return "boot " + disk.powerCuts;
    }

    @Override
    public Appender prepare(String name, int bytes, Tuning tuning) throws IOException {
        takeRoom();
        DiskFile file = new DiskFile();
        file.reserved = (long) bytes + DiskFile.ENTRY_OVERHEAD;
        if (disk.recycled != null) {
            file.takeOver(disk.recycled);
            disk.recycled = null;
        }
        disk.files.put(name, file);
        return new Appender() {
            private boolean forced;

            @Override
            public int room() {
                return (int) (file.reserved - file.end()) - DiskFile.ENTRY_OVERHEAD;
            }

            @Override
            public void append(DirectBuffer buffer, int offset, int length) throws IOException {
                change();
                if (disk.copiesOnWrite) {
                    checkRoom();
                }
                file.append(buffer, offset, length);
            }

            @Override
            public long end() {
                return file.end();
            }

            @Override
            public void force() throws IOException {
                forceFile(file);
                if (!forced) {
                    forced = true;
                    disk.machine.mayCrashSoon(FaultType.DEATH_AFTER_A_NEW_FILE);
                }
            }

            @Override
            public void close() {}
        };
    }

    @Override
    public Draft draft(String name) throws IOException {
        takeRoom();
        DiskFile file = new DiskFile();
        return new Draft() {
            @Override
            public void append(DirectBuffer buffer, int offset, int length) {
                file.append(buffer, offset, length);
            }

            @Override
            public void publish() throws IOException {
                forceFile(file);
                disk.files.put(name, file);
                disk.machine.mayCrashSoon(FaultType.DEATH_AFTER_A_NEW_FILE);
            }

            @Override
            public void close() {}
        };
    }

    @Override
    public void seal(String name, long end) throws IOException {
        openFile();
        file(name).cutAt(end);
        forceFile(file(name));
    }

    @Override
    public void recycle(String name, long end) throws IOException {
        seal(name, end);
        disk.recycled = file(name);
    }

    @Override
    public void delete(String name) throws IOException {
        openFile();
        disk.files.remove(name);
    }

    @Override
    public Mark openMark(long value) throws IOException {
        openFile();
        disk.mark = value;
        disk.forcedMark = value;
        return new Mark() {
            @Override
            public void set(long newValue) {
                crashPoint.run();
                disk.mark = newValue;
            }

            @Override
            public void force() throws IOException {
                change();
                disk.forcedMark = disk.mark;
            }

            @Override
            public void close() {}
        };
    }

    @Override
    public Index openIndex() {
        return new Index() {
            @Override
            public long instalments() {
                return disk.index.instalments();
            }

            @Override
            public long mostEntries() {
                return disk.index.entries().size();
            }

            @Override
            public List<@Nullable Entry> find(List<Id> ids) {
                List<@Nullable Entry> found = new ArrayList<>();
                ids.forEach(id -> found.add(disk.index.entries().get(id)));
                return found;
            }

            @Override
            public Cursor scan(Consumer<String> onDamage) {
                Iterator<Entry> entries = disk.index.entries().values().iterator();
                return () -> entries.hasNext() ? entries.next() : null;
            }

            @Override
            public void add(long lastInstalment, long mostEntries, Cursor entries) throws IOException {
                takeRoom();
                NavigableMap<Id, Entry> all = new TreeMap<>(disk.index.entries());
                for (Entry entry = entries.next(); entry != null; entry = entries.next()) {
                    all.put(entry.id(), entry);
                }
                disk.index = new Disk.Instalments(lastInstalment, all);
                disk.machine.mayCrashSoon(FaultType.DEATH_AFTER_A_NEW_FILE);
                // A process may die, or be told of a fault, when the instalment is already there.
                change();
            }

            @Override
            public void clear() throws IOException {
                openFile();
                disk.index = Disk.Instalments.NONE;
            }

            @Override
            public void close() {}
        };
    }

    private DiskFile file(String name) throws NoSuchFileException {
        DiskFile file = disk.files.get(name);
        if (file == null) {
            throw new NoSuchFileException(name);
        }
        return file;
    }

    private void forceFile(DiskFile file) throws IOException {
        try {
            change();
        } catch (IOException e) {
            file.failToForce();
            throw e;
        }
        file.force();
    }

    private void openFile() throws IOException {
        change();
        if (disk.lacksDescriptors()) {
            throw new ShortageException("cannot open a file, because the simulated process has too many open");
        }
    }

    private void takeRoom() throws IOException {
        openFile();
        checkRoom();
    }

    private void checkRoom() throws DiskFullException {
        if (disk.isFull()) {
            throw new DiskFullException("the simulated disk is full");
        }
    }

    private void change() throws IOException {
        crashPoint.run();
        disk.changed = true;
        if (disk.machine.world.injects(FaultType.DISK_ERROR, disk.machine)) {
            disk.errors++;
            throw new IOException("a simulated disk error");
        }
    }
}
