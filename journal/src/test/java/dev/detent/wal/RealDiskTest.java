package dev.detent.wal;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.chronicle.ChronicleStore;
import dev.detent.log.Durability;
import dev.detent.log.JournalOptions;
import dev.detent.log.OpenMode;
import dev.detent.wal.Journal.Status;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("system")
class RealDiskTest {
    @TempDir
    Path temp;

    @ParameterizedTest
    @ValueSource(strings = {"ext4", "xfs"})
    void flushedRecordsOutlivePowerCuts(String filesystem) throws IOException {
        SplittableRandom random = new SplittableRandom(1);
        try (LoopDisk disk = new LoopDisk(temp, 64, filesystem)) {
            Rig rig = new Rig(disk.root.resolve("journal"), Rig.SMALL);
            rig.writeAndClose(0);
            long epoch = rig.reader().epoch();
            for (int cut = 0; cut < 6; cut++) {
                long flushed = rig.next + random.nextInt(1, 3000);
                try (WriterProcess writer = new WriterProcess(rig.folder, Durability.POWER_CUT)) {
                    writer.awaitFlushed(flushed);
                    disk.cutPower();
                    flushed = Math.max(flushed, writer.kill());
                }
                disk.remount();
                assertEquals(List.of(), rig.reader().verify().damage());
                assertTrue(rig.reopenAndCount() >= flushed, rig.recovered.count + " of " + flushed);
                assertEquals(epoch, rig.reader().epoch());
            }
        }
    }

    @Test
    void whatAnOpenReplayedOutlivesAPowerCut() throws IOException {
        try (LoopDisk disk = new LoopDisk(temp, 64)) {
            Rig rig = new Rig(disk.root.resolve("journal"), JournalOptions.defaults());
            Log log = rig.open();
            rig.append(log, 500);
            rig.kill(log);

            Log reopened = rig.open();
            assertEquals(500, rig.recovered.count);
            rig.append(reopened, 500);
            disk.cutPower();
            rig.kill(reopened);
            disk.remount();
            assertEquals(500, rig.reopenAndCount(), "the cut loses what was not flushed, and only that");
        }
    }

    @Test
    void aProcessCrashJournalNoticesACacheLostWithoutAReboot() throws IOException {
        try (LoopDisk disk = new LoopDisk(temp, 64)) {
            Rig rig = new Rig(
                    disk.root.resolve("journal"), JournalOptions.defaults().withDurability(Durability.PROCESS_CRASH));
            Log closed = rig.open(ChronicleStore.at(rig.folder), OpenMode.CREATE);
            rig.append(closed, 100);
            closed.close();
            disk.cutPower();
            disk.remount();

            Log log = rig.open(ChronicleStore.at(rig.folder), OpenMode.OPEN);
            assertEquals(closed.epoch(), log.epoch());
            rig.append(log, 100);
            disk.cutPower();
            log.close();
            disk.remount();
            try (Log reopened = rig.open(ChronicleStore.at(rig.folder), OpenMode.OPEN)) {
                assertEquals(100, rig.recovered.count);
                assertNotEquals(log.epoch(), reopened.epoch());
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void aFullDiskStopsAdmissionKeepsOutcomesAndPasses(Durability durability) throws IOException {
        try (LoopDisk disk = new LoopDisk(temp, 48)) {
            Rig rig = new Rig(
                    disk.root.resolve("journal"), JournalOptions.defaults().withDurability(durability));
            Path ballast = Files.write(disk.root.resolve("ballast"), new byte[12 << 20]);
            try (Log log = rig.open(ChronicleStore.at(rig.folder), OpenMode.CREATE)) {
                fill(rig, log);
                // Somebody else takes the last byte.
                assertThrows(IOException.class, () -> Files.write(disk.root.resolve("more"), new byte[16 << 20]));
                writeFlushed(rig, log, 10_000);
                assertEquals(Status.FULL, log.status());

                Files.delete(ballast);
                Rig.settle(log);
                assertEquals(Status.READY, log.status());
                fill(rig, log);
            }
            assertEquals(rig.next, rig.reopenAndCount(), "a journal that filled its disk opens again");
        }
    }

    /** On these, writing over a file's own bytes needs room. */
    @ParameterizedTest
    @CsvSource({"btrfs, POWER_CUT", "btrfs, PROCESS_CRASH", "xfs, POWER_CUT", "xfs, PROCESS_CRASH"})
    void aFullCopyOnWriteDiskFlushesOnlyWhatItHoldsAndPasses(String filesystem, Durability durability)
            throws IOException {
        try (LoopDisk disk = new LoopDisk(temp, 48, filesystem)) {
            Rig rig = new Rig(
                    disk.root.resolve("journal"), JournalOptions.defaults().withDurability(durability));
            try (Log log = rig.open(ChronicleStore.at(rig.folder), OpenMode.CREATE)) {
                writeFlushed(rig, log, 1000);
                disk.reflink(rig.folder);
                Path ballast = disk.fill();
                while (log.status() == Status.READY) {
                    rig.write(log, 100);
                }
                rig.write(log, 100);
                assertEquals(Status.FULL, log.status(), log::trouble);
                assertTrue(rig.reader().verify().lastSequence() >= log.flushedSequence());

                Files.delete(ballast);
                while (log.status() == Status.FULL) {
                    Shell.run(disk.root, "sync -f .");
                    Rig.settle(log);
                }
                writeFlushed(rig, log, 1000);
            }
            assertEquals(rig.next, rig.reopenAndCount());
        }
    }

    @Test
    void aJournalThatFilledItsDiskOpensAfterACrash() throws IOException {
        try (LoopDisk disk = new LoopDisk(temp, 64)) {
            Rig rig = new Rig(disk.root.resolve("journal"), JournalOptions.defaults());
            rig.checkpointBallast = 150;
            Log log = rig.open();
            while (log.flushedSequence() == log.sequence()) {
                rig.append(log, 1000);
                rig.maintain(log);
                log.requestFlush();
                Rig.settle(log);
            }
            assertEquals(Status.FULL, log.status(), log::trouble);
            rig.kill(log);
            assertEquals(log.flushedSequence(), rig.reopenAndCount());
        }
    }

    @Test
    void retentionKeepsAJournalGoingOnADiskSmallerThanItsSegments() throws IOException {
        try (LoopDisk disk = new LoopDisk(temp, 32)) {
            Rig rig = new Rig(
                    disk.root.resolve("journal"), JournalOptions.defaults().withRetention(0, Duration.ZERO));
            try (Log log = rig.open(ChronicleStore.at(rig.folder), OpenMode.CREATE)) {
                for (int round = 0; round < 600; round++) {
                    assertEquals(Status.READY, log.status(), "round " + round);
                    writeFlushed(rig, log, 1000);
                }
            }
            assertEquals(600_000, rig.reopenAndCount());
        }
    }

    private static void fill(Rig rig, Log log) {
        while (log.status() == Status.READY) {
            writeFlushed(rig, log, 1000);
        }
        assertEquals(Status.FULL, log.status(), log::trouble);
    }

    private static void writeFlushed(Rig rig, Log log, int records) {
        rig.append(log, records);
        rig.maintain(log);
        log.requestFlush();
        Rig.settle(log);
        assertEquals(log.sequence(), log.flushedSequence(), log::trouble);
    }
}
