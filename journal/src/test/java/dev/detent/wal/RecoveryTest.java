package dev.detent.wal;

import static dev.detent.wal.Rig.assertRefused;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.log.Durability;
import dev.detent.log.Findings;
import dev.detent.log.JournalException;
import dev.detent.log.JournalException.Kind;
import dev.detent.log.JournalOptions;
import dev.detent.log.OpenMode;
import dev.detent.log.Side;
import dev.detent.store.Draft;
import java.io.IOException;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.zip.CRC32C;
import org.agrona.DirectBuffer;
import org.agrona.IoUtil;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One test or more for each row of the table in {@link Recovery}. */
class RecoveryTest {
    @TempDir
    Path temp;

    private Rig rig;

    @BeforeEach
    void setUp() {
        rig = new Rig(temp.resolve("journal"), Rig.SMALL);
    }

    @ParameterizedTest
    @ValueSource(strings = {"notes.txt", "manifest", "mark", "pid"})
    void row1_aFolderOfOtherFilesIsRefusedAndLeftAlone(String name) throws IOException {
        Files.writeString(Files.createDirectory(rig.folder).resolve(name), "something else");
        assertRefused(Kind.NOT_A_JOURNAL, rig::open, name, "empty folder");
        assertEquals(List.of(rig.folder.resolve(name)), Rig.files(rig.folder));
    }

    @Test
    void row1_aFileIsNoJournal() throws IOException {
        Files.writeString(rig.folder, "text");
        assertRefused(Kind.NOT_A_JOURNAL, rig::open, "not a folder");
    }

    @Test
    void row2_aMissingJournalIsNotMadeUnasked() {
        assertRefused(Kind.MISSING, () -> rig.open(OpenMode.OPEN), rig.folder.toString());
        assertRefused(Kind.MISSING, rig::reader);
        assertFalse(Files.exists(rig.folder));
    }

    @Test
    void row3_aJournalIsCreatedBesideTheRuntimesOwnFiles() throws IOException {
        Files.createDirectories(rig.folder.resolve("mailbox"));
        Files.writeString(rig.folder.resolve("counters"), "kept");
        try (Log log = rig.open(OpenMode.CREATE)) {
            assertTrue(log.created());
            assertNotEquals(0, log.epoch());
        }
        try (Log log = rig.open()) {
            assertFalse(log.created());
        }
        assertEquals("kept", Files.readString(rig.folder.resolve("counters")));
        assertTrue(Files.isDirectory(rig.folder.resolve("mailbox")));
    }

    @Test
    void row3_aCreationThatWasCutShortStartsOver() {
        AtomicInteger published = new AtomicInteger();
        rig.faults.hook = call -> {
            if (call.equals("Draft.publish") && published.incrementAndGet() == 2) {
                throw new IOException("killed before the manifest");
            }
        };
        assertRefused(Kind.IO, rig::open);
        assertRefused(Kind.MISSING, () -> rig.open(OpenMode.OPEN));
        try (Log log = rig.open(OpenMode.CREATE)) {
            assertTrue(log.created());
        }
    }

    @Test
    void row4_createNeverReplacesAJournal() {
        rig.writeAndClose(3);
        assertRefused(Kind.EXISTS, () -> rig.open(OpenMode.CREATE));
        assertEquals(3, rig.reopenAndCount());
    }

    @Test
    void row5_aSecondWriterIsRefusedAndHarmsNothing() {
        try (Log log = rig.open()) {
            assertRefused(
                    Kind.LOCKED, rig::open, "process " + ProcessHandle.current().pid());
            rig.write(log, 3);
        }
        assertEquals(3, rig.reopenAndCount());
    }

    @Test
    void row6_aJournalWithoutItsManifestIsNeverTakenForNew() throws IOException {
        rig.writeAndClose(3);
        Files.delete(rig.file("manifest"));
        assertRefused(Kind.DAMAGED, rig::open, "manifest", "repair");
    }

    @Test
    void row7_aNewerFormatIsRefused() throws IOException {
        rig.writeAndClose(3);
        UnsafeBuffer future = new UnsafeBuffer(new byte[12]);
        future.putInt(4, Manifest.VERSION + 1, ByteOrder.LITTLE_ENDIAN);
        future.putInt(0, Batch.checksum(new CRC32C(), future.byteArray(), 0, 12), ByteOrder.LITTLE_ENDIAN);
        try (Draft draft = rig.store().draft("manifest")) {
            draft.append(future, 0, 12);
            draft.publish();
        }
        assertRefused(Kind.NEWER_FORMAT, rig::open, "format 3", "newer Detent");
        assertRefused(Kind.NEWER_FORMAT, rig::reader);
    }

