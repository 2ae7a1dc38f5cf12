package dev.detent.wal;

import static dev.detent.wal.Rig.assertRefused;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.chronicle.ChronicleStore;
import dev.detent.log.Durability;
import dev.detent.log.JournalException.Kind;
import dev.detent.store.Store;
import dev.detent.store.StoreLockedException;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OneWriterTest {
    private static final List<String> CONTAINER = List.of("unshare", "--pid", "--net", "--mount-proc", "--kill-child");

    @TempDir
    Path temp;

    @Test
    void aWriterThatReadsItsOwnFilesAndMeetsASecondClassLoaderStaysAlone() throws Exception {
        Rig rig = new Rig(temp.resolve("longer than a socket's address ".repeat(4)), Rig.SMALL);
        try (Log log = rig.open()) {
            Throwable refusal = assertThrows(InvocationTargetException.class, () -> lockInAnotherLoader(rig.folder))
                    .getCause();
            assertEquals(
                    StoreLockedException.class.getName(), refusal.getClass().getName());
            rig.contents();

            try (WriterProcess rival = new WriterProcess(rig.folder, Durability.POWER_CUT)) {
                String line = rival.firstLine();
                assertTrue(
                        line.contains(
                                "in use by process " + ProcessHandle.current().pid()),
                        line);
            }
            rig.write(log, 3);
        }
        assertEquals(3, rig.reopenAndCount());
    }

    @Test
    void contendersThatComeAtOnceNeverBothWin() throws Exception {
        AtomicInteger inside = new AtomicInteger();
        Callable<Integer> contender = () -> {
            int wins = 0;
            for (int i = 0; i < 30; i++) {
                Store store = ChronicleStore.at(temp);
                try {
                    store.lock();
                } catch (StoreLockedException e) {
                    continue;
                }
                assertEquals(1, inside.incrementAndGet());
                Files.readAllBytes(temp.resolve("identity"));
                inside.decrementAndGet();
                store.unlock();
                wins++;
            }
            return wins;
        };
        ExecutorService threads = Executors.newFixedThreadPool(3);
        int wins = 0;
        for (Future<Integer> result : threads.invokeAll(List.of(contender, contender, contender))) {
            wins += result.get();
        }
        threads.shutdown();
        assertTrue(wins > 0);
    }

    @Test
    void aWriterThatHasBeenProbedVeryOftenStillCounts() throws IOException {
        Rig rig = new Rig(temp, Rig.SMALL);
        Log log = rig.open();
        for (int i = 0; i < 200; i++) {
            assertRefused(Kind.LOCKED, rig::open);
        }
        log.close();
        assertEquals(0, rig.reopenAndCount());
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 300})
    void aWriterWhoseFolderWasReplacedLeavesTheNewJournalAlone(int laterRecords) throws IOException {
        Rig first = new Rig(temp.resolve("journal"), Rig.SMALL);
        Rig second = new Rig(first.folder, Rig.SMALL);
        second.random.nextLong();
        Log log = first.open();
        first.write(log, 3);
        Rig setAside = new Rig(Files.move(first.folder, temp.resolve("set aside")), Rig.SMALL);
        second.writeAndClose(20);
        Map<Path, String> before = second.contents();

        first.write(log, laterRecords);
        log.close();

        assertEquals(before, second.contents());
        assertEquals(20, second.reopenAndCount());
        assertTrue(setAside.reopenAndCount() >= log.flushedSequence());
    }

    @Test
    void aWriterWhoseFolderIsGoneSaysSoAndDoesNotBlameTheDisk() throws IOException {
        Rig rig = new Rig(temp.resolve("journal"), Rig.SMALL);
        try (Log log = rig.open()) {
            Shell.run(temp, "rm -r journal");
            rig.write(log, 100);
            assertEquals(Journal.Status.FAILED, log.status(), log::trouble);
            assertTrue(log.trouble().contains("deleted"), log::trouble);
        }
        assertFalse(Files.exists(rig.folder));
    }

    @Test
    void aWriterKeepsItsFolderWhenADeploymentTurnsALinkElsewhere() throws IOException {
        Shell.run(temp, "mkdir blue green; ln -s blue current");
        Rig rig = new Rig(temp.resolve("current/journal"), Rig.SMALL);
        try (Log log = rig.open()) {
            rig.write(log, 3);
            Shell.run(temp, "cp -a blue/journal green; ln -sfn green current");
            rig.write(log, 300);
        }

        assertRefused(Kind.MOVED, rig::open, "adopt");
        assertEquals(303, new Rig(temp.resolve("blue/journal"), Rig.SMALL).reopenAndCount());
    }

    @Test
    @Tag("system")
    void aContainersRootThatCannotGiveFilesAwayWritesInAnothersFolder() throws IOException {
        Shell.run(temp, "mkdir -m 777 journal; chown 4711 journal");
        List<String> unprivileged = List.of("setpriv", "--bounding-set=-chown", "--inh-caps=-chown");
        try (WriterProcess writer =
                new WriterProcess(unprivileged, WriterProcess.class, temp.resolve("journal"), Durability.POWER_CUT)) {
            assertEquals("7", writer.firstLine());
        }
    }

    @Test
    @Tag("system")
    void containersThatShareTheFolderKeepEachOtherOutUntilOneIsKilled() throws IOException {
        Rig rig = new Rig(temp.resolve("journal"), Rig.SMALL);
        Log log = rig.open();
        rig.contents();
        try (WriterProcess rival =
                new WriterProcess(CONTAINER, WriterProcess.class, rig.folder, Durability.POWER_CUT)) {
            assertTrue(rival.firstLine().contains("in use"));
        }
        log.close();

        try (WriterProcess writer =
                new WriterProcess(CONTAINER, WriterProcess.class, rig.folder, Durability.POWER_CUT)) {
            writer.awaitFlushed(100);
            assertRefused(Kind.LOCKED, rig::open);
            writer.killWithin();
            assertTrue(rig.reopenAndCount() >= 100);
        }
    }

    private static void lockInAnotherLoader(Path folder) throws Exception {
        List<URL> classPath = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(Pattern.quote(File.pathSeparator), -1)) {
            classPath.add(Path.of(entry).toUri().toURL());
        }
        try (URLClassLoader loader = new URLClassLoader(classPath.toArray(URL[]::new), null)) {
            Class<?> type = loader.loadClass(ChronicleStore.class.getName());
            type.getMethod("lock").invoke(type.getMethod("at", Path.class).invoke(null, folder));
        }
    }
}
