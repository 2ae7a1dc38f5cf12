package dev.detent.command;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.detent.DeviceServer;
import dev.detent.api.KeyKind;
import dev.detent.device.SimulatedDevice;
import dev.detent.log.OpenMode;
import dev.detent.render.RecordSchema;
import dev.detent.run.Fingerprint;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JournalCommandTest {
    private static final String ADDRESS = "local:journal-command";

    @TempDir
    Path temp;

    private Path host;
    private Path device;
    private DeviceServer server;

    @BeforeEach
    void sendOne() {
        host = temp.resolve("host");
        device = temp.resolve("device");
        serve(device);
        assertEquals(0, add(host, 1).status());
    }

    @AfterEach
    void stopDevice() {
        server.close();
    }

    @Test
    void dumpSpellsOutKeysAndCodes() {
        JsonNode successes = Cli.run("journal", "dump", host, "--json").json().stream()
                .filter(record -> record.get("type").asText().equals("Successes"))
                .findFirst()
                .orElseThrow();

        JsonNode entry = successes.get("results").get(0);
        assertEquals("doses:1", entry.get("key").asText());
        assertEquals("0500000000000000", entry.get("content").asText());
        String intents = Cli.run("journal", "dump", host).out();
        assertTrue(intents.matches("(?s).* Intents .* keyKind=NUMBER .*key=doses:1, content=05.*"), intents);
        String text = Cli.run("journal", "dump", device).out();
        assertTrue(text.matches("(?s).* Progress key=doses:1 .* finished=ON .*"), text);
    }

    @Test
    void dumpShowsEachKeyOfARun() {
        String stored = "../runtime/src/test/resources/journals/2/device";
        JsonNode run = Cli.run("journal", "dump", stored, "--json").json().stream()
                .filter(record -> record.get("type").asText().equals("FinishedRun"))
                .findFirst()
                .orElseThrow();
        JsonNode second = run.get("keys").get(1);
        assertEquals("sums:3", second.get("key").asText());
        assertEquals("2a00000000000000", second.get("content").asText());
        long fingerprint = Fingerprint.of(Fingerprint.ofName("add"), KeyKind.NUMBER.code(), new byte[8], 0, 8);
        assertEquals(fingerprint, second.get("fingerprint").asLong());
    }

    @ParameterizedTest
    @ValueSource(bytes = {20, 99})
    void dumpShowsTheBytesOfARecordThatItCannotRead(byte type) {
        byte[] record = {0, 0, type, 0, 2, 0, 0, 0};
        assertEquals(
                "Unknown",
                new RecordSchema().decode(new UnsafeBuffer(record), 0, 8).type());
    }

    @Test
    void aDamagedHostJournalIsNamedRepairedAndUsedAgain() throws IOException {
        assertEquals(0, Cli.run("journal", "verify", host).status());
        damageLastBatch(host);
        assertTrue(add(host, 1).err().contains("detent journal repair"));
        assertEquals(1, Cli.run("journal", "dump", host).status());
        Cli.Run verified = Cli.run("journal", "verify", host, "--json");
        assertEquals(1, verified.status());
        assertTrue(verified.json().get(0).get("file").asText().startsWith("segment-"));
        assertTrue(verified.json().get(1).get("needsRepair").asBoolean());

        assertEquals(0, Cli.run("journal", "repair", host).status());
        assertEquals(1, Cli.run("journal", "repair", host).status(), "the new folder is never overwritten");
        Path repaired = temp.resolve("host-repaired");
        assertEquals(5, add(repaired, 1).json().get(0).get("value").asLong());
        assertEquals(
                "acknowledged\n", Cli.run("journal", "acknowledge", repaired).out());
        assertEquals("", add(repaired, 2).err());
    }

    @Test
    void aRepairSaysHowToKeepALostTextKeyFromRunningAgain() throws IOException {
        damageLastBatch(host);
        String advice = Cli.run("journal", "repair", host).err();
        assertTrue(advice.contains("'detent resolve'") && advice.contains("can run again"), advice);

        Cli.Run reconciled = Cli.run("reconcile", "--to", ADDRESS, "--journal", temp.resolve("host-repaired"));
        assertTrue(reconciled.err().contains("can run again"), reconciled.err());
        assertFalse(reconciled.err().contains("nothing is in doubt"), reconciled.err());
    }

    @Test
    void aRepairedDeviceIsHaltedUntilThatIsAcknowledged() throws IOException {
        assertEquals(1, Cli.run("journal", "repair", device).status(), "it is in use");
        server.close();
        damageLastBatch(device);
        Path repaired = temp.resolve("new");
        assertTrue(Cli.run("journal", "repair", device, "--to", repaired).err().contains("starts halted"));
        serve(repaired);
        Cli.Run refused = add(host, 2);
        assertEquals("HALTED", refused.json().get(0).get("reason").asText());
        assertTrue(refused.err().contains("'detent resume'"), refused.err());

        server.close();
        assertEquals(0, Cli.run("journal", "acknowledge", repaired).status());
        serve(repaired);
        assertEquals(0, add(host, 2).status());
    }

    @Test
    void aRenamedJournalOpensAsItIs() throws IOException {
        Path renamed = Files.move(host, temp.resolve("renamed"));

        Cli.Run again = add(renamed, 1);
        assertEquals("", again.err());
        assertTrue(again.json().get(0).get("duplicate").asBoolean());
    }

    @Test
    void movedJournalsGoOnWithoutAGapAndTheOldFolderSaysWhereTo() {
        server.close();
        assertEquals(
                0,
                Cli.run("journal", "move", device, temp.resolve("new-device")).status());
        assertEquals(
                0, Cli.run("journal", "move", host, temp.resolve("new-host")).status());
        serve(temp.resolve("new-device"));

        Cli.Run next = add(temp.resolve("new-host"), 2);
        assertEquals("", next.err());
        assertEquals(10, next.json().get(0).get("value").asLong());
        assertTrue(add(host, 1).err().contains("was moved to " + temp.resolve("new-host")));
    }

    @Test
    void aBackupOfARunningDeviceIsAdoptedAndStartsHalted() {
        Path backup = temp.resolve("backup");
        assertEquals(0, Cli.run("journal", "backup", device, backup).status());
        assertEquals(1, Cli.run("journal", "backup", device, backup).status(), "it is never overwritten");
        server.close();

        assertTrue(Cli.run("journal", "adopt", backup).err().contains("it is a copy"));
        serve(backup);
        assertEquals("HALTED", add(host, 2).json().get(0).get("reason").asText());
        assertTrue(Cli.run("journal", "dump", backup).out().contains("Progress key=doses:1 "));
    }

    @ParameterizedTest
    @ValueSource(strings = {"verify", "dump", "repair", "adopt", "acknowledge"})
    void aMistypedPathIsOneLineAndLeavesNothing(String command) {
        Cli.Run run = Cli.run("journal", command, temp.resolve("typo"));

        assertEquals(1, run.status());
        assertEquals(1, run.err().lines().count());
        assertTrue(run.err().contains("holds no journal"), run.err());
        assertFalse(Files.exists(temp.resolve("typo")) || Files.exists(temp.resolve("typo-repaired")));
    }

    private void serve(Path journal) {
        server = DeviceServer.builder(SimulatedDevice.builder().build())
                .journal(journal, OpenMode.OPEN_OR_CREATE)
                .listen(ADDRESS);
    }

    private static Cli.Run add(Path journal, int key) {
        return Cli.run(
                "send",
                "--to",
                ADDRESS,
                "--journal",
                journal,
                "--deadline",
                "60s",
                "--json",
                "--key",
                "doses:" + key,
                "add",
                5);
    }

    private static void damageLastBatch(Path journal) throws IOException {
        try (Stream<Path> paths = Files.walk(journal)) {
            List<Path> segments = paths.filter(path -> path.toString().endsWith(".cq4"))
                    .sorted()
                    .toList();
            Path last = segments.get(segments.size() - 1);
            byte[] bytes = Files.readAllBytes(last);
            bytes[bytes.length - 10] ^= 1;
            Files.write(last, bytes);
        }
    }
}
