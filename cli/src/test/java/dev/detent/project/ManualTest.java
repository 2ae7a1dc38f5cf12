package dev.detent.project;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.DeviceServer;
import dev.detent.api.NextStep;
import dev.detent.api.Reason;
import dev.detent.device.SimulatedDevice;
import dev.detent.injection.EffectsFile;
import dev.detent.log.OpenMode;
import dev.detent.testing.Jdk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Holds the README and the manual to what the code does. */
class ManualTest {
    private static final Path README = Path.of("../README.md");
    private static final Path DOCS = Path.of("../docs");
    private static final List<Path> OTHER_PAGES = List.of(
            README,
            Path.of("../CHANGELOG.md"),
            Path.of("../examples/README.md"),
            Path.of("../integrations/spring-boot/example/README.md"));

    @TempDir
    Path folder;

    @Test
    void theReadmesExampleDosesOnceHoweverOftenItRunsAndPrintsNothingElse() throws Exception {
        Path effects = folder.resolve("effects");
        try (EffectsFile hardware = new EffectsFile(effects);
                DeviceServer pump = DeviceServer.builder(
                                SimulatedDevice.builder(hardware).build())
                        .journal(folder.resolve("pump"), OpenMode.CREATE)
                        .listen("tcp://127.0.0.1:0")) {
            hardware.open();
            List<String> flags = matches(README, "(?<= )(--add-|--enable-|-Dsun)\\S+");
            assertEquals("dosed\n", runExample(pump.address(), flags));
            assertEquals("dosed\n", runExample(pump.address(), flags));
        }
        assertEquals(List.of("dispense 5"), Files.readAllLines(effects));
    }

    @Test
    void withoutTheFlagsOneErrorListsThemAllBeforeAnythingIsDone() throws Exception {
        String error = runExample("local:nobody", List.of()).lines().findFirst().orElseThrow();
        matches(README, "--add-\\S+").forEach(flag -> assertTrue(error.contains(flag), error));
        assertTrue(Files.notExists(folder.resolve("journal")));
    }

    @Test
    void theFileOfFlagsHasThoseOfTheReadme() throws IOException {
        String flag = "(?:--add-|--enable-|-Dsun)\\S+";
        assertEquals(
                matches(README, flag),
                matches(README.resolveSibling("integrations/spring-boot/example/jvm.flags"), flag));
    }

    @Test
    void theTableOfStepsIsWhole() throws IOException {
        String page = Files.readString(DOCS.resolve("outcomes.md"));
        for (NextStep step : NextStep.values()) {
            assertTrue(page.contains("| " + step + " | " + step.explanation() + " |"), step::name);
        }
    }

    @Test
    void theReasonTableIsWhole() throws IOException {
        assertEquals(
                String.join(
                        "\n",
                        Stream.of(Reason.values())
                                .sorted(Comparator.comparingInt(Reason::code))
                                .map(reason -> "| " + reason.code() + " | " + reason + " | " + reason.explanation()
                                        + " | " + NextStep.of(reason) + " |")
                                .toList()),
                String.join("\n", matches(DOCS.resolve("outcomes.md"), "(?m)^\\| \\d+ \\|.*")));
    }

    @Test
    void everyPageIsListedAndEveryLinkLeadsSomewhere() throws IOException {
        List<Path> pages;
        try (Stream<Path> files = Files.list(DOCS)) {
            pages = files.filter(file -> file.toString().endsWith(".md")).toList();
        }
        for (Path page : pages) {
            assertTrue(Files.readString(README).contains("docs/" + page.getFileName()), page + " is not listed");
        }
        List<String> broken = new ArrayList<>();
        for (Path page : Stream.concat(pages.stream(), OTHER_PAGES.stream()).toList()) {
            for (String link : matches(page, "(?<=]\\()(?!https?:)[^)]+")) {
                if (!leadsSomewhere(page, link)) {
                    broken.add(page + " links to " + link);
                }
            }
        }
        assertEquals("", String.join("\n", broken));
    }

    private static boolean leadsSomewhere(Path page, String link) throws IOException {
        String[] fileAndAnchor = link.split("#", 2);
        Path target = fileAndAnchor[0].isEmpty() ? page : page.resolveSibling(fileAndAnchor[0]);
        return Files.exists(target)
                && (fileAndAnchor.length == 1 || anchors(target).contains(fileAndAnchor[1]));
    }

    /** The anchors that GitHub makes of a page's headings. */
    private static List<String> anchors(Path page) throws IOException {
        return Files.readString(page)
                .replaceAll("(?s)```.*?```", "")
                .lines()
                .filter(line -> line.matches("#+ .*"))
                .map(heading -> heading.toLowerCase(Locale.ROOT)
                        .replaceAll("^#+ |[^\\w -]", "")
                        .replace(' ', '-'))
                .toList();
    }

    private String runExample(String address, List<String> flags) throws Exception {
        String source = matches(README, "(?s)(?<=```java\n).*?(?=```)").get(0);
        Files.writeString(folder.resolve("Dose.java"), source.replace("tcp://127.0.0.1:7400", address));
        List<String> command = new ArrayList<>(flags);
        command.add(0, Jdk.tool("java"));
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), "Dose.java"));
        Process process = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        process.waitFor();
        return output;
    }

    private static List<String> matches(Path page, String regex) throws IOException {
        return Pattern.compile(regex)
                .matcher(Files.readString(page))
                .results()
                .map(MatchResult::group)
                .toList();
    }
}
