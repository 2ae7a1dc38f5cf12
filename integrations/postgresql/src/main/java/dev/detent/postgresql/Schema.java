package dev.detent.postgresql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.detent.store.StoreRefusedException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Objects;

/** Detent's tables, which all journals in the connection's current schema share. */
final class Schema {
    /** The resource {@code schema-N.sql} brings the tables from version N - 1 to N. */
    private static final int VERSION = 1;

    private static final long MIGRATION_LOCK = 0x64_65_74_65_6e_74L;

    private final DatabaseSession session;
    private volatile boolean current;

    Schema(DatabaseSession session) {
        this.session = session;
    }

    /** Changes nothing, so a reader needs no right to. */
    boolean exists() throws IOException {
        return current || version() > 0;
    }

    /** Each step is one statement, so that a process which freezes cannot keep the lock. */
    void migrate() throws IOException {
        for (int version = current ? VERSION : version(); version < VERSION; version++) {
            session.execute("""
                    DO $migration$ BEGIN
                        PERFORM pg_advisory_xact_lock(%d);
                        IF EXISTS (SELECT FROM pg_tables WHERE schemaname = current_schema AND tablename = 'detent_schema') THEN
                            IF (SELECT version FROM detent_schema) > %d THEN RETURN; END IF;
                        END IF;
                        %s
                        UPDATE detent_schema SET version = %d;
                    END $migration$""".formatted(MIGRATION_LOCK, version, script(version + 1), version + 1));
        }
        current = true;
    }

    private int version() throws IOException {
        int version = session.first("SELECT WHERE to_regclass('detent_schema') IS NOT NULL", row -> true)
                        .isEmpty()
                ? 0
                : session.first("SELECT version FROM detent_schema", row -> row.getInt(1))
                        .orElse(0);
        if (version > VERSION) {
            throw new StoreRefusedException("has tables of version " + version + ", and this Detent knows up to "
                    + VERSION + ": use a newer Detent");
        }
        current = version == VERSION;
        return version;
    }

    private static String script(int version) throws IOException {
        try (InputStream in = Schema.class.getResourceAsStream("schema-" + version + ".sql")) {
            return new String(Objects.requireNonNull(in).readAllBytes(), UTF_8);
        }
    }
}
