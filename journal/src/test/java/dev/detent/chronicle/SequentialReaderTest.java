package dev.detent.chronicle;

import static java.nio.file.StandardOpenOption.APPEND;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedByInterruptException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SequentialReaderTest {
    private final Random random = new Random(1);
    private final byte[] contents = new byte[6_000_001];
    private Path file;

    @BeforeEach
    void writeFile(@TempDir Path folder) throws IOException {
        random.nextBytes(contents);
        file = Files.write(folder.resolve("file"), contents);
    }

    @Test
    void givesTheFilesBytesWhateverIsSkipped() throws IOException {
        try (SequentialReader reader = new SequentialReader(file)) {
            for (int position = 0; position < contents.length; ) {
                ByteBuffer read = ByteBuffer.allocate(1 + random.nextInt(200_000));
                int count = reader.read(read, position);
                assertTrue(count > 0);
                assertEquals(ByteBuffer.wrap(contents, position, count), read.flip());
                position += count + (random.nextInt(10) == 0 ? random.nextInt(1_500_000) : 0);
            }
        }
    }

    @Test
    void findsWhatIsAddedAfterItHasReadAheadToTheEnd() throws IOException {
        try (SequentialReader reader = new SequentialReader(file)) {
            ByteBuffer read = ByteBuffer.allocate(8);
            assertEquals(1, reader.read(read, contents.length - 1));
            assertEquals(-1, reader.read(read.clear(), contents.length));

            Files.write(file, new byte[] {7}, APPEND);
            assertEquals(1, reader.read(read, contents.length));
            assertEquals(7, read.get(0));
        }
    }

    /** Any other exception would be taken for damage. */
    @Test
    void anInterruptIsReportedAsOne() throws IOException {
        try (SequentialReader reader = new SequentialReader(file)) {
            Thread.currentThread().interrupt();
            assertThrows(ClosedByInterruptException.class, () -> reader.read(ByteBuffer.allocate(8), 2_000_000));
        } finally {
            assertTrue(Thread.interrupted());
        }
    }
}
