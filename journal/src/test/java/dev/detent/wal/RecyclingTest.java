package dev.detent.wal;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.log.Durability;
import dev.detent.log.Findings;
import dev.detent.log.JournalOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import org.agrona.DirectBuffer;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RecyclingTest {
    private static final int SECTOR_BYTES = 512;

    @TempDir
    Path temp;

    private Rig rig;

    @BeforeEach
    void setUp() throws IOException {
        Assumptions.assumeTrue(Files.getFileStore(temp).type().matches("ext4|tmpfs"), "files are not recycled here");
        rig = new Rig(temp.resolve("journal"), Rig.SMALL);
    }

    @Test
    void aFewLiveFilesServeAllSegmentsAndNoneIsLeftBehind() throws IOException {
        Set<Object> liveFiles = new HashSet<>();
        try (Log log = rig.open()) {
            for (int i = 0; i < 40; i++) {
                rig.write(log, 20);
                liveFiles.add(Files.getAttribute(rig.file(rig.last("segment")), "unix:ino"));
            }
        }
        assertTrue(rig.names("segment").size() > 20 && liveFiles.size() <= 5, liveFiles::toString);
        assertEquals(new Findings(0, 800, 800, 800, List.of()), rig.reader().verify());
        assertTrue(
                Rig.files(rig.folder).stream().noneMatch(file -> file.toString().matches(".*(draft|cq4t).*")));
    }

    /** Each sector that was not flushed holds either its new bytes or those of the file's earlier use. */
    @Test
    void aPowerCutNeverTurnsOldBytesIntoRecords() throws IOException {
        SplittableRandom random = new SplittableRandom(1);
        for (int cut = 0; cut < 12; cut++) {
            Log log = rig.open();
            long first = rig.next;
            // With batches of one length, old ones lie exactly where new ones would.
            for (int i = 0; i < 200 + cut; i++) {
                writeAlike(log);
                rig.maintain(log);
                log.requestFlush();
                Rig.settle(log);
            }
            long flushed = rig.next;
            List<String> segments = rig.names("segment");
            List<Path> live = segments.subList(segments.size() - 3, segments.size()).stream()
                    .map(rig::file)
                    .toList();
            byte[][] onDisk = new byte[live.size()][];
            for (int i = 0; i < onDisk.length; i++) {
                onDisk[i] = Files.readAllBytes(live.get(i));
            }
            for (int i = 0; i < 50; i++) {
                writeAlike(log);
            }
            rig.kill(log);
            for (int i = 0; i < onDisk.length; i++) {
                byte[] bytes = Files.readAllBytes(live.get(i));
                for (int at = 0; at < bytes.length; at += SECTOR_BYTES) {
                    if (random.nextInt(3) == 0) {
                        System.arraycopy(onDisk[i], at, bytes, at, SECTOR_BYTES);
                    }
                }
                Files.write(live.get(i), bytes);
            }

            // The ledger fails on any record that is repeated or skipped.
            long count = rig.reopenAndCount();
            assertTrue(count >= flushed && count <= flushed + 50, first + " " + flushed + " " + count);
        }
        Numbers all = new Numbers();
        assertTrue(rig.reader().readAll(all::onRecord).isIntact());
        assertEquals(rig.next, all.count);
    }

    @Test
    void aReaderIsNotMisledWhenTheFileThatItReadsIsReused() {
        rig.options = JournalOptions.defaults().withSegmentBytes(1 << 20).withDurability(Durability.PROCESS_CRASH);
        try (Log log = rig.open()) {
            rig.append(log, 7000);
            Numbers seen = new Numbers();
            Findings findings = rig.reader().readAll((DirectBuffer buffer, int offset, int length) -> {
                seen.onRecord(buffer, offset, length);
                while (rig.next < 45_000) {
                    rig.append(log, 1000);
                    Rig.settle(log);
                }
            });
            assertTrue(findings.isIntact() && seen.count >= 7000, findings::toString);
        }
    }

    private void writeAlike(Log log) {
        Numbers.write(log, rig.next++, 96);
        log.commit();
    }
}
