package dev.detent.fuzz;

import com.code_intelligence.jazzer.api.FuzzedDataProvider;
import dev.detent.CommandStream;
import dev.detent.Detent;
import dev.detent.api.Key;
import dev.detent.api.Operation;
import dev.detent.api.Settings;
import dev.detent.chronicle.ChronicleStore;
import dev.detent.log.Findings;
import dev.detent.log.JournalException;
import dev.detent.log.JournalOptions;
import dev.detent.log.OpenMode;
import dev.detent.wal.StoreReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** Cuts and overwrites the files of a real journal. The reader must find all of its records, or report damage. */
public final class JournalFuzzer {
    private static Path folder;
    private static List<Path> files;
    private static long records;

    private JournalFuzzer() {}

    public static void fuzzerInitialize() throws IOException {
        folder = Files.createTempDirectory(Path.of(""), "journal");
        Settings small = Settings.builder()
                .journal(JournalOptions.defaults().withSegmentBytes(4096))
                .build();
        for (int run = 0; run < 3; run++) {
            try (Detent detent = Detent.builder().settings(small).open(folder, OpenMode.OPEN_OR_CREATE)) {
                CommandStream stream = detent.device("absent", "local:absent").stream("commands");
                for (int key = 0; key < 10; key++) {
                    stream.call(Operation.once("add"), Key.of(run, key), new byte[key], Duration.ZERO);
                }
            }
        }
        try (Stream<Path> paths = Files.walk(folder)) {
            files = paths.filter(Files::isRegularFile).sorted().toList();
        }
        records = read().records();
    }

    public static void fuzzerTestOneInput(FuzzedDataProvider data) throws IOException {
        Path file = data.pickValue(files);
        byte[] intact = Files.readAllBytes(file);
        byte[] bytes = Arrays.copyOf(intact, data.consumeBoolean() ? data.consumeInt(0, intact.length) : intact.length);
        while (data.remainingBytes() > 0) {
            int at = data.consumeInt(0, bytes.length);
            byte[] patch = data.consumeBytes(data.consumeInt(1, 16));
            System.arraycopy(patch, 0, bytes, at, Math.min(patch.length, bytes.length - at));
        }
        Files.write(file, bytes);
        try {
            Findings findings = read();
            if (findings.isIntact() && findings.records() != records) {
                throw new AssertionError(findings.records() + " of " + records + " records, and no damage reported");
            }
        } catch (JournalException named) {
            // A refusal that names its cause is a right answer too.
        } finally {
            Files.write(file, intact);
        }
    }

    private static Findings read() {
        return StoreReader.of(ChronicleStore.at(folder)).readAll((buffer, offset, length) -> {});
    }
}
