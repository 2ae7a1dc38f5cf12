package dev.detent.wal;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.log.Durability;
import dev.detent.wal.Journal.Status;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.agrona.CloseHelper;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DescriptorsTest {
    private static final List<String> FEW_DESCRIPTORS = List.of("sh", "-c", "ulimit -n 200; exec \"$@\"", "sh");

    @TempDir
    Path temp;

    @Test
    void runningOutOfDescriptorsPasses() throws IOException {
        Rig rig = new Rig(temp.resolve("journal"), Rig.SMALL);
        String verdict;
        try (WriterProcess writer = new WriterProcess(FEW_DESCRIPTORS, Hog.class, rig.folder, Durability.POWER_CUT)) {
            verdict = writer.firstLine();
        }
        assertTrue(verdict.matches("\\d+"), verdict);
        assertTrue(rig.reader().verify().isIntact());
        assertEquals(Long.parseLong(verdict), rig.reopenAndCount());
    }

    /** Leaves the journal from none to a few descriptors, so that each of its steps is the one to lack one. */
    static final class Hog {
        public static void main(String[] arguments) throws Exception {
            Rig rig = new Rig(Path.of(arguments[0]), Rig.SMALL.withRetention(20_000, Duration.ofDays(1)));
            try (Log log = rig.open()) {
                // The tests' classes are files, which take a descriptor to load.
                rig.write(log, 300);
                assertEquals("", log.trouble());
                for (int left = 0; left < 6; left++) {
                    List<InputStream> hoard = new ArrayList<>();
                    int spared = left;
                    rig.faults.hook = call -> takeAllBut(spared, hoard);
                    for (int i = 0; i < 150 && log.status() == Status.READY; i++) {
                        rig.write(log, 1);
                    }
                    rig.faults.heal();
                    Status status = log.status();
                    String trouble = log.trouble();
                    CloseHelper.closeAll(hoard);
                    assertTrue(left > 0 || (status == Status.FULL && trouble.contains("open files")), trouble);
                    rig.write(log, 100);
                    assertEquals("", log.trouble());
                }
            }
            System.out.println(rig.next);
        }

        private static void takeAllBut(int spared, List<InputStream> hoard) throws IOException {
            try {
                while (true) {
                    hoard.add(new FileInputStream("/dev/null"));
                }
            } catch (IOException noneLeft) {
                for (int i = 0; i < spared && !hoard.isEmpty(); i++) {
                    hoard.remove(0).close();
                }
            }
        }
    }
}
