package dev.detent.injection;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.detent.api.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EffectsFileTest {
    @TempDir
    Path folder;

    @Test
    void theProbeAgreesWithTheLinesAfterAKillAtAnyByte() throws IOException {
        Path path = folder.resolve("effects");
        Path notes = folder.resolve("effects.intents");
        dispense(path, "a:1");
        int linesBefore = (int) Files.size(path);
        int notesBefore = (int) Files.size(notes);
        dispense(path, "b:1");
        byte[] allLines = Files.readAllBytes(path);
        byte[] allNotes = Files.readAllBytes(notes);
        int noteLength = allNotes.length - notesBefore;
        int total = noteLength + allLines.length - linesBefore;

        for (int written = 0; written <= total; written++) {
            Files.write(notes, Arrays.copyOf(allNotes, notesBefore + Math.min(written, noteLength)));
            Files.write(path, Arrays.copyOf(allLines, linesBefore + Math.max(0, written - noteLength)));
            // An equal line takes the place that the interrupted one would have had.
            dispense(path, "c:1");

            try (EffectsFile world = new EffectsFile(path)) {
                boolean whole = written == total;
                assertEquals(Collections.nCopies(whole ? 3 : 2, "dispense 5"), Files.readAllLines(path));
                assertEquals(whole ? Outcome.EXECUTED : Outcome.NOT_EXECUTED, world.actedFor("b:1"), "at " + written);
                assertEquals(Outcome.EXECUTED, world.actedFor("a:1"));
                assertEquals(Outcome.EXECUTED, world.actedFor("c:1"));
            }
        }
    }

    @Test
    void anIntentIsFoundBehindManyLaterOnes() throws IOException {
        try (EffectsFile world = new EffectsFile(folder.resolve("effects"))) {
            for (int i = 0; i < 10_000; i++) {
                world.actFor("a:" + i, "dispense", 5);
            }

            assertEquals(Outcome.EXECUTED, world.actedFor("a:0"));
            assertEquals(Outcome.NOT_EXECUTED, world.actedFor("a:10000"));
        }
    }

    @Test
    void newFilesNeverVouchForWhatBeganBeforeThem() throws IOException {
        Path path = folder.resolve("effects");
        dispense(path, "a:1");
        Files.delete(path);

        for (String next : List.of("a:2", "a:3")) {
            try (EffectsFile world = new EffectsFile(path)) {
                assertEquals(Outcome.UNKNOWN, world.actedFor("a:1"));
                world.actFor(next, "dispense", 5);
            }
        }
    }

    @Test
    void twoDevicesCannotShareOneWorld() throws IOException {
        try (EffectsFile first = new EffectsFile(folder.resolve("effects"));
                EffectsFile second = new EffectsFile(folder.resolve("effects"))) {
            first.open();

            assertThrows(IOException.class, second::open);
        }
    }

    private static void dispense(Path path, String intent) throws IOException {
        try (EffectsFile world = new EffectsFile(path)) {
            world.actFor(intent, "dispense", 5);
        }
    }
}