    @Test
    void row8_theOtherSidesJournalIsRefused() {
        rig.writeAndClose(3);
        rig.side = Side.DEVICE;
        assertRefused(Kind.WRONG_SIDE, rig::open, "a host's journal");
    }

    @Test
    void row9_aCopyIsRefusedEvenInTheOriginalsPlace() throws IOException {
        rig.writeAndClose(3);
        Rig copy = new Rig(temp.resolve("copy"), Rig.SMALL);
        Rig.copy(rig.folder, copy.folder);
        assertRefused(Kind.MOVED, copy::open, rig.folder.toRealPath().toString(), "adopt");

        IoUtil.delete(rig.folder.toFile(), false);
        Rig.copy(copy.folder, rig.folder);
        assertRefused(Kind.MOVED, rig::open);
    }

    @Test
    void row9_aSymbolicLinkIsNoMove() throws IOException {
        rig.writeAndClose(3);
        assertEquals(
                3, new Rig(Files.createSymbolicLink(temp.resolve("link"), rig.folder), Rig.SMALL).reopenAndCount());
    }

    @Test
    void row10_aLostMarkIsDamage() throws IOException {
        rig.writeAndClose(3);
        Files.write(rig.file("mark"), new byte[8]);
        assertRefused(Kind.DAMAGED, rig::open, "mark");
        Files.delete(rig.file("mark"));
        assertRefused(Kind.DAMAGED, rig::open, "mark");
    }

    @Test
    void row11_aDamagedOrMissingCheckpointIsNamed() throws IOException {
        rig.checkpointBallast = 3;
        rig.kill(rig.open());
        rig.writeAndClose(3);
        String newest = rig.last("checkpoint");
        rig.damage(newest, 2);
        assertRefused(Kind.DAMAGED, rig::open, newest, "part 2");
        rig.store().delete(newest);
        assertRefused(Kind.DAMAGED, rig::open, "every checkpoint is missing");
    }

    @ParameterizedTest
    @ValueSource(strings = {"second boot", ""})
    void row12_aProcessCrashJournalThatLostItsCacheGetsANewEpoch(String cacheId) throws IOException {
        rig.options = Rig.SMALL.withDurability(Durability.PROCESS_CRASH);
        rig.faults.cacheId = cacheId.isEmpty() ? "" : "first boot";
        Log log = rig.open();
        rig.append(log, 5);
        rig.kill(log);
        rig.damage(rig.last("segment"), 3);
        rig.faults.cacheId = cacheId;

        long epoch;
        try (Log reopened = rig.open()) {
            epoch = reopened.epoch();
            assertNotEquals(log.epoch(), epoch);
            assertEquals(3, rig.recovered.count);
        }
        rig.faults.cacheId = "third boot";
        try (Log afterCleanStop = rig.open()) {
            assertEquals(epoch, afterCleanStop.epoch());
        }
    }

    @Test
    void row12_aLostCacheExcusesNothingFromBeforeThatOpen() throws IOException {
        rig.options = JournalOptions.defaults().withDurability(Durability.PROCESS_CRASH);
        rig.writeAndClose(5);
        rig.kill(rig.open());
        rig.damage(rig.last("segment"), -1);
        rig.faults.cacheId = "second boot";
        assertRefused(Kind.DAMAGED, rig::open, "batch 5");
    }

