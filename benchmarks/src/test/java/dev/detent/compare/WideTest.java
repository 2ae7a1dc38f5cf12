package dev.detent.compare;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.detent.latency.Sample;
import dev.detent.latency.Scratch;
import dev.detent.latency.Timing;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class WideTest {
    @TempDir
    Path folder;

    /** The others differ from one of these only in a number, take seconds to start, or need socat or mosquitto. */
    static Stream<String> quickRows() {
        return Variation.names().stream()
                .filter(name ->
                        !name.matches("warmed-.*|cold-10+|payload-\\d+|loss-1|modbus-(tls|rtu|ascii)|mqtt.*|https.*"));
    }

    @ParameterizedTest
    @MethodSource("quickRows")
    void aRowRunsAndHasTheEffectsOfItsCommands(String name) throws Exception {
        Variation row = Variation.named(name);
        Trial trial = new Trial(name, row.experiment(), new Timing(0, 1, 5), row.payloadBytes(), row.keys());

        try (Scratch scratch = Scratch.in(folder)) {
            List<Sample> samples = trial.runHere(scratch.disk(), scratch.memory());

            assertEquals(row.loads().size(), samples.size());
            samples.forEach(sample -> assertTrue(sample.latenciesNs().getTotalCount() > 0));
        }
    }

    @Tag("system")
    @ParameterizedTest
    @ValueSource(strings = {"modbus-tls", "modbus-rtu", "modbus-ascii", "mqtt", "mqtt-driver", "https-reuse"})
    void soDoesARowThatNeedsMore(String name) throws Exception {
        aRowRunsAndHasTheEffectsOfItsCommands(name);
    }

    @Test
    void theFirstCommandIsTimedAloneInAJvmOfItsOwn() {
        StringWriter out = new StringWriter();

        int status =
                new Wide().commandLine().setOut(new PrintWriter(out)).execute("cold-1", "--json", "--dir=" + folder);

        assertEquals(0, status);
        JsonObject line = JsonParser.parseString(out.toString()).getAsJsonObject();
        assertEquals("cold-1", line.get("row").getAsString());
        assertTrue(line.get("p50_us").getAsDouble() > 0);
        assertEquals(line.get("p50_us"), line.get("p9999_us"));
    }
}
