package dev.detent.command;

import static dev.detent.testing.Waiting.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.detent.DeviceServer;
import dev.detent.handler.DeviceDefinition;
import dev.detent.handler.Records;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SendTest {
    @TempDir
    Path folder;

    @Test
    void eachOperationGivesItsValueAndOnlyActuatorsLeaveAnEffect() {
        try (Pump pump = new Pump(folder)) {
            assertEquals(-5, valueOf(pump.send("set", "-5")));
            assertEquals(2, valueOf(pump.send("--key", "a:1", "add", "7")));
            assertEquals(3, valueOf(pump.send("--key", "a:2", "dispense", "3")));
            assertEquals(4, valueOf(pump.send("--key", "a:3", "PULSE", "4")));
            assertEquals(5, valueOf(pump.send("--key", "a:4", "move", "5")));
            assertEquals(2, valueOf(pump.send("get")));
            assertEquals(List.of("dispense 3", "pulse 4", "move 5"), pump.effects());
        }
    }

    @Test
    void aSetWithAKeyDoesNotUndoALaterOneWhenItIsSentAgain() {
        try (Pump pump = new Pump(folder)) {
            pump.send("--key", "a:1", "set", "1");
            pump.send("--key", "a:2", "set", "2");

            assertTrue(Expect.success(pump.send("--key", "a:1", "set", "1"))
                    .get("duplicate")
                    .asBoolean());
            assertEquals(2, valueOf(pump.send("get")));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "dispense 5, add --key STREAM:ID",
        "--key a:1 dispense, write 'dispense N'",
        "--key a:1 dispense 1.5, not a whole number",
        "--key 1042 dispense 5, write STREAM:ID",
        "--key a:1 --in-flight 4 dispense 5, needs --keep-going",
        "--key a:1, give either an operation",
        "--deadline 5 get, not a duration"
    })
    void wrongUsageNamesTheRemedyAndMakesNoJournal(String words, String remedy) {
        Expect.error(2, remedy, Cli.run(Pump.hostCommand("send", folder, absent(), (Object[]) words.split(" ", -1))));
        assertFalse(Files.exists(folder.resolve("host")));
    }

    @Test
    void aDeviceThatIsNotThereIsExplainedAndItsNameKeepsItsAddress() {
        Cli.Run run =
                Cli.run(Pump.hostCommand("send", folder, absent(), "--deadline", "1s", "--key", "a:1", "add", "1"));

        Expect.outcome(10, "NOT_EXECUTED/UNREACHABLE", run);
        assertTrue(run.err().contains("no connection to the device"), run.err());
        Expect.error(2, "--moved", Cli.run("send", "--to", absent() + "2", "--journal", folder.resolve("host"), "get"));
    }

    @Test
    void aStreamThatDiffersOnlyInLetterCaseDoesNotRunAKeyAgain() {
        try (Pump pump = new Pump(folder)) {
            pump.send("--key", "doses:1", "dispense", "5");

            Expect.error(2, "only in letter case", pump.send("--key", "Doses:1", "dispense", "5"));
            assertEquals(List.of("dispense 5"), pump.effects());
        }
    }

    @Test
    void anOutcomeThatCouldNotBePrintedComesAgain() throws IOException {
        OutputStream closed = OutputStream.nullOutputStream();
        closed.close();
        try (Pump pump = new Pump(folder)) {
            Console console = new Console(InputStream.nullInputStream(), closed, new ByteArrayOutputStream());

            assertEquals(1, Main.run(console, Cli.words(pump.sendCommand("--key", "a:1", "dispense", "5"))));
            assertTrue(Expect.success(pump.reconcile()).get("redelivered").asBoolean());
            assertEquals("", pump.reconcile().out());
        }
    }

    @Test
    void newsOfEarlierCommandsGoesToStandardErrorAndOnlyForTheStreamsInUse() {
        Pump.dispenseUnheard(folder, "a:1", 5);
        try (Pump pump = new Pump(folder)) {
            Cli.Run other = pump.send("--key", "b:1", "move", "100");
            Cli.Run same = pump.send("--key", "a:2", "move", "100");

            assertEquals("", other.err());
            assertEquals("a:2", Expect.success(same).get("key").asText());
            assertTrue(same.err().contains("later news: {\"device\":\"default\",\"key\":\"a:1\""), same.err());
        }
    }

    @Test
    void aCommandThatRanAndFailedEndsWithTwelveAndDoesNotRunAgain() {
        AtomicInteger runs = new AtomicInteger();
        DeviceDefinition jamming = DeviceDefinition.builder()
                .records(Records.VOLATILE)
                .guarded("dispense", call -> {
                    runs.incrementAndGet();
                    call.result(3);
                    call.fail(7);
                })
                .build();
        try (DeviceServer server = DeviceServer.builder(jamming).listen("local:jamming")) {
            Object[] send = Pump.hostCommand("send", folder, server.address(), "--key", "a:1", "dispense", "5");
            for (int i = 0; i < 2; i++) {
                JsonNode outcome = Expect.outcome(12, "EXECUTED/COMPLETED", Cli.run(send));
                assertEquals(7, outcome.get("status").asInt());
                assertEquals(3, outcome.get("value").asInt());
            }
        }
        assertEquals(1, runs.get());
    }

    @Test
    void afterARepairADeviceWithoutRecordsGetsNothingUntilTheGapIsAcknowledged() throws IOException {
        try (Pump pump = new Pump(folder, "--records", "none")) {
            Expect.success(pump.send("--key", "a:1", "pulse", "1"));
            Path damaged = Files.move(folder.resolve("host"), folder.resolve("damaged"));
            assertEquals(
                    0,
                    Cli.run("journal", "repair", damaged, "--to", folder.resolve("host"))
                            .status());

            Cli.Run held = pump.send("--key", "a:2", "pulse", "2");
            Expect.outcome(11, "UNKNOWN/JOURNAL_GAP", held);
            assertTrue(held.err().contains("--acknowledge-gap"), held.err());
            assertEquals(List.of("pulse 1"), pump.effects());

            Expect.success(pump.send("--acknowledge-gap", "--key", "a:2", "pulse", "2"));
            Expect.success(pump.send("--key", "a:3", "pulse", "3"));
            assertEquals(List.of("pulse 1", "pulse 2", "pulse 3"), pump.effects());
        }
    }

    @Test
    void aSignalEndsALiveCommandAsUnknown() {
        try (Pump pump = new Pump(folder);
                Child host = Child.start(pump.sendCommand("--key", "a:1", "move", "600000"))) {
            await(() -> !pump.effects().isEmpty());

            Expect.outcome(11, "UNKNOWN/CANCELLED", host.terminate());
        }
    }

    private String absent() {
        return "shm:" + folder.resolve("nobody");
    }

    private static long valueOf(Cli.Run run) {
        return Expect.success(run).get("value").asLong();
    }
}
