package dev.detent.restart;

import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.detent.chronicle.ChronicleStore;
import dev.detent.log.HistoryHandler;
import dev.detent.record.MessageHeaderDecoder;
import dev.detent.store.EntryHandler;
import dev.detent.wal.StoreReader;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/** What happens to journals between runs. */
final class Folders {
    private static final int SEQUENCE_OFFSET = 8;

    private Folders() {}

    /** A record's type, and the batch that holds it. */
    record Written(int type, long batch) {}

    static Path copy(Path from, Path to) throws IOException {
        try (Stream<Path> paths = Files.walk(from)) {
            for (Path path : paths.filter(Folders::isFileOrFolder).toList()) {
                Files.copy(path, to.resolve(from.relativize(path).toString()));
            }
        }
        return to;
    }

    /** A writer's socket cannot be copied. */
    private static boolean isFileOrFolder(Path path) {
        return Files.isRegularFile(path) || Files.isDirectory(path);
    }

    static List<String> names(Path folder, String prefix) throws IOException {
        return ChronicleStore.at(folder).list().stream()
                .filter(name -> name.startsWith(prefix))
                .toList();
    }

    /** Every record of the history, without those of checkpoints. */
    static List<Written> history(Path folder) {
        List<Written> history = new ArrayList<>();
        StoreReader.of(ChronicleStore.at(folder)).readAll(new HistoryHandler() {
            private long batch;

            @Override
            public void onHistory() {
                history.clear();
            }

            @Override
            public void onBatch(long sequence, long utcNs) {
                batch = sequence;
            }

            @Override
            public void onRecord(DirectBuffer buffer, int offset, int length) {
                history.add(new Written(typeOf(buffer, offset), batch));
            }
        });
        return history;
    }

    static int typeOf(DirectBuffer buffer, int offset) {
        return new MessageHeaderDecoder().wrap(buffer, offset).templateId();
    }

    /** The batches with a record of this type, in order. */
    static List<Long> batchesWith(Path folder, int type) {
        return history(folder).stream()
                .filter(written -> written.type == type)
                .map(Written::batch)
                .distinct()
                .toList();
    }

    /** Damages the batches, and removes the checkpoints that would make up for them. */
    static void lose(Path folder, Collection<Long> batches) throws IOException {
        assertFalse(batches.isEmpty());
        ChronicleStore store = ChronicleStore.at(folder);
        for (String checkpoint : names(folder, "checkpoint").stream().skip(1).toList()) {
            Files.delete(folder.resolve(checkpoint));
        }
        for (String segment : names(folder, "segment")) {
            List<Long> middles = new ArrayList<>();
            store.read(segment, (bytes, offset, length, end) -> {
                if (length > 2 * Long.BYTES
                        && batches.contains(new UnsafeBuffer(bytes).getLong(offset + SEQUENCE_OFFSET))) {
                    middles.add(end - length / 2);
                }
                return EntryHandler.Verdict.ACCEPT;
            });
            for (long middle : middles) {
                flip(folder.resolve(segment).resolve("19700101F.cq4"), middle);
            }
        }
    }

    private static void flip(Path path, long offset) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
            file.seek(offset);
            int old = file.read();
            file.seek(offset);
            file.write(~old);
        }
    }
}
