/** A host's journal in PostgreSQL, which a standby on another machine can take over. */
module dev.detent.postgresql {
    requires transitive dev.detent.runtime;
    requires transitive java.sql;
    requires org.postgresql.jdbc;

    exports dev.detent.postgresql;
}
