package dev.detent.command;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.detent.api.KeyKind;
import dev.detent.log.Side;
import dev.detent.wal.LoopDisk;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("system")
class FullDiskTest {
    private static final int CHUNK = 300;

    @TempDir
    Path temp;

    private long lastKey;

    @ParameterizedTest
    @CsvSource({
        "HOST, JOURNAL_FULL, ext4, power-cut",
        "DEVICE, STORE_UNAVAILABLE, ext4, power-cut",
        "HOST, JOURNAL_FULL, btrfs, power-cut",
        "HOST, JOURNAL_FULL, btrfs, process-crash",
        "DEVICE, STORE_UNAVAILABLE, btrfs, power-cut",
        "HOST, JOURNAL_FULL, xfs, process-crash",
        "DEVICE, STORE_UNAVAILABLE, xfs, power-cut"
    })
    void aFullDiskStopsAdmissionUntilThereIsRoom(Side side, String reason, String filesystem, String durability)
            throws IOException {
        try (LoopDisk disk = new LoopDisk(temp, 64, filesystem);
                DeviceProcess site = new DeviceProcess(temp)) {
            if (side == Side.HOST) {
                site.hostJournal = disk.root.resolve("host");
            } else {
                site.deviceJournal = disk.root.resolve("device");
            }
            site.hostOptions = List.of("--durability", durability);
            site.deviceOptions = site.hostOptions;
            site.startDevice();
            Cli.Run run;
            try (Child host = Child.start(site.host("send", "--batch", "-", "--keep-going"))) {
                sendUntil(host, "COMPLETED");
                if (filesystem.equals("xfs")) {
                    disk.reflink(side == Side.HOST ? site.hostJournal : site.deviceJournal);
                }
                Path ballast = disk.fill();
                sendUntil(host, reason);
                Files.delete(ballast);
                sendUntil(host, "COMPLETED");
                host.process().getOutputStream().close();
                run = host.await();
            }

            List<JsonNode> outcomes = run.json();
            assertEquals(lastKey, outcomes.size());
            assertEquals(10, run.status(), "some did not run, and none is in doubt");
            OutcomeChecker checker = new OutcomeChecker();
            Map<Long, Long> effects = site.effects();
            checker.hear(run, effects);
            checker.checkSettled(Cli.run(site.host("reconcile")), effects, site.register());
            assertEquals(List.of(), checker.violations);
            site.device.terminate();
            assertEquals(
                    0,
                    Cli.run("journal", "verify", side == Side.HOST ? site.hostJournal : site.deviceJournal)
                            .status());
        }
    }

    /** Sends new keys until the last of a chunk ends for this reason. */
    private void sendUntil(Child host, String reason) throws IOException {
        OutputStream in = host.process().getOutputStream();
        String last;
        do {
            assertTrue(lastKey < 200_000, "no command ended with " + reason);
            for (int i = 0; i < CHUNK; i++) {
                in.write((OutcomeChecker.line(++lastKey, KeyKind.NUMBER) + "\n").getBytes(US_ASCII));
            }
            in.flush();
            last = host.awaitLine(
                    "{\"device\":\"default\",\"key\":\"" + OutcomeChecker.operationOf(lastKey) + ":" + lastKey + "\"");
        } while (!last.contains(reason));
    }
}
