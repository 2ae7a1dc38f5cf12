package dev.detent.command;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A host and a device in two processes, judged by the device's file of effects. Key N dispenses N. */
class BadNetworkTest {
    private static final int STREAMS = 16;

    @TempDir
    Path folder;

    @Test
    void lostAndRepeatedFramesNeverRepeatAnEffect() throws IOException {
        throughFaults(600);
    }

    @Test
    void connectionsCutAtAnyByteNeverRepeatAnEffect() throws IOException {
        throughProxy(600);
    }

    @Test
    @Tag("system")
    @Timeout(value = 20, unit = TimeUnit.MINUTES)
    void norDoLostAndRepeatedFramesOverAHundredThousandCommands() throws IOException {
        throughFaults(100_000);
    }

    @Test
    @Tag("system")
    @Timeout(value = 20, unit = TimeUnit.MINUTES)
    void norDoCutsOverAHundredThousandCommands() throws IOException {
        throughProxy(100_000);
    }

    private void throughFaults(int commands) throws IOException {
        Object[] faults = {
            "--seed=7",
            "--fault=drop-request=0.05",
            "--fault=drop-reply=0.05",
            "--fault=duplicate=0.05",
            "--fault=disconnect=0.005"
        };
        try (Child device = Child.start(Pump.command(folder, faults))) {
            String address = device.awaitLine("listening ");
            sendAndJudge(commands, address, address);
        }
    }

    private void throughProxy(int commands) throws IOException {
        try (Child device = Child.start(Pump.command(folder))) {
            String address = device.awaitLine("listening ");
            try (RandomCutProxy proxy = new RandomCutProxy(address, 40_000, 7)) {
                sendAndJudge(commands, proxy.address(), address);
                assertTrue(proxy.cuts() > commands / 500, "only " + proxy.cuts() + " cuts");
            }
        }
    }

    private void sendAndJudge(int commands, String route, String device) throws IOException {
        Path batch = Files.write(
                folder.resolve("batch"),
                IntStream.range(0, commands)
                        .mapToObj(n -> "s" + n % STREAMS + ":" + n + " dispense " + n)
                        .toList());

        long startNs = System.nanoTime();
        Cli.Run sent = Child.run(Pump.hostCommand("send", folder, route, "--batch", batch, "--keep-going"));
        long millis = (System.nanoTime() - startNs) / 1_000_000;
        Cli.Run reconciled = Cli.run(Pump.hostCommand("reconcile", folder, device));

        List<String> lines = Pump.effectsIn(folder);
        Set<String> effects = Set.copyOf(lines);
        assertEquals(lines.size(), effects.size(), "a key ran twice");
        List<JsonNode> outcomes = sent.json();
        assertEquals(commands, outcomes.size(), sent.err());
        assertEquals(
                commands,
                outcomes.stream().map(outcome -> outcome.get("key")).distinct().count());
        outcomes.forEach(outcome -> checkAgainst(effects, outcome));
        assertEquals(0, reconciled.status(), reconciled.toString());
        reconciled.json().forEach(outcome -> checkAgainst(effects, outcome));

        Map<String, Long> counts = outcomes.stream()
                .collect(Collectors.groupingBy(
                        outcome -> outcome.get("outcome").asText(), TreeMap::new, Collectors.counting()));
        long retried = outcomes.stream()
                .filter(outcome -> outcome.get("attempts").asInt() > 1)
                .count();
        String summary = "%s, %d retried, %d effects, %d ms".formatted(counts, retried, lines.size(), millis);
        System.out.println(summary);
        assertTrue(retried > 0, "no fault struck: " + summary);
        assertTrue(counts.getOrDefault("EXECUTED", 0L) > commands * 0.95, summary);
    }

    private static void checkAgainst(Set<String> effects, JsonNode outcome) {
        String number = outcome.get("key").asText().replaceFirst(".*:", "");
        String told = outcome.get("outcome").asText();
        assertFalse(
                told.equals(effects.contains("dispense " + number) ? "NOT_EXECUTED" : "EXECUTED"), outcome::toString);
        if (told.equals("EXECUTED")) {
            assertEquals(number, outcome.get("value").asText());
        }
    }
}
