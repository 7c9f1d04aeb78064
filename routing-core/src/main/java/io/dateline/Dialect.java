package io.dateline;

/** The kind of server behind a {@link Store}, which decides the limits that Dateline keeps to. */
public enum Dialect {
    CASSANDRA,
    SCYLLADB,
    /** Amazon Keyspaces. */
    KEYSPACES
}
