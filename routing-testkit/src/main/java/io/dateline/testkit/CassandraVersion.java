package io.dateline.testkit;

/**
 * The releases of Apache Cassandra that the testkit starts. 5.0 comes with the testkit. The others are fetched by the
 * user's Maven when a node of that version is first started.
 */
public enum CassandraVersion {
    V3_11("3.11.19"),
    V4_0("4.0.17"),
    V4_1("4.1.10"),
    V5_0("5.0.9");

    private final String release;

    CassandraVersion(String release) {
        this.release = release;
    }

    /** The exact release, as {@code system.local} reports it. */
    public String release() {
        return release;
    }

    /** Whether this version is {@code other} or a later one. */
    public boolean isAtLeast(CassandraVersion other) {
        return compareTo(other) >= 0;
    }
}
