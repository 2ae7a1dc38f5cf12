package dev.detent.postgresql;

import dev.detent.store.StoreLockedException;
import dev.detent.store.StoreRefusedException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Who owns one journal, and taking it from an owner that has fallen silent. No two clocks are ever compared: an owner
 * counts its lease from before each write, and a successor counts a longer time from after it first saw that write.
 */
final class Ownership {
    /** The server's timeline, which changes when a replica is promoted. A replica refuses to say. */
    static final String TIMELINE = "left(pg_walfile_name(pg_current_wal_lsn()), 8)";

    static final String SYNCHRONOUS = "current_setting('synchronous_standby_names') <> ''";

    /** Makes a statement's commit wait for the disk and the replicas, and warn if it has not, whatever the settings. */
    static final String DURABLY =
            "set_config('synchronous_commit', 'on', true), set_config('client_min_messages', 'warning', true) AS warns";

    private static final long POLL_MILLIS = 50;

    /** A journal's row at one moment. */
    record JournalRow(
            @Nullable String owner,
            long term,
            long beat,
            Duration lease,
            boolean failedOver,
            boolean synchronous,
            boolean gap) {}

    private final DatabaseSession session;
    private final String name;
    private final boolean losslessFailover;

    Ownership(DatabaseSession session, String name, boolean losslessFailover) {
        this.session = session;
        this.name = name;
        this.losslessFailover = losslessFailover;
    }

    String name() {
        return name;
    }

    Optional<JournalRow> read() throws IOException {
        return session.first(
                "SELECT owner, term, beat, lease_ms, pg_is_in_recovery() OR timeline <> CASE WHEN NOT pg_is_in_recovery() THEN "
                        + TIMELINE + " END, synchronous, gap FROM detent_journal WHERE name = ?",
                row -> new JournalRow(
                        row.getString(1),
                        row.getLong(2),
                        row.getLong(3),
                        Duration.ofMillis(row.getLong(4)),
                        row.getBoolean(5),
                        row.getBoolean(6),
                        row.getBoolean(7)),
                name);
    }

    /** Nothing on a promoted replica proves that it had every commit. Only its operator can promise that. */
    boolean mayHaveLostCommits(JournalRow found) {
        return found.gap || (found.failedOver && !(losslessFailover && found.synchronous));
    }

    /**
     * Returns the row once nobody can be holding a lease on it.
     *
     * @throws StoreLockedException as soon as an owner shows that it lives
     */
    JournalRow awaitVacancy() throws IOException {
        JournalRow seen = read().orElseThrow(Ownership::dropped);
        long seenNs = System.nanoTime();
        // After a failover, the row may have lost an owner that still holds a lease.
        while (seen.owner != null || seen.failedOver) {
            if (System.nanoTime() - seenNs > seen.lease.toNanos() * 3 / 2) {
                break;
            }
            pause();
            JournalRow now = read().orElseThrow(Ownership::dropped);
            if (now.beat != seen.beat || now.term != seen.term) {
                if (now.owner != null) {
                    throw new StoreLockedException(now.owner);
                }
                seenNs = System.nanoTime();
            }
            seen = now;
        }
        return seen;
    }

    /** Begins a term. It is at least the server's clock, so that it grows even where the last one was lost. */
    FencedLease take(Duration lease) throws IOException {
        if (session.first("SELECT WHERE current_setting('fsync') = 'off'", row -> true)
                .isPresent()) {
            throw new StoreRefusedException(
                    "is on a server that runs with fsync = off, where a power cut loses commits: turn that on");
        }
        session.execute(
                "INSERT INTO detent_journal (name, timeline) SELECT ?, " + TIMELINE
                        + " WHERE NOT EXISTS (SELECT FROM detent_journal WHERE name = ?) ON CONFLICT DO NOTHING",
                name,
                name);
        while (true) {
            JournalRow vacant = awaitVacancy();
            FencedLease.Expiry expiry = FencedLease.Expiry.after(lease);
            Optional<FencedLease> won = session.first(
                    "UPDATE detent_journal SET term = greatest(term + 1, extract(epoch FROM clock_timestamp()) * 1000),"
                            + " beat = beat + 1, owner = ?, lease_ms = ?, gap = gap OR ?, timeline = " + TIMELINE
                            + ", synchronous = " + SYNCHRONOUS
                            + " WHERE name = ? AND term = ? AND beat = ? AND (timeline <> " + TIMELINE + ") = ?"
                            + " RETURNING id, term, beat, mark, " + DURABLY,
                    row -> new FencedLease(
                            session,
                            this,
                            new FencedLease.Start(row.getInt(1), row.getLong(2), row.getLong(3), row.getLong(4)),
                            lease,
                            expiry),
                    thisProcess(),
                    lease.toMillis(),
                    mayHaveLostCommits(vacant),
                    name,
                    vacant.term,
                    vacant.beat,
                    vacant.failedOver);
            if (won.isPresent()) {
                return won.get();
            }
        }
    }

    private static IOException dropped() {
        return new StoreRefusedException("has been deleted from its database");
    }

    private static void pause() throws InterruptedIOException {
        try {
            Thread.sleep(POLL_MILLIS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException();
        }
    }

    private static String thisProcess() {
        String process = "process " + ProcessHandle.current().pid();
        try {
            return process + " on " + InetAddress.getLocalHost().getHostName();
        } catch (UnknownHostException e) {
            return process;
        }
    }
}
