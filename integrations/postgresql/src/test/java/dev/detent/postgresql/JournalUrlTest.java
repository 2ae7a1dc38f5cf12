package dev.detent.postgresql;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.ds.PGSimpleDataSource;

class JournalUrlTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "postgresql://a:1,b/plant?user=u&password=se+cret%40&journal=line",
                " POSTGRES://u:se+cret%40@a:1,b/plant?journal=line&lease=2s\r\n",
                "jdbc:postgresql://a:1,b/plant?journal=line&user=u&sslmode=require&password=se+cret%40"
            })
    void thePasswordReachesTheDriverAndNoMessage(String text) {
        StoreSettings url = JournalUrl.parse(text);
        assertEquals("se+cret@", ((PGSimpleDataSource) url.source()).getPassword());
        assertEquals("postgresql://a:1,b/plant?user=u&journal=line", url.location());
        assertFalse(PostgresJournal.withoutPasswords("unknown: '" + text + "'").contains("cret"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "postgresql://a/plant?password=secret",
                "postgresql://a/plant?journal=line&password=x&secret",
                "postgresql://a/plant?journal=line&password=x&secret=1",
                "postgresql://a/plant?journal=line&password=%secret",
                "postgresql://u:x@secret@a/plant?journal=line",
                "postgresql://u:secret/plant?journal=line",
                "postgresql://a/plant?journal=line;password=secret",
                "postgresql://a/plant?journal=line&user=u;password=secret",
                "postgresql://a/plant?journal=line&lease=1ms&password=secret",
                "postgresql://a/plant?journal=line&lease=4s;password=secret"
            })
    void aMalformedOneIsNotQuoted(String text) {
        Exception refusal = assertThrows(IllegalArgumentException.class, () -> PostgresJournal.at(text));
        assertFalse(refusal.getMessage().contains("secret"));
    }
}
