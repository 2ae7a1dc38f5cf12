package dev.detent.command;

import dev.detent.chronicle.ChronicleStore;
import dev.detent.postgresql.PostgresJournal;
import dev.detent.store.Store;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** A journal as the user names it: a folder, or a URL in PostgreSQL. It prints without any password. */
record JournalPlace(Store store, @Nullable Path folder) {
    static final class Parser implements ITypeConverter<JournalPlace> {
        @Override
        public JournalPlace convert(String text) {
            try {
                return PostgresJournal.isUrl(text)
                        ? new JournalPlace(Store.of(PostgresJournal.at(text)), null)
                        : of(path(text));
            } catch (IllegalArgumentException e) {
                // Of any other exception, picocli would quote the text.
                throw new TypeConversionException(e.getMessage());
            }
        }
    }

    /** A URL that was taken for a path would be printed with its password, and could become a new, empty journal. */
    static Path path(String text) {
        if (text.contains("://")) {
            throw new IllegalArgumentException("that is a URL, and a path is wanted; only a host's journal can be at"
                    + " one, which starts with postgresql://");
        }
        return Path.of(text);
    }

    static JournalPlace of(Path folder) {
        return new JournalPlace(ChronicleStore.at(folder), folder);
    }

    /** For a journal that is made from another. If root makes a folder, it belongs to the other folder's owner. */
    Store storeAfter(JournalPlace source) {
        return folder != null && source.folder != null ? ChronicleStore.successorOf(source.folder, folder) : store;
    }

    @Override
    public String toString() {
        return folder == null ? store.location() : folder.toString();
    }
}
