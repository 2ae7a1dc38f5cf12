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
final class BatchFile {
    private final Path path;
    private final InputStream standardInput;
    private final Operations operations;
    private final KeyKind declared;

    /** @param declared TEXT if every id is to be read as text, and otherwise NONE */
    BatchFile(Path path, InputStream standardInput, Operations operations, KeyKind declared) {
        if (Files.isDirectory(path)) {
            throw new IllegalArgumentException(path + " is a folder: give --batch a file");
        }
        this.path = path;
        this.standardInput = standardInput;
        this.operations = operations;
        this.declared = declared;
    }

    /** Returns the first command of each stream, or none for a pipe, which can be read only once. */
    Collection<ParsedCommand> check() throws IOException {
        Map<String, ParsedCommand> firsts = new LinkedHashMap<>();
        if (isStandardInput() || (Files.exists(path) && !Files.isRegularFile(path))) {
            return firsts.values();
        }
        try (BatchReader reader = open()) {
            for (ParsedCommand command = reader.next(); command != null; command = reader.next()) {
                try {
                    checkAgainst(firsts, command);
                } catch (IllegalArgumentException e) {
                    throw reader.blame(e);
                }
            }
        }
        return firsts.values();
    }

    BatchReader open() throws IOException {
        return isStandardInput()
                ? new BatchReader("standard input", standardInput, operations, declared)
                : new BatchReader(path.toString(), Files.newInputStream(path), operations, declared);
    }

    private boolean isStandardInput() {
        return path.toString().equals("-");
    }

    private static void checkAgainst(Map<String, ParsedCommand> firsts, ParsedCommand command) {
        String stream = command.name().stream();
        ParsedCommand first = firsts.get(stream);
        if (first == null) {
            Names.checkSpelling(stream, firsts.keySet());
            int most = Settings.defaults().streamsPerDevice();
            if (firsts.size() == most) {
                throw new IllegalArgumentException(
                        "a device can have only " + most + " streams: put more keys in each");
            }
            firsts.put(stream, command);
        } else if (first.key().kind() != command.key().kind()) {
            throw new IllegalArgumentException(command.name() + " is another kind of key than " + first.name()
                    + " on line " + first.line() + ": keep each stream to one kind, or give --text");
        }
    }
}
