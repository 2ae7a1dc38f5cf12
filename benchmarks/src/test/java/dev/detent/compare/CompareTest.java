package dev.detent.compare;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.detent.compare.Subject.Kind;
import dev.detent.latency.KeyOrder;
import dev.detent.latency.Metric;
import dev.detent.latency.Sample;
import dev.detent.latency.Scratch;
import dev.detent.latency.Timing;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class CompareTest {
    private static final Timing BRIEF = new Timing(0, 1, 20);

    @TempDir
    Path folder;

    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();

    static Stream<String> casesThatNeedNoPackages() {
        return Cases.names().stream().filter(name -> !name.equals(ModbusLatency.CASE.name()));
    }

    @Test
    @Tag("system")
    void theModbusCaseRunsWhereLibmodbusIsInstalled() throws Exception {
        everySubjectRunsAndGivesWhatItsTargetsNeed(ModbusLatency.CASE.name());
    }

    @ParameterizedTest
    @MethodSource("casesThatNeedNoPackages")
    void everySubjectRunsAndGivesWhatItsTargetsNeed(String name) throws Exception {
        Case benchmark = Cases.named(name);
        Map<Kind, Sample> results = new EnumMap<>(Kind.class);
        for (Subject subject : benchmark.subjects()) {
            try (Scratch scratch = Scratch.in(folder)) {
                Trial trial = new Trial(name, subject.experiment(), BRIEF, 32, KeyOrder.ORDERED);
                results.put(subject.kind(), Sample.median(trial.runHere(scratch.disk(), scratch.memory())));
            }
        }

        for (Target target : benchmark.targets()) {
            assertTrue(Double.isFinite(target.measured(results)), target.describe());
        }
    }

    @Test
    void aForkedSubjectIsPrintedAndPlottedAndLeavesNothingBehind(@TempDir Path plots) throws Exception {
        assertEquals(0, compareFloor("--json", "--plot=" + plots), err.toString());

        JsonObject line = JsonParser.parseString(out.toString()).getAsJsonObject();
        assertEquals("floor", line.get("subject").getAsString());
        assertTrue(line.get("p50_us").getAsDouble() > 0);
        assertEquals(
                1,
                DocumentBuilderFactory.newInstance()
                        .newDocumentBuilder()
                        .parse(plots.resolve("shm-latency.svg").toFile())
                        .getElementsByTagName("polyline")
                        .getLength());
        assertEquals(List.of(), List.of(folder.toFile().list()));
    }

    @Test
    void aSubjectWhoseJvmFailsGivesNoFigures() {
        assertEquals(1, compareFloor("--jvm=-XX:+NoSuchOption"));

        assertEquals("", out.toString());
        assertTrue(err.toString().contains("the floor of shm-latency ended with status 1"), err.toString());
        assertEquals(List.of(), List.of(folder.toFile().list()));
    }

    @Test
    void aFullRunTakesAtMostTwentyMinutesEvenIfEveryWarmUpReachesItsLimit() {
        long startAndEndMs = 1_000;
        long totalMs = Cases.ALL.stream()
                .mapToLong(each -> (each.full().totalMs() + startAndEndMs)
                        * each.rounds()
                        * each.subjects().size())
                .sum();
        assertTrue(totalMs <= 20 * 60_000, totalMs + " ms");
    }

    @Test
    void aTargetIsJudgedByItsRatio() {
        Map<Kind, Sample> results = Map.of(
                Kind.DETENT, Sample.of(Map.of(Metric.P50_US, 6.0)), Kind.PEER, Sample.of(Map.of(Metric.P50_US, 2.0)));

        assertTrue(Target.atMost(Metric.P50_US, 3, Kind.PEER).isMet(results));
        assertFalse(Target.atMost(Metric.P50_US, 2.9, Kind.PEER).isMet(results));
        assertTrue(Target.atLeast(Metric.P50_US, 3, Kind.PEER).isMet(results));
        assertFalse(Target.atLeast(Metric.P50_US, 3.1, Kind.PEER).isMet(results));
        assertFalse(Target.atMost(Metric.P50_US, 5).isMet(results));
    }

    private int compareFloor(String... options) {
        List<String> usual = List.of(
                "shm-latency", "--subject=floor", "--quick", "--warm-up-ms=0", "--sample-ms=10", "--dir=" + folder);
        return new Compare()
                .commandLine()
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(err))
                .execute(Stream.concat(usual.stream(), Stream.of(options)).toArray(String[]::new));
    }
}
