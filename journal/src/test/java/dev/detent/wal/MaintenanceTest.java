package dev.detent.wal;

import static dev.detent.wal.Rig.assertRefused;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.chronicle.ChronicleStore;
import dev.detent.log.Durability;
import dev.detent.log.Findings;
import dev.detent.log.JournalException;
import dev.detent.log.JournalException.Kind;
import dev.detent.log.JournalOptions;
import dev.detent.log.Side;
import dev.detent.store.Draft;
import dev.detent.store.Store;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.zip.CRC32C;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MaintenanceTest {
    @TempDir
    Path temp;

    private Rig rig;

    @BeforeEach
    void setUp() {
        rig = new Rig(temp.resolve("journal"), Rig.SMALL);
    }

    @Test
    void repairSalvagesWhatFollowsTheDamageUnderANewEpoch() throws IOException {
        rig.side = Side.DEVICE;
        rig.writeAndClose(10);
        rig.damage(rig.last("segment"), 4);
        Map<Path, String> before = rig.contents();
        Rig repaired = new Rig(temp.resolve("repaired"), Rig.SMALL);

        Story story = new Story();
        Findings findings = Maintenance.repair(rig.store(), repaired.store(), story, rig.reader()::epoch);

        assertEquals(1, findings.damage().size());
        assertTrue(repaired.reader().verify().isIntact());
        assertEquals(List.of(0L, 1L, 2L, 3L, 5L, 6L, 7L, 8L, 9L), story.numbers);
        assertEquals(Side.DEVICE, repaired.reader().side());
        assertNotEquals(rig.reader().epoch(), repaired.reader().epoch());
        assertEquals(before, rig.contents());
    }

    @Test
    void aRepairedJournalCanBeWritten() throws IOException {
        rig.writeAndClose(150);
        rig.damage(rig.last("segment"), -1);
        Rig repaired = new Rig(temp.resolve("repaired"), JournalOptions.defaults());
        Maintenance.repair(rig.store(), repaired.store(), new Story(), rig.random::nextLong);
        repaired.writeAndClose(5);
        assertEquals(154, repaired.reopenAndCount());
    }

    @Test
    void aRepairThatWasCutShortIsNeverTakenForANewJournal() {
        rig.writeAndClose(3);
        Rig repaired = new Rig(temp.resolve("repaired"), Rig.SMALL);
        repaired.faults.fail("Draft.publish", new IOException("killed"));
        assertRefused(Kind.IO, () -> Maintenance.repair(rig.store(), repaired.store(), new Story(), () -> 1));

        repaired.faults.heal();
        assertRefused(Kind.DAMAGED, repaired::open);
    }

    @Test
    void repairRefusesALiveSourceAndATargetThatIsInUse() {
        Store target = ChronicleStore.at(temp.resolve("repaired"));
        Log log = rig.open();
        assertRefused(Kind.LOCKED, () -> Maintenance.repair(rig.store(), target, new Story(), () -> 1));
        log.close();
        assertRefused(Kind.EXISTS, () -> Maintenance.repair(rig.store(), rig.store(), new Story(), () -> 1));
    }

    @Test
    void aRenamedJournalKeepsItsEpoch() throws IOException {
        rig.writeAndClose(3);
        long epoch = rig.reader().epoch();
        assertFalse(Maintenance.adopt(rig.store(), () -> 1));
        Rig moved = new Rig(Files.move(rig.folder, temp.resolve("moved")), Rig.SMALL);
        assertEquals(3, moved.reopenAndCount());

        assertFalse(Maintenance.adopt(moved.store(), () -> 1));
        assertEquals(3, moved.reopenAndCount());
        assertEquals(epoch, moved.reader().epoch());
    }

    @Test
    void aCopyGetsANewEpochBecauseTheOriginalMayHaveGoneOn() throws IOException {
        rig.writeAndClose(3);
        Rig copy = new Rig(temp.resolve("copy"), Rig.SMALL);
        Rig.copy(rig.folder, copy.folder);

        assertTrue(Maintenance.adopt(copy.store(), rig.reader()::epoch));
        assertEquals(3, copy.reopenAndCount());
        assertNotEquals(rig.reader().epoch(), copy.reader().epoch());
    }

    @Test
    void anIncompleteCopyIsNotAdopted() throws IOException {
        rig.writeAndClose(3);
        Rig copy = new Rig(temp.resolve("copy"), Rig.SMALL);
        Rig.copy(rig.folder, copy.folder);
        copy.store().delete(copy.last("segment"));
        assertRefused(Kind.DAMAGED, () -> Maintenance.adopt(copy.store(), () -> 1), "repair");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aMovedJournalKeepsItsEpochAndHistoryAndCanMoveBack(boolean wasClosed) {
        rig.options = Rig.SMALL.withDurability(Durability.PROCESS_CRASH);
        Log log = rig.open();
        rig.write(log, 150);
        Rig moved = new Rig(temp.resolve("moved"), Rig.SMALL);
        moved.faults.cacheId = "another disk";
        assertRefused(Kind.LOCKED, () -> Maintenance.move(rig.store(), moved.store()));
        if (wasClosed) {
            log.close();
        } else {
            rig.kill(log);
        }

        Maintenance.move(rig.store(), moved.store());
        assertRefused(Kind.MOVED, rig::open, "moved to " + moved.folder);
        assertRefused(Kind.MOVED, () -> Maintenance.adopt(rig.store(), () -> 1));
        moved.writeAndClose(1);
        Maintenance.move(moved.store(), rig.store());

        assertEquals(151, rig.reopenAndCount());
        assertEquals(log.epoch(), rig.reader().epoch());
        assertEquals(new Findings(0, 151, 151, 151, List.of()), rig.reader().verify());
    }

    @Test
    void aMoveThatIsCutShortNeverLeavesTwoJournalsOrNone() {
        boolean finished = false;
        for (int survived = 0; !finished; survived++) {
            Rig from = new Rig(temp.resolve("from-" + survived), Rig.SMALL);
            Rig to = new Rig(temp.resolve("to-" + survived), Rig.SMALL);
            from.writeAndClose(3);
            AtomicInteger changesLeft = new AtomicInteger(survived);
            from.faults.hook = call -> {
                if (call.matches(".*\\.(prepare|seal|publish|delete)") && changesLeft.decrementAndGet() < 0) {
                    throw new IOException("killed");
                }
            };
            to.faults.hook = from.faults.hook;
            finished = succeeds(() -> Maintenance.move(from.store(), to.store()));
            from.faults.heal();
            to.faults.heal();

            if (succeeds(from::reopenAndCount)) {
                assertFalse(succeeds(to::reopenAndCount));
            } else {
                Maintenance.adopt(to.store(), () -> 1);
                assertEquals(3, to.reopenAndCount());
            }
        }
    }

    @Test
    void aCopyIsNotMovedIntoBeingTheOriginal() throws IOException {
        rig.writeAndClose(3);
        Rig copy = new Rig(temp.resolve("copy"), Rig.SMALL);
        Rig.copy(rig.folder, copy.folder);
        assertRefused(Kind.MOVED, () -> Maintenance.move(copy.store(), ChronicleStore.at(temp.resolve("moved"))));
    }

    /** The writer rolls, recycles, checkpoints and deletes history between any two of the backup's reads. */
    @ParameterizedTest
    @ValueSource(ints = {1, 9, 40})
    void aBackupOfABusyJournalHasAllThatWasFlushed(int recordsPerRead) {
        rig.options = Rig.SMALL.withRetention(60_000, Duration.ofDays(1));
        Rig backup = new Rig(temp.resolve("backup"), Rig.SMALL);
        try (Log log = rig.open()) {
            rig.write(log, 300);
            Faults busy = new Faults();
            busy.hook = call -> rig.write(log, call.equals("Store.read") && rig.next < 800 ? recordsPerRead : 0);
            Maintenance.backup(busy.wrap(ChronicleStore.at(rig.folder)), backup.store());
        }

        assertEquals(List.of(), backup.reader().verify().damage());
        assertRefused(Kind.MOVED, backup::open);
        assertTrue(Maintenance.adopt(backup.store(), () -> 1));
        assertTrue(backup.reopenAndCount() >= 300);
    }

    @Test
    void aBackupAfterAPowerCutHasWhatWasFlushedSinceTheMarkWasForced() throws IOException {
        Log log = rig.open();
        rig.write(log, 3);
        byte[] forcedMark = Files.readAllBytes(rig.file("mark"));
        rig.write(log, 2);
        rig.kill(log);
        Files.write(rig.file("mark"), forcedMark);

        Rig backup = new Rig(temp.resolve("backup"), Rig.SMALL);
        Maintenance.backup(rig.store(), backup.store());
        Maintenance.adopt(backup.store(), () -> 1);
        assertEquals(5, backup.reopenAndCount());
    }

    @Test
    void aBackupHasTheHistoryUpToACheckpointThatIsAheadOfTheMark() {
        Rig backup = new Rig(temp.resolve("backup"), Rig.SMALL);
        try (Log log = rig.open()) {
            for (int i = 0; i < 300; i++) {
                rig.append(log, 1);
                rig.maintain(log);
                Rig.settle(log);
            }
            Maintenance.backup(rig.store(), backup.store());
        }

        Maintenance.adopt(backup.store(), () -> 1);
        backup.writeAndClose(1);
        assertEquals(List.of(), backup.reader().verify().damage());
    }

    /** An open folds a small last segment into its own, and flushes nothing new. */
    @Test
    void aBackupOutlastsARestartOfItsJournal() {
        rig.options = JournalOptions.defaults();
        rig.writeAndClose(3);
        Rig backup = new Rig(temp.resolve("backup"), rig.options);
        backup.faults.hook = call -> {
            if (call.equals("Draft.publish")) {
                backup.faults.heal();
                rig.writeAndClose(0);
            }
        };

        Maintenance.backup(rig.store(), backup.store());
        assertEquals(new Findings(0, 3, 3, 3, List.of()), backup.reader().verify());
    }

    @Test
    void aBackupOfADamagedJournalNamesTheDamageThere() throws IOException {
        rig.writeAndClose(10);
        rig.damage(rig.last("segment"), 4);
        Store target = ChronicleStore.at(temp.resolve("backup"));
        assertRefused(Kind.DAMAGED, () -> Maintenance.backup(rig.store(), target), rig.folder.toString());
    }

    @Test
    void aJournalOfFormat1ThatIsUntouchedOpensWithNoGapAndBecomesFormat2() throws IOException {
        Manifest stored = writeFormat1();
        rig.writeAndClose(1);
        assertEquals(stored.epoch(), rig.reader().epoch());
        assertEquals(new Findings(0, 9, 9, 9, List.of()), rig.reader().verify());
        assertEquals(2, Files.readAllBytes(rig.file("manifest"))[2 * Integer.BYTES]);
    }

    @Test
    void aBackupOfFormat1ThatIsWrittenOverItsUpgradedJournalIsAGap() throws IOException {
        writeFormat1();
        Shell.run(temp, "cp -a journal backup; sleep 0.02");
        rig.writeAndClose(1);
        Shell.run(temp, "rm -r journal/segment-*; cp -R backup/segment-* backup/manifest backup/mark journal");
        assertRefused(Kind.MOVED, rig::open, "adopt");
    }

    /** Rsync leaves alone the files that are the same in both, and so all that a move leaves behind. */
    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void aBackupThatIsRestoredWhereItsJournalMovedFromIsAGap(int format) throws IOException {
        if (format == 1) {
            writeFormat1();
        } else {
            rig.writeAndClose(3);
        }
        Shell.run(temp, "cp -a journal backup; sleep 0.02");
        Rig moved = new Rig(temp.resolve("moved"), Rig.SMALL);
        Maintenance.move(rig.store(), moved.store());
        moved.writeAndClose(1);

        Shell.run(temp, "cp -af backup/manifest journal; cp -an backup/. journal || true");
        assertRefused(Kind.MOVED, rig::open, "adopt");
    }

    private Manifest writeFormat1() throws IOException {
        Rig.copy(Path.of("src/test/resources/format-1"), rig.folder);
        // As release 0.1 would have written it here.
        Manifest stored = Manifest.read(rig.store()).orElseThrow();
        Path identity = rig.file("identity");
        Files.write(rig.file("mark"), Files.readAllBytes(rig.file("mark")));
        String fingerprint =
                Files.getAttribute(identity, "unix:ino") + " " + Files.getAttribute(identity, "unix:ctime");
        ByteBuffer entry = ByteBuffer.allocate(200).order(ByteOrder.LITTLE_ENDIAN);
        entry.putInt(0).putInt(1).putInt(stored.tag()).putLong(stored.epoch()).putLong(8);
        entry.put(("Cplace\0" + fingerprint + "\0").getBytes(StandardCharsets.UTF_8));
        entry.putInt(0, Batch.checksum(new CRC32C(), entry.array(), 0, entry.position()));
        try (Draft draft = rig.store().draft("manifest")) {
            draft.append(new UnsafeBuffer(entry), 0, entry.position());
            draft.publish();
        }
        return stored;
    }

    private static boolean succeeds(Runnable action) {
        try {
            action.run();
            return true;
        } catch (JournalException e) {
            return false;
        }
    }

    @Test
    void aStoredJournalOfFormat1StillOpens() throws IOException {
        Rig.copy(Path.of("src/test/resources/format-1"), rig.folder);
        assertEquals(new Findings(0, 8, 8, 8, List.of()), rig.reader().verify());
        Maintenance.adopt(rig.store(), () -> 1);
        assertEquals(8, rig.reopenAndCount());
        assertEquals(3, rig.recovered.replayed);
    }
}
