package dev.detent.files;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DraftsTest {
    @Test
    void aWriteThatFailsLeavesTheOldFileAndNoDraft(@TempDir Path folder) throws IOException {
        Path draft = folder.resolve("draft");
        Path target = folder.resolve("target");
        Drafts.publish(draft, target, () -> Files.writeString(draft, "old"));

        assertThrows(
                IOException.class,
                () -> Drafts.publish(draft, target, () -> {
                    Files.writeString(draft, "ne");
                    throw new IOException("the disk is full");
                }));

        assertEquals("old", Files.readString(target));
        assertFalse(Files.exists(draft));
    }
}
