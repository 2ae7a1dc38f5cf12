package dev.detent.command;

import dev.detent.api.KeyKind;
import dev.detent.api.Settings;
import dev.detent.limits.Names;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;

/** The value of {@code --batch}. A file is read twice, to check and to send, so that it is never held in memory. */
final class Batch {
    private final Path path;
    private final InputStream standardInput;
    private final Operations operations;

    Batch(Path path, InputStream standardInput, Operations operations) {
        if (Files.isDirectory(path)) {
            throw new IllegalArgumentException(path + " is a folder: give --batch a file");
        }
        this.path = path;
        this.standardInput = standardInput;
        this.operations = operations;
    }

    /**
     * Returns the first order of each stream, or none for a pipe, which can be read only once.
     *
     * @param declared TEXT if every id is to be read as text, and otherwise NONE
     */
    Collection<Order> check(KeyKind declared) throws IOException {
        Map<String, Order> firsts = new LinkedHashMap<>();
        if (isStandardInput() || (Files.exists(path) && !Files.isRegularFile(path))) {
            return firsts.values();
        }
        try (BatchReader reader = open()) {
            for (Order order = reader.next(); order != null; order = reader.next()) {
                try {
                    checkAgainst(firsts, declared, order);
                } catch (IllegalArgumentException e) {
                    throw reader.blame(order.line(), e);
                }
            }
        }
        return firsts.values();
    }

    BatchReader open() throws IOException {
        return isStandardInput()
                ? new BatchReader("standard input", standardInput, operations)
                : new BatchReader(path.toString(), Files.newInputStream(path), operations);
    }

    private boolean isStandardInput() {
        return path.toString().equals("-");
    }

    private static void checkAgainst(Map<String, Order> firsts, KeyKind declared, Order order) {
        KeyKind kind = order.key().key(declared).kind();
        String stream = order.key().stream();
        Order first = firsts.get(stream);
        if (first == null) {
            Names.checkSpelling(stream, firsts.keySet());
            int most = Settings.defaults().streamsPerDevice();
            if (firsts.size() == most) {
                throw new IllegalArgumentException(
                        "a device can have only " + most + " streams: put more keys in each");
            }
            firsts.put(stream, order);
        } else if (first.key().key(declared).kind() != kind) {
            throw new IllegalArgumentException(order.key() + " is another kind of key than " + first.key() + " on line "
                    + first.line() + ": keep each stream to one kind, or give --text");
        }
    }
}
