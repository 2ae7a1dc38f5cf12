package dev.detent.wal;

import static dev.detent.wal.Rig.assertRefused;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.management.ThreadMXBean;
import dev.detent.chronicle.ChronicleStore;
import dev.detent.log.Durability;
import dev.detent.log.JournalException.Kind;
import dev.detent.log.JournalOptions;
import dev.detent.log.OpenMode;
import dev.detent.wal.Journal.Status;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a journal does to the process and the machine around it. */
class FootprintTest {
    @TempDir
    Path temp;

    private Rig rig;

    @BeforeEach
    void setUp() {
        rig = new Rig(temp.resolve("journal"), Rig.SMALL);
    }

    @ParameterizedTest
    @EnumSource
    void anotherProcessWritesQuietlyAloneAndLosesNothingWhenKilled(Durability durability) throws IOException {
        Path elsewhere = Files.createDirectory(temp.resolve("elsewhere"));
        long flushed;
        try (WriterProcess writer = new WriterProcess(
                rig.folder, durability, "-Djava.io.tmpdir=" + elsewhere, "-Duser.home=" + elsewhere)) {
            FileTime untouched = Files.getLastModifiedTime(elsewhere);
            writer.awaitFlushed(3000);
            assertRefused(Kind.LOCKED, rig::open, "process " + writer.pid());
            Files.delete(rig.file("pid"));
            assertRefused(Kind.LOCKED, rig::open, "another process");
            assertEquals(untouched, Files.getLastModifiedTime(elsewhere), "a file was made outside the journal");
            flushed = Math.max(3000, writer.kill());
        }
        assertTrue(rig.reader().verify().isIntact());
        long epoch = rig.reader().epoch();
        assumeTrue(durability == Durability.POWER_CUT
                || !ChronicleStore.at(rig.folder).cacheId().isEmpty());
        try (Log log = rig.open(ChronicleStore.at(rig.folder), OpenMode.OPEN)) {
            assertTrue(rig.recovered.count >= flushed);
            assertEquals(epoch, log.epoch());
        }
    }

    @Test
    void everythingIsPrivateToItsOwner() throws IOException {
        try (Log log = rig.open()) {
            rig.write(log, 100);
            try (Stream<Path> paths = Files.walk(rig.folder)) {
                for (Path path : paths.toList()) {
                    String permissions = PosixFilePermissions.toString(Files.getPosixFilePermissions(path));
                    assertEquals("------", permissions.substring(3), path.toString());
                }
            }
        }
    }

    @Test
    void aHundredOpensLeaveNoThreadsDescriptorsOrMappings() throws IOException {
        assumeTrue(Files.exists(Path.of("/proc/self/maps")), "needs Linux's /proc");
        for (int i = 0; i < 100; i++) {
            try (Log log = rig.open()) {
                log.startThreads();
                rig.append(log, i % 10 == 0 ? 100 : 1);
                assertFalse(heldInFolder().isEmpty());
            }
        }
        assertEquals(List.of(), heldInFolder());
        assertEquals(
                List.of(),
                Thread.getAllStackTraces().keySet().stream()
                        .map(Thread::getName)
                        .filter(name -> name.matches("(?i).*(detent|chronicle|background|disk|queue).*"))
                        .toList());
    }

    @ParameterizedTest
    @EnumSource
    void writingAllocatesNothingEvenAcrossRolls(Durability durability) {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        rig.options = JournalOptions.defaults().withSegmentBytes(1 << 20).withDurability(durability);
        try (Log log = rig.open(ChronicleStore.at(rig.folder), OpenMode.CREATE)) {
            // The JVM itself allocates now and then as it compiles, so one clean stretch of two rolls is the proof.
            long allocated = -1;
            for (int stretch = 0; stretch < 10 && allocated != 0; stretch++) {
                allocated = 0;
                for (int round = 0; round < 4; round++) {
                    long before = threads.getCurrentThreadAllocatedBytes();
                    for (int i = 0; i < 5000; i++) {
                        rig.append(log, 1);
                        rig.maintain(log);
                        log.requestFlush();
                        assertSame(Status.READY, log.status());
                    }
                    allocated += threads.getCurrentThreadAllocatedBytes() - before;
                    Rig.settle(log);
                }
            }
            assertEquals(0, allocated);
        }
    }

    private List<String> heldInFolder() throws IOException {
        List<String> held = new ArrayList<>(Files.readAllLines(Path.of("/proc/self/maps")));
        try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
            for (Path descriptor : descriptors.toList()) {
                held.add(descriptor.toFile().getCanonicalPath());
            }
        }
        String folder = rig.folder.toRealPath().toString();
        return held.stream().filter(line -> line.contains(folder)).toList();
    }
}
