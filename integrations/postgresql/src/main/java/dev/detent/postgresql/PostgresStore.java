package dev.detent.postgresql;

import dev.detent.store.Appender;
import dev.detent.store.Draft;
import dev.detent.store.EntryHandler;
import dev.detent.store.Index;
import dev.detent.store.Lease;
import dev.detent.store.Mailbox;
import dev.detent.store.Mark;
import dev.detent.store.Store;
import dev.detent.store.StoreAwayException;
import dev.detent.store.StoreLockedException;
import dev.detent.store.StoreRefusedException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A journal's files, mark and lock as rows in PostgreSQL. */
final class PostgresStore implements PostgresJournal, Store {
    private static final Duration SHORTEST_TIMEOUT = Duration.ofSeconds(2);

    /** What the holder of the lock works with. */
    private record Term(FencedLease fencedLease, OwnedFiles files) {}

    private final StoreSettings settings;
    private final DatabaseSession session;
    private final Schema schema;
    private final Ownership ownership;
    private final StoredFiles files;
    private volatile @Nullable Term term;

    PostgresStore(StoreSettings settings) {
        this.settings = settings;
        // A connection that has gone dead is replaced while the lease still lasts.
        Duration half = settings.lease().dividedBy(2);
        session =
                new DatabaseSession(settings.source(), half.compareTo(SHORTEST_TIMEOUT) > 0 ? half : SHORTEST_TIMEOUT);
        schema = new Schema(session);
        ownership = new Ownership(session, settings.name(), settings.losslessFailover());
        files = new StoredFiles(session, settings.name());
    }

    @Override
    public PostgresJournal withLease(Duration lease) {
        return new PostgresStore(settings.withLease(lease));
    }

    @Override
    public PostgresJournal withLosslessFailover() {
        return new PostgresStore(settings.withLosslessFailover());
    }

    @Override
    public String location() {
        return settings.location();
    }

    @Override
    public String toString() {
        return location();
    }

    // Reading, which needs no lock.

    @Override
    public List<String> list() throws IOException {
        return schema.exists() ? files.list() : List.of();
    }

    @Override
    public long size(String name) throws IOException {
        return files.size(name);
    }

    @Override
    public void read(String name, EntryHandler handler) throws IOException {
        if (!schema.exists()) {
            throw new NoSuchFileException(name);
        }
        files.read(name, handler);
    }

    @Override
    public long readMark() throws IOException {
        return !schema.exists()
                ? NO_MARK
                : session.first(
                                "SELECT mark FROM detent_journal WHERE name = ?",
                                row -> row.getLong(1),
                                settings.name())
                        .orElse(NO_MARK);
    }

    @Override
    public boolean mayHaveLostWrites() throws IOException {
        return ownership.read().filter(ownership::mayHaveLostCommits).isPresent();
    }

    @Override
    public String place() {
        return location();
    }

    /** A replica has the same. A dump that is restored, even into the same database, has another. */
    @Override
    public String fingerprint() throws IOException {
        return session.first(
                        "SELECT concat_ws(' ', system_identifier, d.oid, j.tableoid, j.id)"
                                + " FROM pg_control_system(), pg_database d, detent_journal j"
                                + " WHERE d.datname = current_database() AND j.name = ?",
                        row -> row.getString(1),
                        settings.name())
                .orElse("");
    }

    @Override
    public String cacheId() {
        return "";
    }

    @Override
    public Index openIndex() throws IOException {
        return new IndexTable(session, settings.name(), () -> term().fencedLease);
    }

    @Override
    public Optional<Mailbox> mailbox() {
        return Optional.of(new MailTable(session, settings.name(), () -> lease().term()));
    }

    // Owning.

    /** It waits until the owner, if there is one, shows that it lives or has been silent for one and a half leases. */
    @Override
    public synchronized void lock() throws IOException {
        if (term != null) {
            throw new StoreLockedException("this process");
        }
        schema.migrate();
        FencedLease fencedLease = ownership.take(settings.lease());
        fencedLease.begin();
        OwnedFiles owned = new OwnedFiles(fencedLease);
        try {
            owned.deleteDrafts();
            term = new Term(fencedLease, owned);
        } catch (StoreRefusedException deposedAlready) {
            throw new StoreAwayException(fencedLease.trouble());
        } finally {
            if (term == null) {
                fencedLease.end();
            }
        }
    }

    /** It waits as {@link #lock} does. */
    @Override
    public void checkUnlocked() throws IOException {
        if (schema.exists() && ownership.read().isPresent()) {
            ownership.awaitVacancy();
        }
    }

    @Override
    public synchronized void unlock() {
        if (term != null) {
            term.fencedLease.end();
            term = null;
        }
    }

    @Override
    public Lease lease() {
        Term now = term;
        return now == null ? Lease.PERMANENT : now.fencedLease;
    }

    @Override
    public void onLossRecorded() throws IOException {
        term().fencedLease.clearGap();
    }

    @Override
    public Appender prepare(String name, int bytes, Tuning tuning) throws IOException {
        return term().files.prepare(name, bytes);
    }

    @Override
    public Draft draft(String name) throws IOException {
        return term().files.draft(name);
    }

    @Override
    public void seal(String name, long end) throws IOException {
        term().files.seal(name, end);
    }

    @Override
    public void delete(String name) throws IOException {
        term().files.delete(name);
    }

    @Override
    public Mark openMark(long value) throws IOException {
        Mark mark = term().fencedLease;
        mark.set(value);
        mark.force();
        return mark;
    }

    private Term term() {
        Term now = term;
        if (now == null) {
            throw new IllegalStateException(location() + " is not locked");
        }
        return now;
    }
}
