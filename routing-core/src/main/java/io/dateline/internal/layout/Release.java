package io.dateline.internal.layout;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.Version;
import io.dateline.Dialect;

/** A store's kind, and the version of Cassandra that it reports. */
public record Release(Dialect dialect, Version version) {

    /** Whether this is Cassandra, of a version or later. */
    public boolean isCassandra(String since) {
        return dialect == Dialect.CASSANDRA && version.compareTo(requireNonNull(Version.parse(since))) >= 0;
    }

    @Override
    public String toString() {
        return switch (dialect) {
            case CASSANDRA -> "Cassandra " + version.getMajor() + "." + version.getMinor();
            case SCYLLADB -> "ScyllaDB";
            case KEYSPACES -> "Amazon Keyspaces";
        };
    }
}
