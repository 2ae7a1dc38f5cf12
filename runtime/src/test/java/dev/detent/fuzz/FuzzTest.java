package dev.detent.fuzz;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.code_intelligence.jazzer.Jazzer;
import dev.detent.testing.Jdk;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A short run of each Jazzer target. {@code -Dfuzz.seconds=N} makes it longer. */
@Tag("system")
class FuzzTest {
    @ParameterizedTest
    @ValueSource(classes = {FrameFuzzer.class, JournalFuzzer.class})
    void findsNothing(Class<?> target, @TempDir Path folder) throws Exception {
        List<String> command = Jdk.java(Jazzer.class);
        command.addAll(List.of(
                "--target_class=" + target.getName(),
                "--instrumentation_includes=dev.detent.**",
                "--custom_hook_includes=dev.detent.**",
                "-seed=1",
                "-max_total_time=" + Integer.getInteger("fuzz.seconds", 15)));
        Path log = folder.resolve("jazzer.log");
        int status = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start()
                .waitFor();
        List<String> lines = Files.readAllLines(log);
        String end = String.join("\n", lines.subList(Math.max(0, lines.size() - 60), lines.size()));
        assertEquals(0, status, end);
        assertTrue(lines.stream().anyMatch(line -> line.contains("DONE")), end);
        System.out.println(target.getSimpleName() + ": " + lines.get(lines.size() - 1));
    }
}
