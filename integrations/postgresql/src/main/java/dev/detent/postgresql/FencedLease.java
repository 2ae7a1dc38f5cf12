package dev.detent.postgresql;

import static dev.detent.postgresql.Ownership.DURABLY;
import static dev.detent.postgresql.Ownership.SYNCHRONOUS;
import static dev.detent.postgresql.Ownership.TIMELINE;

import dev.detent.postgresql.Ownership.JournalRow;
import dev.detent.store.Lease;
import dev.detent.store.Mark;
import dev.detent.store.StoreAwayException;
import dev.detent.store.StoreRefusedException;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/**
 * One term as a journal's owner. Every write goes through {@link #write}, which fences it, numbers it and renews the lease
 * in the same statement.
 */
final class FencedLease implements Lease, Mark {
    record Start(int journal, long term, long beat, long mark) {}

    /** By both clocks, because the monotonic one stands still while the machine is suspended, and the other can be set back. */
    record Expiry(long atNs, long atWallMillis) {
        static Expiry after(Duration lease) {
            return new Expiry(System.nanoTime() + lease.toNanos(), System.currentTimeMillis() + lease.toMillis());
        }

        boolean isAhead() {
            return System.nanoTime() - atNs < 0 && System.currentTimeMillis() < atWallMillis;
        }
    }

    /**
     * The column {@code beat} numbers the owner's writes. If it is below the last confirmed one, the database has lost
     * commits. If it is above this write's, then this statement was given up and a later one has overtaken it.
     */
    private static final String FENCE = "WITH owner AS (UPDATE detent_journal SET beat = ?, mark = ?, gap = gap AND ?,"
            + " synchronous = " + SYNCHRONOUS + " WHERE id = ? AND term = ? AND beat BETWEEN ? AND ? AND timeline = "
            + TIMELINE + " RETURNING id AS journal, " + DURABLY + ")";

    private static final String LAPSED =
            "could not renew its lease in time: check the database, and this machine's load";
    private static final long RETRY_NS = 50_000_000;
    private static final int RENEWALS_PER_LEASE = 8;

    private final DatabaseSession session;
    private final Ownership ownership;
    private final int journal;
    private final long term;
    private final Duration lease;
    private final Thread renewer = new Thread(this::keepRenewing, "detent-journal-lease");
    private volatile Expiry expiry;

    /** Why the last write did not reach the database. Empty if it did. */
    private volatile String away = "";

    /** Why this term is over. Empty while it lasts. */
    private volatile String ending = "";

    private volatile boolean lost;
    private volatile long mark;
    private volatile long storedMark;

    /** These two are used only by the thread that holds the session. */
    private long confirmedBeat;

    private long lastBeat;

    FencedLease(DatabaseSession session, Ownership ownership, Start start, Duration lease, Expiry expiry) {
        this.session = session;
        this.ownership = ownership;
        this.lease = lease;
        this.expiry = expiry;
        journal = start.journal;
        term = start.term;
        confirmedBeat = start.beat;
        lastBeat = start.beat;
        mark = start.mark;
        storedMark = start.mark;
    }

    void begin() {
        session.setOwning(true);
        renewer.setDaemon(true);
        renewer.start();
    }

    @Override
    public long term() {
        return term;
    }

    @Override
    public boolean isHeld() {
        return ending.isEmpty() && expiry.isAhead();
    }

    @Override
    public boolean isLost() {
        return lost;
    }

    @Override
    public String trouble() {
        String cause = ending.isEmpty() ? away : ending;
        return !cause.isEmpty() || expiry.isAhead() ? cause : LAPSED;
    }

    /** The mark travels with the next write. */
    @Override
    public void set(long value) {
        mark = value;
    }

    @Override
    public void force() throws IOException {
        if (storedMark != mark) {
            write("");
        }
    }

    @Override
    public void close() {}

