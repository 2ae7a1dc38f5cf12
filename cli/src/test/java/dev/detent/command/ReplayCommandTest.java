package dev.detent.command;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReplayCommandTest {
    private static Incident incident;

    @BeforeAll
    static void happen(@TempDir Path folder) throws IOException {
        incident = Incident.in(folder);
    }

    @Test
    void printsEachKeysOutcomeFromEitherSide() {
        assertEquals(
                List.of(
                        "doses:1 EXECUTED",
                        "doses:2 EXECUTED",
                        "doses:3 NOT_EXECUTED",
                        "doses:4 UNKNOWN",
                        "doses:5 EXECUTED"),
                outcomes(Cli.run("replay", incident.host(), "--json")));
        assertEquals(
                List.of("doses:4 UNKNOWN", "doses:5 UNKNOWN"),
                outcomes(Cli.run("replay", incident.device(), "--json", "--outcome", "unknown")));
    }

    @Test
    void filtersByKeyOutcomeAndTime() {
        JsonNode second = Cli.run("replay", incident.host(), "--json", "--key", "doses:2")
                .json()
                .get(0);
        assertEquals(20, second.get("value").asLong());
        assertEquals(
                List.of("doses:3 NOT_EXECUTED"),
                outcomes(Cli.run("replay", incident.host(), "--json", "--outcome", "Not-Executed")));
        assertEquals(List.of(), outcomes(Cli.run("replay", incident.host(), "--json", "--stream", "other")));

        List<String> earlier = outcomes(Cli.run(
                "replay",
                incident.host(),
                "--json",
                "--until",
                second.get("time").asText()));
        assertTrue(earlier.contains("doses:1 EXECUTED") && earlier.size() <= 3, earlier::toString);
    }

    @Test
    void aKeyThatItNeverSawIsNoOutcome() {
        Cli.Run run = Cli.run("replay", incident.host(), "--json", "--key", "doses:9");
        assertEquals(List.of(1, ""), List.of(run.status(), run.out()));
        assertTrue(run.err().contains("has no record of doses:9"), run.err());
        Expect.error(2, "leave out --journal", Cli.run("replay", "--journal", incident.host()));
        assertTrue(Cli.run("explain", incident.host(), "dose:1").err().contains("has no stream 'dose'"));
    }

    @Test
    void theSummaryPutsUnknownsFirst() {
        JsonNode summary =
                Cli.run("replay", incident.host(), "--summary", "--json").json().get(0);
        assertEquals(3, summary.get("executed").asLong());
        assertEquals("doses:4", summary.at("/unknowns/0/key").asText());
        String text = Cli.run("replay", incident.host(), "--summary").out();
        assertTrue(text.matches("(?s).*Unknown: 1\n[^\n]*doses:4.*pump doses +3 +0 +1 +1 +0\n.*"), text);
    }

    @Test
    void explainJoinsBothSidesAndSaysWhatToDo() {
        Cli.Run run = Cli.run(
                "explain",
                incident.host(),
                "doses:4",
                "--device-journal",
                incident.device(),
                "--decoder",
                incident.decoder());
        assertEquals(0, run.status(), run.err());
        for (String part : List.of(
                "doses:4 on device pump is UNKNOWN / INTERRUPTED",
                "device  The device is about to start pulse 4 ml.",
                "detent resolve --journal DIR --device pump doses:4")) {
            assertTrue(run.out().contains(part), run.out());
        }
    }

    @Test
    void usersTextStaysTextOnATerminalAndInASpreadsheet() {
        String story = Cli.run("explain", incident.host(), "doses:5").out();
        assertTrue(story.contains("\\u001b[2J{{data}}\\u000a") && !story.contains("\u001b"), story);

        List<String> rows = Cli.run("replay", incident.host(), "--csv", "--decoder", incident.decoder())
                .out()
                .lines()
                .toList();
        assertEquals(6, rows.size());
        assertTrue(rows.get(1).contains(",EXECUTED,\"'=1+1,\"\"</script>"), rows.get(1));
    }

    @Test
    void thePageIsWholeInItselfAndStaysOutOfTheJournal(@TempDir Path folder) throws IOException {
        Path file = folder.resolve("report.html");
        assertEquals(0, Cli.run("replay", incident.host(), "--html", file).status());
        String page = Files.readString(file);
        assertTrue(page.contains("Permission is hereby granted"), "the chart library's licence");
        assertFalse(page.contains("<img") || page.contains("<link") || page.contains("<script src"));

        Path inside = incident.host().resolve("report.html");
        assertEquals(2, Cli.run("replay", incident.host(), "--html", inside).status());
        assertFalse(Files.exists(inside));
    }

    @Test
    void damageIsReportedWithItsPlaceAndTheRestIsRead(@TempDir Path folder) throws IOException {
        Path host = Incident.in(folder).host();
        try (RandomAccessFile file = new RandomAccessFile(
                host.resolve("segment-000000000001/19700101F.cq4").toFile(), "rw")) {
            file.seek(file.length() - 8);
            file.writeLong(-1);
        }
        Cli.Run run = Cli.run("replay", host, "--json");
        assertEquals(1, run.status());
        assertTrue(run.err().contains("segment-000000000001 at offset "), run.err());
        assertTrue(outcomes(run).containsAll(List.of("doses:2 EXECUTED", "doses:3 UNKNOWN")), run.out());
    }

    @Test
    void wrongUsageNamesItsCause(@TempDir Path folder) {
        assertTrue(Cli.run("replay", incident.host(), "--until", "09:30").err().contains("time with its zone"));
        assertTrue(Cli.run("replay", incident.host(), "--decoder", folder).err().contains("META-INF/services"));
        assertEquals(2, Cli.run("replay", incident.host(), "--csv", "--json").status());
        assertEquals(1, Cli.run("replay", folder.resolve("missing")).status());
        assertFalse(Files.exists(folder.resolve("missing")));
    }

    @Test
    void followingEndsCleanlyWhenAsked() {
        try (Child child = Child.start("replay", incident.host(), "--follow", "--csv", "--key", "doses:4")) {
            child.awaitLine("20");
            Cli.Run run = child.terminate();
            assertEquals(List.of(0, 2L), List.of(run.status(), run.out().lines().count()));
        }
    }

    private static List<String> outcomes(Cli.Run run) {
        return run.json().stream()
                .map(line ->
                        line.get("key").asText() + " " + line.get("outcome").asText())
                .toList();
    }
}
