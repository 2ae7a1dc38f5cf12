package dev.detent.command;

import static dev.detent.testing.Waiting.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each row of the table of resubmissions, with the second submission coming from a new process. */
class SubmittedAgainTest {
    @TempDir
    Path folder;

    @Test
    void anExecutedKeyGivesItsStoredResult() {
        try (Pump pump = new Pump(folder)) {
            pump.send("--key", "a:1", "dispense", "5");

            JsonNode again = Expect.success(Child.run(pump.sendCommand("--key", "a:1", "dispense", "5")));

            assertTrue(again.get("duplicate").asBoolean());
            assertEquals(5, again.get("value").asLong());
            assertEquals(List.of("dispense 5"), pump.effects());
        }
    }

    @Test
    void aKeyThatWasNotExecutedRuns() {
        String nobody = "shm:" + folder.resolve("nobody");
        Object[] first = Pump.hostCommand("send", folder, nobody, "--deadline", "20ms", "--key", "a:1", "pulse", "5");
        assertEquals(10, Cli.run(first).status());
        try (Pump pump = new Pump(folder)) {
            JsonNode again = Expect.success(Child.run(pump.sendCommand("--key", "a:1", "pulse", "5")));

            assertFalse(again.get("duplicate").asBoolean());
            assertEquals(List.of("pulse 5"), pump.effects());
        }
    }

    @Test
    void aKeyInFlightIsJoinedAndEachSubmissionGetsItsOutcome() throws IOException {
        Path twice = Files.writeString(folder.resolve("batch"), "a:1 move 2000\na:1 move 2000\n");
        try (Pump pump = new Pump(folder)) {
            try (Child first = Child.start(pump.sendCommand("--key", "a:1", "move", "2000"))) {
                await(() -> !pump.effects().isEmpty());
                first.kill();
            }

            Cli.Run again = Child.run(pump.sendCommand("--batch", twice, "--keep-going"));

            assertEquals(0, again.status(), again.toString());
            assertEquals(
                    List.of(2000, 2000),
                    again.json().stream().map(line -> line.get("value").asInt()).toList());
            assertEquals(List.of("move 2000"), pump.effects());
        }
    }

    @Test
    void anUnknownKeyRunsOnlyIfTheDeviceProvesThatItDidNot() throws IOException {
        Pump.dispenseUnheard(folder, "a:1", 1);
        try (Pump deaf = new Pump(folder, "--fault", "drop-request=1")) {
            deaf.sendUntilUnknown("--key", "b:1", "dispense", "2");
        }
        Path both = Files.writeString(folder.resolve("batch"), "a:1 dispense 1\nb:1 dispense 2\n");
        try (Pump pump = new Pump(folder)) {
            Cli.Run again = Child.run(pump.sendCommand("--batch", both));

            assertEquals(0, again.status(), again.toString());
            assertEquals(
                    List.of(true, false),
                    again.json().stream()
                            .map(line -> line.get("duplicate").asBoolean())
                            .toList());
            assertEquals(List.of("dispense 1", "dispense 2"), pump.effects());
        }
    }

    @Test
    void anotherPayloadIsAConflictAndLeavesTheRecordAlone() {
        try (Pump pump = new Pump(folder)) {
            pump.send("--key", "a:1", "dispense", "5");

            Expect.outcome(11, "UNKNOWN/KEY_CONFLICT", Child.run(pump.sendCommand("--key", "a:1", "dispense", "6")));
            Expect.outcome(11, "UNKNOWN/KEY_CONFLICT", fromAnotherJournal(pump, "--key", "a:1", "pulse", "5"));
            assertEquals(
                    5,
                    Expect.success(pump.send("--key", "a:1", "dispense", "5"))
                            .get("value")
                            .asLong());
            assertEquals(List.of("dispense 5"), pump.effects());
        }
    }

    @Test
    void aForgottenKeyNeverRunsAgain() {
        String lines = IntStream.rangeClosed(1, 40)
                .mapToObj(i -> "a:" + i + " pulse " + i + "\n")
                .collect(Collectors.joining());
        try (Pump pump = new Pump(folder, "--window", "4")) {
            assertEquals(
                    0,
                    Cli.runWithInput(lines, pump.sendCommand("--window", "4", "--batch", "-"))
                            .status());

            Expect.outcome(11, "UNKNOWN/KEY_EXPIRED", Child.run(pump.sendCommand("--key", "a:1", "pulse", "1")));
            Expect.outcome(11, "UNKNOWN/KEY_EXPIRED", fromAnotherJournal(pump, "--key", "a:1", "pulse", "1"));
            assertEquals(40, pump.effects().size());
        }
    }

    @Test
    void aWindowFullOfUnsettledKeysRefusesAnotherAndEvictsNone() {
        try (Pump deaf = new Pump(folder, "--fault", "drop-request=1")) {
            deaf.sendUntilUnknown("--window", "2", "--key", "a:1", "pulse", "1");
            deaf.sendUntilUnknown("--window", "2", "--key", "a:2", "pulse", "2");

            Cli.Run third = Child.run(deaf.sendCommand("--window", "2", "--key", "a:3", "pulse", "3"));

            Expect.outcome(10, "NOT_EXECUTED/RECORDS_FULL", third);
        }
        try (Pump pump = new Pump(folder)) {
            assertEquals(
                    List.of("a:1", "a:2"),
                    pump.reconcile().json().stream()
                            .map(line -> line.get("key").asText())
                            .toList());
            assertEquals(List.of(), pump.effects());
        }
    }

    private Cli.Run fromAnotherJournal(Pump pump, Object... rest) {
        return Cli.run(Pump.hostCommand("send", folder.resolve("other"), pump.address, rest));
    }
}
