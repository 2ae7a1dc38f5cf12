package dev.detent.postgresql;

import dev.detent.log.JournalStore;
import java.time.Duration;
import java.util.Objects;
import javax.sql.DataSource;

/**
 * A host's journal in PostgreSQL. Hand it to {@link dev.detent.Detent.Builder#standBy(JournalStore, dev.detent.log.OpenMode,
 * dev.detent.Standby.Listener) standBy}, or to anything else that takes a {@link JournalStore}.
 *
 * <p>Making one connects to nothing. It uses one connection, which it keeps while it owns or waits for the journal, and
 * otherwise gives back within a few seconds. Any thread may use it.
 */
public sealed interface PostgresJournal extends JournalStore permits PostgresStore {
    /** A standby takes over after one and a half leases. */
    Duration DEFAULT_LEASE = Duration.ofSeconds(4);

    /** The journal of that name in the source's database, whose connections must lead to the primary server. */
    static PostgresJournal in(DataSource source, String name) {
        Objects.requireNonNull(source, "source");
        return new PostgresStore(new StoreSettings(source, name, "'" + name + "' in PostgreSQL", DEFAULT_LEASE, false));
    }

    /**
     * The journal at {@code postgresql://HOST:PORT/DATABASE?user=USER&journal=NAME}. There may be several hosts, of
     * which the primary is used. Further options are {@code lease=4s}, {@code failover=lossless} and the JDBC driver's.
     * A password comes from the URL, {@code PGPASSWORD} or {@code ~/.pgpass}.
     *
     * @throws IllegalArgumentException if the URL is malformed
     */
    static PostgresJournal at(String url) {
        return new PostgresStore(JournalUrl.parse(url));
    }

    /** Whether the text is meant as such a URL, and not as a folder. It may still be malformed. */
    static boolean isUrl(String text) {
        return JournalUrl.isOne(text);
    }

    /** Any text, with the passwords of the URLs in it blanked out. */
    static String withoutPasswords(String text) {
        return JournalUrl.PASSWORD.matcher(text).replaceAll("$1$2***");
    }

    /** The same journal, whose owner goes on for this long without word from the database. */
    PostgresJournal withLease(Duration lease);

    /**
     * The same journal, with the promise that only a synchronous replica is ever promoted. A failover then leaves no gap,
     * if the last commit did wait for a replica. If the promise is broken, a key can run twice.
     */
    PostgresJournal withLosslessFailover();
}
