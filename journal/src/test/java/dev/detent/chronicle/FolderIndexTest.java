package dev.detent.chronicle;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.store.Index;
import dev.detent.store.IndexContract;
import dev.detent.store.Store;
import dev.detent.wal.Indexes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FolderIndexTest extends IndexContract {
    @TempDir
    Path folder;

    @Override
    protected Store newStore() {
        return ChronicleStore.at(folder);
    }

    @Test
    void hasFewFilesHoweverManyInstalments() throws IOException {
        for (int i = 0; i < 64; i++) {
            add(20);
            tidy();
            assertTrue(store.list().size() <= 9, store.list().toString());
        }
        assertHoldsTheModel(index);
    }

    @Test
    void takesInstalmentsAndAnswersDuringALongMerge() throws IOException {
        for (int i = 0; i < 4; i++) {
            add(4000);
        }
        assertTrue(index.tidy());
        for (int i = 0; i < 4; i++) {
            add(10);
        }
        assertTrue(index.tidy());
        assertEquals(5, store.list().size(), "the short merge has overtaken the long one");
        assertHoldsTheModel(index);
        tidy();
        assertEquals(List.of("index-000000000001-000000000004", "index-000000000005-000000000008"), store.list());
        assertHoldsTheModel(index);
    }

    @Test
    void aMergeThatWouldFillTheDiskIsPutOffAndSmallerOnesGoOn() throws IOException {
        for (int i = 0; i < 4; i++) {
            add(500);
        }
        List<String> large = store.list();
        AtomicLong freeBytes = new AtomicLong(Files.size(folder.resolve(large.get(0))));
        index.close();
        index = new FolderIndex(new Folder(folder, folder), ChronicleStore.Change::run, freeBytes::get);
        for (int i = 0; i < 4; i++) {
            add(10);
            tidy();
        }
        assertEquals(large, store.list().subList(0, Math.min(4, store.list().size())));
        assertEquals(5, store.list().size());

        freeBytes.set(Long.MAX_VALUE);
        tidy();
        assertEquals(1, store.list().size());
        assertHoldsTheModel(index);
    }

    @Test
    void filesThatAMergeLeftBehindAreIgnoredAndThenDeleted() throws IOException {
        Map<String, byte[]> merged = new HashMap<>();
        for (int i = 0; i < 4; i++) {
            add(50);
        }
        for (String name : store.list()) {
            merged.put(name, Files.readAllBytes(folder.resolve(name)));
        }
        tidy();
        for (String name : merged.keySet()) {
            Files.write(folder.resolve(name), merged.get(name));
        }
        index.close();
        index = store.openIndex();
        assertHoldsTheModel(index);
        add(1);
        assertEquals(2, store.list().size());
    }

    @Test
    void aMissingFileEndsTheCountOfInstalments() throws IOException {
        for (int i = 0; i < 3; i++) {
            add(5);
        }
        Files.delete(folder.resolve(store.list().get(1)));
        assertEquals(
                "[index at offset 0: instalment 2 of 3 is missing or unreadable]",
                Indexes.verify(store, 3).toString());
    }

    @Test
    void noChangedByteMakesAnIdAbsentOrAValueWrong() throws IOException {
        add(6);
        Path file = folder.resolve(store.list().get(0));
        byte[] sound = Files.readAllBytes(file);
        for (int at = 0; at < sound.length; at++) {
            byte[] damaged = sound.clone();
            damaged[at] ^= (byte) (1 << at % 8);
            Files.write(file, damaged);
            assertFalse(Indexes.verify(store, 1).isEmpty(), "byte " + at);
            try (Index reader = store.openIndex()) {
                Index.Id id = model.firstKey();
                if (reader.instalments() == 1) {
                    assertArrayEquals(
                            model.get(id), reader.find(List.of(id)).get(0).value());
                }
            } catch (IOException noticed) {
                assertTrue(noticed.getMessage().contains("checksum"), noticed.getMessage());
            }
        }
    }

    private void tidy() throws IOException {
        boolean more;
        do {
            more = index.tidy();
        } while (more);
    }
}