    /**
     * Makes changes durably, or none of them. They are further parts of a {@code WITH}, each after a comma. Each must
     * select from {@code owner}, which has the column {@code journal}, and has a row only if the fence was passed.
     */
    void write(String changes, Object... parameters) throws IOException {
        write(true, changes, parameters);
    }

    /** The journal's own records now tell of the loss. */
    void clearGap() throws IOException {
        write(false, "");
    }

    private void write(boolean keepsGap, String changes, Object... parameters) throws IOException {
        String sql = FENCE + changes + " SELECT FROM owner";
        session.exclusively(() -> {
            try {
                while (ending.isEmpty() && !tryToWrite(sql, keepsGap, parameters)) {
                    findOutWhy();
                }
            } catch (StoreAwayException e) {
                away = String.valueOf(e.getMessage());
                throw e;
            }
            if (!ending.isEmpty()) {
                throw new StoreRefusedException(ending);
            }
            away = "";
            return true;
        });
    }

    private boolean tryToWrite(String sql, boolean keepsGap, Object[] parameters) throws IOException {
        Expiry renewed = Expiry.after(lease);
        long beat = ++lastBeat;
        long markNow = mark;
        Object[] all = Stream.concat(
                        Stream.of(beat, markNow, keepsGap, journal, term, confirmedBeat, beat), Stream.of(parameters))
                .toArray();
        if (session.all(sql, row -> true, all).isEmpty()) {
            return false;
        }
        confirmedBeat = beat;
        storedMark = markNow;
        expiry = renewed;
        return true;
    }

    /** Ends the term, unless the fence stopped a write only because of a failover that has lost nothing. */
    private void findOutWhy() throws IOException {
        Optional<JournalRow> read = ownership.read();
        if (read.isEmpty()) {
            lose("has been deleted from its database");
            return;
        }
        JournalRow row = read.get();
        if (row.term() > term) {
            lose("has been taken over" + (row.owner() == null ? "" : " by " + row.owner()));
        } else if (row.term() < term || row.beat() < confirmedBeat || row.beat() > lastBeat) {
            session.execute(
                    "UPDATE detent_journal SET gap = true WHERE name = ? AND term <= ? RETURNING " + DURABLY,
                    ownership.name(),
                    term);
            lose("has lost commits in a failover or a restore of its database: open it again, which makes a gap");
        } else if (row.failedOver() && (expiry.isAhead() || !ownership.mayHaveLostCommits(row))) {
            // All of this term's writes are there, and while its lease lasts there can have been no later term.
            session.execute(
                    "UPDATE detent_journal SET timeline = " + TIMELINE + " WHERE id = ? AND term = ? AND beat >= ?",
                    journal,
                    term,
                    confirmedBeat);
        } else {
            lose("may have lost commits in a failover of its database: open it again, which makes a gap");
        }
    }

    private void lose(String cause) {
        lost = true;
        ending = cause;
    }

    private void keepRenewing() {
        long intervalNs = lease.toNanos() / RENEWALS_PER_LEASE;
        while (ending.isEmpty()) {
            long dueInNs = expiry.atNs - lease.toNanos() + intervalNs - System.nanoTime();
            try {
                if (dueInNs > 0 && trouble().isEmpty()) {
                    LockSupport.parkNanos(dueInNs);
                } else {
                    write("");
                }
            } catch (IOException shownAsTrouble) {
                LockSupport.parkNanos(RETRY_NS);
            }
        }
    }

    /** Lets the next owner start at once, so nothing may be sent from now on. Its new term fences what is still under way. */
    void end() {
        try {
            session.exclusively(() -> {
                ending = lost ? ending : "was closed";
                session.execute(
                        "UPDATE detent_journal SET owner = NULL, term = term + 1, beat = beat + 1"
                                + " WHERE id = ? AND term = ? AND beat >= ? RETURNING " + DURABLY,
                        journal,
                        term,
                        confirmedBeat);
                return true;
            });
        } catch (IOException e) {
            // The next owner waits the lease out.
        } finally {
            LockSupport.unpark(renewer);
            session.setOwning(false);
            session.close();
        }
    }
}
