package dev.detent.postgresql;

import dev.detent.store.StoreAwayException;
import dev.detent.store.StoreRefusedException;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.regex.Pattern;
import javax.sql.DataSource;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/**
 * One connection, which threads share, one at a time. It is made when it is needed, and given back when it is idle.
 *
 * <p>Each statement is a transaction of its own, so a host that freezes holds no lock. Each must be safe to repeat. None
 * is ever cancelled, because a commit that is cancelled while it waits for a replica reports success.
 */
final class DatabaseSession {
    @FunctionalInterface
    interface Row<T> {
        T read(ResultSet row) throws SQLException;
    }

    @FunctionalInterface
    interface Work<T> {
        T run() throws IOException;
    }

    /** The server's process for a connection. Its number alone may be used again. */
    private record Backend(int pid, String startedAt) {}

    private static final Duration IDLE = Duration.ofSeconds(2);

    /** For this long after a failure, callers get the same one, so that they do not each wait for a timeout in turn. */
    private static final long REST_NS = 40_000_000;

    /** A login that was turned down, a missing database, schema or right, bad data, or a fault in the server. */
    private static final Pattern LASTING_STATES = Pattern.compile("08004|(0A|22|23|28|3D|3F|42|XX)...");

    private static final String NOTICE_CLASS = "00";

    private final DataSource source;
    private final int timeoutMillis;
    private final ReentrantLock lock = new ReentrantLock(true);
    private @Nullable Connection connection;
    private @Nullable Backend backend;
    private @Nullable Backend abandoned;
    private @Nullable SQLException failure;
    private long usedNs;
    private volatile boolean owning;

    DatabaseSession(DataSource source, Duration timeout) {
        this.source = source;
        timeoutMillis = (int) timeout.toMillis();
    }

    /** An owner keeps its connection, and waits out any failure, because whatever has changed can be changed back. */
    void setOwning(boolean owner) {
        owning = owner;
    }

    /** Runs several statements with none of another thread between them. */
    <T> T exclusively(Work<T> work) throws IOException {
        lock.lock();
        try {
            return work.run();
        } finally {
            lock.unlock();
        }
    }

    void execute(String sql, Object... parameters) throws IOException {
        all(sql, row -> true, parameters);
    }

    <T> Optional<T> first(String sql, Row<T> reader, Object... parameters) throws IOException {
        return all(sql, reader, parameters).stream().findFirst();
    }

    <T> List<T> all(String sql, Row<T> reader, Object... parameters) throws IOException {
        lock.lock();
        try {
            if (failure != null && System.nanoTime() - usedNs < REST_NS) {
                throw explain(failure);
            }
            while (true) {
                // A connection that has been lying about may have been cut, with nothing wrong with the server.
                boolean isOld = connection != null;
                try {
                    failure = null;
                    return query(connect(), sql, reader, parameters);
                } catch (SQLException e) {
                    failure = e;
                    abandon();
                    if (!isOld) {
                        throw explain(e);
                    }
                } finally {
                    usedNs = System.nanoTime();
                }
            }
        } finally {
            lock.unlock();
        }
    }

    private static <T> List<T> query(Connection on, String sql, Row<T> reader, Object... parameters)
            throws SQLException {
        try (PreparedStatement statement = on.prepareStatement(sql)) {
            for (int i = 0; i < parameters.length; i++) {
                if (parameters[i] instanceof byte[][] array) {
                    statement.setArray(i + 1, on.createArrayOf("bytea", array));
                } else {
                    statement.setObject(i + 1, parameters[i]);
                }
            }
            List<T> rows = new ArrayList<>();
            if (statement.execute()) {
                try (ResultSet result = statement.getResultSet()) {
                    while (result.next()) {
                        rows.add(reader.read(result));
                    }
                }
            }
            for (SQLWarning warning = statement.getWarnings(); warning != null; warning = warning.getNextWarning()) {
                // A plain warning is all that the server says when it has stopped waiting for a replica.
                if (!String.valueOf(warning.getSQLState()).startsWith(NOTICE_CLASS)) {
                    throw warning;
                }
            }
            return rows;
        }
    }

    private Connection connect() throws SQLException {
        if (connection != null) {
            return connection;
        }
        Connection made = source.getConnection();
        connection = made;
        made.setNetworkTimeout(Runnable::run, timeoutMillis);
        made.setAutoCommit(true);
        if (abandoned != null) {
            // A process that waits for a replica or a lock does not notice that its client has gone, and they would
            // pile up until the server takes no more connections.
            query(
                    made,
                    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE pid = ? AND backend_start::text = ?"
                            + " AND wait_event_type IN ('IPC', 'Lock') AND query LIKE '%detent%'",
                    row -> true,
                    abandoned.pid,
                    abandoned.startedAt);
            abandoned = null;
        }
        backend = query(
                        made,
                        "SELECT pid, backend_start::text FROM pg_stat_get_activity(pg_backend_pid())",
                        row -> new Backend(row.getInt(1), String.valueOf(row.getString(2))))
                .get(0);
        closeWhenIdle(made);
        return made;
    }

    private void closeWhenIdle(Connection watched) {
        CompletableFuture.delayedExecutor(IDLE.toMillis(), TimeUnit.MILLISECONDS, Runnable::run)
                .execute(() -> {
                    if (!lock.tryLock()) {
                        closeWhenIdle(watched);
                        return;
                    }
                    try {
                        if (connection == watched && (owning || System.nanoTime() - usedNs < IDLE.toNanos())) {
                            closeWhenIdle(watched);
                        } else if (connection == watched) {
                            close();
                        }
                    } finally {
                        lock.unlock();
                    }
                });
    }

    /** A pool would hand out a connection that is merely closed again, though it may lead to a former primary. */
    private void abandon() {
        if (connection != null) {
            Connection broken = connection;
            abandoned = backend == null ? abandoned : backend;
            CloseHelper.quietClose(() -> broken.abort(Runnable::run));
            close();
        }
    }

    /** Gives the connection back. The next statement takes another. */
    void close() {
        lock.lock();
        try {
            CloseHelper.quietClose(connection);
            connection = null;
            backend = null;
        } finally {
            lock.unlock();
        }
    }

    /** The cause is not chained, because a driver's or a pool's own words may hold the URL. */
    private IOException explain(SQLException cause) {
        String words = PostgresJournal.withoutPasswords(
                String.valueOf(cause.getMessage()).lines().findFirst().orElse(""));
        return !owning
                        && LASTING_STATES
                                .matcher(String.valueOf(cause.getSQLState()))
                                .matches()
                ? new StoreRefusedException("is refused by its database (" + words
                        + "): check the address, the password and the user's rights")
                : new StoreAwayException(
                        "cannot reach its database (" + words + "): check the server and its replicas");
    }
}
