package dev.detent.project;

import static dev.detent.testing.Ports.freePort;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.command.Main;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Follows docs/getting-started.md: saves its files, types its commands, and expects what it shows. */
class GettingStartedTest {
    @TempDir
    Path folder;

    private final List<Process> started = new ArrayList<>();

    @AfterEach
    void stop() {
        started.forEach(process -> process.destroyForcibly().onExit().join());
    }

    @Test
    void eachCommandPrintsWhatThePageShows() throws IOException {
        String page = Files.readString(Path.of("../docs/getting-started.md")).replace(":7400", ":" + freePort());
        for (MatchResult file : find(page, "(?s)Save \\w+ as `([^`]+)`:\\s+```\\w+\n(.*?)```")) {
            Files.writeString(folder.resolve(file.group(1)), file.group(2));
        }
        // The jar that the page builds does not exist yet when tests run.
        Path launcher = Files.writeString(
                folder.resolve("detent"),
                "#!/bin/sh\nexec java @flags -XX:TieredStopAtLevel=1 " + Main.class.getName() + " \"$@\"\n");
        assertTrue(launcher.toFile().setExecutable(true));

        for (MatchResult step : find(page, "(?m)^\\$ (.*?)( &)?\n((?:[^$`].*\n)*)")) {
            List<String> shown = step.group(3).lines().toList();
            long most = step.group(2) == null ? Long.MAX_VALUE : shown.size();
            List<String> printed = start(step.group(1))
                    .inputReader(UTF_8)
                    .lines()
                    .limit(most)
                    // A slow machine asks about a command before its answer has come.
                    .map(line -> line.replaceAll(" attempts=\\d+", ""))
                    .toList();
            assertEquals(shown, printed, step.group(1));
        }
        assertEquals(List.of("5 litres", "8 litres", "500 litres"), Files.readAllLines(folder.resolve("poured")));
    }

    private Process start(String command) throws IOException {
        ProcessBuilder shell = new ProcessBuilder("sh", "-c", "exec " + command)
                .directory(folder.toFile())
                .redirectErrorStream(true);
        Map<String, String> environment = shell.environment();
        Path java = Path.of(System.getProperty("java.home"), "bin");
        environment.put(
                "PATH", String.join(File.pathSeparator, folder.toString(), java.toString(), System.getenv("PATH")));
        environment.put("CLASSPATH", System.getProperty("java.class.path"));
        Process process = shell.start();
        started.add(process);
        return process;
    }

    private static List<MatchResult> find(String page, String regex) {
        return Pattern.compile(regex).matcher(page).results().toList();
    }
}
