package dev.detent;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.detent.api.Key;
import dev.detent.api.Operation;
import dev.detent.api.Outcome;
import dev.detent.api.Payload;
import dev.detent.api.Settings;
import dev.detent.handler.DeviceDefinition;
import dev.detent.handler.Records;
import dev.detent.log.OpenMode;
import dev.detent.testing.Jdk;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Starts a JVM with a real old jar ahead of the right one. The build copies those jars. */
@EnabledIfSystemProperty(named = "old.libraries", matches = ".+")
class OldLibraryTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"disruptor, 3.4.4, 4.0.0", "agrona, 2.1.0, 2.2.0"})
    void aHostRefusesToStartAndNamesBothVersions(String library, String found, String needed) throws IOException {
        Path journal = folder.resolve("journal");
        String output = runWith(library + "-" + found, journal.toString());
        assertTrue(output.contains(library + " " + needed + " or later, and found " + found), output);
        assertFalse(Files.exists(journal));
    }

    @Test
    void aDeviceDoesNotNeedTheDisruptor() throws IOException {
        assertEquals("started", runWith("disruptor-3.4.4", "device").strip());
    }

    @Test
    void theOldestAgronaThatIsAcceptedRunsACommand() throws IOException {
        String output = runWith("agrona-2.2.0", folder.resolve("journal").toString());
        assertEquals("EXECUTED", output.strip());
    }

    private static String runWith(String jar, String argument) throws IOException {
        Path old = Path.of(System.getProperty("old.libraries"), jar + ".jar");
        String classPath = old + File.pathSeparator + System.getProperty("java.class.path");
        List<String> command = Jdk.java(Application.class, Jdk.QUICK_JIT, "-cp", classPath);
        command.add(argument);
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        return String.join("\n", process.inputReader().lines().toList());
    }

    static final class Application {
        public static void main(String[] arguments) {
            DeviceDefinition lamp = DeviceDefinition.builder()
                    .records(Records.VOLATILE)
                    .guarded("toggle", call -> {})
                    .build();
            try (DeviceServer device = DeviceServer.builder(lamp).listen("local:lamp")) {
                System.out.println(arguments[0].equals("device") ? "started" : toggle(arguments[0], device.address()));
            }
        }

        private static Outcome toggle(String journal, String address) {
            Duration patience = Duration.ofSeconds(30);
            Settings settings = Settings.builder().startWithin(patience).build();
            try (Detent host = Detent.builder().settings(settings).open(Path.of(journal), OpenMode.CREATE)) {
                return host.device("lamp", address).stream("switch")
                        .call(Operation.once("toggle"), Key.of(1), Payload.of(1), patience)
                        .outcome();
            }
        }
    }
}
