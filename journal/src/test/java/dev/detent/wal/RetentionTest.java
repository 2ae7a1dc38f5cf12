package dev.detent.wal;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.log.Findings;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RetentionTest {
    @TempDir
    Path temp;

    private Rig rig;

    @BeforeEach
    void setUp() {
        rig = new Rig(temp.resolve("journal"), Rig.SMALL);
    }

    @Test
    void historyPastTheSizeLimitIsDeletedAndTheStateKept() throws IOException {
        rig.options = Rig.SMALL.withRetention(40_000, Duration.ofDays(90));
        rig.writeAndClose(500);
        Findings findings = rig.reader().verify();
        assertTrue(findings.isIntact() && findings.startSequence() > 0 && findings.batches() > 80, findings::toString);
        assertTrue(rig.names("segment").size() <= 6);
        assertEquals(500, rig.reopenAndCount());
    }

    @Test
    void historyPastTheAgeLimitIsDeletedAndTheStateKept() throws IOException {
        try (Log log = rig.open()) {
            rig.write(log, 200);
            letDaysPass(log, 89);
            assertEquals(0, rig.reader().verify().startSequence());
            letDaysPass(log, 2);
            assertEquals(1, rig.names("checkpoint").size());
        }
        assertEquals(1, rig.names("segment").size());
        assertEquals(200, rig.reopenAndCount());
    }

    @ParameterizedTest
    @ValueSource(ints = {365, -365 * 50})
    void aStartWithAWrongClockDeletesNoHistoryThenOrLater(int daysOff) throws IOException {
        rig.writeAndClose(200);
        rig.nowNs += Duration.ofDays(daysOff).toNanos();
        rig.writeAndClose(200);
        rig.writeAndClose(0);
        rig.nowNs -= Duration.ofDays(daysOff).toNanos();
        try (Log log = rig.open()) {
            letDaysPass(log, 89);
            assertEquals(new Findings(0, 400, 400, 400, List.of()), rig.reader().verify());
            letDaysPass(log, 2);
            assertEquals(1, rig.names("checkpoint").size(), "it still ages");
        }
    }

    @Test
    void aClockThatIsSetBackAtEveryStartAgesNoHistory() throws IOException {
        rig.options = Rig.SMALL.withRetention(Long.MAX_VALUE, Duration.ofDays(2));
        rig.writeAndClose(200);
        for (int run = 0; run < 12; run++) {
            rig.nowNs += Duration.ofHours(run % 2 == 0 ? -12 : 12).toNanos();
            rig.writeAndClose(0);
        }
        assertEquals(0, rig.reader().verify().startSequence());
    }

    @Test
    void historyAgesBetweenShortRuns() throws IOException {
        rig.options = Rig.SMALL.withRetention(Long.MAX_VALUE, Duration.ofDays(2));
        rig.writeAndClose(200);
        for (int run = 0; run < 5; run++) {
            rig.nowNs += Duration.ofHours(12).toNanos();
            rig.writeAndClose(0);
            assertEquals(run == 4, rig.reader().verify().startSequence() > 0);
        }
    }

    @Test
    void largeCheckpointsAreRareAndMostlyRetired() throws IOException {
        rig.checkpointBallast = 1;
        rig.writeAndClose(900);
        assertTrue(rig.names("checkpoint").size() <= 3);
        assertEquals(900, rig.reopenAndCount());
    }

    private void letDaysPass(Log log, int days) {
        for (int i = 0; i < days; i++) {
            rig.nowNs += Duration.ofDays(1).toNanos();
            Rig.settle(log);
        }
    }
}
