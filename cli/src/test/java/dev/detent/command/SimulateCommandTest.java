package dev.detent.command;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SimulateCommandTest {
    @Test
    void endsWithTotalsThatAddUp() {
        Cli.Run run = Cli.run("simulate", "--seeds", 5, "--json");
        List<JsonNode> lines = run.json();
        JsonNode totals = lines.get(lines.size() - 1);

        assertEquals(0, run.status(), run.out());
        assertEquals(5, totals.get("seeds").asInt());
        assertEquals(0, totals.get("violations").asInt());
        assertTrue(totals.get("commands").asInt() >= 1000);
        assertEquals(
                lines.stream()
                        .filter(line -> line.has("fault"))
                        .mapToLong(line -> line.get("count").asLong())
                        .sum(),
                totals.get("faults").asLong());
    }

    @Test
    void oneSeedGivesTheSameTraceEachTime() {
        String trace = Cli.run("simulate", "--seed", 42, "--trace").out();

        assertTrue(trace.contains("device0 RUNS ") && trace.contains("seeds 1, "));
        assertEquals(trace, Cli.run("simulate", "--seed", 42, "--trace").out());
    }

    @Test
    void seedsThatRunSideBySideAreReportedInOrder() {
        List<String> alone = IntStream.range(7, 11)
                .boxed()
                .flatMap(seed -> traceOf(seed, 1).stream())
                .toList();

        assertFalse(alone.isEmpty());
        assertEquals(alone, traceOf(7, 4));
    }

    private static List<String> traceOf(int first, int count) {
        return Cli.run("simulate", "--seed", first, "--seeds", count, "--trace", "--json")
                .out()
                .lines()
                .filter(line -> line.contains("\"trace\":"))
                .toList();
    }

    @Test
    void refusesToRunNoSeeds() {
        assertEquals(2, Cli.run("simulate", "--seeds", 0).status());
    }
}
