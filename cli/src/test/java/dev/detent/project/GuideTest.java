package dev.detent.project;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.command.Main;
import dev.detent.testing.Jdk;
import dev.detent.testing.Ports;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Follows each section of the guide by itself: saves its files, types its commands, and expects what it shows. */
@Timeout(value = 3, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class GuideTest {
    private static final Path ROOT = Path.of("..").toAbsolutePath();
    private static final String PROMPT = "the shell is ready";

    @TempDir
    Path folder;

    private Process shell;

    /** Stands in for the section "Setting up", because the jar that it builds does not exist yet when tests run. */
    @BeforeEach
    void setUp() throws IOException {
        String copied = find(section("guide.md", "Setting up"), "cp \"\\$DETENT/(\\S+)\" flags")
                .get(0)
                .group(1);
        Files.writeString(folder.resolve("flags"), Files.readString(ROOT.resolve(copied)) + "\n" + Jdk.QUICK_JIT);
        Path launcher = Files.writeString(
                folder.resolve("detent"), "#!/bin/sh\nexec java @flags " + Main.class.getName() + " \"$@\"\n");
        assertTrue(launcher.toFile().setExecutable(true));

        ProcessBuilder bash =
                new ProcessBuilder("bash").directory(folder.toFile()).redirectErrorStream(true);
        Map<String, String> environment = bash.environment();
        environment.put(
                "PATH", String.join(File.pathSeparator, folder.toString(), Jdk.tool(""), System.getenv("PATH")));
        environment.put("CLASSPATH", System.getProperty("java.class.path"));
        environment.put("DETENT", ROOT.toString());
        shell = bash.start();
    }

    @AfterEach
    void stop() {
        shell.descendants().forEach(ProcessHandle::destroyForcibly);
        shell.destroyForcibly().onExit().join();
    }

    @Test
    void theFirstCommands() throws Exception {
        follow(section("guide.md", "Keys and outcomes"));
        assertEquals(List.of("dispense 5", "dispense 5"), Files.readAllLines(folder.resolve("pump/effects")));
    }

    @Tag("system")
    @ParameterizedTest
    @ValueSource(strings = {"A control loop", "Modbus equipment", "A fleet", "Firmware", "An incident"})
    void eachJob(String heading) throws Exception {
        follow(section("guide.md", heading));
    }

    @Tag("system")
    @Test
    void aFirstDevice() throws Exception {
        follow(section("writing-a-device.md", "A first device"));
    }

    private void follow(String section) throws Exception {
        String text = section.replaceAll("\\b(740\\d|5020)\\b", Integer.toString(Ports.freePort()));
        for (MatchResult file : find(text, "(?s)Save\\s+this\\s+as\\s+`([^`]+)`:\\s+```\\w+\n(.*?)```")) {
            Files.writeString(folder.resolve(file.group(1)), file.group(2));
        }
        List<MatchResult> steps = find(text, "(?m)^\\$ (.*)\n((?:[^$`].*\n)*)");
        assertFalse(steps.isEmpty());
        for (MatchResult step : steps) {
            String command = step.group(1);
            List<String> shown = step.group(2).lines().toList();
            List<String> printed = command.endsWith("&") ? start(command, shown.size()) : run(command);
            String expected = shown.stream().map(GuideTest::expectation).collect(joining());
            String actual = printed.stream().map(line -> steady(line) + "\n").collect(joining());
            assertTrue(actual.matches(expected), () -> command + " should print " + shown + ", not " + printed);
        }
        assertEquals(List.of(), run("wait"), "the section stops all that it has started");
    }

    private List<String> start(String command, int lines) throws IOException {
        type(command);
        return shell.inputReader(UTF_8).lines().limit(lines).toList();
    }

    private List<String> run(String command) throws IOException {
        type(command + "; echo " + PROMPT);
        BufferedReader output = shell.inputReader(UTF_8);
        List<String> printed = new ArrayList<>();
        for (String line = output.readLine(); !PROMPT.equals(line); line = output.readLine()) {
            assertNotNull(line, () -> "the shell ended after " + printed);
            printed.add(line);
        }
        return printed;
    }

    private void type(String line) throws IOException {
        Writer input = shell.outputWriter(UTF_8);
        input.write(line + "\n");
        input.flush();
    }

    /** A pattern for one line of the page. Three dots stand for any number of lines, or none. */
    private static String expectation(String shown) {
        return shown.equals("...") ? "(?:.*\n)*" : Pattern.quote(steady(shown)) + "\n";
    }

    /** Drops what depends on the clock. A slow machine asks about a command before its answer has come. */
    private static String steady(String line) {
        return line.replaceAll(" attempts=\\d+|\\d{4}-[-\\d]+T[:.\\d]+Z|\\d+ passed|\\d+ skipped.*", "");
    }

    private static String section(String page, String heading) throws IOException {
        return find(Files.readString(ROOT.resolve("docs").resolve(page)), "(?s)\n## " + heading + "\n.*?(?=\n## |\\z)")
                .get(0)
                .group();
    }

    private static List<MatchResult> find(String text, String regex) {
        return Pattern.compile(regex).matcher(text).results().toList();
    }
}
