package dev.detent.command;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.api.KeyKind;
import dev.detent.log.Side;
import dev.detent.wal.LoopDisk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** One side's journal is on a filesystem that loses whatever was not flushed, each time that side is killed. */
@Tag("system")
@Timeout(value = 3, unit = TimeUnit.HOURS)
class PowerCutTest {
    @TempDir
    Path temp;

    @ParameterizedTest
    @CsvSource({"HOST, NUMBER", "DEVICE, NUMBER", "HOST, TEXT", "DEVICE, TEXT"})
    void powerCutsKeepThePromises(Side side, KeyKind keys) throws IOException {
        assertEquals(List.of(), cutPower(side, keys, "power-cut", Integer.getInteger("detent.cuts", 4)));
    }

    /** {@code process-crash} is the same code with the flushes taken out. */
    @ParameterizedTest
    @EnumSource
    void withoutFlushesTheSameTestFails(Side side) throws IOException {
        List<String> violations = cutPower(side, KeyKind.NUMBER, "process-crash", 30);
        assertTrue(
                violations.stream().anyMatch(found -> found.matches("(ran unreported|wrong register|left UNKNOWN).*")),
                violations::toString);
    }

    private List<String> cutPower(Side side, KeyKind keys, String durability, int cuts) throws IOException {
        try (LoopDisk disk = new LoopDisk(temp, 256);
                DeviceProcess site = new DeviceProcess(temp)) {
            if (side == Side.HOST) {
                site.hostJournal = disk.root.resolve("host");
                site.hostOptions = List.of("--durability", durability);
            } else {
                site.deviceJournal = disk.root.resolve("device");
                site.deviceOptions = List.of("--durability", durability);
            }
            CrashRounds rounds = new CrashRounds(site, temp, keys, Long.getLong("detent.seed", 3));
            rounds.aftermath = () -> {
                disk.cutPower();
                disk.remount();
            };
            List<String> violations = rounds.checker.violations;
            for (int cut = 0; cut < cuts && violations.isEmpty(); cut++) {
                if (side == Side.DEVICE && cut % 4 == 3) {
                    rounds.crashDevice();
                } else {
                    rounds.kill(side);
                }
            }
            if (violations.isEmpty()) {
                rounds.finish();
            }
            System.out.println("Power cuts, " + side + ", " + keys + ", " + durability + ": " + rounds + " "
                    + violations.stream().limit(1).toList());
            return violations;
        }
    }
}
