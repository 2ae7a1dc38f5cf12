package dev.detent.command;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.Detent;
import dev.detent.api.Key;
import dev.detent.api.Outcome;
import dev.detent.api.Payload;
import dev.detent.device.SimulatedDevice;
import dev.detent.wal.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Ordinary things that people do to a journal, judged by a device that keeps no records to make up for them. */
class JournalHazardsTest {
    private static final int SERVICE = 4711;

    /** It may read anything, because the build's jars may be in root's home, and may write only what it owns. */
    private static final List<String> AS_SERVICE = List.of(
            "setpriv",
            "--reuid=" + SERVICE,
            "--regid=" + SERVICE,
            "--clear-groups",
            "--inh-caps=+dac_read_search",
            "--ambient-caps=+dac_read_search");

    @TempDir
    Path folder;

    @Test
    void anApplicationThatReadsItsOwnJournalStaysItsOnlyWriter() throws IOException {
        try (Pump pump = new Pump(folder, "--records", "none");
                Detent application = Detent.create(folder.resolve("host"))) {
            for (Path file : paths().stream().filter(Files::isRegularFile).toList()) {
                Files.readAllBytes(file);
            }
            Cli.Run rival = Child.run(pump.sendCommand("--key", "a:1", "pulse", 5));
            Outcome own = application.movedDevice("default", pump.address).stream("a")
                    .call(SimulatedDevice.PULSE, Key.of(1), Payload.of(5), Duration.ofMinutes(1))
                    .outcome();

            assertEquals(List.of("pulse 5"), pump.effects());
            assertEquals(Outcome.EXECUTED, own);
            assertTrue(rival.err().contains("is in use"), rival::toString);
        }
    }

    @Test
    void aKeyFromAfterTheBackupDoesNotRunAgainOnceThatIsRestored() throws IOException {
        try (Pump pump = new Pump(folder, "--records", "none")) {
            Expect.success(pump.send("--key", "a:1", "pulse", 1));
            Shell.run(folder, "cp -a host backup");
            Expect.success(pump.send("--key", "a:2", "pulse", 2));
            Shell.run(folder, "rm -r host/segment-*; cp -af backup/. host");

            Cli.Run refused = pump.send("--key", "a:2", "pulse", 2);
            assertEquals(0, Cli.run("journal", "adopt", folder.resolve("host")).status());
            Cli.Run adopted = pump.send("--key", "a:2", "pulse", 2);

            assertEquals(List.of("pulse 1", "pulse 2"), pump.effects());
            Expect.error(1, "detent journal adopt", refused);
            Expect.outcome(ExitStatus.UNKNOWN, "UNKNOWN/JOURNAL_GAP", adopted);
        }
    }

    @Test
    @Tag("system")
    void whatRootDoesToAServicesJournalLeavesItTheServices() throws IOException {
        Shell.run(folder, "chmod 755 .; mkdir host; chown " + SERVICE + ":" + SERVICE + " host");
        try (Pump pump = new Pump(folder, "--records", "none")) {
            sendAsService(pump, 1);
            Shell.run(folder, "rmdir host/mailbox");
            assertEquals(0, pump.reconcile().status());
            try (Child killed = Child.start(pump.sendCommand("--batch", "-"))) {
                killed.process().getOutputStream().write("b:1 get\n".getBytes(UTF_8));
                killed.process().getOutputStream().flush();
                killed.awaitLine("{");
            }
            sendAsService(pump, 2);
            assertEquals(
                    0,
                    Cli.run("journal", "move", folder.resolve("host"), folder.resolve("new/host"))
                            .status());
            assertEquals(
                    0,
                    Cli.run("journal", "move", folder.resolve("new/host"), folder.resolve("host"))
                            .status());
            sendAsService(pump, 2);

            assertEquals(List.of("pulse 1", "pulse 2"), pump.effects());
            for (Path path : paths()) {
                assertEquals(SERVICE, Files.getAttribute(path, "unix:uid", LinkOption.NOFOLLOW_LINKS), path::toString);
            }
        }
    }

    private static void sendAsService(Pump pump, int key) {
        try (Child service = Child.startThrough(AS_SERVICE, pump.sendCommand("--key", "a:" + key, "pulse", key))) {
            Expect.success(service.await());
        }
    }

    private List<Path> paths() throws IOException {
        try (Stream<Path> paths = Files.walk(folder.resolve("host"))) {
            return paths.toList();
        }
    }
}
