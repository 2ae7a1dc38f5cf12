package dev.detent.wal;

import static dev.detent.wal.Rig.assertRefused;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.log.JournalException.Kind;
import dev.detent.log.JournalOptions;
import dev.detent.store.DiskFullException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A journal's own files open wherever they are and whoever owns them. Any others have a gap. */
class RestoreTest {
    @TempDir
    Path temp;

    private Rig rig;

    @BeforeEach
    void setUp() {
        rig = new Rig(temp.resolve("journal"), JournalOptions.defaults());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "rm -rf journal; cp -a backup journal",
                "cp -af backup/. journal",
                "cp -Rf backup/. journal",
                "tar -C backup -cf - . | tar -C journal -xf -"
            })
    void aRestoredBackupIsAGap(String restore) throws IOException {
        rig.writeAndClose(3);
        Shell.run(temp, "cp -a journal backup");
        rig.writeAndClose(2);
        Shell.run(temp, restore);
        assertIsGap();

        Log log = rig.open();
        rig.write(log, 3);
        Shell.run(temp, "rm -rf backup; cp -a journal backup; sleep 0.02");
        rig.write(log, 2);
        rig.kill(log);
        Shell.run(temp, "sleep 0.02; " + restore);
        assertIsGap();
    }

    @Tag("system")
    @ParameterizedTest
    @ValueSource(strings = {"-aI", "-aI --delete", "-ac --delete", "-ac --inplace --delete", "-rlI", "-rc"})
    void aBackupRestoredByRsyncIsAGap(String options) throws IOException {
        aRestoredBackupIsAGap("rsync " + options + " backup/ journal/");
    }

    /** As {@code rsync -rc} does, whose new file is renamed within one tick of the filesystem's clock. */
    @Test
    void aRestoreThatReplacesOnlyWhatDiffersAndSetsNoTimesIsAGap() throws IOException {
        backUpARunThatThenCrashes();
        Shell.run(temp, "cp -R backup/segment-* journal; mv journal/mark old-mark; cp backup/mark journal");
        assertIsGap();
    }

    @Test
    void anAdoptionThatIsCutShortNeverHidesTheGap() throws IOException {
        for (int survived = 0; survived < 2; survived++) {
            backUpARunThatThenCrashes();
            long epoch = rig.reader().epoch();
            Shell.run(temp, "cp -a backup/segment-* backup/mark journal");
            AtomicInteger changesLeft = new AtomicInteger(survived);
            rig.faults.hook = call -> {
                if (call.equals("Draft.publish") && changesLeft.getAndDecrement() == 0) {
                    throw new DiskFullException("no room");
                }
            };
            assertRefused(Kind.FULL, () -> Maintenance.adopt(rig.store(), rig.random::nextLong));

            Maintenance.adopt(rig.store(), rig.random::nextLong);
            rig.reopenAndCount();
            assertNotEquals(epoch, rig.reader().epoch());
        }
    }

    /** The later files stay, and their batches past the damage must not pass for those that are written next. */
    @ParameterizedTest
    @ValueSource(ints = {10, 2800})
    void aBackupRestoredOverADamagedJournalGoesOnCleanly(int laterRecords) throws IOException {
        rig.writeAndClose(3);
        Shell.run(temp, "cp -a journal backup");
        Log log = rig.open();
        rig.append(log, laterRecords);
        log.requestFlush();
        log.flush();
        rig.kill(log);
        rig.damage(rig.last("segment"), -4);
        assertRefused(Kind.DAMAGED, rig::open);

        Shell.run(temp, "cp -af backup/. journal");
        assertIsGap();
        rig.writeAndClose(10);
        assertEquals(List.of(), rig.reader().verify().damage());
        assertEquals(3 + laterRecords - 4 + 10, rig.reopenAndCount());
    }

    @Test
    void aChangeOfPermissionsIsNoGap() throws IOException {
        assertIsNoGap("chmod -R g+r journal");
    }

    @Test
    @Tag("system")
    void aChangeOfOwnerIsNoGap() throws IOException {
        assertIsNoGap("chown -R 4711:4711 journal");
    }

    @Test
    @Tag("system")
    void aVolumeOpensWhereverItIsMounted() throws IOException {
        try (LoopDisk disk = new LoopDisk(temp, 32)) {
            Rig first = new Rig(disk.root.resolve("journal"), JournalOptions.defaults());
            first.writeAndClose(3);
            long epoch = first.reader().epoch();
            Shell.run(temp, "umount disk; mkdir elsewhere; mount -o loop disk.img elsewhere");
            try {
                Rig second = new Rig(temp.resolve("elsewhere/journal"), JournalOptions.defaults());
                assertEquals(3, second.reopenAndCount());
                assertEquals(epoch, second.reader().epoch());
            } finally {
                Shell.run(temp, "umount elsewhere; mount -o loop disk.img disk");
            }
        }
    }

    @Test
    @Tag("system")
    void aSnapshotBesideItsOriginalIsAGap() throws IOException {
        try (LoopDisk disk = new LoopDisk(temp, 64, "btrfs")) {
            Shell.run(disk.root, "btrfs subvolume create original");
            Rig original = new Rig(disk.root.resolve("original/journal"), JournalOptions.defaults());
            original.writeAndClose(3);
            Shell.run(disk.root, "btrfs subvolume snapshot original snapshot");
            original.writeAndClose(2);
            rig = new Rig(disk.root.resolve("snapshot/journal"), JournalOptions.defaults());
            assertIsGap();
        }
    }

    private void backUpARunThatThenCrashes() throws IOException {
        Log log = rig.open();
        rig.write(log, 3);
        Shell.run(temp, "rm -rf backup; cp -a journal backup; sleep 0.02");
        rig.write(log, 2);
        rig.kill(log);
    }

    private void assertIsGap() {
        long epoch = rig.reader().epoch();
        assertRefused(Kind.MOVED, rig::open, "adopt");
        assertTrue(Maintenance.adopt(rig.store(), rig.random::nextLong));
        rig.reopenAndCount();
        assertNotEquals(epoch, rig.reader().epoch());
    }

    private void assertIsNoGap(String change) throws IOException {
        String script = "sleep 0.02; " + change;
        rig.writeAndClose(1);
        long epoch = rig.reader().epoch();
        Shell.run(temp, script);

        try (Log running = rig.open()) {
            rig.write(running, 1);
            Shell.run(temp, script);
        }

        Log killed = rig.open();
        rig.write(killed, 1);
        rig.kill(killed);
        Shell.run(temp, script);

        assertEquals(3, rig.reopenAndCount());
        assertEquals(epoch, rig.reader().epoch());
    }
}
