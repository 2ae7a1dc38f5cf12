package dev.detent.command;

import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.CommandStream;
import dev.detent.Detent;
import dev.detent.Environment;
import dev.detent.api.Key;
import dev.detent.api.Settings;
import dev.detent.chronicle.ChronicleStore;
import dev.detent.device.SimulatedDevice;
import dev.detent.inspect.Inspection;
import dev.detent.ledger.HostLedger;
import dev.detent.log.Durability;
import dev.detent.log.JournalOptions;
import dev.detent.log.OpenMode;
import dev.detent.log.Side;
import dev.detent.wal.Log;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The command opens journals whose owner may mean to keep more than the default. */
class HistoryTest {
    private static final long YEAR_NS = Duration.ofDays(365).toNanos();

    @TempDir
    Path folder;

    @Test
    void anApplicationsOldHistoryIsDeletedOnlyWhenThatIsAskedFor() {
        try (Pump pump = new Pump(folder, "--durability", "process-crash")) {
            writeHistoryOfLastYear(pump.address);

            Expect.success(pump.send("get"));
            assertEquals(0, pump.reconcile().status());
            Expect.error(1, "doses:1", Cli.run("resolve", "--journal", host(), "doses:1", "not-executed"));
            assertEquals(0, Inspection.of(host()).summary().firstSequence());

            Expect.success(pump.send("--trim-history", "get"));
            assertTrue(Inspection.of(host()).summary().firstSequence() > 0);
        }
    }

    @Test
    void aLargerKeyWindowIsNotCutDownToTheDefault() {
        try (Pump pump = new Pump(folder, "--records", "none")) {
            String batch = IntStream.rangeClosed(1, 1100)
                    .mapToObj(key -> "a:" + key + " add 1\n")
                    .collect(joining());
            Object[] send =
                    pump.sendCommand("--window", 2048, "--durability", "process-crash", "--batch", "-", "--keep-going");
            assertEquals(0, Cli.runWithInput(batch, send).status());

            Expect.success(pump.send("--key", "a:1101", "add", "1"));
            assertTrue(Expect.success(pump.send("--key", "a:1", "add", "1"))
                    .get("duplicate")
                    .asBoolean());
            assertEquals(1101, Expect.success(pump.send("get")).get("value").asInt());
        }
    }

    @Test
    void theKeyWindowDoesNotGrowFromRunToRun() {
        try (Pump pump = new Pump(folder, "--records", "none")) {
            for (int first = 1; first < 2000; first += 1050) {
                String batch = IntStream.range(first, first + 1050)
                        .mapToObj(key -> "a:" + key + " add 1\n")
                        .collect(joining());
                Object[] send = pump.sendCommand("--durability", "process-crash", "--batch", "-", "--keep-going");
                assertEquals(0, Cli.runWithInput(batch, send).status());
            }

            Expect.outcome(11, "UNKNOWN/KEY_EXPIRED", pump.send("--key", "a:1000", "add", "1"));
            assertEquals(2100, Expect.success(pump.send("get")).get("value").asInt());
        }
    }

    private void writeHistoryOfLastYear(String address) {
        Environment now = Environment.system();
        Environment then = new Environment(
                now.clock(), () -> now.wallClock().nanoTime() - YEAR_NS, now.random(), now.background());
        JournalOptions options = JournalOptions.defaults()
                .withDurability(Durability.PROCESS_CRASH)
                .withSegmentBytes(4096)
                .keepingAllHistory();
        for (int run = 0; run < 2; run++) {
            try (Detent detent = Detent.builder()
                    .environment(then)
                    .settings(Settings.builder().journal(options).build())
                    .open(host(), OpenMode.OPEN_OR_CREATE)) {
                CommandStream doses = detent.device("default", address).stream("doses");
                for (int key = 1; key <= 30; key++) {
                    doses.call(SimulatedDevice.ADD, Key.of(30 * run + key), new byte[8], Duration.ofMinutes(1));
                }
            }
        }
        AtomicLong wallNs = new AtomicLong(then.wallClock().nanoTime());
        try (Log log = Log.open(
                ChronicleStore.at(host()), Side.HOST, OpenMode.OPEN, options, new HostLedger(), wallNs::get, () -> 1)) {
            while (wallNs.addAndGet(YEAR_NS / 400) < now.wallClock().nanoTime()) {
                log.doBackgroundWork();
            }
        }
    }

    private Path host() {
        return folder.resolve("host");
    }
}
