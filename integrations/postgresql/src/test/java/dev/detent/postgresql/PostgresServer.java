package dev.detent.postgresql;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.agrona.IoUtil;

/** Debian's PostgreSQL in a scratch folder, on loopback. Its user {@code detent} has a password and no special rights. */
public final class PostgresServer implements AutoCloseable {
    public static final String PASSWORD = "s3cret-of-the-test";

    private static final boolean ROOT = System.getProperty("user.name").equals("root");

    private final Path folder;
    private final Path data;
    private final int port = freePort();
    private boolean running;

    private PostgresServer(Path parent) throws IOException {
        folder = Files.createTempDirectory(parent, "detent-postgres-");
        data = folder.resolve("data");
        if (ROOT) {
            Files.setOwner(
                    folder,
                    folder.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("postgres"));
        }
    }

    public static PostgresServer create() throws IOException {
        return createIn(Path.of(System.getProperty("java.io.tmpdir")));
    }

    /** Under root, the user {@code postgres} must be able to reach the parent. */
    public static PostgresServer createIn(Path parent) throws IOException {
        PostgresServer server = new PostgresServer(parent);
        server.run("initdb", "-D", server.data, "-U", "postgres", "--no-sync", "--locale=C", "-E", "UTF8");
        Files.writeString(server.data.resolve("pg_hba.conf"), """
                host all postgres 127.0.0.1/32 trust
                host replication postgres 127.0.0.1/32 trust
                host all detent 127.0.0.1/32 scram-sha-256
                """);
        server.configure("listen_addresses = '127.0.0.1'\nunix_socket_directories = ''\nshared_buffers = 32MB");
        server.start();
        server.sqlIn("postgres", "CREATE USER detent PASSWORD '" + PASSWORD + "'");
        server.sqlIn("postgres", "CREATE DATABASE plant OWNER detent");
        return server;
    }

    /** A running replica, which streams from this server through the given port. */
    public PostgresServer replica(int throughPort) throws IOException {
        PostgresServer replica = new PostgresServer(folder.getParent());
        replica.run(
                "pg_basebackup", "-D", replica.data, "-h127.0.0.1", "-p", throughPort, "-Upostgres", "-RN", "-cfast");
        replica.start();
        await("SELECT count(*) = 1 FROM pg_stat_replication WHERE state = 'streaming'");
        return replica;
    }

    public int port() {
        return port;
    }

    public String url(String journal) {
        return url("127.0.0.1:" + port, journal);
    }

    public static String url(String hosts, String journal) {
        return "postgresql://" + hosts + "/plant?user=detent&password=" + PASSWORD + "&journal=" + journal;
    }

    public String jdbcUrl() {
        return "jdbc:postgresql://127.0.0.1:" + port + "/plant?user=detent&password=" + PASSWORD;
    }

    public void start() {
        run("pg_ctl", "start", "-wD", data, "-l", folder.resolve("log"), "-o", "-p " + port);
        running = true;
    }

    /** Without a checkpoint, and without waiting for replicas. */
    public void crash() {
        run("pg_ctl", "stop", "-wD", data, "-m", "immediate");
        running = false;
    }

    public void promote() {
        run("pg_ctl", "promote", "-wD", data);
    }

    /** Changes a setting, and waits until it is in force. */
    public void set(String setting, String value) {
        sql("ALTER SYSTEM SET " + setting + " = '" + value + "'");
        sql("SELECT pg_reload_conf()");
        await("SELECT current_setting('" + setting + "') = '" + value + "'");
    }

    /** Runs a statement as the superuser, and returns its first value, if any. */
    public String sql(String statement) {
        return sqlIn("plant", statement);
    }

    public void await(String condition) {
        while (!sql(condition).equals("t")) {
            LockSupport.parkNanos(10_000_000);
        }
    }

    /** Dumps the database, and restores that in its place. */
    public void restoreFromDump() {
        Path dump = folder.resolve("dump");
        run("pg_dump", "-h127.0.0.1", "-p", port, "-Upostgres", "-Fc", "-f", dump, "plant");
        run("pg_restore", "-h127.0.0.1", "-p", port, "-Upostgres", "--clean", "-d", "plant", dump);
    }

    @Override
    public void close() {
        if (running) {
            crash();
        }
        IoUtil.delete(folder.toFile(), false);
    }

    /** The Spring example uses this class without the other shared helpers. */
    private static int freePort() {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private String sqlIn(String database, String text) {
        try (Connection connection = DriverManager.getConnection(
                        "jdbc:postgresql://127.0.0.1:" + port + "/" + database + "?user=postgres");
                Statement statement = connection.createStatement()) {
            if (!statement.execute(text)) {
                return "";
            }
            try (ResultSet rows = statement.getResultSet()) {
                return rows.next() ? String.valueOf(rows.getString(1)) : "";
            }
        } catch (SQLException e) {
            throw new IllegalStateException(text, e);
        }
    }

    private void configure(String lines) throws IOException {
        Files.writeString(data.resolve("postgresql.conf"), lines + "\n", StandardOpenOption.APPEND);
    }

    /** The server refuses to run as root. */
    private void run(String program, Object... arguments) {
        List<String> command = new ArrayList<>(
                ROOT ? List.of("setpriv", "--reuid=postgres", "--regid=postgres", "--clear-groups") : List.of());
        try (Stream<Path> versions = Files.list(Path.of("/usr/lib/postgresql"))) {
            command.add(versions.max(Comparator.naturalOrder()).orElseThrow() + "/bin/" + program);
            Stream.of(arguments).map(String::valueOf).forEach(command::add);
            Process process = new ProcessBuilder(command)
                    .directory(folder.toFile())
                    .redirectErrorStream(true)
                    .start();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            if (process.onExit().join().exitValue() != 0) {
                throw new IllegalStateException(command + " failed: " + output);
            }
        } catch (IOException e) {
            throw new UncheckedIOException("this needs Debian's package postgresql", e);
        }
    }
}
