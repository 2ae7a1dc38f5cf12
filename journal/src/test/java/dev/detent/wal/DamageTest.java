package dev.detent.wal;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.log.Durability;
import dev.detent.log.Findings;
import dev.detent.log.JournalException;
import dev.detent.log.JournalException.Kind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Cuts, zeroes, flips and deletes at random places in real journals. */
class DamageTest {
    private static final int FLUSHED = 150;
    private static final int TRIES = 1500;
    private static final int REPAIR_EVERY = 100;

    @TempDir
    Path temp;

    enum Ending {
        CLOSED,
        KILLED,
        KILLED_WITH_PROCESS_CRASH
    }

    @ParameterizedTest
    @EnumSource
    void anyDamageGivesAllFlushedRecordsOrANamedError(Ending ending) throws IOException {
        Rig rig = journal(ending);
        List<Path> files = Rig.files(rig.folder).stream()
                .filter(file -> !file.toString().matches(".*(identity|pid|cq4t|witness-\\w+)"))
                .toList();
        SplittableRandom random = new SplittableRandom(ending.name().hashCode());
        int refusals = 0;
        for (int i = 0; i < TRIES; i++) {
            Path file = files.get(random.nextInt(files.size()));
            byte[] intact = Files.readAllBytes(file);
            String story = "try " + i + ": " + damage(file, intact, random) + " " + rig.folder.relativize(file);

            boolean opens = opensWhole(rig, story);
            refusals += opens ? 0 : 1;
            checkReader(rig, opens, story);
            if (i % REPAIR_EVERY == 0) {
                checkRepair(rig, temp.resolve("repaired-" + i), opens, story);
            }
            if (Files.notExists(file)) {
                // The same inode, because a new file in the mark's place would be taken for a restore.
                Files.move(temp.resolve("deleted"), file);
            }
            Files.write(file, intact);
        }
        assertTrue(refusals > TRIES / 20 && refusals < TRIES * 19 / 20, refusals + " refusals");
    }

    private Rig journal(Ending ending) throws IOException {
        Durability durability =
                ending == Ending.KILLED_WITH_PROCESS_CRASH ? Durability.PROCESS_CRASH : Durability.POWER_CUT;
        Rig rig = new Rig(temp.resolve("journal"), Rig.SMALL.withDurability(durability));
        Log log = rig.open();
        rig.write(log, FLUSHED - 60);
        // No more checkpoints, so that recovery needs several segments.
        rig.append(log, 60);
        log.requestFlush();
        log.flush();
        assertEquals(FLUSHED, log.flushedSequence());
        if (ending == Ending.CLOSED) {
            log.close();
        } else {
            rig.append(log, durability == Durability.POWER_CUT ? 5 : 0);
            rig.kill(log);
        }
        // Chronicle leaves a long sparse end, where damage would hit nothing.
        for (String segment : rig.names("segment")) {
            rig.store().seal(segment, 12_000);
        }
        return rig;
    }

    private String damage(Path file, byte[] intact, SplittableRandom random) throws IOException {
        int offset = random.nextInt(intact.length);
        byte[] bytes = intact.clone();
        String what;
        switch (random.nextInt(10)) {
            case 0 -> {
                Files.move(file, temp.resolve("deleted"));
                return "deleted";
            }
            case 1, 2, 3 -> {
                bytes = Arrays.copyOf(intact, offset);
                what = "cut";
            }
            case 4, 5, 6 -> {
                int length = 1 << random.nextInt(13);
                Arrays.fill(bytes, offset, Math.min(bytes.length, offset + length), (byte) 0);
                what = "zeroed " + length;
            }
            default -> {
                bytes[offset] ^= (byte) (1 << random.nextInt(8));
                what = "flipped";
            }
        }
        Files.write(file, bytes);
        return what + " at " + offset + " of";
    }

    /** Runs a writing open up to its first change, so that one journal serves every try. */
    private static boolean opensWhole(Rig rig, String story) {
        IOException replayed = new IOException("replayed");
        rig.faults.hook = call -> {
            if (call.matches("Store.(prepare|seal|draft|delete|openMark)")) {
                throw replayed;
            }
        };
        JournalException stop = assertThrows(JournalException.class, rig::open, story);
        rig.faults.heal();
        if (stop.kind() == Kind.DAMAGED) {
            return false;
        }
        assertSame(replayed, stop.getCause(), story);
        assertTrue(rig.live.count >= FLUSHED, story);
        return true;
    }

    private static void checkReader(Rig rig, boolean opens, String story) {
        Findings findings = rig.reader().verify();
        if (findings.isIntact()) {
            assertTrue(opens, story);
            Numbers numbers = new Numbers();
            rig.reader().readAll(numbers::onRecord);
            assertTrue(numbers.count >= FLUSHED, story);
        }
    }

    private static void checkRepair(Rig rig, Path folder, boolean opens, String story) {
        Rig repaired = new Rig(folder, Rig.SMALL);
        Findings salvaged = Maintenance.repair(rig.store(), repaired.store(), new Story(), rig.random::nextLong);
        assertTrue(repaired.reader().verify().isIntact(), story);
        assertEquals(opens, salvaged.isIntact(), story);
        if (opens) {
            assertTrue(repaired.reopenAndCount() >= FLUSHED, story);
        }
    }
}