    @ParameterizedTest
    @EnumSource
    void row13_damageToTheLastFlushedBatchIsNoTornTail(Durability durability) throws IOException {
        rig.options = Rig.SMALL.withDurability(durability);
        Log log = rig.open();
        rig.write(log, 3);
        rig.kill(log);
        String segment = rig.names("segment").get(0);
        long goodEnd = rig.ends(segment).get(1);
        rig.damage(segment, -1);

        Map<Path, String> before = rig.contents();
        assertRefused(Kind.DAMAGED, rig::open, segment + " at offset " + goodEnd, "batch 3", "repair");
        assertEquals(before, rig.contents());
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 3})
    void row13_aDeletedSegmentIsAGap(int which) throws IOException {
        try (Log log = rig.open()) {
            rig.append(log, 120);
        }
        assertEquals(4, rig.names("segment").size());
        rig.store().delete(rig.names("segment").get(which));
        assertRefused(Kind.DAMAGED, rig::open, "missing");
    }

    @Test
    void row13_aSegmentOfAnotherJournalIsNoSubstitute() throws IOException {
        rig.writeAndClose(3);
        Rig other = new Rig(temp.resolve("other"), Rig.SMALL);
        other.random.nextLong();
        other.writeAndClose(3);
        Files.write(rig.file(rig.last("segment")), Files.readAllBytes(other.file(other.last("segment"))));
        assertRefused(Kind.DAMAGED, rig::open, "batches 1 to 3");
    }

    @Test
    void row14_aRecordThatTheLedgerRefusesIsNamed() throws IOException {
        rig.writeAndClose(3);
        Ledger refusing = new Story() {
            @Override
            public void onRecord(DirectBuffer buffer, int offset, int length) {
                throw new IllegalStateException("record type 99 is unknown");
            }
        };

        Map<Path, String> before = rig.contents();
        assertRefused(
                Kind.DAMAGED,
                () -> Log.open(rig.store(), rig.side, OpenMode.OPEN, rig.options, refusing, () -> 0, () -> 1),
                "record type 99",
                "repair");
        assertEquals(before, rig.contents());
    }

    @Test
    void row15_aTornTailIsDroppedAndNeverComesBack() throws IOException {
        Log log = rig.open();
        rig.write(log, 10);
        rig.append(log, 100);
        rig.kill(log);
        rig.damage(rig.names("segment").get(0), 12);
        rig.faults.cacheId = "second boot";

        try (Log reopened = rig.open()) {
            assertEquals(12, rig.recovered.count);
            assertEquals(log.epoch(), reopened.epoch());
            rig.write(reopened, 1);
        }
        assertEquals(new Findings(0, 13, 13, 13, List.of()), rig.reader().verify());
    }

    @Test
    void row15_aKilledProcessKeepsItsEpochAndAllThatItWrote() {
        rig.options = Rig.SMALL.withDurability(Durability.PROCESS_CRASH);
        Log log = rig.open();
        rig.append(log, 5);
        rig.kill(log);
        try (Log reopened = rig.open()) {
            assertEquals(5, rig.recovered.count);
            assertEquals(log.epoch(), reopened.epoch());
        }
    }

    @Test
    void row15_whatWasReplayedOutlivesPagesThatAFailedFlushLeftInTheCacheAlone() throws IOException {
        rig.options = JournalOptions.defaults();
        Log log = rig.open();
        rig.append(log, 5);
        rig.faults.fail("Appender.force", new IOException("Input/output error"));
        log.close();
        rig.faults.heal();
        String segment = rig.names("segment").get(0);

        rig.kill(rig.open());
        assertEquals(5, rig.recovered.count);
        rig.damage(segment, 2);
        assertEquals(5, rig.reopenAndCount());
    }

    @Test
    void row16_shortLivedProcessesDoNotLetReplayGrow() {
        for (int i = 0; i < 6; i++) {
            try (Log log = rig.open()) {
                assertEquals(30L * i, rig.recovered.count);
                assertTrue(rig.recovered.replayed <= 30);
                rig.append(log, 30);
            }
        }
    }

    @Test
    void row17_oneCommandAnOpenLeavesOneSmallSegment() throws IOException {
        rig.options = JournalOptions.defaults();
        for (int i = 0; i < 10; i++) {
            rig.writeAndClose(i % 2);
        }
        assertEquals(1, rig.names("segment").size());
        assertTrue(Files.size(rig.file(rig.last("segment"))) < 8192);
        assertEquals(new Findings(0, 5, 5, 5, List.of()), rig.reader().verify());
    }

    @ParameterizedTest
    @ValueSource(strings = {"Store.list", "Store.read", "Store.prepare", "Draft.publish"})
    void anInterruptedOpenSaysSoAndHarmsNothing(String interruptedAt) {
        rig.writeAndClose(3);
        rig.faults.hook = call -> {
            if (call.equals(interruptedAt)) {
                Thread.currentThread().interrupt();
            }
        };
        JournalException refusal = assertThrows(JournalException.class, rig::open);
        assertTrue(Thread.interrupted());
        assertTrue(refusal.getMessage().contains("thread was interrupted"), refusal.getMessage());

        rig.faults.heal();
        assertEquals(3, rig.reopenAndCount());
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anOpenCanBeCutShortAtEveryChange(boolean wasClosed) {
        rig.options = JournalOptions.defaults();
        boolean opened = false;
        for (int survived = 0; !opened; survived++) {
            Log log = rig.open();
            rig.write(log, 1);
            long written = rig.next;
            if (wasClosed) {
                log.close();
            } else {
                rig.kill(log);
            }

            AtomicInteger changesLeft = new AtomicInteger(survived);
            rig.faults.hook = call -> {
                if (call.matches("Appender.force|.*\\.(prepare|seal|publish|delete|openMark)")
                        && changesLeft.decrementAndGet() < 0) {
                    throw new IOException("killed");
                }
            };
            try {
                rig.kill(rig.open());
                opened = true;
            } catch (JournalException e) {
                assertEquals(Kind.IO, e.kind());
                rig.faults.heal();
            }
            assertEquals(
                    new Findings(0, written, written, written, List.of()),
                    rig.reader().verify());
            assertEquals(written, rig.reopenAndCount());
        }
    }
}
