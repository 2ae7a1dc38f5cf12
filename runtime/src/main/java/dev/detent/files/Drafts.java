package dev.detent.files;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/** Makes a file appear whole, or not at all. Unlike a journal's drafts, these are not flushed, so a power cut may lose them. */
public final class Drafts {
    /** Writes the draft. */
    @FunctionalInterface
    public interface Writing {
        void run() throws IOException;
    }

    private Drafts() {}

    /** Has the draft written, and renames it over the target. If either step fails, no draft is left. */
    public static void publish(Path draft, Path target, Writing writing) throws IOException {
        try {
            writing.run();
            Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            try {
                Files.deleteIfExists(draft);
            } catch (IOException alsoFailed) {
                e.addSuppressed(alsoFailed);
            }
            throw e;
        }
    }
}
