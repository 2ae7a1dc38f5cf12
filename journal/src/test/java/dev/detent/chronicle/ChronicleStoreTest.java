package dev.detent.chronicle;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.detent.store.Appender;
import dev.detent.store.EntryHandler;
import dev.detent.store.Store;
import dev.detent.store.StoreContract;
import dev.detent.wal.Shell;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import net.openhft.chronicle.queue.ChronicleQueue;
import net.openhft.chronicle.queue.ExcerptAppender;
import net.openhft.chronicle.queue.ExcerptTailer;
import net.openhft.chronicle.wire.DocumentContext;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class ChronicleStoreTest extends StoreContract {
    private static final int ENTRY_BYTES = 44;

    @TempDir
    Path temp;

    @Override
    protected Store storeAt(String folder) {
        return ChronicleStore.at(temp.resolve(folder));
    }

    @Test
    void readingAMistypedPathCreatesNothing() throws IOException {
        Store store = storeAt("mistyped");
        store.list();
        store.readMark();
        store.checkUnlocked();
        assertFalse(Files.exists(temp.resolve("mistyped")));
    }

    @Test
    void aQueueThatACrashLeftHalfMadeReadsAsEmpty() throws IOException {
        Files.createDirectory(temp.resolve("first/file"));
        Store store = storeAt("first");
        store.read("file", (bytes, offset, length, end) -> {
            throw new AssertionError("an entry from nowhere");
        });
        assertEquals(0, store.size("file"));
    }

    @Test
    void lockingClearsAwayDraftsThatACrashLeft() throws IOException {
        Path draft = Files.createDirectory(temp.resolve("second")).resolve("file" + Folder.DRAFT);
        Files.writeString(draft, "half");
        Store store = storeAt("second");
        store.lock();
        store.unlock();
        assertFalse(Files.exists(draft));
    }

    @ParameterizedTest
    @ValueSource(ints = {64 * 1024, 128 * 1024})
    void aLastEntryMayTakeAllTheRoomThatIsLeft(int room) throws IOException {
        Store store = storeAt("second");
        store.lock();
        UnsafeBuffer entry = new UnsafeBuffer(new byte[room]);
        int last;
        try (Appender appender = store.prepare("file", room, Store.Tuning.FAST_APPEND)) {
            appender.append(entry, 0, 100);
            last = appender.room();
            appender.append(entry, 0, last);
        }
        List<Integer> lengths = new ArrayList<>();
        store.read("file", (bytes, offset, length, end) -> {
            lengths.add(length);
            return EntryHandler.Verdict.ACCEPT;
        });
        store.unlock();
        assertEquals(List.of(100, last), lengths);
    }

    @Test
    void theStoredHeadOfAQueueIsWhatChronicleWrites() throws IOException {
        try (ChronicleQueue queue =
                        MappedQueue.builder(temp.resolve("own"), 1000).build();
                ExcerptAppender appender = queue.createAppender();
                DocumentContext primer = appender.writingDocument()) {
            primer.wire().bytes().writeInt(1);
        }
        try (InputStream stored = QueueFile.class.getResourceAsStream("head.cq4")) {
            byte[] own = Files.readAllBytes(temp.resolve("own").resolve(QueueFile.NAME));
            assertArrayEquals(Arrays.copyOf(own, QueueFile.HEAD_BYTES), stored.readAllBytes());
        }
    }

    /** A page that is gone stands for one that the disk cannot read: a store to either faults, and dirties nothing. */
    @Test
    void aForceFailsIfAPageOfItsEntriesCannotBeRead() throws IOException {
        Path folder = temp.resolve("first");
        Queues queues = new Queues(new Folder(folder, folder));
        try (Appender appender = queues.prepare("file", 1 << 18, Store.Tuning.FAST_FORCE, true);
                RandomAccessFile file = new RandomAccessFile(
                        folder.resolve("file").resolve(QueueFile.NAME).toFile(), "rw")) {
            appender.append(new UnsafeBuffer(new byte[100_000]), 0, 100_000);
            long length = file.length();
            file.setLength(appender.end() - QueueFile.PAGE_BYTES);
            try {
                assertThrows(IOException.class, appender::force);
            } finally {
                file.setLength(length);
            }
        }
        queues.closeAll();
    }

    /** A crash leaves the last excerpt open, and a torn tail has the queue cut in the middle of one. */
    @ParameterizedTest
    @CsvSource({"true, true, 3000", "true, false, 3000", "true, false, 1700", "false, true, 3000", "false, false, 1700"
    })
    void chronicleReadsASealedQueueHoweverItWasWrittenAndEnded(boolean mapped, boolean closed, int kept)
            throws IOException {
        Path folder = temp.resolve("first");
        Queues queues = new Queues(new Folder(folder, folder));
        long end = 0;
        try (Appender appender = queues.prepare("closed", 1 << 18, Store.Tuning.FAST_FORCE, mapped)) {
            for (int number = 1; number <= 3000; number++) {
                append(appender, number);
                end = number == kept ? appender.end() : end;
            }
            Shell.run(folder, "cp -R closed crashed");
        }
        String name = closed ? "closed" : "crashed";
        queues.seal(name, end);
        queues.closeAll();

        assertEquals(IntStream.rangeClosed(1, kept).boxed().toList(), tail(folder.resolve(name)));
    }

    /** Each use is shorter than the one before, so that old excerpts lie beyond its end. */
    @Test
    void chronicleReadsEachUseOfARecycledQueue() throws IOException {
        Path folder = temp.resolve("first");
        Queues queues = new Queues(new Folder(folder, folder));
        Set<Object> files = new HashSet<>();
        for (int entries : new int[] {20_000, 10_000, 1}) {
            String name = "with-" + entries;
            long end;
            try (Appender appender = queues.prepare(name, 1 << 20, Store.Tuning.FAST_APPEND, true)) {
                files.add(Files.getAttribute(folder.resolve(name).resolve(QueueFile.NAME), "unix:ino"));
                for (int number = entries; number < 2 * entries; number++) {
                    append(appender, number);
                    appender.pretouch();
                }
                end = appender.end();
            }
            queues.recycle(name, end);
            assertEquals(IntStream.range(entries, 2 * entries).boxed().toList(), tail(folder.resolve(name)));
        }
        queues.closeAll();
        assertEquals(1, files.size());
    }

    /** An entry's framing does not count against the room, so the last entry may end beyond it. */
    @ParameterizedTest
    @EnumSource(Store.Tuning.class)
    void touchingAheadLeavesAnEntryThatFillsTheQueueAsItIs(Store.Tuning tuning) throws IOException {
        Path folder = temp.resolve("first");
        Queues queues = new Queues(new Folder(folder, folder));
        try (Appender appender = queues.prepare("full", 1 << 16, tuning, true)) {
            byte[] written = new byte[appender.room()];
            Arrays.fill(written, (byte) 1);
            appender.append(new UnsafeBuffer(written), 0, written.length);
            appender.warmUp();
            appender.pretouch();

            List<byte[]> read = new ArrayList<>();
            EntryScanner.scan(folder.resolve("full").resolve(QueueFile.NAME), false, (bytes, offset, length, end) -> {
                read.add(Arrays.copyOfRange(bytes, offset, offset + length));
                return EntryHandler.Verdict.ACCEPT;
            });
            assertArrayEquals(new byte[][] {written}, read.toArray());
        } finally {
            queues.closeAll();
        }
    }

    private static void append(Appender appender, int number) throws IOException {
        UnsafeBuffer entry = new UnsafeBuffer(new byte[ENTRY_BYTES]);
        entry.putInt(0, number, ByteOrder.LITTLE_ENDIAN);
        appender.append(entry, 0, ENTRY_BYTES);
    }

    /** The numbers that a stock tailer finds. */
    private static List<Integer> tail(Path folder) {
        List<Integer> numbers = new ArrayList<>();
        try (ChronicleQueue queue =
                        ChronicleQueue.singleBuilder(folder).readOnly(true).build();
                ExcerptTailer tailer = queue.createTailer()) {
            while (tailer.readBytes(excerpt -> {
                while (excerpt.readRemaining() >= Integer.BYTES) {
                    if (excerpt.readInt() == (EntryScanner.ENTRY | ENTRY_BYTES)) {
                        numbers.add(excerpt.readInt());
                        excerpt.readSkip(ENTRY_BYTES - Integer.BYTES);
                    }
                }
            })) {}
        }
        return numbers;
    }
}
